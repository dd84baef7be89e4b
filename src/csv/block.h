/*
 * block.h
 *		What is to be split, and what a split gives.
 */
#ifndef CSV_BLOCK_H
#define CSV_BLOCK_H

#include <string.h>

#include "options/dialect.h"

/*
 * This many bytes before and after a block, and so around every field, must be readable.  Their
 * content is arbitrary, and is never written.
 */
#define CSV_PADDING 64

#define CSV_FIELD_QUOTED 0x1
#define CSV_FIELD_ABSENT 0x2 /* the record is too short, or SKIP_VALUE dropped it; len is 0 */
#define CSV_FIELD_NULL 0x4   /* \N under backslash_escapes, where an empty field counts as quoted */

/* A split takes no record that starts this far into its text, which bounds its index. */
#define CSV_MAX_SPLIT_SIZE (4 * 1024 * 1024)

/* A field without its quotes and escapes, trimmed as the dialect says.  Not NUL-terminated. */
typedef struct CsvField
{
	const char *text;
	uint32_t len;
	uint32_t flags;
} CsvField;

typedef enum CsvSimd
{
	CSV_SIMD_AUTO,
	CSV_SIMD_AVX512,
	CSV_SIMD_AVX2,
	CSV_SIMD_BASELINE,
	CSV_SIMD_OFF
} CsvSimd;

/* Memory comes from the caller.  resize() acts as realloc, frees at size 0, and never fails. */
typedef struct CsvAllocator
{
	void *(*resize)(void *arg, void *memory, size_t size);
	void *arg;

	/* NULL, or called after each megabyte of a huge record.  Like resize(), it need not return. */
	void (*check_interrupts)(void);
} CsvAllocator;

/*
 * What is known of the escape convention of a file whose dialect has recognize_escape.
 *
 * Evidence is a record that only one convention can have written.  If one misplaced quote or
 * separator would explain it too, it is only a hint: it takes a lead of two hints to make evidence,
 * and a hint against the settled convention is an ordinary malformed record.
 */
typedef enum CsvEscape
{
	CSV_ESCAPE_UNSETTLED, /* stop before evidence, a hint, or a record with two readings */
	CSV_ESCAPE_SEEKING,   /* stop only before evidence, and count hints */
	CSV_ESCAPE_DOUBLED,
	CSV_ESCAPE_BACKSLASH
} CsvEscape;

/* What seeking has met so far. */
typedef struct CsvHints
{
	int lead; /* those for doubled quotes less those for backslash */

	/*
	 * A record that is sound under both conventions may end in different places.  From there on,
	 * the records are those of the one that is followed, and can speak only against that one.
	 */
	bool has_forked;
	bool follows_backslash; /* for the caller to set */
} CsvHints;

/* What the records of one file look like. */
typedef struct CsvShape
{
	Dialect dialect; /* with its separator settled */
	CsvEscape escape;
	CsvHints hints;
	Mark first_ending;  /* for LINES_FIRST_ENDING without line_sep: see csv_first_ending */
	int width;          /* an ordinary record's number of fields; 0 makes every record odd */
	int min_width;      /* the fewest fields of a record that can be evidence; 0: width */
	int max_width;      /* a record that spans lines is given up beyond this; 0: never */
	bool mark_fillers;  /* report CSV_ONLY_SEPARATORS and CSV_HEADER_COPY */
	bool quotes_fields; /* its writer is known to, so report CSV_LOST_SEPARATOR */
	Mark header_line;   /* the header record's raw text */

	/* For a caller that wants only data. */
	bool drops_repeats; /* where comments and fillers repeat themselves, list just a few */
	bool
		blank_is_data; /* at width 1: a blank line is no filler, and an empty one may be ordinary */
} CsvShape;

typedef enum CsvOddity
{
	CSV_OTHER_WIDTH, /* well formed, with other than width fields */
	CSV_BLANK,       /* empty or only spaces, as the dialect has it; its one field is its text */
	CSV_ONLY_SEPARATORS,
	CSV_HEADER_COPY,    /* header_line again, perhaps after a byte order mark */
	CSV_STRAY_QUOTE,    /* under STRAY_IS_MALFORMED and STRAY_RAISE_ERROR */
	CSV_UNCLOSED_QUOTE, /* the first line of a record that was given up */
	CSV_OTHER_ESCAPE,   /* malformed as recognised, but well formed under the other convention */
	CSV_TOO_MANY_COLUMNS,
	CSV_FIELD_TOO_LONG,
	CSV_LOST_SEPARATOR, /* quotes open within an unquoted field, and close at the end of the next */
	CSV_BAD_ESCAPE      /* under backslash_escapes */
} CsvOddity;

typedef struct CsvOddRecord
{
	int record;
	CsvOddity oddity;
	int field_count;  /* fields that can be fetched; for broken quoting, those before the fault */
	int faulty_field; /* from 0, where one field is to blame; otherwise -1 */
} CsvOddRecord;

typedef enum CsvStop
{
	CSV_STOP_DONE,        /* reached start_limit, record_limit or the end of the file */
	CSV_STOP_NEED_MORE,   /* the next record is not whole within the block */
	CSV_STOP_FULL,        /* one split holds no more; it consumed something, so split again */
	CSV_STOP_TOO_LONG,    /* the next record is longer than max_record_size */
	CSV_STOP_SAW_DOUBLED, /* the next record is evidence: settle shape.escape and go on */
	CSV_STOP_SAW_BACKSLASH,
	CSV_STOP_TWO_READINGS /* the next record needs the convention, and does not settle it */
} CsvStop;

typedef struct CsvInput
{
	const char *text; /* starts at a record's start */
	size_t len;
	bool ends_file;
	size_t start_limit; /* no record that starts at or after this offset is taken */
	int record_limit;   /* 0: none.  With a limit, no work is spent on the text beyond it. */
} CsvInput;

/* The result of a split.  Comment lines are no records, but they are consumed and counted. */
typedef struct CsvBlock
{
	int record_count;
	const CsvOddRecord *odd; /* in record order; all other records have exactly width fields */
	int odd_count;
	size_t consumed;      /* where the next record starts */
	int64_t lines;        /* physical line ends in the consumed text */
	size_t first_invalid; /* the first NUL, or byte that is not UTF-8; consumed if none */
	bool is_ascii;        /* true only if all the consumed text is */
	int scalar_records;   /* those that the kernel left to the scalar splitter */
	int dropped_records;  /* fillers that were consumed under drops_repeats, and not listed */
	CsvHints hints;       /* the shape's, with the block's added */
	CsvStop stop;
} CsvBlock;

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "csv_spark_fdw needs a little-endian processor"
#endif

/* Eight bytes from any address, the first one lowest. */
static inline uint64_t
load_word(const void *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof(word));
	return word;
}

#endif
