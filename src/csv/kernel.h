/*
 * kernel.h
 *		The index of a block, and what each instruction set does to build and read it.
 */
#ifndef CSV_KERNEL_H
#define CSV_KERNEL_H

#include "csv/scalar.h"

#define CHUNK_SIZE 64

/* The most that a kernel scans at a time. */
#define MAX_STRIDE_CHUNKS 128
#define MAX_STRIDE (MAX_STRIDE_CHUNKS * CHUNK_SIZE)

/* Lists of ends and of records are read and written in groups of up to so many, past their ends too. */
#define LIST_SLACK 16

/* The longest separator that the kernels match. */
#define KERNEL_MAX_SEP 8

/* A bit for each byte of a chunk, the first byte's lowest. */
typedef uint64_t Mask;

#define ALL_BITS (~(Mask) 0)

/* A syntax in the kernels' terms.  Each Mask is a switch: all ones or all zeros. */
typedef struct KernelRules
{
	bool is_plain; /* one-byte separator, quotes, no lineSep and no trimming */
	char sep[KERNEL_MAX_SEP];
	int sep_len;
	char quote;
	char escape;
	char cr; /* the two bytes that end lines, alone or in this order */
	char lf;
	bool has_escape;
	bool trim_leading;
	bool trim_trailing;
	Mask has_quote;
	Mask has_cr;
	Mask doubles;                /* two quotes stand for one */
	Mask escape_is_trouble;      /* inside quotes, as it is while the convention is unsettled */
	Mask break_is_trouble;       /* likewise a line end */
	Mask bare_escape_is_trouble; /* outside quotes */
	Mask bare_quote_is_trouble;  /* within an unquoted field */
	Mask formula_is_trouble;     /* such a quote after an equals sign */
	Mask crlf_becomes_lf;
} KernelRules;

/* A line end outside quotes.  The counts run from where the scan began, and include it. */
typedef struct RecordEnd
{
	uint32_t offset;
	uint32_t fields;
	uint32_t lines;
} RecordEnd;

/* A stride's ends from place 1 on, and at place 0 the one before them. */
typedef struct EndList
{
	uint32_t offsets[1 + MAX_STRIDE + LIST_SLACK];
	uint32_t fields[1 + MAX_STRIDE + LIST_SLACK];
	uint32_t lines[1 + MAX_STRIDE + LIST_SLACK];
} EndList;

static inline void
set_end(EndList *ends, size_t place, RecordEnd end)
{
	ends->offsets[place] = end.offset;
	ends->fields[place] = end.fields;
	ends->lines[place] = end.lines;
}

/* What one chunk hands to the next: bits that were shifted out of its masks. */
typedef struct Carries
{
	Mask inside; /* all ones inside quotes */
	Mask field_start;
	Mask after_close;
	Mask after_cr;
	Mask escaped;
	Mask in_sep;     /* the rest of a separator */
	Mask past_close; /* spaces after a closing quote */
} Carries;

/* A pass over the text from a record's start, a stride at a time. */
typedef struct KernelScan
{
	RecordEnd at; /* where it has got to */
	Carries carries;
	bool met_trouble; /* in the record after the last end, which is the scalar splitter's */
} KernelScan;

/* An array for each, by record. */
typedef struct Records
{
	uint32_t *starts;
	uint32_t *ends;
	uint32_t *lines;

	/*
	 * The field after the one last fetched, and its offset.  For a record that the scalar splitter
	 * read: the complement of its field count, which is negative, and its first span.
	 */
	int32_t *cursor_fields;
	uint32_t *cursors;
} Records;

static inline Records
records_from(Records records, size_t first)
{
	return (Records){records.starts + first, records.ends + first, records.lines + first,
					 records.cursor_fields + first, records.cursors + first};
}

/* What a record that the kernel proposes must be like to be taken without a closer look. */
typedef struct Ordinary
{
	uint32_t width;
	uint32_t min_len;
	uint32_t lengths;   /* how many there are, from min_len up */
	uint32_t crlf;      /* the two bytes that make one line end, or no two bytes */
	uint32_t ending;    /* its line end's first byte, plus 256 if it has two; 0: any will do */
	bool drops_fillers; /* without a closer look, where they are plain */

	/* A closer look is also taken at what may be a comment, a blank line or the header. */
	uint32_t comment;     /* its first byte, or no byte */
	bool may_be_blank;    /* a line of spaces can have the usual width */
	uint32_t header_len;  /* 0 if it has a line end, so that a copy may make several records */
	uint32_t header_head; /* its first four bytes, under the mask */
	uint32_t header_mask;
} Ordinary;

/* A run of listed ends, and the record that the first of them would make. */
typedef struct Proposals
{
	int first;
	int count;
	int record;
	uint32_t start;
	uint32_t line;
} Proposals;

/* How many proposals were taken, and how many of those are records and not empty lines. */
typedef struct Taken
{
	int proposals;
	int records;
} Taken;

/* Where the fields of some records start; see kernel_table.h. */
typedef struct StartTable
{
	CsvBuffer entries; /* uint32_t: one for each field, and one more */
	int first;         /* of the records that it covers */
	int count;

	/* The batch that is being fetched from, and what a table saves on it, in cycles. */
	int batch;
	int next_field;
	size_t savings;
	bool pays;
	bool paid_before; /* on the batch before it */
} StartTable;

typedef struct Index
{
	const char *text;
	KernelRules rules;
	Mask *bounds;       /* the first byte of each separator and line end outside quotes */
	Mask *escaped;      /* bytes inside quotes that replace the byte before them */
	bool has_escaped;   /* anywhere in what this split has scanned */
	uint32_t ascii_len; /* so much of the text's start is known to be ASCII, without NULs */
	bool was_surprised; /* in this split, by text that needed more than was expected */
	bool expects_cr;    /* kept from split to split */
	bool may_have_cr;   /* in what this split has scanned */
	bool is_regular;    /* the rules are plain, and the kernel took all that was consumed */
	int width;
	EndList *ends;
	Records records;
	StartTable table;
	FieldStore store;

	/* Unescaped fields lie here at their own offsets, so that fetching one again moves nothing. */
	CsvBuffer shadow;
	uint32_t shadow_size;
} Index;

typedef struct Kernel
{
	const char *name;
	bool (*is_supported)(void);

	/* Indexes up to limit, a chunk's edge or the text's end.  Returns how many ends it listed. */
	int (*scan)(Index *index, KernelScan *scan, uint32_t limit);

	/* Makes records of proposals as far as they are ordinary, or empty lines after the first. */
	Taken (*take)(Index *index, const Ordinary *ordinary, Proposals proposals);

	/* As csv_fetch_fields, for a field below the width. */
	void (*fetch)(Index *index, int field, int first, const uint16_t *rows, int count,
				  CsvField *out);

	/* A character's start up to which the text is valid UTF-8 with no NUL; near the first fault. */
	size_t (*skip_valid)(const char *text, size_t len, bool *is_ascii);
} Kernel;

#ifdef __x86_64__
extern const Kernel csv_avx512_kernel;
extern const Kernel csv_avx2_kernel;
#endif
extern const Kernel csv_baseline_kernel;

/* False if the kernels cannot read this syntax. */
extern bool csv_prepare_rules(KernelRules *rules, const Syntax *syntax);

/* A field of a record that the scalar splitter read; absent for any other record. */
extern CsvField csv_stored_field(const Index *index, int record, int field);

/* Where the field goes when it is unescaped.  It has as much room as it takes in the text. */
extern char *csv_shadow_of(Index *index, CsvField field);

/* The field as it is without the bytes that its escaped ones replace. */
extern CsvField csv_unescape_field(Index *index, CsvField field);

/* The first NUL or byte that is not UTF-8; len if none.  The kernel may be NULL. */
extern size_t csv_find_invalid(const Kernel *kernel, const char *text, size_t len, bool *is_ascii);

/* Bitmaps are read at any byte, which leaves at least this many bits after the shift. */
#define WINDOW_BITS 56
#define WINDOW_MASK (((Mask) 1 << WINDOW_BITS) - 1)

static inline Mask
bitmap_window(const Mask *bitmap, size_t offset)
{
	return load_word((const char *) bitmap + offset / 8) >> (offset % 8);
}

#endif
