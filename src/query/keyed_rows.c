/*
 * keyed_rows.c
 *		Rows that are kept by one side of some correlations, and found by the other.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "query/keyed_rows.h"

KeyedRows *
keyed_rows_create(List *correlations, PlanState *node)
{
	KeyedRows *rows = palloc0(sizeof(KeyedRows));
	ListCell *cell;

	rows->workspace = workspace_create();
	rows->correlations = correlations;
	rows->sought = palloc(list_length(correlations) * sizeof(ValueVector *));
	foreach (cell, correlations)
	{
		Expr *outer = ((Correlation *) lfirst(cell))->outer;

		rows->outer_programs = lappend(rows->outer_programs, ExecInitExpr(outer, node));
		rows->sought[foreach_current_index(cell)] =
			vector_create(getBaseType(exprType((Node *) outer)), 1);
	}
	rows->econtext = CreateExprContext(node->state);
	rows->memory = AllocSetContextCreate(CurrentMemoryContext, "CSV lookup", ALLOCSET_SMALL_SIZES);
	return rows;
}

static Lookup *
create_lookup(KeyedRows *rows, List *types, double expected_bytes)
{
	List *operators = NIL;
	List *collations = NIL;
	List *sought_types = NIL;
	ListCell *cell;

	foreach (cell, rows->correlations)
	{
		const Correlation *correlation = lfirst(cell);

		operators = lappend_oid(operators, correlation->operator_id);
		collations = lappend_oid(collations, correlation->collation);
		sought_types = lappend_oid(sought_types, rows->sought[foreach_current_index(cell)]->type);
	}
	return lookup_create(rows->workspace, keys_create(operators, collations, sought_types, types),
						 sought_types, types, expected_bytes);
}

void
keyed_rows_fill(KeyedRows *rows, Source *source, double expected_bytes)
{
	MemoryContext caller = MemoryContextSwitchTo(rows->memory);

	rows->lookup = create_lookup(rows, list_copy(source->types), expected_bytes);
	MemoryContextSwitchTo(source->batch.memory);
	while (source_next(source) != NULL)
		lookup_add(rows->lookup, source_first_columns(source, list_length(source->types)),
				   source->rows);
	MemoryContextSwitchTo(rows->memory);
	source_reset(source);
	lookup_finish(rows->lookup);
	rows->row_count = lookup_row_count(rows->lookup);
	MemoryContextSwitchTo(caller);
}

const ValueVector *const *
keyed_rows_sought(KeyedRows *rows)
{
	MemoryContext caller = MemoryContextSwitchTo(rows->econtext->ecxt_per_tuple_memory);
	ListCell *cell;

	ResetExprContext(rows->econtext);
	foreach (cell, rows->outer_programs)
	{
		ValueVector *sought = rows->sought[foreach_current_index(cell)];
		ExprState *program = lfirst(cell);
		bool isnull = true;

		/* With no rows to compare it with, the server would not have evaluated it. */
		Datum value = rows->row_count > 0 ? ExecEvalExpr(program, rows->econtext, &isnull) : 0;

		vector_reset(sought);
		vector_store(sought, 0, value, isnull);
	}
	MemoryContextSwitchTo(caller);
	return (const ValueVector *const *) rows->sought;
}

Source *
keyed_rows_find(KeyedRows *rows)
{
	MemoryContext caller = MemoryContextSwitchTo(rows->econtext->ecxt_per_tuple_memory);
	Source *found = lookup_find(rows->lookup, keyed_rows_sought(rows), 0);

	MemoryContextSwitchTo(caller);
	return found;
}

void
keyed_rows_clear(KeyedRows *rows)
{
	if (rows->lookup != NULL)
		lookup_end(rows->lookup);
	rows->lookup = NULL;
	MemoryContextReset(rows->memory);
	MemoryContextReset(rows->workspace->memory);
}
