/*
 * table_end.h
 *		Where the table ends in a file's tail, told from the lines alone.
 */
#ifndef LAYOUT_TABLE_END_H
#define LAYOUT_TABLE_END_H

#include "layout/table_start.h"

/* The rows that a file's head has. */
typedef struct FirstRows
{
	const Excerpt *excerpt;
	int from;
	const HeadRecord *header; /* or NULL */
} FirstRows;

typedef struct TableEnd
{
	int footer;      /* the index of its first line in the tail; -1 if there is none */
	bool is_unclear; /* that line may as well be a row */
} TableEnd;

/* The tail may be the head's excerpt itself, if that ends the file. */
extern TableEnd table_end_find(FirstRows rows, const Excerpt *tail);

/* The index of a line, from this one on, that heads another table; -1 if none does. */
extern int table_find_next(FirstRows rows, const Excerpt *excerpt, int from);

/*
 * A value for the option "footer" that finds this line, in the server's encoding.  It states the
 * count if the line holds that number of rows (-1 if unknown).  NULL if none finds it.
 */
extern char *table_end_pattern(const Head *head, const HeadRecord *record, int64 rows);

#endif
