/*
 * subquery_rows.h
 *		Makes the rows of a correlated subquery depend on the outer row by equal keys alone.
 */
#ifndef FDW_SUBQUERY_SUBQUERY_ROWS_H
#define FDW_SUBQUERY_SUBQUERY_ROWS_H

#include "fdw/subquery/subquery_join.h"
#include "fdw/subquery/unplanned.h"

/* Each returns false if it cannot, and has then spoiled the query. */

/* Turns the bounds into keys. */
extern bool join_outer_values(UnplannedQuery *unplanned, const OuterTable *outer);

/* For ORDER BY and LIMIT 1: leaves one row for each key, with the same first output. */
extern bool keep_first_rows(UnplannedQuery *unplanned);

#endif
