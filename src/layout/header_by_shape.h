/*
 * header_by_shape.h
 *		Finds a header by its shape, where no column names are known to search for.
 */
#ifndef LAYOUT_HEADER_BY_SHAPE_H
#define LAYOUT_HEADER_BY_SHAPE_H

#include "layout/expected_columns.h"
#include "layout/header_choice.h"

/* Under the separator of the file's first record.  Without a table, expected is NULL. */
extern HeaderChoice header_by_shape(Head *head, const ExpectedColumns *expected,
									const HeadRecord *first);

#endif
