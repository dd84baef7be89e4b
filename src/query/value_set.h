/*
 * value_set.h
 *		The elements of an IN list, hashed.
 */
#ifndef QUERY_VALUE_SET_H
#define QUERY_VALUE_SET_H

#include "utils/array.h"

#include "query/compare.h"

typedef struct ValueSet ValueSet;

extern bool value_set_is_supported(const Comparison *comparison);

/* Allocates in the current context.  The array must last as long as the set.  Elements of type char(n) lose their trailing spaces, and so must the values that are looked up. */
extern ValueSet *value_set_create(const Comparison *comparison, ArrayType *array);

/* Keeps the rows for which IN, or unless wanted NOT IN, is true. */
extern void value_set_select(const ValueSet *set, bool wanted, const ValueVector *values,
							 Selection *rows);

#endif
