/*
 * latest_rows.c
 *		The latest row for each key, held back in case a later line overrides it.
 *
 * Keys are compared by their bytes.  An index may take others for equal too, such as 1.0 and 1.00.
 * Rows are released in the order of their lines, so the later of those still wins.
 */
#include "postgres.h"

#include "lib/ilist.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/hsearch.h"
#include "utils/memutils.h"

#include "stream/digest.h"
#include "insert/latest_rows.h"

typedef struct HeldRow
{
	Digest key;
	dlist_node link;
	MinimalTuple tuple;
	int64 line;
} HeldRow;

struct LatestRows
{
	List *key;
	MemoryContext context;
	StringInfoData key_bytes;
	HTAB *by_key;
	dlist_head by_line;
	Size size;
	MinimalTuple released; /* the caller's slot may still point into it */
	int64 overridden;
};

LatestRows *
latest_rows_create(List *key)
{
	LatestRows *latest = palloc0(sizeof(LatestRows));
	HASHCTL control = {
		.keysize = sizeof(Digest), .entrysize = sizeof(HeldRow), .hcxt = CurrentMemoryContext};

	latest->key = key;
	latest->context = CurrentMemoryContext;
	initStringInfo(&latest->key_bytes);
	latest->by_key =
		hash_create("csv_spark_fdw keys", 256, &control, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	dlist_init(&latest->by_line);
	return latest;
}

/* False if the key has a NULL, which may be equal to no other. */
static bool
digest_key(LatestRows *latest, TupleTableSlot *row, Digest *digest)
{
	StringInfo bytes = &latest->key_bytes;
	ListCell *cell;

	resetStringInfo(bytes);
	foreach (cell, latest->key)
	{
		Form_pg_attribute column = TupleDescAttr(row->tts_tupleDescriptor, lfirst_int(cell) - 1);
		bool isnull;
		Datum value = slot_getattr(row, lfirst_int(cell), &isnull);
		char *end;

		if (isnull)
			return false;
		enlargeStringInfo(bytes,
						  (int) datumEstimateSpace(value, false, column->attbyval, column->attlen));
		end = bytes->data + bytes->len;
		datumSerialize(value, false, column->attbyval, column->attlen, &end);
		bytes->len = (int) (end - bytes->data);
	}
	*digest = digest_of_bytes(bytes->data, bytes->len);
	return true;
}

bool
latest_rows_have_key(LatestRows *latest, TupleTableSlot *row)
{
	Digest key;

	return !dlist_is_empty(&latest->by_line) && digest_key(latest, row, &key) &&
		   hash_search(latest->by_key, &key, HASH_FIND, NULL) != NULL;
}

static void
unlink_row(LatestRows *latest, HeldRow *held)
{
	dlist_delete(&held->link);
	latest->size -= sizeof(HeldRow) + GetMemoryChunkSpace(held->tuple);
}

bool
latest_rows_hold(LatestRows *latest, TupleTableSlot *row, int64 line)
{
	MemoryContext caller;
	HeldRow *held;
	Digest key;
	bool is_known;

	if (!digest_key(latest, row, &key))
		return false;
	held = hash_search(latest->by_key, &key, HASH_ENTER, &is_known);
	if (is_known)
	{
		unlink_row(latest, held);
		pfree(held->tuple);
		latest->overridden++;
	}

	caller = MemoryContextSwitchTo(latest->context);
	held->tuple = ExecCopySlotMinimalTuple(row);
	MemoryContextSwitchTo(caller);
	held->line = line;
	dlist_push_tail(&latest->by_line, &held->link);
	latest->size += sizeof(HeldRow) + GetMemoryChunkSpace(held->tuple);
	return true;
}

int64
latest_rows_release(LatestRows *latest, bool is_final, TupleTableSlot *slot)
{
	HeldRow *oldest;
	int64 line;

	if (dlist_is_empty(&latest->by_line) || (!is_final && latest->size <= (Size) work_mem * 1024))
		return 0;
	if (latest->released != NULL)
		pfree(latest->released);

	oldest = dlist_head_element(HeldRow, link, &latest->by_line);
	latest->released = oldest->tuple;
	line = oldest->line;
	unlink_row(latest, oldest);
	hash_search(latest->by_key, &oldest->key, HASH_REMOVE, NULL);
	ExecForceStoreMinimalTuple(latest->released, slot, false);
	return line;
}

int64
latest_rows_overridden(const LatestRows *latest)
{
	return latest->overridden;
}
