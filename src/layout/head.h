/*
 * head.h
 *		Reads single records from the start of a file, under whichever separator is being tried.
 */
#ifndef LAYOUT_HEAD_H
#define LAYOUT_HEAD_H

#include "layout/window.h"

/* Offsets count from the head's start, and so do lines. */
typedef struct HeadRecord
{
	size_t start;
	size_t end;
	int64 lines_before;
	int64 lines_through;
	Mark sep;
	bool merges_spaces; /* the separator is any run of spaces that is at least as long */
	CsvEscape escape;   /* what it shows of the convention */
	CsvOddity oddity;   /* CSV_OTHER_WIDTH for a well-formed record */
	bool follows_gap;   /* a blank line, or a row of only separators, was passed over */
	int count;          /* where quoting is broken, only of the fields before that: perhaps 0 */
	char **fields;      /* each cut to HEAD_SIZE, and an empty one after them */
	int filled;         /* fields that are not empty */
	int filled_width;   /* the count without empty fields at the end */
	int spaced;         /* separators that a space follows */
	Mark text;
} HeadRecord;

typedef struct Head
{
	Window *window; /* stands at the head's start */
	CsvSplitter *splitter;
	CsvShape shape; /* the separator is the one last tried */
	size_t size;    /* of the view */
	Mark last_copy; /* the text of the record that was read last */
	bool has_sep_line;
	bool merges_spaces;    /* under a separator of spaces */
	bool is_tail;          /* its line numbers are unknown */
	bool allows_bad_bytes; /* they are left to the scan */

	/* Places to read on from, around a first block of # lines; all zeros if there is none. */
	HeadRecord before_last_remarks;
	HeadRecord remarks;
} Head;

extern CsvInput head_view(const Head *head);

/* Notes the block of remarks that the head starts with, and makes the head reach beyond it. */
extern void head_find_remarks(Head *head);

/* Splits from an offset on, under the escape convention of the first evidence there, if any. */
extern const CsvBlock *head_split(Head *head, size_t start, int record_limit, CsvEscape *evidence);

/*
 * The first record after "after" (from the start, if NULL) that is not blank.  NULL if the head has
 * no such record whole; for the first below the remarks, the head grows as needed.
 */
extern HeadRecord *head_next_record(Head *head, Mark sep, const HeadRecord *after);

/* Does the separator occur in the head at all? */
extern bool head_contains(const Head *head, Mark sep);

/* Is this a line of dashes, as under the header of a report? */
extern bool head_is_underline(const HeadRecord *record);

static inline const Settings *
head_settings(const Head *head)
{
	return head->window->source->settings;
}

static inline int64
head_line_of(const Head *head, const HeadRecord *record)
{
	return head->window->line + record->lines_before;
}

static inline bool
head_is_remark(const Head *head, const HeadRecord *record)
{
	return record->start < head->remarks.end;
}

static inline bool
head_is_copy(const HeadRecord *header, const HeadRecord *copy)
{
	/* Files that were joined leave a byte order mark before the header's copy. */
	size_t mark = copy->text.len == header->text.len + 3 && copy->text.text[0] == '\xEF' ? 3 : 0;

	return copy->text.len - mark == header->text.len &&
		   memcmp(copy->text.text + mark, header->text.text, header->text.len) == 0;
}

#endif
