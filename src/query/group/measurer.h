/*
 * measurer.h
 *		The reducer that makes one row of measures for each key.
 */
#ifndef QUERY_GROUP_MEASURER_H
#define QUERY_GROUP_MEASURER_H

#include "query/group/measure.h"
#include "query/group/reduction.h"

/* The columns are the keys, one for each operator, and then those of each measure in turn. */
extern Reducer *measurer_create(List *operators, List *collations, List *key_types, List *measures);

#endif
