/*
 * heap_writer.c
 *		Writes formed tuples into heap tables as COPY does, a page and not a row at a time.
 *
 * The server takes them in slots, and would copy each tuple that its slot does not own.  So they go
 * in slots of our own kind, which only lend them.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/hio.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "insert/heap_writer.h"
#include "values/vector.h"

struct HeapWriter
{
	int options;
	BulkInsertState bulk;       /* one for all tables, since each would hold a pin and a ring */
	BulkInsertStateData unused; /* that, as it was at first */
	Relation table;             /* whose page it has pinned */
	MemoryContext context;
	MemoryContext scratch;
	TupleTableSlotOps lending;
	TupleTableSlot *slots[MAX_BATCH_ROWS];
	int slot_count;
};

bool
is_heap_table(Relation table)
{
	return table->rd_tableam == GetHeapamTableAmRoutine();
}

static void
keep_lending(TupleTableSlot *slot)
{
}

HeapWriter *
heap_writer_create(int options)
{
	HeapWriter *writer = palloc0(sizeof(HeapWriter));

	writer->options = options;
	writer->bulk = GetBulkInsertState();
	writer->unused = *writer->bulk;
	writer->context = CurrentMemoryContext;
	writer->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "CSV heap writer", ALLOCSET_DEFAULT_SIZES);
	writer->lending = TTSOpsHeapTuple;
	writer->lending.materialize = keep_lending;
	return writer;
}

static void
add_slots(HeapWriter *writer, int count)
{
	HeapTupleTableSlot blank = {.base = {.type = T_TupleTableSlot, .tts_ops = &writer->lending}};
	HeapTupleTableSlot *slots = MemoryContextAlloc(writer->context, count * sizeof(blank));

	for (int i = 0; i < count; i++)
		writer->slots[writer->slot_count++] = memcpy(&slots[i], &blank, sizeof(blank));
}

void
heap_writer_write(HeapWriter *writer, Relation table, HeapTuple *tuples, int count,
				  CommandId command)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->scratch);

	/* From version 16 on, it would extend each table by as much as it has all the others. */
	if (writer->table != table)
	{
		ReleaseBulkInsertStatePin(writer->bulk);
		*writer->bulk = writer->unused;
	}
	writer->table = table;

	if (count > writer->slot_count)
		add_slots(writer, count - writer->slot_count);
	for (int i = 0; i < count; i++)
		((HeapTupleTableSlot *) writer->slots[i])->tuple = tuples[i];
	heap_multi_insert(table, writer->slots, count, command, writer->options, writer->bulk);

	/* For a toasted row, the server has placed a copy. */
	for (int i = 0; i < count; i++)
		tuples[i]->t_self = writer->slots[i]->tts_tid;
	MemoryContextSwitchTo(caller);
	MemoryContextReset(writer->scratch);
}

void
heap_writer_end(HeapWriter *writer)
{
	FreeBulkInsertState(writer->bulk);
}
