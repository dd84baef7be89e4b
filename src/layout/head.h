/*
 * head.h
 *		Reads single records from the start of a file, under whichever separator is being tried.
 */
#ifndef LAYOUT_HEAD_H
#define LAYOUT_HEAD_H

#include "layout/window.h"

typedef struct Head
{
	Window *window; /* stands at the head's start */
	CsvSplitter *splitter;
	CsvShape shape; /* the separator is the one last tried */
	size_t size;    /* of the view */
} Head;

/* Offsets count from the head's start, and so do lines. */
typedef struct HeadRecord
{
	size_t start;
	size_t end;
	int64 lines_before;
	int64 lines_through;
	Mark sep;
	CsvEscape escape; /* what it shows of the convention */
	CsvOddity oddity; /* CSV_OTHER_WIDTH for a well-formed record */
	bool follows_gap; /* a blank line, or a row of only separators, was passed over */
	int count;        /* where quoting is broken, only of the fields before that: perhaps 0 */
	char **fields;    /* and an empty one after them */
	int filled;       /* fields that are not empty */
	int filled_width; /* the count without empty fields at the end */
	Mark text;
} HeadRecord;

extern CsvInput head_view(const Head *head);

/* Splits from an offset on, under the escape convention of the first evidence there, if any. */
extern const CsvBlock *head_split(Head *head, size_t start, int record_limit, CsvEscape *evidence);

/*
 * The first record after "after" (from the start, if NULL) that is not blank.  NULL if the head has
 * no such record whole; for the very first, the head grows as needed.
 */
extern HeadRecord *head_next_record(Head *head, Mark sep, const HeadRecord *after);

/* Does the separator occur in the head at all? */
extern bool head_contains(const Head *head, Mark sep);

static inline int64
head_line_of(const Head *head, const HeadRecord *record)
{
	return head->window->line + record->lines_before;
}

#endif
