/*
 * spaces.h
 *		Spaces as the separator, which takes more evidence than any other, since text has them too.
 */
#ifndef LAYOUT_SPACES_H
#define LAYOUT_SPACES_H

#include "layout/excerpt.h"
#include "layout/expected_columns.h"

/* Could the table, or without one any table, have records of so many fields? */
extern bool expected_width_allowed(const ExpectedColumns *expected, int width);

/*
 * One space or two, if runs of at least so many set the columns apart; else empty.  Where there is
 * no other separator, fails if they may.
 */
extern Mark spaces_recognize(Head *head, const ExpectedColumns *expected, bool is_last_resort);

/* Where the option sep is a space, has the head merge runs of them if that is padding. */
extern void spaces_settle_runs(Head *head, const ExpectedColumns *expected);

#endif
