/*
 * operator_explain.c
 *		What EXPLAIN says of an operator: its keys and expressions, its memory and its spills.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/ruleutils.h"

#include "compat.h"
#include "fdw/explain.h"
#include "fdw/operator/operator_explain.h"
#include "fdw/operator/operator_state.h"
#include "query/join/join_plan.h"

typedef struct Explainer
{
	const OperatorPlan *plan;
	ExplainState *es;
	List *context;
	bool names_tables;
} Explainer;

static List *
texts_of(const Explainer *explainer, List *expressions)
{
	List *texts = NIL;
	ListCell *cell;

	foreach (cell, expressions)
		texts = lappend(texts, deparse_expression(lfirst(cell), explainer->context,
												  explainer->names_tables, false));
	return texts;
}

static void
explain_expressions(const Explainer *explainer, const char *label, List *expressions)
{
	if (expressions != NIL)
		ExplainPropertyList(label, texts_of(explainer, expressions), explainer->es);
}

static void
explain_conditions(const Explainer *explainer, const char *label, List *conditions)
{
	if (conditions != NIL)
		ExplainPropertyText(
			label, linitial(texts_of(explainer, list_make1(make_ands_explicit(conditions)))),
			explainer->es);
}

static char *
set_text(List *set, List *key_texts)
{
	StringInfoData text;
	ListCell *cell;

	initStringInfo(&text);
	foreach (cell, set)
		appendStringInfo(&text, "%s%s", text.len > 0 ? ", " : "",
						 (char *) list_nth(key_texts, lfirst_int(cell)));
	return psprintf("(%s)", text.data);
}

static void
explain_grouping(const Explainer *explainer)
{
	const OperatorPlan *plan = explainer->plan;
	List *keys = texts_of(explainer, plan->shown_keys);
	List *sets = NIL;
	ListCell *cell;

	foreach (cell, plan->sets)
		sets = lappend(sets, set_text(lfirst(cell), keys));
	explain_expressions(explainer, "Vector Group Key", plan->shown_keys);
	if (sets != NIL)
		ExplainPropertyList("Grouping Sets", sets, explainer->es);
	explain_expressions(explainer, "Vector Aggregates",
						list_copy_tail(plan->columns, list_length(keys)));
}

/* In the server's words, with the probe side as the outer one. */
static const char *
join_type_name(int flags)
{
	if (flags & JOIN_PROBE_ROW_ONCE)
		return flags & JOIN_GIVES_PAIRS ? "Semi" : "Anti";
	if (flags & JOIN_BUILD_ROW_ONCE)
		return flags & JOIN_GIVES_PAIRS ? "Right Semi" : "Right Anti";
	if (flags & JOIN_GIVES_PROBE_MISSES)
		return flags & JOIN_GIVES_BUILD_MISSES ? "Full" : "Left";
	return flags & JOIN_GIVES_BUILD_MISSES ? "Right" : "Inner";
}

static void
explain_join(const Explainer *explainer)
{
	int flags = explainer->plan->flags;

	ExplainPropertyText("Join Type", join_type_name(flags), explainer->es);
	if ((flags & JOIN_IS_NULL_AWARE) && !(flags & JOIN_GIVES_PAIRS))
		ExplainPropertyBool("Null Aware", true, explainer->es);
	explain_conditions(explainer, "Hash Cond", explainer->plan->shown_keys);
	explain_conditions(explainer, "Join Filter", explainer->plan->conditions);
}

/* For first rows too. */
static void
explain_sort(const Explainer *explainer)
{
	const OperatorPlan *plan = explainer->plan;
	int key_count = list_length(plan->operators);
	List *sorted = texts_of(explainer, list_copy_tail(plan->shown_keys, key_count));

	explain_expressions(explainer, "Vector Group Key",
						list_truncate(list_copy(plan->shown_keys), key_count));
	if (plan->kind == OPERATOR_FIRST_ROWS)
		explain_top_n(sorted, plan->orders, plan->bound, explainer->es);
	else
		explain_sort_keys("Sort Key", sorted, plan->orders, explainer->es);
}

void
operator_explain(CustomScanState *node, List *ancestors, ExplainState *es)
{
	const OperatorState *state = (OperatorState *) node;
	const OperatorPlan *plan = &state->plan;
	const KeyedRows *kept =
		state->lookup != NULL ? group_lookup_groups(state->lookup) : state->kept;
	Explainer explainer = {plan, es,
						   set_deparse_context_plan(es->deparse_cxt, node->ss.ps.plan, ancestors),
						   compat_explain_names_tables(es)};

	if (plan->kind == OPERATOR_GROUPING || plan->kind == OPERATOR_GROUP_LOOKUP)
		explain_grouping(&explainer);
	else if (plan->kind == OPERATOR_LOOKUP)
		explain_conditions(&explainer, "Lookup Cond", plan->shown_keys);
	else if (plan->kind == OPERATOR_JOIN)
		explain_join(&explainer);
	else if (plan->kind == OPERATOR_WINDOW)
		explain_expressions(&explainer, "Window Functions", plan->shown_keys);
	else
		explain_sort(&explainer);
	explain_top_n(texts_of(&explainer, plan->top.keys), plan->top.clauses, plan->top.bound, es);
	if (!es->analyze)
		return;
	workspace_note_memory(state->workspace);
	if (plan->kind == OPERATOR_GROUPING && kept != NULL && kept->row_count == 0)
		kept = NULL;
	explain_usage(state->workspace->usage, kept, es);
}
