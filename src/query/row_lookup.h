/*
 * row_lookup.h
 *		The operator that gives, in each run, those of its input's rows that have an outer row's keys.
 */
#ifndef QUERY_ROW_LOOKUP_H
#define QUERY_ROW_LOOKUP_H

#include "query/keyed_rows.h"

/* The keys are the input's first columns.  It is read again only if a reset finds it changed. */
extern Source *row_lookup_create(Source *input, KeyedRows *kept, double expected_rows);

#endif
