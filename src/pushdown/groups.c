/*
 * groups.c
 *		The hash table that finds each row's group.
 *
 * Keys are compared by their bytes, whatever their type.  Values that are equal but spelled
 * differently (1.0 and 1.00, 0 and -0, texts under a nondeterministic collation) thus start out in
 * different groups, and Finalize Aggregate merges them by the type's own equality.
 *
 * Every key becomes two words, so that one loop serves all types.  A value too long for that is
 * kept once in a dictionary, and its address stands for it.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/pg_prng.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "port/pg_bswap.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "compat.h"
#include "pushdown/groups.h"

#define CHUNK_BYTES 8192
#define INITIAL_SLOTS (4 * MAX_BATCH_ROWS)

#define MAX_INLINE_BYTES 15

/* The tag is a key's last byte.  Up to MAX_INLINE_BYTES it is a length; for a decimal, a scale. */
#define TAG_LONG 0xFE
#define TAG_NULL 0xFF

/* The tag in the last byte of a word. */
#define TAG_WORD(tag) pg_ntoh64((uint64) (tag))

typedef struct Key
{
	uint64 first;
	uint64 second;
} Key;

typedef struct KeyColumn
{
	Oid type;
	VectorKind kind;
	int16 type_length;
	bool by_value;
} KeyColumn;

typedef struct Bytes
{
	const char *data;
	uint32 len;
} Bytes;

typedef struct LongValue
{
	Bytes bytes;
	uint32 hash;
	char status;
} LongValue;

/* A group is its keys, followed by its state. */
struct GroupTable
{
	MemoryContext context;
	int key_count;
	KeyColumn *columns;
	Key *batch_keys; /* key_count for each selected row */
	uint64 seeds[2]; /* random, so that no file can be made to collide */

	Key **slots; /* open addressing; at most half are in use */
	int slot_bits;

	List *chunks; /* each holds 2^chunk_bits groups */
	int chunk_bits;
	Size group_size;
	int count;

	struct dictionary_hash *dictionary; /* NULL until it is needed */
};

static inline uint64
mix(const uint64 *seeds, uint64 hash, Key key)
{
	uint128 product = (uint128) (key.first ^ seeds[0] ^ hash) * (key.second ^ seeds[1]);

	return ((uint64) product ^ (uint64) (product >> 64)) * UINT64CONST(0x9E3779B97F4A7C15);
}

/* There are at least as many bytes as a key has, so the last piece may overlap the one before. */
static inline uint32
hash_long_value(const GroupTable *table, Bytes bytes)
{
	uint64 hash = bytes.len;
	Key piece;

	for (uint32 at = 0; at < bytes.len; at += sizeof(Key))
	{
		memcpy(&piece, bytes.data + Min(at, bytes.len - sizeof(Key)), sizeof(Key));
		hash = mix(table->seeds, hash, piece);
	}
	return hash >> 32;
}

#define SH_PREFIX dictionary
#define SH_ELEMENT_TYPE LongValue
#define SH_KEY_TYPE Bytes
#define SH_KEY bytes
#define SH_HASH_KEY(tb, key) hash_long_value((tb)->private_data, key)
#define SH_EQUAL(tb, a, b) ((a).len == (b).len && memcmp((a).data, (b).data, (a).len) == 0)
#define SH_STORE_HASH
#define SH_GET_HASH(tb, entry) ((entry)->hash)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

GroupTable *
groups_create(int key_count, const Oid *key_types, Size state_size)
{
	GroupTable *table = palloc0(sizeof(GroupTable));

	table->context = CurrentMemoryContext;
	table->key_count = key_count;
	table->group_size = Max(key_count * sizeof(Key) + MAXALIGN(state_size), 1);
	if (key_count == 0)
		return table;

	table->columns = palloc(key_count * sizeof(KeyColumn));
	for (int i = 0; i < key_count; i++)
	{
		KeyColumn *column = &table->columns[i];

		column->type = key_types[i];
		column->kind = vector_kind_of(column->type);
		get_typlenbyval(column->type, &column->type_length, &column->by_value);
	}
	table->batch_keys = palloc(sizeof(Key) * key_count * MAX_BATCH_ROWS);
	table->seeds[0] = pg_prng_uint64(&pg_global_prng_state);
	table->seeds[1] = pg_prng_uint64(&pg_global_prng_state);
	table->slots = palloc0(INITIAL_SLOTS * sizeof(Key *));
	table->slot_bits = pg_leftmost_one_pos32(INITIAL_SLOTS);
	table->chunk_bits = pg_leftmost_one_pos64(Max(CHUNK_BYTES / table->group_size, 1));
	return table;
}

static Key
long_key(GroupTable *table, const char *data, uint32 len)
{
	LongValue *entry;
	bool found;

	if (table->dictionary == NULL)
		table->dictionary = dictionary_create(table->context, 256, table);
	entry = dictionary_insert(table->dictionary, (Bytes){data, len}, &found);
	if (!found)
		entry->bytes.data = memcpy(MemoryContextAlloc(table->context, len), data, len);
	return (Key){(uintptr_t) entry->bytes.data, pg_ntoh64((uint64) len << 8 | TAG_LONG)};
}

static inline Key
text_key(GroupTable *table, const char *padded, uint32 len)
{
	static const uint64 masks[] = {PG_UINT64_MAX, PG_UINT64_MAX, 0, 0};
	Key key;
	Key mask;

	if (len > MAX_INLINE_BYTES)
		return long_key(table, padded, len);
	memcpy(&key, padded, sizeof(Key));
	memcpy(&mask, (const char *) masks + sizeof(Key) - len, sizeof(Key));
	return (Key){key.first & mask.first, (key.second & mask.second) | TAG_WORD(len)};
}

/* Even a short value goes in the dictionary, where it is aligned.  It must not be toasted. */
static Key
reference_key(GroupTable *table, const KeyColumn *column, Datum datum)
{
	Size size = datumGetSize(datum, false, column->type_length);
	char padded[sizeof(Key)] = {0};

	if (size >= sizeof(padded))
		return long_key(table, DatumGetPointer(datum), size);
	memcpy(padded, DatumGetPointer(datum), size);
	return long_key(table, padded, sizeof(padded));
}

/* Fills one column of batch_keys. */
static void
make_keys(GroupTable *table, int index, ValueVector vector, const Selection *rows)
{
	const KeyColumn *column = &table->columns[index];
	Key *keys = table->batch_keys + index;
	size_t stride = table->key_count;
	int count = rows->count;

	if (vector.kind == VECTOR_TEXT)
		for (int i = 0; i < count; i++)
		{
			CsvField field = vector.texts[rows->rows[i]];

			keys[i * stride] = text_key(table, field.text, field.len);
		}
	else if (vector.kind == VECTOR_DECIMAL)
		for (int i = 0; i < count; i++)
		{
			int row = rows->rows[i];

			if (vector.scales[row] == SCALE_BOXED && !vector.nulls[row])
				keys[i * stride] = reference_key(table, column, vector.datums[row]);
			else
				keys[i * stride] = (Key){vector.integers[row], TAG_WORD(vector.scales[row])};
		}
	else if (column->by_value)
		for (int i = 0; i < count; i++)
			keys[i * stride] = (Key){vector.integers[rows->rows[i]], 0};
	else
		for (int i = 0; i < count; i++)
			if (!vector.nulls[rows->rows[i]])
				keys[i * stride] = reference_key(table, column, vector.datums[rows->rows[i]]);

	if (vector.has_nulls)
		for (int i = 0; i < count; i++)
			if (vector.nulls[rows->rows[i]])
				keys[i * stride] = (Key){0, TAG_WORD(TAG_NULL)};
}

static inline Key *
group_at(const GroupTable *table, int group)
{
	char *chunk = list_nth(table->chunks, group >> table->chunk_bits);

	return (Key *) (chunk + (group & ((1 << table->chunk_bits) - 1)) * table->group_size);
}

static pg_noinline Key *
add_group(GroupTable *table, const Key *keys)
{
	Key *group;

	if (table->count >> table->chunk_bits == list_length(table->chunks))
	{
		MemoryContext caller = MemoryContextSwitchTo(table->context);

		table->chunks = lappend(table->chunks, palloc0(table->group_size << table->chunk_bits));
		MemoryContextSwitchTo(caller);
	}
	group = group_at(table, table->count++);
	for (int i = 0; i < table->key_count; i++)
		group[i] = keys[i];
	return group;
}

static pg_attribute_always_inline bool
keys_are_equal(const Key *a, const Key *b, int key_count)
{
	uint64 difference = 0;

	for (int i = 0; i < key_count; i++)
		difference |= (a[i].first ^ b[i].first) | (a[i].second ^ b[i].second);
	return difference == 0;
}

/* The slot of the group with these keys, or the empty one where it belongs. */
static pg_attribute_always_inline Key **
find_slot(const GroupTable *table, const Key *keys, int key_count)
{
	uint64 hash = 0;
	uint64 slot;

	for (int i = 0; i < key_count; i++)
		hash = mix(table->seeds, hash, keys[i]);
	slot = hash >> (64 - table->slot_bits);
	while (table->slots[slot] && unlikely(!keys_are_equal(table->slots[slot], keys, key_count)))
		slot = (slot + 1) & ((UINT64CONST(1) << table->slot_bits) - 1);
	return &table->slots[slot];
}

static bool
must_grow(const GroupTable *table)
{
	return table->slots && table->count + MAX_BATCH_ROWS > INT64CONST(1) << (table->slot_bits - 1);
}

static void
grow(GroupTable *table)
{
	pfree(table->slots);
	table->slot_bits++;
	table->slots = MemoryContextAllocExtended(table->context, sizeof(Key *) << table->slot_bits,
											  MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	for (int i = 0; i < table->count; i++)
	{
		Key *group = group_at(table, i);

		CHECK_FOR_INTERRUPTS();
		*find_slot(table, group, table->key_count) = group;
	}
}

static pg_attribute_always_inline void
find_groups(GroupTable *table, int key_count, const Selection *rows, char **states)
{
	const GroupTable fixed = *table; /* a copy can stay in registers */
	const Key *keys = table->batch_keys;

	for (int i = 0, count = rows->count; i < count; i++, keys += key_count)
	{
		Key **slot = find_slot(&fixed, keys, key_count);

		if (unlikely(*slot == NULL))
			*slot = add_group(table, keys);
		states[rows->rows[i]] = (char *) (*slot + key_count);
	}
}

void
groups_find(GroupTable *table, const ValueVector *const *keys, const Selection *rows, char **states)
{
	if (table->key_count == 0)
	{
		if (table->count == 0)
			add_group(table, NULL);
		return;
	}

	if (must_grow(table))
		grow(table);
	for (int i = 0; i < table->key_count; i++)
		make_keys(table, i, *keys[i], rows);

	if (table->key_count == 1)
		find_groups(table, 1, rows, states);
	else if (table->key_count == 2)
		find_groups(table, 2, rows, states);
	else
		find_groups(table, table->key_count, rows, states);
}

Size
groups_next_growth(const GroupTable *table)
{
	const dictionary_hash *dictionary = table->dictionary;
	Size growth = must_grow(table) ? sizeof(Key *) << table->slot_bits : 0;

	if (dictionary &&
		dictionary->members + table->key_count * MAX_BATCH_ROWS > dictionary->grow_threshold)
		growth += dictionary->size * sizeof(LongValue);
	return growth;
}

int
groups_count(const GroupTable *table)
{
	return table->count;
}

char *
groups_state(const GroupTable *table, int group)
{
	return (char *) (group_at(table, group) + table->key_count);
}

Datum
groups_key(const GroupTable *table, int group, int key, bool *isnull)
{
	const KeyColumn *column = &table->columns[key];
	Key *stored = &group_at(table, group)[key];
	uint64 length_and_tag = pg_ntoh64(stored->second);
	uint8 tag = length_and_tag & 0xFF;
	ValueVector one_value = {
		.kind = column->kind, .type = column->type, .integers = (int64 *) stored, .scales = &tag};

	*isnull = tag == TAG_NULL;
	if (*isnull)
		return (Datum) 0;
	if (column->kind == VECTOR_TEXT)
		return PointerGetDatum(
			tag == TAG_LONG
				? cstring_to_text_with_len((char *) (uintptr_t) stored->first, length_and_tag >> 8)
				: cstring_to_text_with_len((char *) stored, tag));
	return tag == TAG_LONG ? (Datum) stored->first : vector_datum(&one_value, 0);
}
