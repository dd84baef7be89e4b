/*
 * row_kernel.c
 *		Answers EXISTS, or a subquery for one row's value, for a batch of outer rows at once.
 *
 * It searches the rows that the subquery's scan has kept.  A batch in which some key has several
 * rows is left to the executor, whose error that is.
 */
#include "postgres.h"

#include "optimizer/tlist.h"

#include "fdw/executor.h"
#include "fdw/operator/row_kernel.h"
#include "query/keyed_call.h"

typedef struct RowKernel
{
	SubqueryKernel kernel;
	PlanState *node;
	ScanExecution *scan;
	KeyedCall *call;
	List *columns; /* the Vars that the scan gives */
	bool is_exists;
	ValueVector *result;
} RowKernel;

static const ValueVector *
values_of_found(RowKernel *kernel, char *const *records, const Selection *rows)
{
	const Rescan *rescan = &kernel->scan->rescan;
	ValueVector *result = kernel->result;
	Selection found;
	ListCell *cell;

	found.count = 0;
	vector_reset(result);
	for (int i = 0; i < rows->count; i++)
	{
		if (records[rows->rows[i]] != NULL)
			found.rows[found.count++] = rows->rows[i];
		else
			vector_store(result, rows->rows[i], 0, true);
	}
	foreach (cell, kernel->columns)
		records_read(lookup_layout(rescan->kept->lookup),
					 rescan->places[lfirst_node(Var, cell)->varattno - 1], records, &found,
					 kernel->call->found[foreach_current_index(cell)]);
	if (found.count > 0)
	{
		const ValueVector *values =
			vector_expr_evaluate(kernel->call->result, &kernel->call->batch, &found);

		vector_copy_rows(result, values, &found);
		result->has_nulls |= values->has_nulls;
	}
	result->common_scale = SCALE_MIXED;
	return result;
}

static const ValueVector *
answer(RowKernel *kernel, const Batch *arguments, const Selection *rows)
{
	const KeyedRows *kept = scan_kept_rows(kernel->scan, rows->count);
	const ValueVector *const *keys;
	char *records[MAX_BATCH_ROWS];

	/* Where there are no rows to compare a key with, it must not be computed, as that might fail. */
	if (kept == NULL || kept->row_count == 0)
		return NULL;
	keys = keyed_call_keys(kernel->call, arguments, rows);
	if (!kernel->is_exists)
		return lookup_find_only(kept->lookup, keys, rows, records)
				   ? values_of_found(kernel, records, rows)
				   : NULL;
	lookup_find_first(kept->lookup, keys, rows, NULL, records);
	for (int i = 0; i < rows->count; i++)
		kernel->result->integers[rows->rows[i]] = records[rows->rows[i]] != NULL;
	return kernel->result;
}

static const ValueVector *
run_kernel(SubqueryKernel *base, const Batch *arguments, const Selection *rows)
{
	RowKernel *kernel = (RowKernel *) base;
	Instrumentation *instruments[] = {kernel->node->instrument,
									  kernel->scan->scope.node->instrument};
	const ValueVector *result;

	for (size_t i = 0; i < lengthof(instruments) && instruments[i] != NULL; i++)
		InstrStartNode(instruments[i]);
	result = answer(kernel, arguments, rows);
	for (size_t i = 0; i < lengthof(instruments) && instruments[i] != NULL; i++)
		InstrStopNode(instruments[i], result != NULL ? rows->count : 0);
	return result;
}

SubqueryKernel *
row_kernel_create(CustomScanState *node, const SubPlan *call, ExprScope *scope)
{
	PlanState *child = linitial(node->custom_ps);
	ScanExecution *scan = scan_execution_of(child);
	RowKernel *kernel = palloc(sizeof(RowKernel));
	List *columns = get_tlist_exprs(child->plan->targetlist, true);

	if (!scan_depends_on_keys_alone(scan))
		return NULL;
	*kernel = (RowKernel){
		.kernel = {run_kernel},
		.node = &node->ss.ps,
		.scan = scan,
		.call = keyed_call_create(call, node->ss.ps.plan, base_types_of(columns),
								  scan->rescan.correlations, scope),
		.columns = columns,
		.is_exists = call->subLinkType == EXISTS_SUBLINK,
		.result = vector_create(
			linitial_oid(base_types_of(list_make1(unconstify(SubPlan *, call)))), MAX_BATCH_ROWS),
	};
	return kernel->call != NULL ? &kernel->kernel : NULL;
}
