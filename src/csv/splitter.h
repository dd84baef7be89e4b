/*
 * splitter.h
 *		Cuts a block of text into records and fields.
 *
 * Nothing in csv/ includes a server header, allocates behind the caller's back, or throws.
 */
#ifndef CSV_SPLITTER_H
#define CSV_SPLITTER_H

#include "csv/block.h"

typedef struct CsvSplitter CsvSplitter;

/* Uses the best kernel that is no wider than simd, and that the processor has. */
extern CsvSplitter *csv_splitter_create(CsvAllocator allocator, CsvSimd simd);
extern void csv_splitter_free(CsvSplitter *splitter);
extern const char *csv_kernel_name(CsvSimd simd);

/* The block, and every field fetched from it, last until the next split; the text must too. */
extern const CsvBlock *csv_split(CsvSplitter *splitter, const CsvShape *shape, CsvInput input);

/*
 * For each i below count, sets out[rows[i]] to that field of record first + rows[i].  Fields cost
 * least in ascending order.
 */
extern void csv_fetch_fields(CsvSplitter *splitter, int field, int first, const uint16_t *rows,
							 int count, CsvField *out);

static inline CsvField
csv_fetch_field(CsvSplitter *splitter, int field, int record)
{
	const uint16_t only_row = 0;
	CsvField value;

	csv_fetch_fields(splitter, field, record, &only_row, 1, &value);
	return value;
}

/* The record's raw text, as the corrupt-record column holds it. */
extern CsvField csv_record_text(CsvSplitter *splitter, int record);

/* The physical line ends before the record, within the block. */
extern int64_t csv_record_line(CsvSplitter *splitter, int record);

/* The likeliest first record start after a line end, in text from mid-file; len if none. */
extern size_t csv_guess_record_start(const CsvShape *shape, const char *text, size_t len);

#endif
