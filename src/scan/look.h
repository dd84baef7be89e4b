/*
 * look.h
 *		Finds a header by its look, where no column names are known to search for.
 */
#ifndef SCAN_LOOK_H
#define SCAN_LOOK_H

#include "scan/header.h"

/* Under the separator of the file's first record.  Without a table, roster is NULL. */
extern HeaderChoice look_for_header(Head *head, const Roster *roster, const HeadRecord *first);

#endif
