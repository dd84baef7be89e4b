/*
 * value_set.c
 *		The elements of an IN list, hashed.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/lsyscache.h"

#include "query/number_words.h"
#include "query/selection.h"
#include "query/text_words.h"
#include "query/value_set.h"

/* Most values are not in the set, and a sparse table turns those away at their first slot. */
#define MIN_SLOTS 1024
#define SLOTS_PER_ELEMENT 4

#define EMPTY_SLOT (-1)
#define HASH_MULTIPLIER UINT64CONST(0x9E3779B97F4A7C15)

struct ValueSet
{
	Comparison comparison;
	ValueVector *elements;
	int element_count;
	int32 *slots; /* rows of elements, with linear probing */
	uint32 slot_mask;
};

bool
value_set_is_supported(const Comparison *comparison)
{
	return comparison->method == COMPARE_INTEGERS || comparison->method == COMPARE_FLOATS ||
		   comparison->method == COMPARE_DECIMALS || comparison->method == COMPARE_BYTES;
}

static inline uint64
mix(uint64 hash)
{
	return (hash ^ (hash >> 32)) * HASH_MULTIPLIER;
}

static inline uint64
hash_text(CsvField text)
{
	TextHead head = text_head(text);
	uint64 hash = mix(head[0]) + head[1];

	for (size_t done = sizeof(head); done < text.len; done += sizeof(uint64))
		hash = mix(hash) + load_text_word(text.text + done, text.len - done);
	return hash;
}

static pg_attribute_always_inline uint64
hash_value(VectorKind kind, const ValueVector *vector, int row)
{
	if (kind == VECTOR_INTEGER)
		return (uint64) vector->integers[row];
	if (kind == VECTOR_TEXT)
		return hash_text(vector->texts[row]);
	if (kind == VECTOR_FLOAT)
		return float_word(vector->floats[row]);
	return decimal_word(vector, row);
}

static pg_attribute_always_inline uint32
first_place(VectorKind kind, const ValueVector *vector, int row)
{
	return mix(hash_value(kind, vector, row)) >> 32;
}

/* The slot that holds an equal element, or else the empty one where that would go. */
static pg_attribute_always_inline int32 *
find_slot(VectorKind kind, const ValueSet *set, const ValueVector *vector, int row)
{
	for (uint32 place = first_place(kind, vector, row);; place++)
	{
		int32 *slot = &set->slots[place & set->slot_mask];

		if (*slot == EMPTY_SLOT ||
			(kind == VECTOR_INTEGER
				 ? vector->integers[row] == set->elements->integers[*slot]
				 : compare_values(&set->comparison, vector, row, set->elements, *slot) == 0))
			return slot;
	}
}

ValueSet *
value_set_create(const Comparison *comparison, ArrayType *array)
{
	ValueSet *set = palloc(sizeof(ValueSet));
	ArrayIterator iterator = array_create_iterator(array, 0, NULL);
	Size slot_count;
	Datum value;
	bool isnull;

	set->comparison = *comparison;
	set->element_count = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	set->elements = vector_create(getBaseType(ARR_ELEMTYPE(array)), set->element_count);
	slot_count = pg_nextpower2_32(Max(MIN_SLOTS, set->element_count * SLOTS_PER_ELEMENT));
	set->slots = palloc_extended(slot_count * sizeof(int32), MCXT_ALLOC_HUGE);
	set->slot_mask = slot_count - 1;
	memset(set->slots, EMPTY_SLOT, slot_count * sizeof(int32));

	for (int row = 0; array_iterate(iterator, &value, &isnull); row++)
	{
		CHECK_FOR_INTERRUPTS();
		vector_store(set->elements, row, value, isnull);
		if (set->elements->type == BPCHAROID)
			set->elements->texts[row] = text_without_fill(set->elements->texts[row]);
		if (!isnull)
			*find_slot(set->elements->kind, set, set->elements, row) = row;
	}
	return set;
}

/* The first slot nearly always settles it, one way or the other, and a branch could not guess which. */
static pg_attribute_always_inline bool
is_member(VectorKind kind, const ValueSet *set, const ValueVector *values, int row)
{
	if (kind == VECTOR_INTEGER || kind == VECTOR_TEXT)
	{
		int32 slot = set->slots[first_place(kind, values, row) & set->slot_mask];
		bool is_used = slot != EMPTY_SLOT;
		int32 element = slot + !is_used;
		bool is_same = kind == VECTOR_INTEGER
						   ? values->integers[row] == set->elements->integers[element]
						   : texts_start_alike(values->texts[row], set->elements->texts[element]) &
								 (values->texts[row].len <= sizeof(TextHead));

		if (likely(is_used <= is_same))
			return is_used;
	}
	return *find_slot(kind, set, values, row) != EMPTY_SLOT;
}

static pg_attribute_always_inline void
select_members(VectorKind kind, const ValueSet *set, bool wanted, const ValueVector *values,
			   Selection *rows)
{
	int count = rows->count;
	int kept = 0;

	for (int i = 0; i < count; i++)
	{
		int row = rows->rows[i];

		rows->rows[kept] = row;
		kept += is_member(kind, set, values, row) == wanted;
	}
	rows->count = kept;
}

void
value_set_select(const ValueSet *set, bool wanted, const ValueVector *values, Selection *rows)
{
	/* Even NULL is not in an empty list, and nothing is known not to be in one that has a NULL. */
	if (set->element_count == 0 && !wanted)
		return;
	if (set->element_count == 0 || (set->elements->has_nulls && !wanted))
		rows->count = 0;

	rows_with_values(values, rows, rows);
	if (values->kind == VECTOR_INTEGER)
		select_members(VECTOR_INTEGER, set, wanted, values, rows);
	else if (values->kind == VECTOR_TEXT)
		select_members(VECTOR_TEXT, set, wanted, values, rows);
	else
		select_members(values->kind, set, wanted, values, rows);
}
