/*
 * sorted_entries.c
 *		Index entries that are put off, and then inserted in the index's order.
 *
 * In the order of the rows, each entry lands on another leaf, which may have to be read, and logged
 * in full.  A unique index is not put off, since its error is to name the line.
 */
#include "postgres.h"

#include "access/genam.h"
#include "catalog/index.h"
#include "catalog/pg_am.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/rel.h"
#include "utils/tuplesort.h"

#include "insert/sorted_entries.h"

typedef struct SortedIndex
{
	Relation table;
	Relation index;
	IndexInfo *info;
	Tuplesortstate *entries;
} SortedIndex;

List *
sorted_entries_begin(ResultRelInfo *result)
{
	List *indexes = NIL;

	for (int i = 0; i < result->ri_NumIndices; i++)
	{
		IndexInfo *info = result->ri_IndexRelationInfo[i];
		SortedIndex *each;

		if (info->ii_Am != BTREE_AM_OID || !info->ii_ReadyForInserts || info->ii_Unique ||
			info->ii_ExclusionOps != NULL || info->ii_Predicate != NIL)
			continue;
		each = palloc(sizeof(SortedIndex));
		*each = (SortedIndex){result->ri_RelationDesc, result->ri_IndexRelationDescs[i], info};
		each->entries = tuplesort_begin_index_btree(each->table, each->index, false, false,
													maintenance_work_mem, NULL, TUPLESORT_NONE);
		info->ii_ReadyForInserts = false;
		indexes = lappend(indexes, each);
	}
	return indexes;
}

void
sorted_entries_add(List *indexes, TupleTableSlot *row, EState *estate)
{
	Datum values[INDEX_MAX_KEYS];
	bool nulls[INDEX_MAX_KEYS];
	ListCell *cell;

	GetPerTupleExprContext(estate)->ecxt_scantuple = row;
	foreach (cell, indexes)
	{
		SortedIndex *each = lfirst(cell);

		FormIndexDatum(each->info, row, estate, values, nulls);
		tuplesort_putindextuplevalues(each->entries, each->index, &row->tts_tid, values, nulls);
	}
}

static void
insert_entries(SortedIndex *each, EState *estate)
{
	Datum values[INDEX_MAX_KEYS];
	bool nulls[INDEX_MAX_KEYS];
	IndexTuple entry;

	tuplesort_performsort(each->entries);
	while ((entry = tuplesort_getindextuple(each->entries, true)) != NULL)
	{
		CHECK_FOR_INTERRUPTS();
		index_deform_tuple(entry, RelationGetDescr(each->index), values, nulls);
		index_insert(each->index, values, nulls, &entry->t_tid, each->table, UNIQUE_CHECK_NO, false,
					 each->info);
		ResetPerTupleExprContext(estate);
	}
	tuplesort_end(each->entries);
	each->info->ii_ReadyForInserts = true;
}

void
sorted_entries_end(List *indexes, EState *estate)
{
	MemoryContext caller = MemoryContextSwitchTo(GetPerTupleMemoryContext(estate));
	ListCell *cell;

	foreach (cell, indexes)
		insert_entries(lfirst(cell), estate);
	MemoryContextSwitchTo(caller);
}
