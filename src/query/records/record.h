/*
 * record.h
 *		Rows laid out as records, for hash tables and temporary files.
 *
 * A record has a word and a tag for each column, then the state that its owner asked for, then the
 * values that no word can hold.  It has no pointers of its own, so it can be copied as bytes.
 * Texts are read in place, so memory that holds records must be padded as fields are.
 */
#ifndef QUERY_RECORDS_RECORD_H
#define QUERY_RECORDS_RECORD_H

#include "nodes/pg_list.h"

#include "values/vector.h"

typedef enum RecordForm
{
	RECORD_NARROW, /* an integer of up to 32 bits */
	RECORD_WORD,
	RECORD_DECIMAL,
	RECORD_TEXT,
	RECORD_REFERENCE
} RecordForm;

typedef struct RecordColumn
{
	RecordForm form;
	int16 type_length;
	int word_at;
	int tag_at;
} RecordColumn;

typedef struct RecordLayout
{
	List *types;
	int column_count;
	RecordColumn *columns;
	int tail_size_at; /* of a byte that gives the long values' size; -1 if there can be none */
	Size state_at;
	Size width; /* without long values */
} RecordLayout;

/* In that byte: the size is too large for it. */
#define LONG_TAIL PG_UINT8_MAX

extern RecordLayout *record_layout_create(List *base_types, Size state_size);

/* In the following, every array is indexed by row.  Sizes are multiples of MAXIMUM_ALIGNOF. */
extern void records_measure(const RecordLayout *layout, const ValueVector *const *columns,
							const Selection *rows, uint32 *sizes);

/* Leaves the state as it is. */
extern void records_write(const RecordLayout *layout, const ValueVector *const *columns,
						  const Selection *rows, const uint32 *sizes, char *const *records);

/* The vector points into the records. */
extern void records_read(const RecordLayout *layout, int column, char *const *records,
						 const Selection *rows, ValueVector *out);

/* Says of each row whether its value has other bytes than its record's, and whether any has. */
extern bool records_differ(const RecordLayout *layout, int column, char *const *records,
						   const ValueVector *values, const Selection *rows, bool *differs);

extern char *record_of_nulls(const RecordLayout *layout);

extern Size record_size_by_columns(const RecordLayout *layout, const char *record);

static inline Size
record_size(const RecordLayout *layout, const char *record)
{
	Size units = layout->tail_size_at < 0 ? 0 : (uint8) record[layout->tail_size_at];

	if (unlikely(units == LONG_TAIL))
		return record_size_by_columns(layout, record);
	return layout->width + units * MAXIMUM_ALIGNOF;
}

/* Padded memory for records. */
extern char *record_block_allocate(MemoryContext context, Size size);
extern void record_block_free(char *block);

/*
 * Writes the rows into a new block in the current context, after a head of *size bytes, and sets
 * *size to the whole block's.
 */
extern char *records_pack(const RecordLayout *layout, const ValueVector *const *columns,
						  const Selection *rows, Size *size, char **records);

/* One row, as a block of its own. */
extern char *record_of_row(const RecordLayout *layout, const ValueVector *const *columns, int row,
						   MemoryContext context);

#endif
