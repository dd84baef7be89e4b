/*
 * statistics.c
 *		Gives the planner statistics of tables that nobody has analyzed.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_statistic.h"
#include "miscadmin.h"
#include "optimizer/paths.h"
#include "utils/rel.h"
#include "utils/selfuncs.h"

#include "fdw/plan/compound_keys.h"
#include "fdw/plan/statistics.h"
#include "fdw/plan/table_statistics.h"
#include "inspect/read_function.h"
#include "layout/messages.h"

/* Each partition takes a sample of its own. */
#define MAX_SAMPLED_PARTITIONS 64

static get_relation_stats_hook_type next_relation_stats = NULL;
static set_rel_pathlist_hook_type next_rel_pathlist = NULL;

/* Is there a choice to make, at this query level or with its result, that rests on estimates? */
static bool
plan_depends_on_rows(const PlannerInfo *root)
{
	const Query *query = root->parse;

	if (bms_membership(root->all_baserels) == BMS_MULTIPLE || query->groupClause != NIL ||
		query->distinctClause != NIL || query->hasWindowFuncs || query->setOperations != NULL ||
		root->numOrderedAggs > 0)
		return true;
	if (query->hasAggs || root->parent_root == NULL)
		return false;

	/* Subqueries in expressions, and those of WITH, are planned before their parent's tables. */
	return root->parent_root->all_baserels == NULL || plan_depends_on_rows(root->parent_root);
}

static int
count_siblings(const PlannerInfo *root, const RelOptInfo *rel)
{
	int count = 0;

	for (int i = 1; rel->top_parent_relids != NULL && i < root->simple_rel_array_size; i++)
		count += root->simple_rel_array[i] != NULL &&
				 bms_equal(root->simple_rel_array[i]->top_parent_relids, rel->top_parent_relids);
	return count;
}

/* The server has guessed them from the types, and takes those that it finds in the rel. */
static void
correct_widths(RelOptInfo *rel, const TableStatistics *statistics)
{
	ListCell *cell;

	foreach (cell, rel->reltarget->exprs)
	{
		const Var *var = lfirst(cell);
		int32 *width;
		int32 seen;

		if (!IsA(var, Var) || var->varno != (int) rel->relid || var->varattno <= 0 ||
			statistics->columns[var->varattno - 1] == NULL)
			continue;
		width = &rel->attr_widths[var->varattno - rel->min_attr];
		seen = ((Form_pg_statistic) GETSTRUCT(statistics->columns[var->varattno - 1]))->stawidth;
		if (seen > 0)
		{
			rel->reltarget->width += seen - *width;
			*width = seen;
		}
	}
}

void
statistics_gather(PlannerInfo *root, RelOptInfo *rel, ScanInfo *info)
{
	ReadEstimate *read = &info->read;
	const Table *table;

	/* A store that has just failed to answer is not asked again. */
	if (!read->has_files || read->is_analyzed || !(info->is_repeated || plan_depends_on_rows(root)) ||
		count_siblings(root, rel) > MAX_SAMPLED_PARTITIONS)
		return;
	table = info->call != NULL ? read_table(info->call->row_type, info->call->settings)
							   : table_describe(table_open(info->table_id, NoLock));
	read->statistics = table_statistics(table, OidIsValid(rel->userid) ? rel->userid : GetUserId(),
										info->needed, read);
	if (table->relation != NULL)
		table_close(table->relation, NoLock);
	if (read->statistics == NULL)
		return;
	read->records = read->statistics->records;
	correct_widths(rel, read->statistics);
}

static const ScanInfo *
find_scan(const PlannerInfo *root, const RangeTblEntry *entry)
{
	for (int i = 1; i < root->simple_rel_array_size; i++)
	{
		if (root->simple_rte_array[i] == entry)
			return scan_info_of(root->simple_rel_array[i]);
	}
	return NULL;
}

/*
 * Estimators hand the listed values to the query's operators, and EXPLAIN shows how common a value
 * is.  So a role that may not select the column itself, whatever a view or a parent allows it, gets
 * the statistics without their lists.
 */
static bool
find_statistics(PlannerInfo *root, RangeTblEntry *entry, AttrNumber attribute,
				VariableStatData *variable)
{
	const ScanInfo *scan = attribute > 0 ? find_scan(root, entry) : NULL;

	if (scan == NULL || scan->read.statistics == NULL ||
		scan->read.statistics->columns[attribute - 1] == NULL)
		return next_relation_stats != NULL && next_relation_stats(root, entry, attribute, variable);

	variable->statsTuple = heap_copytuple(scan->read.statistics->columns[attribute - 1]);
	variable->freefunc = heap_freetuple;
	variable->acl_ok = may_see_column(scan->table_id, attribute - 1, GetUserId());
	if (!variable->acl_ok)
		memset(&((Form_pg_statistic) GETSTRUCT(variable->statsTuple))->stakind1, 0,
			   STATISTIC_NUM_SLOTS * sizeof(int16));
	return true;
}

/* By now every table of the query level has its size, and no join has. */
static void
prepare_joins(PlannerInfo *root, RelOptInfo *rel, Index relid, RangeTblEntry *entry)
{
	if (next_rel_pathlist != NULL)
		next_rel_pathlist(root, rel, relid, entry);
	if (scan_info_of(rel) != NULL && rel->reloptkind == RELOPT_BASEREL)
		compound_keys_declare(root, rel);
}

void
statistics_install(void)
{
	next_relation_stats = get_relation_stats_hook;
	get_relation_stats_hook = find_statistics;
	next_rel_pathlist = set_rel_pathlist_hook;
	set_rel_pathlist_hook = prepare_joins;
}
