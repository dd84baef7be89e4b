/*
 * separator.h
 *		Judges the separator of a file where no header settles it.
 */
#ifndef SCAN_SEPARATOR_H
#define SCAN_SEPARATOR_H

#include "scan/head.h"
#include "scan/roster.h"

/* Fails if two separators fit equally.  Without a table, roster is NULL. */
extern Mark separator_judge(Head *head, const Roster *roster);

#endif
