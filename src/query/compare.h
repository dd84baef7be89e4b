/*
 * compare.h
 *		PostgreSQL's comparison operators, over column vectors.
 */
#ifndef QUERY_COMPARE_H
#define QUERY_COMPARE_H

#include "utils/sortsupport.h"

#include "values/vector.h"

/* Sets of outcomes, such as the two for which <= is true. */
#define OUTCOME_LESS 0x1
#define OUTCOME_EQUAL 0x2
#define OUTCOME_GREATER 0x4
#define OUTCOME_ANY 0x7

/* A time zone can be set a week away from UTC, and counting in whole days adds to that. */
#define MAX_ZONE_SHIFT_DAYS 10

typedef enum CompareMethod
{
	COMPARE_INTEGERS,
	COMPARE_FLOATS,
	COMPARE_DECIMALS,
	COMPARE_BYTES, /* text, in the C collation or for equality in any deterministic one */
	COMPARE_COLLATED,
	COMPARE_UUIDS,
	COMPARE_INTERVALS,
	COMPARE_MOMENTS,     /* two different types of date, timestamp and timestamptz */
	COMPARE_SORT_SUPPORT /* any type, as Datums */
} CompareMethod;

typedef struct Comparison
{
	CompareMethod method;
	int outcomes; /* for which the operator is true */
	Oid collation;
	SortSupport sort_support; /* for that method only */
} Comparison;

/* False if the operator's function is not one of the comparisons that have a vector form. */
extern bool comparison_for_function(Oid function, Oid collation, Comparison *comparison);

/* For a comparison of char(n), that of text which does the same to values cast to it; else 0. */
extern Oid comparison_without_fill(Oid function);

/* Negative, zero or positive.  Neither value may be NULL. */
extern int compare_values(const Comparison *comparison, const ValueVector *left, int left_row,
						  const ValueVector *right, int right_row);

/*
 * Keeps the rows with one of these outcomes; none may be NULL.  A constant is the row 0 of right,
 * and is compared with every row of left.
 */
extern void compare_select(const Comparison *comparison, int outcomes, const ValueVector *left,
						   const ValueVector *right, bool right_is_constant, Selection *rows);

#endif
