/*
 * reading.h
 *		Where the scalar splitter reads a record, and what it makes of it.
 */
#ifndef CSV_READING_H
#define CSV_READING_H

#include "csv/buffer.h"
#include "csv/syntax.h"

#define SPAN_COPIED 0x100 /* beside the CSV_FIELD flags: the offset is into FieldStore.copies */

/* A field.  It is a piece of the block unless something had to be cut out of it. */
typedef struct Span
{
	uint32_t offset;
	uint32_t len;
	uint32_t flags;
} Span;

/* The fields of all the records of a block that the scalar splitter read. */
typedef struct FieldStore
{
	CsvAllocator allocator;
	CsvBuffer spans;
	uint32_t span_count;
	CsvBuffer copies;
	uint32_t copies_end;
} FieldStore;

/* Where a record is to be read. */
typedef struct RecordText
{
	const Syntax *syntax;
	FieldStore *store; /* NULL: fields are only counted */
	const char *text;  /* the block, from which spans count */
	const char *start;
	const char *limit;
	bool ends_file; /* at limit */
	void (*check_interrupts)(void);
} RecordText;

/* One way to read a record. */
typedef struct Reading
{
	bool is_cut; /* it depends on text beyond the limit, so nothing else here holds */
	bool is_comment;
	const char *end;     /* of its raw text */
	const char *next;    /* after its line end */
	const char *reached; /* how far it had to look */
	int field_count;
	CsvOddity oddity; /* CSV_OTHER_WIDTH for any well-formed data record */
	int faulty_field;
	bool spans_lines;

	/* For recognition: what was met inside quotes. */
	bool met_escape;     /* a backslash, or two quotes together */
	bool lone_escape;    /* an escape that escaped nothing */
	int first_unescaped; /* the first field that lost an escape, or -1 */
} Reading;

static inline const char *
span_text(const FieldStore *store, const char *text, Span span)
{
	return (span.flags & SPAN_COPIED ? (const char *) store->copies.data : text) + span.offset;
}

#endif
