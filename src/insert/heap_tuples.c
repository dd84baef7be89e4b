/*
 * heap_tuples.c
 *		Forms heap tuples straight from column vectors.
 *
 * Their data are the bytes that heap_form_tuple would give.  But the work goes a column at a time, so
 * that the choice by type is made once for many rows.  Each tuple gets room for its worst case, which
 * spares a pass for the exact sizes, and lets short values be copied as one block.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "utils/memutils.h"

#include "compat.h"
#include "insert/heap_tuples.h"

/* Tuples are formed so many bytes at a time, to stay in the cache.  One alone may be longer. */
#define RUN_BYTES 131072

/* So much can be read from the start of a vector's text, and from the digits of an unboxed numeric. */
#define TEXT_BLOCK 32
#define DECIMAL_BLOCK 16

/* A column of the batch, by row: words for a type that is passed by value, and else bytes. */
typedef struct FormerColumn
{
	const ValueVector *vector;
	const Datum *words;
	const CsvField *bytes;
} FormerColumn;

struct TupleFormer
{
	Source *source;
	TupleDesc descriptor;
	FormerColumn *columns;
	Size
		fixed_room; /* all that a tuple needs, but for the bytes of its values that vary in length */
	MemoryContext run_context;

	/* By place in the batch's selection. */
	Size *rooms;
	bool *has_nulls;
	int next_place;
	int place_count;

	/* By place in the run. */
	TupleRun run;
	char **ends;
};

TupleFormer *
tuple_former_create(Source *source, TupleDesc descriptor)
{
	TupleFormer *former = palloc0(sizeof(TupleFormer));

	former->source = source;
	former->descriptor = descriptor;
	former->columns = palloc(descriptor->natts * sizeof(FormerColumn));
	former->fixed_room =
		MAXALIGN(SizeofHeapTupleHeader + BITMAPLEN(descriptor->natts)) + TEXT_BLOCK;
	for (int i = 0; i < descriptor->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(descriptor, i);

		former->fixed_room += att_align_nominal(1, attribute->attalign) - 1 +
							  (attribute->attbyval ? attribute->attlen : VARHDRSZ);
	}
	former->run_context = AllocSetContextCreate(CurrentMemoryContext, "CSV tuples", 0,
												2 * RUN_BYTES, ALLOCSET_DEFAULT_MAXSIZE);
	return former;
}

static const Datum *
words_of(const ValueVector *vector, const Selection *rows)
{
	Datum *words;

	if (vector->kind != VECTOR_DECIMAL && vector->type != FLOAT4OID)
		return vector->datums;
	words = palloc((rows->rows[rows->count - 1] + 1) * sizeof(Datum));
	vector_datums(vector, rows, words);
	return words;
}

/* Without the header of a varlena.  A NULL is empty. */
static const CsvField *
bytes_of(const ValueVector *vector, const Selection *rows, int16 length)
{
	const Datum *words;
	CsvField *bytes;

	if (vector->kind == VECTOR_TEXT)
		return vector->texts;
	words = words_of(vector, rows);
	bytes = palloc((rows->rows[rows->count - 1] + 1) * sizeof(CsvField));
	for (int i = 0; i < rows->count; i++)
	{
		int row = rows->rows[i];
		struct varlena *value = (struct varlena *) DatumGetPointer(words[row]);

		if (vector->has_nulls && vector->nulls[row])
			bytes[row] = (CsvField){0};
		else if (length != -1)
			bytes[row] = (CsvField){(char *) value, att_addlength_pointer(0, length, value)};
		else
		{
			if (unlikely(VARATT_IS_EXTENDED(value)))
				value = pg_detoast_datum(value);
			bytes[row] = (CsvField){VARDATA(value), VARSIZE(value) - VARHDRSZ};
		}
	}
	return bytes;
}

static void
measure_column(TupleFormer *former, int column, const Selection *rows)
{
	Form_pg_attribute attribute = TupleDescAttr(former->descriptor, column);
	const ValueVector *vector = source_column(former->source, column);
	FormerColumn *each = &former->columns[column];
	int count = rows->count;
	Size *rooms = former->rooms;
	bool *has_nulls = former->has_nulls;
	const bool *nulls = vector->nulls;

	*each = (FormerColumn){vector};
	for (int i = 0; vector->has_nulls && i < count; i++)
		has_nulls[i] |= nulls[rows->rows[i]];
	if (attribute->attbyval || attribute->attisdropped)
	{
		each->words = words_of(vector, rows);
		return;
	}
	each->bytes = bytes_of(vector, rows, attribute->attlen);
	for (int i = 0; i < count; i++)
		rooms[i] += each->bytes[rows->rows[i]].len;
}

static bool
start_batch(TupleFormer *former)
{
	const Selection *rows = source_next(former->source);

	if (rows == NULL)
		return false;
	MemoryContextSwitchTo(former->source->batch.memory);
	former->next_place = 0;
	former->place_count = rows->count;
	former->rooms = palloc0(rows->count * sizeof(Size));
	former->has_nulls = palloc0(rows->count * sizeof(bool));
	former->run.tuples = palloc(rows->count * sizeof(HeapTupleData));
	former->ends = palloc(rows->count * sizeof(char *));
	for (int column = 0; column < former->descriptor->natts; column++)
		measure_column(former, column, rows);
	return true;
}

static inline Size
room_at(const TupleFormer *former, int place)
{
	return MAXALIGN(former->fixed_room + former->rooms[place]);
}

/* Returns where its data start.  No value is NULL yet. */
static inline char *
write_header(char *room, int attribute_count, bool has_nulls)
{
	HeapTupleHeader header = (HeapTupleHeader) room;
	Size size = MAXALIGN(SizeofHeapTupleHeader);

	memset(room, 0, MAXALIGN(SizeofHeapTupleHeader));
	if (has_nulls)
	{
		size = MAXALIGN(SizeofHeapTupleHeader + BITMAPLEN(attribute_count));
		memset(room, 0, size);
		memset(header->t_bits, 0xFF, attribute_count / BITS_PER_BYTE);
		if (attribute_count % BITS_PER_BYTE != 0)
			header->t_bits[attribute_count / BITS_PER_BYTE] =
				(1 << (attribute_count % BITS_PER_BYTE)) - 1;
		header->t_infomask = HEAP_HASNULL;
	}
	HeapTupleHeaderSetNatts(header, attribute_count);
	header->t_hoff = size;
	return room + size;
}

static void
start_run(TupleFormer *former)
{
	int first = former->next_place;
	int end = first;
	Size size = 0;
	char *room;

	do
		size += room_at(former, end++);
	while (end < former->place_count && size + room_at(former, end) <= RUN_BYTES);

	MemoryContextReset(former->run_context);
	room = MemoryContextAlloc(former->run_context, size);
	for (int place = first; place < end; room += room_at(former, place++))
	{
		former->run.tuples[place - first] = (HeapTupleData){.t_data = (HeapTupleHeader) room};
		former->ends[place - first] =
			write_header(room, former->descriptor->natts, former->has_nulls[place]);
	}
	former->run.rows = former->source->rows->rows + first;
	former->run.count = end - first;
	former->next_place = end;
}

static inline void
mark_null(HeapTuple tuple, int column)
{
	tuple->t_data->t_bits[column / BITS_PER_BYTE] &= ~(1 << (column % BITS_PER_BYTE));
}

/* The padding must be zero, since that is how a reader tells it from a short header. */
static inline char *
pad(char *end, uintptr_t alignment)
{
	memset(end, 0, MAXIMUM_ALIGNOF);
	return (char *) TYPEALIGN(alignment, end);
}

static pg_attribute_always_inline void
write_words(const TupleFormer *former, int column, uintptr_t alignment, int length)
{
	TupleRun run = former->run;
	char **ends = former->ends;
	const ValueVector *vector = former->columns[column].vector;
	const bool *nulls = vector->has_nulls ? vector->nulls : NULL;
	const Datum *words = former->columns[column].words;

	for (int i = 0; i < run.count; i++)
	{
		int row = run.rows[i];
		char *out;

		if (nulls != NULL && nulls[row])
		{
			mark_null(&run.tuples[i], column);
			continue;
		}
		out = pad(ends[i], alignment);
		store_att_byval(out, words[row], length);
		ends[i] = out + length;
	}
}

static pg_attribute_always_inline void
write_bytes(const TupleFormer *former, int column, uintptr_t alignment, Size block)
{
	Form_pg_attribute attribute = TupleDescAttr(former->descriptor, column);
	TupleRun run = former->run;
	char **ends = former->ends;
	const ValueVector *vector = former->columns[column].vector;
	const bool *nulls = vector->has_nulls ? vector->nulls : NULL;
	const CsvField *bytes = former->columns[column].bytes;
	bool is_varlena = attribute->attlen == -1;
	bool is_packable = is_varlena && attribute->attstorage != TYPSTORAGE_PLAIN;
	uint16 flags = attribute->attlen < 0 ? HEAP_HASVARWIDTH : 0;

	for (int i = 0; i < run.count; i++)
	{
		int row = run.rows[i];
		CsvField value = bytes[row];
		char *out = ends[i];

		if (nulls != NULL && nulls[row])
		{
			mark_null(&run.tuples[i], column);
			continue;
		}
		if (is_packable && value.len <= VARATT_SHORT_MAX - VARHDRSZ_SHORT)
		{
			SET_VARSIZE_SHORT(out, VARHDRSZ_SHORT + value.len);
			out += VARHDRSZ_SHORT;
		}
		else if (is_varlena)
		{
			out = pad(out, alignment);
			SET_VARSIZE(out, VARHDRSZ + value.len);
			out += VARHDRSZ;
		}
		else
			out = pad(out, alignment);

		if (block > 0 && value.len <= block)
			memcpy(out, value.text, block);
		else
			memcpy(out, value.text, value.len);
		ends[i] = out + value.len;
		run.tuples[i].t_data->t_infomask |= flags;
	}
}

/* Each call has a constant, for which the compiler makes a loop of its own. */
static void
write_column(const TupleFormer *former, int column)
{
	Form_pg_attribute attribute = TupleDescAttr(former->descriptor, column);
	const ValueVector *vector = former->columns[column].vector;
	uintptr_t alignment = att_align_nominal(1, attribute->attalign);

	if (former->columns[column].bytes == NULL)
	{
		if (attribute->attlen == sizeof(int64))
			write_words(former, column, alignment, sizeof(int64));
		else if (attribute->attlen == sizeof(int32))
			write_words(former, column, alignment, sizeof(int32));
		else if (attribute->attlen == sizeof(int16))
			write_words(former, column, alignment, sizeof(int16));
		else
			write_words(former, column, alignment, sizeof(char));
	}
	else if (vector->kind == VECTOR_TEXT)
		write_bytes(former, column, alignment, TEXT_BLOCK);
	else if (vector->kind == VECTOR_DECIMAL && vector->common_scale != SCALE_MIXED)
		write_bytes(former, column, alignment, DECIMAL_BLOCK);
	else
		write_bytes(former, column, alignment, 0);
}

TupleRun
tuple_former_next(TupleFormer *former)
{
	MemoryContext caller = CurrentMemoryContext;

	if (former->next_place == former->place_count && !start_batch(former))
		return (TupleRun){0};
	MemoryContextSwitchTo(caller);

	start_run(former);
	for (int column = 0; column < former->descriptor->natts; column++)
		write_column(former, column);
	for (int i = 0; i < former->run.count; i++)
		former->run.tuples[i].t_len = former->ends[i] - (char *) former->run.tuples[i].t_data;
	return former->run;
}
