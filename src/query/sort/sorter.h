/*
 * sorter.h
 *		The operator that brings the rows of each key together, and sorts them.
 */
#ifndef QUERY_SORT_SORTER_H
#define QUERY_SORT_SORTER_H

#include "query/records/workspace.h"
#include "query/source.h"

/* The input's first columns are the keys, and the next are those to sort by.  Either may be none. */
typedef struct SortPlan
{
	List *operators;  /* hashable equalities */
	List *orders;     /* SortGroupClauses */
	List *collations; /* of both kinds of column */
	double expected_rows;
} SortPlan;

/*
 * Has the input's columns.  The keys come in no order, which is all that a window or a sorted
 * aggregate needs.  In a shared workspace, each process gets all the rows of some keys.
 */
extern Source *sorter_create(Source *input, const SortPlan *plan, Workspace *workspace);

#endif
