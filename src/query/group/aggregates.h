/*
 * aggregates.h
 *		The server's aggregates, as expressions over measures.
 */
#ifndef QUERY_GROUP_AGGREGATES_H
#define QUERY_GROUP_AGGREGATES_H

#include "nodes/primnodes.h"

#include "query/group/measure.h"

/* The measures of one grouping.  Aggregates that need the same one share it. */
typedef struct MeasureSet
{
	List *measures;
	List *distinct_of; /* for each, the Aggref whose DISTINCT values it is to take, or NULL */
	int column_count;  /* starts as the number of columns that come before the measures' */
} MeasureSet;

/*
 * Supported aggregates ignore a row with a NULL, so that is what FILTER makes of an argument.  array_agg
 * does not: its FILTER becomes a direct argument, which is DISTINCT along with the value.
 */
extern void move_filter_into_arguments(Aggref *aggregate);

/* Its FILTER is not looked at, here or below. */
extern bool aggregate_is_supported(const Aggref *aggregate);

/* Is it known to give the same, to the last digit, for the same rows in another order? */
extern bool aggregate_ignores_order(const Aggref *aggregate);

/* Adds the measures that it needs, and returns its value as an expression over their columns. */
extern Expr *aggregate_over_measures(const Aggref *aggregate, MeasureSet *set);

/* NULL if the type has no equality that hashing can decide. */
extern SortGroupClause *usual_equality(Oid type);

/* CASE WHEN condition THEN result ELSE otherwise END.  Without otherwise, that is NULL. */
extern Expr *case_when(Expr *condition, Expr *result, Expr *otherwise);

#endif
