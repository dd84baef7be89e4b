/*
 * first_rows.h
 *		The operator that drops the rows that cannot be among the first N of their key.
 */
#ifndef QUERY_GROUP_FIRST_ROWS_H
#define QUERY_GROUP_FIRST_ROWS_H

#include "nodes/parsenodes.h"

#include "query/records/workspace.h"
#include "query/source.h"

/* Every key has room for as many values. */
#define MAX_FIRST_ROWS 100

/* The input's first columns are the keys, and the next is the first that its rows are sorted by. */
typedef struct FirstRowsPlan
{
	List *operators;        /* hashable equalities */
	List *collations;       /* of that column too */
	SortGroupClause *order; /* for which sort_key_has_words holds */
	int bound;
	double expected_keys;
} FirstRowsPlan;

/* Has the input's columns.  It leaves all rows that tie with a key's Nth, and maybe a few more. */
extern Source *first_rows_create(Source *input, const FirstRowsPlan *plan, Workspace *workspace);

#endif
