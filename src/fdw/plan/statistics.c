/*
 * statistics.c
 *		Gives the planner the statistics that it lacks of our tables, and of subqueries over them.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_statistic.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "parser/parsetree.h"
#include "utils/rel.h"
#include "utils/selfuncs.h"

#include "fdw/plan/column_statistics.h"
#include "fdw/plan/compound_keys.h"
#include "fdw/plan/operator_path.h"
#include "fdw/plan/sampled_conditions.h"
#include "fdw/plan/statistics.h"
#include "fdw/plan/table_statistics.h"
#include "inspect/read_function.h"
#include "layout/messages.h"

/* Each partition takes a sample of its own. */
#define MAX_SAMPLED_PARTITIONS 64

static get_relation_stats_hook_type next_relation_stats = NULL;
static set_rel_pathlist_hook_type next_rel_pathlist = NULL;

/* Release 15 may not have set all_baserels yet. */
static bool
has_join(const PlannerInfo *root)
{
	int count = 0;

	for (int i = 1; i < root->simple_rel_array_size; i++)
		count += root->simple_rel_array[i] != NULL &&
				 root->simple_rel_array[i]->reloptkind == RELOPT_BASEREL;
	return count > 1;
}

/* Is there a choice to make, at this query level or with its result, that rests on estimates? */
static bool
plan_depends_on_rows(const PlannerInfo *root)
{
	const Query *query = root->parse;

	if (has_join(root) || query->groupClause != NIL || query->distinctClause != NIL ||
		query->hasWindowFuncs || query->setOperations != NULL || root->numOrderedAggs > 0)
		return true;
	if (query->hasAggs || root->parent_root == NULL)
		return false;

	/* Subqueries in expressions, and those of WITH, are planned before their parent's tables. */
	return root->parent_root->simple_rel_array == NULL || plan_depends_on_rows(root->parent_root);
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
	TableStatistics *statistics;
	const Table *table;
	List *trials;

	/* A store that has just failed to answer is not asked again. */
	if (read->sample_path == NULL || !(info->is_repeated || plan_depends_on_rows(root)) ||
		count_siblings(root, rel) > MAX_SAMPLED_PARTITIONS)
		return;
	trials = conditions_to_try(rel, info->table_id);
	if (read->is_analyzed && trials == NIL)
		return;

	table = info->call != NULL ? read_table(info->call->row_type, info->call->settings)
							   : table_describe(table_open(info->table_id, NoLock));
	statistics = table_statistics(table, OidIsValid(rel->userid) ? rel->userid : GetUserId(),
								  info->needed, read);
	if (table->relation != NULL)
		table_close(table->relation, NoLock);
	if (statistics == NULL)
		return;
	if (!read->is_analyzed)
	{
		read->statistics = statistics;
		read->records = statistics->records;
		correct_widths(rel, statistics);
	}
	rel->tuples = read->records;
	try_conditions(root, trials, statistics);
}

static RelOptInfo *
find_rel(const PlannerInfo *root, const RangeTblEntry *entry)
{
	for (int i = 1; i < root->simple_rel_array_size; i++)
	{
		if (root->simple_rte_array[i] == entry)
			return root->simple_rel_array[i];
	}
	return NULL;
}

/*
 * Estimators hand the listed values to the query's operators, and EXPLAIN shows how common a value
 * is.  So a role that may not select the column itself, whatever a view or a parent allows it, gets
 * the statistics without their lists.
 */
static void
find_in_table(PlannerInfo *root, RelOptInfo *rel, Oid table_id, int column,
			  VariableStatData *variable)
{
	const ScanInfo *scan;

	/* The server judges the parts of an OR between tables before it has asked for their sizes. */
	if (rel->fdw_private == NULL && rel->pathlist == NIL && rel->reloptkind == RELOPT_BASEREL &&
		rel->rtekind == RTE_RELATION)
		rel->fdwroutine->GetForeignRelSize(root, rel, table_id);
	scan = scan_info_of(rel);
	if (scan == NULL || scan->read.statistics == NULL ||
		scan->read.statistics->columns[column] == NULL)
		return;
	variable->statsTuple = heap_copytuple(scan->read.statistics->columns[column]);
	variable->acl_ok = may_see_column(scan->table_id, column, GetUserId());
	if (!variable->acl_ok)
		memset(&((Form_pg_statistic) GETSTRUCT(variable->statsTuple))->stakind1, 0,
			   STATISTIC_NUM_SLOTS * sizeof(int16));
}

/* The server looks into neither a grouped subquery nor, before release 17, a WITH query. */
static void
find_in_subquery(PlannerInfo *root, RelOptInfo *rel, AttrNumber attribute,
				 VariableStatData *variable)
{
	PlannerInfo *inner = root_within(root, rel);
	const TargetEntry *output =
		inner != NULL ? get_tle_by_resno(inner->parse->targetList, attribute) : NULL;
	const Query *query = inner != NULL ? inner->parse : NULL;

	if (output == NULL || query->commandType != CMD_SELECT || query->setOperations != NULL ||
		query->groupingSets != NIL || !query_reads_files(inner))
		return;
	if (query->groupClause != NIL
			? get_sortgroupref_clause_noerr(output->ressortgroupref, query->groupClause) != NULL
			: rel->rtekind == RTE_CTE && IsA(output->expr, Var))
		variable->statsTuple = distinct_count_statistics(
			estimate_num_groups(inner, list_make1(output->expr), Max(rel->tuples, 1), NULL, NULL));
}

static bool
find_statistics(PlannerInfo *root, RangeTblEntry *entry, AttrNumber attribute,
				VariableStatData *variable)
{
	RelOptInfo *rel = attribute > 0 ? find_rel(root, entry) : NULL;

	/* A caller may leave in it the row that it has just released. */
	variable->statsTuple = NULL;
	if (rel != NULL && is_our_rel(rel) && !entry->inh)
		find_in_table(root, rel, entry->relid, attribute - 1, variable);
	else if (rel != NULL)
		find_in_subquery(root, rel, attribute, variable);
	if (variable->statsTuple == NULL)
		return next_relation_stats != NULL && next_relation_stats(root, entry, attribute, variable);
	variable->freefunc = heap_freetuple;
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
