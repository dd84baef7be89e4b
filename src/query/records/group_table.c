/*
 * group_table.c
 *		The hash table that finds each row's group.
 *
 * A batch is looked up in steps, each a simple loop: find for every row a slot with its hash or an
 * empty one; write the new groups; compare the keys.  The few rows whose keys then differ go round
 * again, from the next slot on.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "query/records/group_table.h"
#include "query/selection.h"

/* Blocks double in size.  A group that is larger has one to itself. */
#define FIRST_BLOCK_SIZE 2048
#define PLACE_BITS 13
#define BLOCK_SIZE (MAXIMUM_ALIGNOF << PLACE_BITS)
#define MAX_BLOCKS (1 << (32 - PLACE_BITS))

#define FIRST_SLOT_BITS 6

/* A table with more slots is unlikely to stay in the processor's nearer caches. */
#define MAX_CACHED_SLOT_BITS 15

typedef struct GroupSlot
{
	uint32 hash;
	uint32 address; /* a block's number and a place in it; 0 if the slot is empty */
} GroupSlot;

struct GroupTable
{
	MemoryContext context;
	Keys *keys;
	const RecordLayout *layout;
	int64 count;

	GroupSlot *slots; /* open addressing; at most half are in use */
	int slot_bits;

	/* By block, from 1 on */
	char **blocks;
	Size *used;
	int last_block;
	int block_capacity;
	Size room; /* in the last */
};

static int
slot_bits_for(const GroupTable *table, int64 count)
{
	int bits = table->slot_bits;

	while (count > INT64CONST(1) << (bits - 1))
		bits++;
	return bits;
}

/* Slots are in the order of their hashes, so this writes from front to back. */
static void
grow_to_hold(GroupTable *table, int64 count)
{
	GroupSlot *before = table->slots;
	Size count_before = before != NULL ? (Size) 1 << table->slot_bits : 0;
	int bits = slot_bits_for(table, count);
	Size mask = ((Size) 1 << bits) - 1;
	Size used = 0;

	if (before != NULL && bits == table->slot_bits)
		return;
	table->slot_bits = bits;
	table->slots = MemoryContextAllocExtended(table->context, sizeof(GroupSlot) << bits,
											  MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	for (Size i = 0; i < count_before; i++)
	{
		before[used] = before[i];
		used += before[i].address != 0;
	}
	for (Size i = 0; i < used; i++)
	{
		Size at = before[i].hash >> (32 - bits);

		while (table->slots[at].address != 0)
			at = (at + 1) & mask;
		table->slots[at] = before[i];
	}
	if (before != NULL)
		pfree(before);
}

GroupTable *
groups_create(Keys *keys, const RecordLayout *layout, int64 expected, MemoryContext context)
{
	GroupTable *table = MemoryContextAllocZero(context, sizeof(GroupTable));

	table->context = context;
	table->keys = keys;
	table->layout = layout;
	table->slot_bits = FIRST_SLOT_BITS;
	grow_to_hold(table, expected);
	table->block_capacity = 16;
	table->blocks = MemoryContextAllocZero(context, table->block_capacity * sizeof(char *));
	table->used = MemoryContextAllocZero(context, table->block_capacity * sizeof(Size));
	return table;
}

static pg_noinline void
add_block(GroupTable *table, Size least)
{
	Size usual = Min((Size) FIRST_BLOCK_SIZE << Min(table->last_block, PLACE_BITS), BLOCK_SIZE);
	int block = ++table->last_block;

	if (block == MAX_BLOCKS)
		elog(ERROR, "too many groups in memory");
	if (block == table->block_capacity)
	{
		table->block_capacity *= 2;
		table->blocks = repalloc(table->blocks, table->block_capacity * sizeof(char *));
		table->used = repalloc(table->used, table->block_capacity * sizeof(Size));
	}
	table->room = Max(usual, least);
	table->blocks[block] =
		memset(record_block_allocate(table->context, table->room), 0, table->room);
	table->used[block] = 0;
}

static inline uint32
allocate_group(GroupTable *table, Size size)
{
	Size offset;

	if (unlikely(size > table->room))
		add_block(table, size);
	offset = table->used[table->last_block];
	table->used[table->last_block] = offset + size;
	table->room -= size;
	return (uint32) table->last_block << PLACE_BITS | offset / MAXIMUM_ALIGNOF;
}

static inline char *
group_at(const GroupTable *table, uint32 address)
{
	return table->blocks[address >> PLACE_BITS] +
		   (Size) (address & ((1 << PLACE_BITS) - 1)) * MAXIMUM_ALIGNOF;
}

/*
 * Gives each row the first group with its hash from places[row] on, or else a new one.  The rows of
 * new groups are taken out of the selection.
 */
static pg_attribute_always_inline void
find_by_hash(GroupTable *table, const ValueVector *const *keys, const uint64 *hashes,
			 Selection *rows, bool is_first_round, uint32 *places, char **groups)
{
	GroupSlot *slots = table->slots;
	int shift = 32 - table->slot_bits;
	uint32 mask = PG_UINT32_MAX >> shift;
	uint32 sizes[MAX_BATCH_ROWS];
	Selection fresh;

	fresh.count = 0;
	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		uint32 hash = hashes[row] >> 32;
		uint32 at = is_first_round ? hash >> shift : (places[row] + 1) & mask;

		while (slots[at].hash != hash && slots[at].address != 0)
			at = (at + 1) & mask;
		if (unlikely(slots[at].address == 0))
		{
			if (fresh.count == 0)
				records_measure(table->layout, keys, rows, sizes);
			slots[at] = (GroupSlot){hash, allocate_group(table, sizes[row])};
			fresh.rows[fresh.count++] = row;
		}
		places[row] = at;
		groups[row] = group_at(table, slots[at].address);
		__builtin_prefetch(groups[row]);
	}
	if (fresh.count > 0)
	{
		records_write(table->layout, keys, &fresh, sizes, groups);
		remove_rows(rows, &fresh);
	}
	table->count += fresh.count;
}

void
groups_find(GroupTable *table, const ValueVector *const *keys, const uint64 *hashes,
			const Selection *rows, char **groups)
{
	uint32 places[MAX_BATCH_ROWS];
	Selection pending;
	Selection others;

	copy_selection(&pending, rows);
	grow_to_hold(table, table->count + rows->count);
	for (int i = 0, count = table->slot_bits > MAX_CACHED_SLOT_BITS ? rows->count : 0; i < count;
		 i++)
		__builtin_prefetch(&table->slots[hashes[rows->rows[i]] >> (64 - table->slot_bits)]);

	find_by_hash(table, keys, hashes, &pending, true, places, groups);
	for (;;)
	{
		keys_match(table->keys, keys, table->layout, groups, &pending, &others);
		if (others.count == 0)
			break;
		copy_selection(&pending, &others);
		find_by_hash(table, keys, hashes, &pending, false, places, groups);
	}
}

Size
groups_next_growth(const GroupTable *table)
{
	return (sizeof(GroupSlot) << slot_bits_for(table, table->count + MAX_BATCH_ROWS)) -
		   (sizeof(GroupSlot) << table->slot_bits);
}

int64
groups_count(const GroupTable *table)
{
	return table->count;
}

int
groups_walk(const GroupTable *table, GroupCursor *cursor, char **groups)
{
	GroupCursor at = *cursor;
	int count = 0;

	while (count < MAX_BATCH_ROWS && at.block <= table->last_block)
	{
		if (at.offset == table->used[at.block])
			at = (GroupCursor){at.block + 1, 0};
		else
		{
			groups[count] = table->blocks[at.block] + at.offset;
			at.offset += record_size(table->layout, groups[count++]);
		}
	}
	*cursor = at;
	return count;
}
