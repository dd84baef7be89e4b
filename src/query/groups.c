/*
 * groups.c
 *		The hash table that finds each row's group.
 *
 * Keys are compared by their bytes, whatever their type.  Values that are equal but spelled
 * differently (1.0 and 1.00, 0 and -0, texts under a nondeterministic collation) thus start out in
 * different groups, and Finalize Aggregate merges them by the type's own equality.
 *
 * Every key becomes two words, so that one loop serves all types.  A value too long for that
 * becomes its address, and a word with its length and part of its hash.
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
#include "utils/memutils.h"

#include "compat.h"
#include "query/groups.h"

#define CHUNK_BYTES 8192
#define MAX_CACHED_GROUPS 16384
#define INITIAL_SLOTS (4 * MAX_BATCH_ROWS)

#define MAX_INLINE_BYTES 15

/* The tag is a key's last byte.  Up to MAX_INLINE_BYTES it is a length; for a decimal, a scale. */
#define TAG_LONG 0xFE
#define TAG_NULL 0xFF

/* A long key's second word has, from its high end, bits of the hash, the length, and the tag. */
#define TAG_BITS 8
#define LENGTH_BITS 30

/* The tag in the last byte of a word. */
#define TAG_WORD(tag) pg_ntoh64((uint64) (tag))

typedef struct Key
{
	uint64 first;
	uint64 second;
} Key;

/*
 * 0, or a group's address with bits of its hash where alignment leaves room.  They spare most of
 * the visits to other groups than the one sought, each of which may miss the cache.
 */
typedef uintptr_t Slot;

#define SLOT_HASH_MASK ((Slot) MAXIMUM_ALIGNOF - 1)

typedef struct KeyColumn
{
	Oid type;
	VectorKind kind;
	int16 type_length;
	bool by_value;
} KeyColumn;

/* A group is its keys, followed by its state. */
struct GroupTable
{
	MemoryContext context;
	int key_count;
	KeyColumn *columns;
	Key *batch_keys; /* key_count for each selected row */
	bool batch_has_long_keys;
	uint64 seeds[2]; /* random, so that no file can be made to collide */

	Slot *slots; /* open addressing; about half are in use at most */
	int slot_bits;

	List *chunks; /* each holds 2^chunk_bits groups */
	int chunk_bits;
	Size group_size;
	int count;
	int kept;           /* how many are kept for good; -1 while all are */
	Slot **other_slots; /* those of the groups after them */

	/* Long values are packed into blocks. */
	MemoryContext value_context;
	char *free_bytes;
	Size free_size;
};

static inline uint64
mix(const uint64 *seeds, uint64 hash, Key key)
{
	uint128 product = (uint128) (key.first ^ seeds[0] ^ hash) * (key.second ^ seeds[1]);

	return ((uint64) product ^ (uint64) (product >> 64)) * UINT64CONST(0x9E3779B97F4A7C15);
}

static inline uint8
tag_of(Key key)
{
	return (uint8) pg_ntoh64(key.second);
}

static inline const char *
long_bytes(Key key)
{
	return DatumGetPointer((Datum) key.first);
}

static inline uint32
long_length(Key key)
{
	return (pg_ntoh64(key.second) >> TAG_BITS) & ((1 << LENGTH_BITS) - 1);
}

GroupTable *
groups_create(int key_count, const Oid *key_types, Size state_size)
{
	GroupTable *table = palloc0(sizeof(GroupTable));

	table->context = CurrentMemoryContext;
	table->value_context = CurrentMemoryContext;
	table->kept = -1;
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
	table->slots = palloc0(INITIAL_SLOTS * sizeof(Slot));
	table->slot_bits = pg_leftmost_one_pos32(INITIAL_SLOTS);
	table->chunk_bits = pg_leftmost_one_pos64(Max(CHUNK_BYTES / table->group_size, 1));
	return table;
}

/* The last piece that is hashed may overlap the one before. */
static inline Key
long_key(GroupTable *table, const char *bytes, uint32 len)
{
	uint64 hash = 0;
	Key piece = {0, 0};

	for (uint32 at = 0; at + sizeof(Key) < len; at += sizeof(Key))
	{
		memcpy(&piece, bytes + at, sizeof(Key));
		hash = mix(table->seeds, hash, piece);
	}
	if (len >= sizeof(Key))
		memcpy(&piece, bytes + len - sizeof(Key), sizeof(Key));
	else
		memcpy(&piece, bytes, len);
	hash = mix(table->seeds, hash, piece) >> (LENGTH_BITS + TAG_BITS);

	table->batch_has_long_keys = true;
	return (Key){PointerGetDatum(bytes),
				 pg_hton64((hash << LENGTH_BITS | len) << TAG_BITS | TAG_LONG)};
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

/* Even a short value counts as long, and so gets an aligned copy.  It must not be toasted. */
static Key
reference_key(GroupTable *table, const KeyColumn *column, Datum datum)
{
	return long_key(table, DatumGetPointer(datum), datumGetSize(datum, false, column->type_length));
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

static Datum
copy_long_value(GroupTable *table, const KeyColumn *column, Key key)
{
	Size len = long_length(key);
	Size padding = column->kind == VECTOR_TEXT ? 0 : table->free_size % MAXIMUM_ALIGNOF;
	char *copy;

	if (len > CHUNK_BYTES / 8)
		copy = MemoryContextAlloc(table->value_context, len);
	else
	{
		if (padding + len > table->free_size)
		{
			table->free_bytes = MemoryContextAlloc(table->value_context, CHUNK_BYTES);
			table->free_size = CHUNK_BYTES;
			padding = 0;
		}
		copy = table->free_bytes + padding;
		table->free_bytes = copy + len;
		table->free_size -= padding + len;
	}
	return PointerGetDatum(memcpy(copy, long_bytes(key), len));
}

static Key *
add_group(GroupTable *table, const Key *keys)
{
	Key *group;

	if (table->count >> table->chunk_bits == list_length(table->chunks))
	{
		MemoryContext caller = MemoryContextSwitchTo(table->context);

		table->chunks = lappend(table->chunks, palloc(table->group_size << table->chunk_bits));
		MemoryContextSwitchTo(caller);
	}
	group = memset(group_at(table, table->count++), 0, table->group_size);
	for (int i = 0; i < table->key_count; i++)
	{
		group[i] = keys[i];
		if (tag_of(keys[i]) == TAG_LONG)
			group[i].first = copy_long_value(table, &table->columns[i], keys[i]);
	}
	return group;
}

static pg_attribute_always_inline uint64
hash_keys(const GroupTable *table, const Key *keys, int key_count, bool may_be_long)
{
	uint64 hash = 0;

	for (int i = 0; i < key_count; i++)
	{
		Key key = keys[i];

		if (may_be_long && tag_of(key) == TAG_LONG)
			key.first = 0;
		hash = mix(table->seeds, hash, key);
	}
	return hash;
}

static pg_attribute_always_inline bool
keys_are_equal(const Key *a, const Key *b, int key_count, bool may_be_long)
{
	uint64 difference = 0;

	for (int i = 0; i < key_count; i++)
	{
		difference |= a[i].second ^ b[i].second;
		if (may_be_long && tag_of(b[i]) == TAG_LONG)
			difference =
				difference || memcmp(long_bytes(a[i]), long_bytes(b[i]), long_length(b[i])) != 0;
		else
			difference |= a[i].first ^ b[i].first;
	}
	return difference == 0;
}

static inline uint64
home_slot(const GroupTable *table, uint64 hash)
{
	return hash >> (64 - table->slot_bits);
}

static inline Slot
make_slot(const Key *group, uint64 hash)
{
	return (Slot) group | ((hash >> 24) & SLOT_HASH_MASK);
}

static inline Key *
group_in(Slot slot)
{
	return (Key *) (slot & ~SLOT_HASH_MASK);
}

static inline bool
may_hold(Slot slot, uint64 hash)
{
	return (slot & SLOT_HASH_MASK) == make_slot(NULL, hash);
}

/* The slot of the group with these keys, or the empty one where it belongs. */
static pg_attribute_always_inline Slot *
find_slot(const GroupTable *table, uint64 hash, const Key *keys, int key_count, bool may_be_long)
{
	for (uint64 at = home_slot(table, hash);;
		 at = (at + 1) & ((UINT64CONST(1) << table->slot_bits) - 1))
	{
		Slot slot = table->slots[at];

		if (slot == 0 || likely(may_hold(slot, hash) &&
								keys_are_equal(group_in(slot), keys, key_count, may_be_long)))
			return &table->slots[at];
	}
}

/* Once groups are kept, there is at most a batch of others, for which there is always room. */
static bool
must_grow(const GroupTable *table)
{
	return table->slots && table->kept < 0 &&
		   table->count + MAX_BATCH_ROWS > INT64CONST(1) << (table->slot_bits - 1);
}

static void
grow(GroupTable *table)
{
	pfree(table->slots);
	table->slot_bits++;
	table->slots = MemoryContextAllocExtended(table->context, sizeof(Slot) << table->slot_bits,
											  MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	for (int i = 0; i < table->count; i++)
	{
		const Key *group = group_at(table, i);
		uint64 hash = hash_keys(table, group, table->key_count, true);

		CHECK_FOR_INTERRUPTS();
		*find_slot(table, hash, group, table->key_count, true) = make_slot(group, hash);
	}
}

/* Lets the batch's cache misses overlap: first those for its slots, then those for its groups. */
static void
prefetch_groups(const GroupTable *table, int count)
{
	uint64 hashes[MAX_BATCH_ROWS];
	const Key *keys = table->batch_keys;

	for (int i = 0; i < count; i++, keys += table->key_count)
	{
		hashes[i] = hash_keys(table, keys, table->key_count, true);
		__builtin_prefetch(&table->slots[home_slot(table, hashes[i])]);
	}
	for (int i = 0; i < count; i++)
	{
		Slot slot = table->slots[home_slot(table, hashes[i])];

		__builtin_prefetch(slot && may_hold(slot, hashes[i]) ? group_in(slot) : keys);
	}
}

static pg_noinline void
fill_slot(GroupTable *table, Slot *slot, uint64 hash, const Key *keys)
{
	if (table->kept >= 0)
		table->other_slots[table->count - table->kept] = slot;
	*slot = make_slot(add_group(table, keys), hash);
}

static pg_attribute_always_inline void
find_groups(GroupTable *table, int key_count, bool may_be_long, const Selection *rows,
			char **states)
{
	const GroupTable fixed = *table; /* a copy can stay in registers */
	const Key *keys = table->batch_keys;

	for (int i = 0, count = rows->count; i < count; i++, keys += key_count)
	{
		uint64 hash = hash_keys(&fixed, keys, key_count, may_be_long);
		Slot *slot = find_slot(&fixed, hash, keys, key_count, may_be_long);

		if (unlikely(*slot == 0))
			fill_slot(table, slot, hash, keys);
		states[rows->rows[i]] = (char *) (group_in(*slot) + key_count);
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
	table->batch_has_long_keys = false;
	for (int i = 0; i < table->key_count; i++)
		make_keys(table, i, *keys[i], rows);
	if (table->count > MAX_CACHED_GROUPS)
		prefetch_groups(table, rows->count);

	if (table->batch_has_long_keys || table->key_count > 2)
		find_groups(table, table->key_count, true, rows, states);
	else if (table->key_count == 2)
		find_groups(table, 2, false, rows, states);
	else
		find_groups(table, 1, false, rows, states);
}

Size
groups_next_growth(const GroupTable *table)
{
	return must_grow(table) ? sizeof(Slot) << table->slot_bits : 0;
}

void
groups_keep(GroupTable *table)
{
	table->kept = table->count;
	table->other_slots = MemoryContextAlloc(table->context, MAX_BATCH_ROWS * sizeof(Slot *));
	table->value_context =
		AllocSetContextCreate(table->context, "csv passing keys", ALLOCSET_DEFAULT_SIZES);
	table->free_size = 0;
}

/* They came last, so none of their slots lies on the way to a kept group. */
void
groups_drop_others(GroupTable *table)
{
	for (int i = 0; i < table->count - table->kept; i++)
		*table->other_slots[i] = 0;
	table->count = table->kept;
	MemoryContextReset(table->value_context);
	table->free_size = 0;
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
	uint8 tag = tag_of(*stored);
	ValueVector one_value = {
		.kind = column->kind, .type = column->type, .integers = (int64 *) stored, .scales = &tag};

	*isnull = tag == TAG_NULL;
	if (*isnull)
		return (Datum) 0;
	if (column->kind == VECTOR_TEXT)
		return PointerGetDatum(
			tag == TAG_LONG ? cstring_to_text_with_len(long_bytes(*stored), long_length(*stored))
							: cstring_to_text_with_len((char *) stored, tag));
	return tag == TAG_LONG ? (Datum) stored->first : vector_datum(&one_value, 0);
}
