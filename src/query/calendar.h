/*
 * calendar.h
 *		Finds the functions of a timestamp that depend only on its date.
 */
#ifndef QUERY_CALENDAR_H
#define QUERY_CALENDAR_H

#include "nodes/primnodes.h"

/* An equivalent copy, in which such functions are given the column cast to date and back. */
extern Expr *calendar_prefer_dates(Expr *expr);

/* Is it a timestamp column's cast to date? */
extern bool calendar_is_date_of_column(Node *node);

#endif
