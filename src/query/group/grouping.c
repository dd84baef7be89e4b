/*
 * grouping.c
 *		The operator for GROUP BY, DISTINCT and aggregates.
 *
 * Everything ends in one reduction, by the keys and the number of the grouping set.  Rows reach it
 * by feeds, each of which brings some of the measures and has NULLs for the others:
 *
 *	- Plain aggregates take the input's rows.  With grouping sets, those are first reduced by all the
 *	  keys, and only these finest groups are repeated for each set.
 *	- The aggregates of one DISTINCT argument take the results of a reduction by that as one more key.
 */
#include "postgres.h"

#include "catalog/pg_operator_d.h"
#include "catalog/pg_type_d.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "query/expression.h"
#include "query/group/aggregates.h"
#include "query/group/grouping.h"
#include "query/group/measurer.h"
#include "query/join/key_filter.h"
#include "query/projection.h"

typedef struct Feed
{
	List *
		distinct; /* the Vars of the argument that is DISTINCT, and of what goes with it; NIL for plain aggregates */
	Reduction *early; /* NULL if the input's rows go straight on */

	/* By column of the final reduction; NULL for the keys, and for the measures of other feeds */
	VectorExpr **inputs;
} Feed;

typedef struct Grouper
{
	Source source; /* has the columns of the final reduction */
	Source *input;
	GroupingPlan plan;
	int key_count;
	int first_measure_column;
	bool takes_filters;
	List *filters; /* KeyFilterUses, for this run */
	Reduction *final;
	List *feeds;
	int most_distinct; /* the longest of their lists */
	bool is_fed;

	ValueVector *set_numbers;
	const ValueVector **nulls; /* by column, made when first needed */
	const ValueVector *
		*columns; /* room for a batch of any of the reductions, as are the next two */
	const ValueVector **in_set;
	const ValueVector **arguments; /* by column of the input */
} Grouper;

static const ValueVector *
null_column(Grouper *grouper, int column)
{
	if (grouper->nulls[column] == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(grouper->source.context);

		grouper->nulls[column] = vector_of_nulls(list_nth_oid(grouper->source.types, column));
		MemoryContextSwitchTo(caller);
	}
	return grouper->nulls[column];
}

/* Adds the rows as part of one grouping set.  The other columns come after its number. */
static void
add_to_set(Grouper *grouper, Reduction *reduction, int number, const ValueVector *const *keys,
		   const ValueVector *const *others, int other_count, const Selection *rows)
{
	const ValueVector **columns = grouper->in_set;
	List *sets = grouper->plan.sets;

	for (int key = 0; key < grouper->key_count; key++)
		columns[key] = sets == NIL || list_member_int(list_nth(sets, number), key)
						   ? keys[key]
						   : null_column(grouper, key);
	if (sets != NIL)
	{
		for (int i = 0; i < rows->count; i++)
			grouper->set_numbers->integers[rows->rows[i]] = number;
		columns[grouper->key_count] = grouper->set_numbers;
	}
	memcpy(columns + grouper->first_measure_column, others, other_count * sizeof(ValueVector *));
	reduction_add(reduction, columns, rows);
}

static void
add_to_each_set(Grouper *grouper, Reduction *reduction, const ValueVector *const *keys,
				const ValueVector *const *others, int other_count, const Selection *rows)
{
	for (int number = 0; number < Max(list_length(grouper->plan.sets), 1); number++)
		add_to_set(grouper, reduction, number, keys, others, other_count, rows);
}

static int
count_measure_columns(const Grouper *grouper)
{
	return list_length(grouper->source.types) - grouper->first_measure_column;
}

/* Fills grouper->columns from this place on.  Without a feed, all are NULL. */
static const ValueVector **
compute_measure_inputs(Grouper *grouper, const Feed *feed, const Batch *batch,
					   const Selection *rows, int place)
{
	for (int i = 0; i < count_measure_columns(grouper); i++)
	{
		int column = grouper->first_measure_column + i;

		grouper->columns[place + i] = feed && feed->inputs[column]
										  ? vector_expr_evaluate(feed->inputs[column], batch, rows)
										  : null_column(grouper, column);
	}
	return grouper->columns + place;
}

static void
take_input_batch(Grouper *grouper, const Feed *feed)
{
	Source *input = grouper->input;
	const ValueVector *const *columns = input->batch.columns;
	const ValueVector **measures;

	if (feed->distinct != NIL)
	{
		for (int i = 0; i < list_length(feed->distinct); i++)
			grouper->arguments[i] = columns[list_nth_node(Var, feed->distinct, i)->varattno - 1];
		add_to_each_set(grouper, feed->early, columns, grouper->arguments,
						list_length(feed->distinct), input->rows);
		return;
	}
	measures =
		compute_measure_inputs(grouper, feed, &input->batch, input->rows, grouper->key_count);
	memcpy(grouper->columns, columns, grouper->key_count * sizeof(ValueVector *));
	if (feed->early != NULL)
		reduction_add(feed->early, grouper->columns, input->rows);
	else
		add_to_each_set(grouper, grouper->final, columns, measures, count_measure_columns(grouper),
						input->rows);
}

static void
take_early_results(Grouper *grouper, const Feed *feed)
{
	Source *results = reduction_results(feed->early);

	while (source_next(results))
	{
		const ValueVector *const *columns =
			source_first_columns(results, list_length(results->types));
		Batch values = {grouper->arguments, results->batch.memory};

		if (feed->distinct == NIL)
		{
			add_to_each_set(grouper, grouper->final, columns, columns + grouper->key_count,
							count_measure_columns(grouper), results->rows);
			continue;
		}
		for (int i = 0; i < list_length(feed->distinct); i++)
			values.columns[list_nth_node(Var, feed->distinct, i)->varattno - 1] =
				columns[grouper->first_measure_column + i];
		memcpy(grouper->columns, columns, grouper->first_measure_column * sizeof(ValueVector *));
		compute_measure_inputs(grouper, feed, &values, results->rows,
							   grouper->first_measure_column);
		reduction_add(grouper->final, grouper->columns, results->rows);
	}
}

/* A set without keys has its one group even if there are no rows. */
static void
start_keyless_groups(Grouper *grouper)
{
	List *sets = grouper->plan.sets;

	for (int number = 0; number < Max(list_length(sets), 1); number++)
		if (sets != NIL ? list_nth(sets, number) == NIL : grouper->key_count == 0)
			add_to_set(grouper, grouper->final, number, NULL,
					   compute_measure_inputs(grouper, NULL, NULL, &first_row_only, 0),
					   count_measure_columns(grouper), &first_row_only);
}

/*
 * A process enters every reduction that its rows will reach before it takes any, the last one first.
 * If it comes too late for one, then others have used up the input, and it helps with the rest.
 */
static void
feed_all(Grouper *grouper)
{
	Source *input = grouper->input;
	bool is_in_time = true;
	ListCell *cell;

	if (!reduction_enter(grouper->final))
		return;
	foreach (cell, grouper->feeds)
		if (((Feed *) lfirst(cell))->early != NULL)
			is_in_time &= reduction_enter(((Feed *) lfirst(cell))->early);

	while (is_in_time && source_next(input))
	{
		source_first_columns(input, list_length(input->types));
		foreach (cell, grouper->feeds)
			take_input_batch(grouper, lfirst(cell));
	}
	foreach (cell, grouper->feeds)
		if (((Feed *) lfirst(cell))->early != NULL)
		{
			reduction_finish(((Feed *) lfirst(cell))->early);
			take_early_results(grouper, lfirst(cell));
		}
	start_keyless_groups(grouper);
}

/*
 * The input need not apply a filter to every batch, and so may leave a part of a group.  No join would
 * take that, but HAVING or a result might fail for it first.
 */
static void
drop_unwanted_groups(Grouper *grouper, Source *groups)
{
	ListCell *cell;

	foreach (cell, grouper->filters)
	{
		KeyFilterUse use = *(KeyFilterUse *) lfirst(cell);
		const ValueVector **keys = palloc(list_length(use.columns) * sizeof(ValueVector *));

		for (int i = 0; i < list_length(use.columns); i++)
			keys[i] = source_column(groups, list_nth_int(use.columns, i));
		key_filter_apply(&use, keys, groups->rows);
	}
}

static Selection *
next_groups(Source *source)
{
	Grouper *grouper = (Grouper *) source;
	Source *groups = reduction_results(grouper->final);

	if (!grouper->is_fed)
	{
		grouper->is_fed = true;
		feed_all(grouper);
		reduction_finish(grouper->final);
	}
	if (source_next(groups))
		drop_unwanted_groups(grouper, groups);
	return groups->rows;
}

static const ValueVector *
group_column(Source *source, int column)
{
	return source_column(reduction_results(((Grouper *) source)->final), column);
}

/* A filter on keys drops whole groups, and so may as well drop their rows. */
static bool
pass_filter_on(Source *source, const struct KeyFilter *filter, List *columns)
{
	Grouper *grouper = (Grouper *) source;
	ListCell *cell;

	foreach (cell, columns)
		if (lfirst_int(cell) >= grouper->key_count)
			return false;
	if (!grouper->takes_filters)
		return false;
	grouper->filters = key_filter_uses_add(grouper->filters, filter, columns, source->context);
	source_offer_filter(grouper->input, filter, columns);
	return true;
}

static void
reset_grouper(Source *source)
{
	Grouper *grouper = (Grouper *) source;
	ListCell *cell;

	foreach (cell, grouper->feeds)
		if (((Feed *) lfirst(cell))->early != NULL)
			source_reset(reduction_results(((Feed *) lfirst(cell))->early));
	source_reset(reduction_results(grouper->final));
	source_reset(grouper->input);
	grouper->filters = key_filter_uses_clear(grouper->filters);
	grouper->is_fed = false;
}

/* GROUPING() has a bit for each argument, the last one lowest, which is set where the set lacks it. */
static Expr *
grouping_bits(const Grouper *grouper, const GroupingFunc *function)
{
	CaseExpr *choice = makeNode(CaseExpr);
	ListCell *set;

	choice->casetype = INT4OID;
	choice->defresult = (Expr *) makeConst(INT4OID, -1, InvalidOid, sizeof(int32), 0, false, true);
	foreach (set, grouper->plan.sets)
	{
		CaseWhen *branch = makeNode(CaseWhen);
		Const *number = (Const *) copyObjectImpl(choice->defresult);
		Const *bits = (Const *) copyObjectImpl(choice->defresult);
		ListCell *argument;

		number->constvalue = Int32GetDatum(foreach_current_index(set));
		foreach (argument, function->args)
			bits->constvalue =
				bits->constvalue << 1 |
				!list_member_int(lfirst(set), lfirst_node(Var, argument)->varattno - 1);
		branch->expr = make_opclause(Int4EqualOperator, BOOLOID, false,
									 column_var(grouper->key_count, INT4OID, InvalidOid),
									 (Expr *) number, InvalidOid, InvalidOid);
		((OpExpr *) branch->expr)->opfuncid = F_INT4EQ;
		branch->result = (Expr *) bits;
		choice->args = lappend(choice->args, branch);
	}
	return choice->args != NIL ? (Expr *) choice : choice->defresult;
}

static List *
outputs_over_measures(const Grouper *grouper, MeasureSet *set)
{
	List *outputs = NIL;
	ListCell *cell;

	foreach (cell, grouper->plan.outputs)
	{
		Expr *output = lfirst(cell);

		if (IsA(output, Aggref))
			output = aggregate_over_measures((Aggref *) output, set);
		else if (IsA(output, GroupingFunc))
			output = grouping_bits(grouper, (GroupingFunc *) output);
		outputs = lappend(outputs, output);
	}
	return outputs;
}

/* The keys of a reduction, as three lists. */
typedef struct KeyLists
{
	List *operators;
	List *collations;
	List *types;
} KeyLists;

static KeyLists
with_key(KeyLists keys, Oid operator_id, Oid collation, Oid type)
{
	return (KeyLists){lappend_oid(list_copy(keys.operators), operator_id),
					  lappend_oid(list_copy(keys.collations), collation),
					  lappend_oid(list_copy(keys.types), type)};
}

static Reducer *
measurer_by(KeyLists keys, List *measures)
{
	return measurer_create(keys.operators, keys.collations, keys.types, measures);
}

/* The feed for the DISTINCT argument of this aggregate, or for plain ones if it is NULL. */
static Feed *
feed_for(Grouper *grouper, const Aggref *distinct_of, KeyLists keys, Workspace *workspace)
{
	List *distinct = distinct_of ? lcons(linitial_node(TargetEntry, distinct_of->args)->expr,
										 list_copy(distinct_of->aggdirectargs))
								 : NIL;
	Feed *feed;
	ListCell *cell;

	foreach (cell, grouper->feeds)
		if (equal(((Feed *) lfirst(cell))->distinct, distinct))
			return lfirst(cell);

	feed = palloc0(sizeof(Feed));
	feed->distinct = distinct;
	feed->inputs = palloc0(list_length(grouper->source.types) * sizeof(VectorExpr *));
	foreach (cell, distinct)
		keys = with_key(
			keys,
			list_nth_node(SortGroupClause, distinct_of->aggdistinct, foreach_current_index(cell))
				->eqop,
			lfirst_node(Var, cell)->varcollid, getBaseType(lfirst_node(Var, cell)->vartype));
	if (distinct != NIL)
		feed->early =
			reduction_create(measurer_by(keys, NIL), workspace, grouper->plan.expected_rows / 4);
	grouper->most_distinct = Max(grouper->most_distinct, list_length(distinct));
	grouper->feeds = lappend(grouper->feeds, feed);
	return feed;
}

static void
prepare_feeds(Grouper *grouper, const MeasureSet *set, KeyLists keys, Workspace *workspace,
			  ExprScope *scope)
{
	ListCell *cell;
	ListCell *distinct_of;

	if (set->measures == NIL)
		feed_for(grouper, NULL, keys, workspace);
	forboth (cell, set->measures, distinct_of, set->distinct_of)
	{
		const Measure *measure = lfirst(cell);
		Feed *feed = feed_for(grouper, lfirst(distinct_of), keys, workspace);

		for (int i = 0; i < list_length(measure->inputs); i++)
			feed->inputs[measure->first_column + i] =
				vector_expr_create(list_nth(measure->inputs, i), scope);
	}
}

/*
 * The planner expects no more than a tenth of the rows as groups of several keys.  Too many partitions
 * cost little, and too few a second pass.
 */
static double
most_groups(const GroupingPlan *plan)
{
	return list_length(plan->operators) > 1 ? Min(10 * plan->expected_groups, plan->expected_rows)
											: plan->expected_groups;
}

Source *
grouping_create(Source *input, const GroupingPlan *plan, Workspace *workspace, ExprScope *scope)
{
	static const SourceMethods methods = {next_groups, group_column, pass_filter_on, reset_grouper};
	Grouper *grouper = palloc0(sizeof(Grouper));
	int key_count = list_length(plan->operators);
	KeyLists finest = {plan->operators, plan->collations,
					   list_truncate(list_copy(input->types), key_count)};
	KeyLists keys = plan->sets ? with_key(finest, Int4EqualOperator, InvalidOid, INT4OID) : finest;
	MeasureSet set = {.column_count = list_length(keys.types)};
	Projection finishing = {0};
	Reducer *reducer;
	ListCell *cell;

	*grouper = (Grouper){.input = input,
						 .plan = *plan,
						 .key_count = key_count,
						 .first_measure_column = set.column_count};
	finishing.columns = outputs_over_measures(grouper, &set);
	reducer = measurer_by(keys, set.measures);
	source_init(&grouper->source, &methods, reducer->results.types);
	grouper->final = reduction_create(reducer, workspace, most_groups(plan));

	/* Under an equality of the user's, a filter might tell the rows of one group apart. */
	grouper->takes_filters = plan->sets == NIL && keys_are_leakproof(reducer->keys);
	prepare_feeds(grouper, &set, keys, workspace, scope);
	foreach (cell, grouper->feeds)
		if (((Feed *) lfirst(cell))->distinct == NIL && list_length(plan->sets) > 1 &&
			reducer->end_pass == NULL)
			((Feed *) lfirst(cell))->early = reduction_create(measurer_by(finest, set.measures),
															  workspace, plan->expected_groups);

	grouper->set_numbers = vector_create(INT4OID, MAX_BATCH_ROWS);
	grouper->nulls = palloc0(set.column_count * sizeof(ValueVector *));
	grouper->columns = palloc(set.column_count * sizeof(ValueVector *));
	grouper->in_set = palloc((set.column_count + grouper->most_distinct) * sizeof(ValueVector *));
	grouper->arguments =
		palloc0((list_length(input->types) + grouper->most_distinct) * sizeof(ValueVector *));
	return projection_create(&grouper->source, &finishing, scope);
}
