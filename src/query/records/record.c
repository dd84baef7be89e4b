/*
 * record.c
 *		Rows laid out as records, for hash tables and temporary files.
 *
 * Every loop runs over one column of many rows, so that the column's form is decided outside it.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "compat.h"
#include "query/records/record.h"
#include "query/text_words.h"

/* Any other tag is a decimal's scale, the length of a text that its word holds, or 0. */
#define TAG_LONG 0xFE
#define TAG_NULL 0xFF

/* What the word holds under TAG_LONG. */
typedef struct LongValue
{
	uint32 offset; /* from the record's start; aligned */
	uint32 length;
} LongValue;

static RecordColumn
describe_column(Oid type)
{
	RecordColumn column = {0};
	VectorKind kind = vector_kind_of(type);
	bool by_value;

	get_typlenbyval(type, &column.type_length, &by_value);
	if (kind == VECTOR_TEXT)
		column.form = RECORD_TEXT;
	else if (kind == VECTOR_DECIMAL)
		column.form = RECORD_DECIMAL;
	else if (kind == VECTOR_INTEGER && column.type_length <= (int) sizeof(int32))
		column.form = RECORD_NARROW;
	else
		column.form = by_value ? RECORD_WORD : RECORD_REFERENCE;
	return column;
}

RecordLayout *
record_layout_create(List *base_types, Size state_size)
{
	RecordLayout *layout = palloc(sizeof(RecordLayout));
	int count = list_length(base_types);
	RecordColumn *columns = palloc(count * sizeof(RecordColumn));
	bool may_be_long = false;
	int at = 0;

	for (int i = 0; i < count; i++)
	{
		columns[i] = describe_column(list_nth_oid(base_types, i));
		may_be_long |= columns[i].form >= RECORD_DECIMAL;
		if (columns[i].form != RECORD_NARROW)
		{
			columns[i].word_at = at;
			at += sizeof(int64);
		}
	}
	for (int i = 0; i < count; i++)
		if (columns[i].form == RECORD_NARROW)
		{
			columns[i].word_at = at;
			at += sizeof(int32);
		}
	for (int i = 0; i < count; i++)
		columns[i].tag_at = at++;

	*layout = (RecordLayout){.types = base_types, .column_count = count, .columns = columns};
	layout->tail_size_at = may_be_long ? at++ : -1;
	layout->state_at = MAXALIGN(at);
	layout->width = Max(layout->state_at + MAXALIGN(state_size), MAXIMUM_ALIGNOF);
	return layout;
}

/* Is the value kept by reference?  Not for text. */
static inline bool
is_boxed(const RecordColumn *column, const ValueVector *values, int row)
{
	return !values->nulls[row] &&
		   (column->form == RECORD_REFERENCE || values->scales[row] == SCALE_BOXED);
}

static bool
may_be_boxed(const RecordColumn *column, const ValueVector *values)
{
	return column->form == RECORD_REFERENCE ||
		   (column->form == RECORD_DECIMAL && values->common_scale == SCALE_MIXED);
}

static inline uint32
boxed_size(const RecordColumn *column, const ValueVector *values, int row)
{
	return column->type_length > 0 ? column->type_length
								   : datumGetSize(values->datums[row], false, column->type_length);
}

void
records_measure(const RecordLayout *layout, const ValueVector *const *columns,
				const Selection *rows, uint32 *sizes)
{
	int count = rows->count;
	uint32 width = layout->width;

	for (int i = 0; i < count; i++)
		sizes[rows->rows[i]] = width;
	for (int c = 0; c < layout->column_count; c++)
	{
		const RecordColumn *column = &layout->columns[c];
		const ValueVector *values = columns[c];
		uint32 all_bits = 0;

		if (column->form == RECORD_TEXT)
			for (int i = 0; i < count; i++)
			{
				uint32 length = values->texts[rows->rows[i]].len;

				all_bits |= sizes[rows->rows[i]] += length > sizeof(uint64) ? MAXALIGN(length) : 0;
			}
		else if (may_be_boxed(column, values))
			for (int i = 0; i < count; i++)
				if (is_boxed(column, values, rows->rows[i]))
					all_bits |= sizes[rows->rows[i]] +=
						MAXALIGN(boxed_size(column, values, rows->rows[i]));

		/* No value is larger than this either, so no sum wraps around unseen. */
		if (all_bits > MaxAllocSize)
			ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
					errmsg("row is too large to be grouped or joined"),
					errdetail("The limit is 1 GB."));
	}
}

/* Long values are written from the record's end backwards; *end is where the last one starts. */
static inline char *
place_long_value(const RecordColumn *column, char *record, uint32 length, uint32 *end)
{
	*end -= MAXALIGN(length);
	*(LongValue *) (record + column->word_at) = (LongValue){*end, length};
	record[column->tag_at] = (char) TAG_LONG;
	return record + *end;
}

static void
write_texts(RecordColumn column, const CsvField *texts, const Selection *rows, uint32 *ends,
			char *const *records)
{
	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		CsvField text = texts[row];
		char *record = records[row];
		char *copy;

		if (text.len <= sizeof(uint64))
		{
			*(uint64 *) (record + column.word_at) = load_text_word(text.text, text.len);
			record[column.tag_at] = (char) text.len;
			continue;
		}

		/* Two overlapping copies of a fixed size are quicker than a call. */
		copy = place_long_value(&column, record, text.len, &ends[row]);
		if (text.len <= 16)
			memcpy(copy, text.text, 16);
		else if (text.len <= 32)
		{
			memcpy(copy, text.text, 16);
			memcpy(copy + text.len - 16, text.text + text.len - 16, 16);
		}
		else
			memcpy(copy, text.text, text.len);
	}
}

static pg_attribute_always_inline void
write_words(RecordColumn column, RecordForm form, ValueVector values, const Selection *rows,
			char *const *records)
{
	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		char *record = records[row];

		if (form == RECORD_NARROW)
			*(int32 *) (record + column.word_at) = (int32) values.integers[row];
		else
			*(int64 *) (record + column.word_at) = values.integers[row];
		record[column.tag_at] = (char) (form == RECORD_DECIMAL ? values.scales[row] : 0);
	}
}

static void
write_column(const RecordColumn *column, const ValueVector *values, const Selection *rows,
			 uint32 *ends, char *const *records)
{
	if (column->form == RECORD_TEXT)
		write_texts(*column, values->texts, rows, ends, records);
	else if (column->form == RECORD_NARROW)
		write_words(*column, RECORD_NARROW, *values, rows, records);
	else if (column->form == RECORD_DECIMAL)
		write_words(*column, RECORD_DECIMAL, *values, rows, records);
	else
		write_words(*column, RECORD_WORD, *values, rows, records);

	for (int i = 0, count = may_be_boxed(column, values) ? rows->count : 0; i < count; i++)
	{
		int row = rows->rows[i];

		if (is_boxed(column, values, row))
		{
			uint32 size = boxed_size(column, values, row);

			memcpy(place_long_value(column, records[row], size, &ends[row]),
				   DatumGetPointer(values->datums[row]), size);
		}
	}
	for (int i = 0, count = values->has_nulls ? rows->count : 0; i < count; i++)
		records[rows->rows[i]][column->tag_at] |= (char) -values->nulls[rows->rows[i]];
}

void
records_write(const RecordLayout *layout, const ValueVector *const *columns, const Selection *rows,
			  const uint32 *sizes, char *const *records)
{
	uint32 ends[MAX_BATCH_ROWS];
	int tail_size_at = layout->tail_size_at;
	uint32 width = layout->width;

	for (int i = 0, count = tail_size_at >= 0 ? rows->count : 0; i < count; i++)
	{
		int row = rows->rows[i];

		ends[row] = sizes[row];
		records[row][tail_size_at] = (char) Min((sizes[row] - width) / MAXIMUM_ALIGNOF, LONG_TAIL);
	}
	for (int c = 0; c < layout->column_count; c++)
		write_column(&layout->columns[c], columns[c], rows, ends, records);
}

static inline LongValue
long_value_of(const RecordColumn *column, const char *record)
{
	return *(const LongValue *) (record + column->word_at);
}

static pg_attribute_always_inline void
read_values(RecordColumn column, RecordForm form, char *const *records, const Selection *rows,
			ValueVector *result)
{
	ValueVector out = *result;
	bool has_nulls = false;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		const char *record = records[row];
		uint8 tag = record[column.tag_at];

		has_nulls |= out.nulls[row] = tag == TAG_NULL;
		if (form == RECORD_NARROW)
			out.integers[row] = *(const int32 *) (record + column.word_at);
		else if (form == RECORD_TEXT)
		{
			LongValue text = long_value_of(&column, record);

			/* The word of a NULL is zero, and so reads as a long text of no length. */
			out.texts[row] = (CsvField){record + (tag < TAG_LONG ? column.word_at : text.offset),
										tag < TAG_LONG ? tag : text.length};
		}
		else if (form != RECORD_WORD && tag == TAG_LONG)
			out.datums[row] = PointerGetDatum(record + long_value_of(&column, record).offset);
		else
			out.integers[row] = *(const int64 *) (record + column.word_at);
		if (form == RECORD_DECIMAL)
			out.scales[row] = tag < TAG_LONG ? tag : tag == TAG_LONG ? SCALE_BOXED : 0;
	}
	result->has_nulls = has_nulls;
}

void
records_read(const RecordLayout *layout, int column, char *const *records, const Selection *rows,
			 ValueVector *out)
{
	RecordColumn place = layout->columns[column];

	switch (place.form)
	{
		case RECORD_NARROW:
			read_values(place, RECORD_NARROW, records, rows, out);
			break;
		case RECORD_WORD:
			read_values(place, RECORD_WORD, records, rows, out);
			break;
		case RECORD_DECIMAL:
			read_values(place, RECORD_DECIMAL, records, rows, out);
			out->common_scale = vector_common_scale(out, rows);
			break;
		case RECORD_TEXT:
			read_values(place, RECORD_TEXT, records, rows, out);
			break;
		case RECORD_REFERENCE:
			read_values(place, RECORD_REFERENCE, records, rows, out);
			break;
	}
}

static inline uint64
word_difference(const char *first, const char *second, uint32 at)
{
	return load_word(first + at) ^ load_word(second + at);
}

static inline bool
long_value_differs(const RecordColumn *column, const char *record, const char *bytes, uint32 length)
{
	LongValue kept = long_value_of(column, record);
	const char *other = record + kept.offset;
	uint32 last;

	if ((uint8) record[column->tag_at] != TAG_LONG || kept.length != length)
		return true;
	if (length > 32 || length < 8)
		return memcmp(other, bytes, length) != 0;

	/* Four words, which may overlap, cover any of these lengths without a branch. */
	last = length - sizeof(uint64);
	return (word_difference(other, bytes, 0) | word_difference(other, bytes, Min(8, last)) |
			word_difference(other, bytes, Min(16, last)) | word_difference(other, bytes, last)) !=
		   0;
}

static pg_attribute_always_inline bool
value_differs(const RecordColumn *column, RecordForm form, const char *record,
			  const ValueVector *values, int row)
{
	int64 kept = form == RECORD_NARROW ? *(const int32 *) (record + column->word_at)
									   : *(const int64 *) (record + column->word_at);
	uint8 tag = -(uint8) values->nulls[row];
	int64 word;

	if (form == RECORD_TEXT)
	{
		CsvField text = values->texts[row];

		if (text.len > sizeof(uint64))
			return long_value_differs(column, record, text.text, text.len);
		word = (int64) load_text_word(text.text, text.len);
		tag |= text.len;
	}
	else if (form >= RECORD_DECIMAL && is_boxed(column, values, row))
		return long_value_differs(column, record, DatumGetPointer(values->datums[row]),
								  boxed_size(column, values, row));
	else
	{
		word = values->integers[row];
		tag |= form == RECORD_DECIMAL ? values->scales[row] : 0;
	}
	return (word != kept) | (tag != (uint8) record[column->tag_at]);
}

static pg_attribute_always_inline bool
values_differ(RecordColumn column, RecordForm form, char *const *records, ValueVector values,
			  const Selection *rows, bool *differs)
{
	bool any = false;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];

		any |= differs[row] = value_differs(&column, form, records[row], &values, row);
	}
	return any;
}

bool
records_differ(const RecordLayout *layout, int column, char *const *records,
			   const ValueVector *values, const Selection *rows, bool *differs)
{
	RecordColumn place = layout->columns[column];

	switch (place.form)
	{
		case RECORD_NARROW:
			return values_differ(place, RECORD_NARROW, records, *values, rows, differs);
		case RECORD_WORD:
			return values_differ(place, RECORD_WORD, records, *values, rows, differs);
		case RECORD_DECIMAL:
			return values_differ(place, RECORD_DECIMAL, records, *values, rows, differs);
		case RECORD_TEXT:
			return values_differ(place, RECORD_TEXT, records, *values, rows, differs);
		case RECORD_REFERENCE:
			return values_differ(place, RECORD_REFERENCE, records, *values, rows, differs);
	}
	pg_unreachable();
}

char *
record_of_nulls(const RecordLayout *layout)
{
	char *record = record_block_allocate(CurrentMemoryContext, layout->width);

	memset(record, 0, layout->width);
	for (int c = 0; c < layout->column_count; c++)
		record[layout->columns[c].tag_at] = (char) TAG_NULL;
	return record;
}

Size
record_size_by_columns(const RecordLayout *layout, const char *record)
{
	Size size = layout->width;

	for (int c = 0; c < layout->column_count; c++)
		if ((uint8) record[layout->columns[c].tag_at] == TAG_LONG)
			size += MAXALIGN(long_value_of(&layout->columns[c], record).length);
	return size;
}

char *
record_block_allocate(MemoryContext context, Size size)
{
	return (char *) MemoryContextAllocHuge(context, size + 2 * CSV_PADDING) + CSV_PADDING;
}

void
record_block_free(char *block)
{
	pfree(block - CSV_PADDING);
}

char *
records_pack(const RecordLayout *layout, const ValueVector *const *columns, const Selection *rows,
			 Size *size, char **records)
{
	uint32 sizes[MAX_BATCH_ROWS];
	Size at = *size;
	Size end = at;
	char *block;

	records_measure(layout, columns, rows, sizes);
	for (int i = 0, count = rows->count; i < count; i++)
		end += sizes[rows->rows[i]];
	block = record_block_allocate(CurrentMemoryContext, *size = end);
	for (int i = 0, count = rows->count; i < count; at += sizes[rows->rows[i++]])
		records[rows->rows[i]] = block + at;
	records_write(layout, columns, rows, sizes, records);
	return block;
}

char *
record_of_row(const RecordLayout *layout, const ValueVector *const *columns, int row,
			  MemoryContext context)
{
	MemoryContext caller = MemoryContextSwitchTo(context);
	char *records[MAX_BATCH_ROWS];
	char *record = records_pack(layout, columns, &(Selection){1, {row}}, &(Size){0}, records);

	MemoryContextSwitchTo(caller);
	return record;
}
