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
	int subtotal;    /* the index of a line among the rows that the total leaves out; else -1 */
} TableEnd;

/* The tail may be the head's excerpt itself, if that ends the file. */
extern TableEnd table_end_find(FirstRows rows, const Excerpt *tail);

/* Is it called a total, where rows have a value, or without the words that they have? */
extern bool line_is_surely_total(const ExcerptLine *line, const Body *body);

/* The index of a line, from this one on, that heads another table; -1 if none does. */
extern int table_find_next(FirstRows rows, const Excerpt *excerpt, int from);

#endif
