/*
 * explain.c
 *		What EXPLAIN says of a scan: what it reads, what runs inside it, and what it found.
 */
#include "postgres.h"

#include "commands/explain.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/ruleutils.h"

#include "compat.h"
#include "fdw/executor.h"
#include "fdw/explain.h"
#include "scan/tally.h"

/* A wrapper is not told the plan nodes above it, which it would need to name a Param's source. */
static Node *
show_params_by_number(Node *node, void *context)
{
	/* A SubPlan is the source of the only ones that it shows. */
	if (node == NULL || IsA(node, SubPlan))
		return node;
	node = expression_tree_mutator(node, show_params_by_number, context);
	if (IsA(node, Param))
		((Param *) node)->paramkind = PARAM_EXTERN;
	return node;
}

static char *
expression_text(ForeignScanState *node, Node *expr, ExplainState *es)
{
	List *context = set_deparse_context_plan(es->deparse_cxt, node->ss.ps.plan, NIL);

	return deparse_expression(show_params_by_number(expr, NULL), context, es->verbose, false);
}

static void
explain_columns(const ScanExecution *scan, ExplainState *es)
{
	List *names = NIL;

	for (int i = -1; (i = bms_next_member(scan->plan.needed, i)) >= 0;)
	{
		const TableColumn *column = &scan->table->columns[i];

		if (column->role != COLUMN_UNUSED)
			names = lappend(names, unconstify(char *, quote_identifier(column->name)));
	}
	if (names == NIL && es->format == EXPLAIN_FORMAT_TEXT)
		names = list_make1("none");
	ExplainPropertyList("Columns Read", names, es);
}

static void
explain_conditions(ForeignScanState *node, const char *label, bool vectorized, ExplainState *es)
{
	const ScanExecution *scan = node->fdw_state;
	List *conditions = NIL;
	ListCell *cell;

	foreach (cell, scan->plan.conditions)
	{
		if (filter_is_vectorized(scan->conditions[foreach_current_index(cell)].filter) ==
			vectorized)
			conditions = lappend(conditions, lfirst(cell));
	}
	if (conditions != NIL)
		ExplainPropertyText(label,
							expression_text(node, (Node *) make_ands_explicit(conditions), es), es);
}

static char *
sort_key_text(const char *key, const SortGroupClause *clause)
{
	bool descending = false;
	const char *nulls = "";

	get_equality_op_for_ordering_op(clause->sortop, &descending);
	if (clause->nulls_first != descending)
		nulls = clause->nulls_first ? " NULLS FIRST" : " NULLS LAST";
	return psprintf("%s%s%s", key, descending ? " DESC" : "", nulls);
}

void
explain_sort_keys(const char *label, List *keys, List *clauses, ExplainState *es)
{
	List *texts = NIL;
	ListCell *key;
	ListCell *clause;

	if (keys == NIL)
		return;
	forboth (key, keys, clause, clauses)
		texts = lappend(texts, sort_key_text(lfirst(key), lfirst(clause)));
	ExplainPropertyList(label, texts, es);
}

void
explain_top_n(List *keys, List *clauses, int bound, ExplainState *es)
{
	explain_sort_keys("Top-N Key", keys, clauses, es);
	if (keys != NIL)
		ExplainPropertyInteger("Top-N Rows", NULL, bound, es);
}

static void
explain_own_top_n(ForeignScanState *node, const TopOrder *top, ExplainState *es)
{
	List *keys = NIL;
	ListCell *cell;

	foreach (cell, top->keys)
		keys = lappend(keys, expression_text(node, lfirst(cell), es));
	explain_top_n(keys, top->clauses, top->bound, es);
}

/* As the server does with its own counts, the text format leaves out a zero. */
static void
explain_count(const char *label, int64 count, ExplainState *es)
{
	if (count > 0 || es->format != EXPLAIN_FORMAT_TEXT)
		ExplainPropertyInteger(label, NULL, count, es);
}

/* These are totals over all loops and all processes. */
static void
explain_counts(ForeignScanState *node, ExplainState *es)
{
	const ScanExecution *scan = node->fdw_state;
	ReaderCounts counts = scan->earlier_counts;
	PruneCounts pruned = pruner_counts(scan->pruner);

	if (scan->reader != NULL)
		counts_add(&counts, reader_counts(scan->reader));
	else if (counts.files == 0)
		return;
	ExplainPropertyInteger("Files Read", NULL, counts.files, es);
	explain_count("Files Pruned", pruned.files, es);
	explain_count("Folders Pruned", pruned.folders, es);
	ExplainPropertyInteger("Bytes Read", NULL, counts.bytes, es);
	ExplainPropertyInteger("Records Read", NULL, counts.records, es);
	explain_count("Malformed Records", counts.malformed, es);
	explain_count("Skipped Records", counts.skipped, es);
	if (node->ss.ps.instrument != NULL)
		explain_count("Rows Removed in Scan", (int64) node->ss.ps.instrument->nfiltered2, es);
}

static void
explain_lookup_key(ForeignScanState *node, ExplainState *es)
{
	const ScanExecution *scan = node->fdw_state;
	List *keys = NIL;
	ListCell *cell;

	foreach (cell, scan->plan.vectorize ? scan->rescan.correlations : NIL)
		keys =
			lappend(keys, expression_text(node, (Node *) ((Correlation *) lfirst(cell))->own, es));
	if (keys != NIL)
		ExplainPropertyList("Lookup Key", keys, es);
}

static void
explain_kilobytes(const char *label, uint64 bytes, ExplainState *es)
{
	if (bytes > 0 || es->format != EXPLAIN_FORMAT_TEXT)
		ExplainPropertyUInteger(label, "kB", (bytes + 1023) / 1024, es);
}

void
explain_usage(WorkspaceUsage usage, const KeyedRows *kept, ExplainState *es)
{
	if (kept != NULL)
	{
		ExplainPropertyUInteger("Rows Kept", NULL, kept->row_count, es);
		usage.memory = Max(usage.memory, kept->workspace->usage.memory);
		usage.disk += kept->workspace->usage.disk;
	}
	explain_kilobytes("Peak Memory Usage", usage.memory, es);
	explain_kilobytes("Disk Usage", usage.disk, es);
}

void
scan_explain(ForeignScanState *node, ExplainState *es)
{
	const ScanExecution *scan = node->fdw_state;
	const char *path =
		scan->call != NULL ? call_scan_path(scan->call) : scan->table->settings->path;

	if (path != NULL)
		ExplainPropertyText("Path", store_display_path(path), es);
	if (es->costs && scan->shows_counts)
	{
		ExplainPropertyFloat("Estimated Files", NULL, scan->plan.estimated_files, 0, es);
		ExplainPropertyFloat("Estimated Bytes", NULL, scan->plan.estimated_bytes, 0, es);
	}
	explain_columns(scan, es);
	explain_conditions(node, "Vector Filter", true, es);
	explain_conditions(node, "Row Filter", false, es);
	explain_lookup_key(node, es);
	explain_own_top_n(node, &scan->plan.top, es);
	if (es->analyze && scan->shows_counts)
	{
		explain_counts(node, es);
		if (rescan_has_rows(&scan->rescan))
			explain_usage((WorkspaceUsage){0}, scan->rescan.kept, es);
	}
}
