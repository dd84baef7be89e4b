/*
 * header.h
 *		Finds a file's separator and its header.
 */
#ifndef LAYOUT_HEADER_H
#define LAYOUT_HEADER_H

#include "layout/expected_columns.h"
#include "layout/header_choice.h"

/* The separator is recognised unless the head's shape has one.  Without a table, expected is NULL. */
extern HeaderChoice header_find(Head *head, const ExpectedColumns *expected);

#endif
