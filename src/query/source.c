/*
 * source.c
 *		The one interface between operators: rows a batch at a time, and columns on demand.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "query/source.h"
#include "values/invariants.h"

void
source_init(Source *source, const SourceMethods *methods, List *types)
{
	*source = (Source){
		.methods = methods,
		.types = types,
		.context = CurrentMemoryContext,
		.batch.columns = palloc0(list_length(types) * sizeof(ValueVector *)),
		.vectors = palloc0(list_length(types) * sizeof(ValueVector *)),
	};
	source->batch.memory =
		AllocSetContextCreate(CurrentMemoryContext, "CSV operator batch", ALLOCSET_DEFAULT_SIZES);
}

void
source_forget_batch(Source *source)
{
	memset(source->batch.columns, 0, list_length(source->types) * sizeof(ValueVector *));
	MemoryContextReset(source->batch.memory);
}

Selection *
source_next(Source *source)
{
	MemoryContext caller = CurrentMemoryContext;

	check_stack_depth();
	do
	{
		CHECK_FOR_INTERRUPTS();
		source_forget_batch(source);
		MemoryContextSwitchTo(source->batch.memory);
		source->rows = source->methods->next(source);
	} while (source->rows != NULL && source->rows->count == 0);
	MemoryContextSwitchTo(caller);
	return source->rows;
}

const ValueVector *
source_column(Source *source, int column)
{
	if (source->batch.columns[column] == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(source->batch.memory);

		source->batch.columns[column] = source->methods->column(source, column);
		assert_vector(source->batch.columns[column], source->rows);
		MemoryContextSwitchTo(caller);
	}
	return source->batch.columns[column];
}

const Batch *
source_fill(Source *source, const Bitmapset *columns)
{
	for (int column = -1; (column = bms_next_member(columns, column)) >= 0;)
		source_column(source, column);
	return &source->batch;
}

const ValueVector *const *
source_first_columns(Source *source, int count)
{
	for (int column = 0; column < count; column++)
		source_column(source, column);
	return source->batch.columns;
}

bool
source_offer_filter(Source *source, const struct KeyFilter *filter, List *columns)
{
	return source->methods->take_filter && source->methods->take_filter(source, filter, columns);
}

void
source_reset(Source *source)
{
	if (source->methods->reset)
		source->methods->reset(source);
}

ValueVector *
source_vector(Source *source, int column)
{
	if (source->vectors[column] == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(source->context);

		source->vectors[column] =
			vector_create(list_nth_oid(source->types, column), MAX_BATCH_ROWS);
		MemoryContextSwitchTo(caller);
	}
	return source->vectors[column];
}

const ValueVector *
vector_of_nulls(Oid base_type)
{
	ValueVector *vector = vector_create(base_type, MAX_BATCH_ROWS);

	vector_store(vector, 0, (Datum) 0, true);
	vector_repeat(vector, MAX_BATCH_ROWS, vector, 0);
	vector->is_all_null = true;
	return vector;
}

List *
base_types_of(List *expressions)
{
	List *types = NIL;
	ListCell *cell;

	foreach (cell, expressions)
	{
		Node *expr = lfirst(cell);

		if (IsA(expr, TargetEntry))
			expr = (Node *) ((TargetEntry *) expr)->expr;
		types = lappend_oid(types, getBaseType(exprType(expr)));
	}
	return types;
}
