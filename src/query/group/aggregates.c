/*
 * aggregates.c
 *		The server's aggregates, as expressions over measures.
 *
 * An aggregate is known by its transition and final functions.  Its expression does what the final
 * function does, in the same operations, so that the result has the same digits and the same scale.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/array.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "query/group/aggregates.h"
#include "query/projection.h"

/* A root with so many more digits rounds as the exact root would, for any variance below 10^70. */
#define ROOT_GUARD_DIGITS 40

/* Division fails where its result underflows, and the final function of avg does not. */
#define LEAST_DIVISIBLE_SUM 1e-280

#define MAX_FRACTIONS 16

/* One aggregate, while it is translated. */
typedef struct Translation
{
	const Aggref *aggregate;
	MeasureSet *set;
	Expr *arguments[2];
	Oid transition;
	Oid final;
	bool is_fold;
} Translation;

static Expr *
call_list(Oid function, List *arguments)
{
	return (Expr *) makeFuncExpr(function, get_func_rettype(function), arguments, InvalidOid,
								 InvalidOid, COERCE_EXPLICIT_CALL);
}

#define call1(function, first) call_list(function, list_make1(first))
#define call2(function, first, second) call_list(function, list_make2(first, second))

static Expr *
constant(Oid type, Datum value)
{
	return (Expr *) makeConst(type, -1, InvalidOid, get_typlen(type), value, false,
							  get_typbyval(type));
}

static Expr *
float_constant(double value)
{
	return constant(FLOAT8OID, Float8GetDatum(value));
}

static Expr *
numeric_constant(int value)
{
	return constant(NUMERICOID, decimal_to_numeric(value, 0));
}

static Oid
type_of(Expr *expr)
{
	return getBaseType(exprType((Node *) expr));
}

static Expr *
is_not_null(Expr *expr)
{
	NullTest *test = makeNode(NullTest);

	test->arg = expr;
	test->nulltesttype = IS_NOT_NULL;
	return (Expr *) test;
}

/* Vectors hold booleans and all integers in the same form. */
static Expr *
as_bigint(Expr *expr)
{
	return (Expr *) makeRelabelType(expr, INT8OID, -1, InvalidOid, COERCE_IMPLICIT_CAST);
}

static Expr *
as_numeric(Expr *expr)
{
	return type_of(expr) == NUMERICOID ? expr : call1(F_NUMERIC_INT8, as_bigint(expr));
}

Expr *
case_when(Expr *condition, Expr *result, Expr *otherwise)
{
	CaseExpr *choice = makeNode(CaseExpr);
	CaseWhen *branch = makeNode(CaseWhen);

	branch->expr = condition;
	branch->result = result;
	choice->casetype = exprType((Node *) result);
	choice->casecollid = exprCollation((Node *) result);
	choice->args = list_make1(branch);
	choice->defresult = otherwise
							? otherwise
							: (Expr *) makeNullConst(choice->casetype, exprTypmod((Node *) result),
													 choice->casecollid);
	return (Expr *) choice;
}

static Expr *
array_of(List *elements)
{
	ArrayExpr *array = makeNode(ArrayExpr);

	array->element_typeid = exprType(linitial(elements));
	array->array_typeid = get_array_type(array->element_typeid);
	array->elements = elements;
	return (Expr *) array;
}

static bool
measures_are_alike(const Measure *a, const Measure *b)
{
	return a->methods == b->methods && equal(a->inputs, b->inputs) && a->function == b->function &&
		   a->collation == b->collation && a->fraction == b->fraction &&
		   a->is_descending == b->is_descending;
}

static bool
take_same_rows(const Aggref *a, const Aggref *b)
{
	return a == b ||
		   (a && b && equal(a->args, b->args) && equal(a->aggdirectargs, b->aggdirectargs) &&
			equal(a->aggdistinct, b->aggdistinct));
}

static const Measure *
find_or_add(MeasureSet *set, const Measure *wanted, const Aggref *distinct_of)
{
	Measure *measure;
	ListCell *known;
	ListCell *known_distinct;

	forboth (known, set->measures, known_distinct, set->distinct_of)
		if (measures_are_alike(lfirst(known), wanted) &&
			take_same_rows(lfirst(known_distinct), distinct_of))
			return lfirst(known);

	measure = memcpy(palloc(sizeof(Measure)), wanted, sizeof(Measure));
	measure->first_column = set->column_count;
	set->column_count += list_length(measure->inputs);
	set->measures = lappend(set->measures, measure);
	set->distinct_of = lappend(set->distinct_of, unconstify(Aggref *, distinct_of));
	return measure;
}

/* Vars for the measure's columns. */
static List *
columns_for(const Translation *of, Measure wanted)
{
	const Measure *measure =
		find_or_add(of->set, &wanted, of->aggregate->aggdistinct ? of->aggregate : NULL);
	List *columns = NIL;
	ListCell *cell;

	foreach (cell, wanted.inputs)
		columns = lappend(columns, column_var(measure->first_column + foreach_current_index(cell),
											  type_of(lfirst(cell)), wanted.collation));
	return columns;
}

static Expr *
measured(const Translation *of, const MeasureMethods *methods, Expr *input)
{
	return linitial(columns_for(of, (Measure){.methods = methods, .inputs = list_make1(input)}));
}

static Expr *
count_of_values(const Translation *of)
{
	Expr *is_counted;

	if (of->arguments[0] == NULL)
		return measured(of, &count_measure, constant(INT8OID, Int64GetDatum(1)));
	is_counted = is_not_null(of->arguments[0]);
	if (of->arguments[1] != NULL)
		is_counted = make_andclause(list_make2(is_counted, is_not_null(of->arguments[1])));
	return measured(of, &count_measure, as_bigint(is_counted));
}

static Expr *
exact_sum(const Translation *of)
{
	Expr *value = of->arguments[0];

	if (type_of(value) == INT2OID || type_of(value) == INT4OID)
		return measured(of, &integer_sum_measure, as_bigint(value));
	return measured(of, &decimal_sum_measure, as_numeric(value));
}

static Expr *
exact_average(const Translation *of)
{
	return call2(F_NUMERIC_DIV, as_numeric(exact_sum(of)), as_numeric(count_of_values(of)));
}

/*
 * To the scale of the variance.  sqrt chooses that one too, unless it needs more for 16 significant
 * digits; the variance is then small enough for the guard digits to make rounding twice harmless.
 */
static Expr *
exact_root(Expr *variance)
{
	Expr *scale = call1(F_SCALE, variance);
	Expr *root = call1(F_SQRT_NUMERIC, variance);
	Expr *longer = call2(F_INT4PL, call2(F_INT4PL, scale, scale),
						 constant(INT4OID, Int32GetDatum(ROOT_GUARD_DIGITS)));

	return case_when(call2(F_INT4GT, call1(F_SCALE, root), scale),
					 call2(F_ROUND_NUMERIC_INT4,
						   call1(F_SQRT_NUMERIC, call2(F_ROUND_NUMERIC_INT4, variance, longer)),
						   scale),
					 root);
}

/* (n * sum(x * x) - sum(x) * sum(x)) / (n * n), or for a sample / (n * (n - 1)). */
static Expr *
exact_spread(const Translation *of, bool is_sample, bool takes_root)
{
	Expr *value = as_numeric(of->arguments[0]);
	Expr *count = as_numeric(count_of_values(of));
	Expr *sum = as_numeric(exact_sum(of));
	Expr *squares = measured(of, &decimal_sum_measure, call2(F_NUMERIC_MUL, value, value));
	Expr *freedom = call2(F_NUMERIC_SUB, count, numeric_constant(is_sample));
	Expr *numerator =
		call2(F_NUMERIC_SUB, call2(F_NUMERIC_MUL, count, squares), call2(F_NUMERIC_MUL, sum, sum));
	Expr *variance = call2(F_NUMERIC_DIV, numerator, call2(F_NUMERIC_MUL, count, freedom));

	return case_when(call2(F_NUMERIC_GT, freedom, numeric_constant(0)),
					 case_when(call2(F_NUMERIC_GT, numerator, numeric_constant(0)),
							   takes_root ? exact_root(variance) : variance, numeric_constant(0)),
					 NULL);
}

/* For the integer types and numeric. */
static Expr *
exact_statistic(const Translation *of)
{
	switch (of->final)
	{
		case F_NUMERIC_SUM:
		case F_NUMERIC_POLY_SUM:
			return exact_sum(of);
		case F_INT8_AVG:
		case F_NUMERIC_AVG:
		case F_NUMERIC_POLY_AVG:
			return exact_average(of);
		case F_NUMERIC_VAR_POP:
		case F_NUMERIC_POLY_VAR_POP:
			return exact_spread(of, false, false);
		case F_NUMERIC_VAR_SAMP:
		case F_NUMERIC_POLY_VAR_SAMP:
			return exact_spread(of, true, false);
		case F_NUMERIC_STDDEV_POP:
		case F_NUMERIC_POLY_STDDEV_POP:
			return exact_spread(of, false, true);
		case F_NUMERIC_STDDEV_SAMP:
		case F_NUMERIC_POLY_STDDEV_SAMP:
			return exact_spread(of, true, true);
		default:
			return NULL;
	}
}

/* The inputs are the state that one row makes. */
static Expr *
float_statistic(const Translation *of, const MeasureMethods *methods, Expr *x, Expr *y)
{
	List *inputs = list_make3(float_constant(1), x, float_constant(0));
	List *state;
	Expr *result;

	if (y != NULL)
		inputs = list_concat(inputs, list_make3(y, float_constant(0), float_constant(0)));
	state = columns_for(of, (Measure){.methods = methods, .inputs = inputs});
	result = case_when(is_not_null(linitial(state)), call1(of->final, array_of(state)), NULL);
	if (of->final != F_FLOAT8_AVG)
		return result;
	return case_when(
		call2(F_FLOAT8GT, call1(F_FLOAT8ABS, lsecond(state)), float_constant(LEAST_DIVISIBLE_SUM)),
		call2(F_FLOAT8DIV, lsecond(state), linitial(state)), result);
}

/* NULL for a fraction that the server has its own answer or error for. */
static Expr *
percentile_at(const Translation *of, const MeasureMethods *methods, Datum fraction,
			  bool is_descending)
{
	Measure measure = {.methods = methods,
					   .inputs =
						   list_make2(of->arguments[0], makeNullConst(BYTEAOID, -1, InvalidOid)),
					   .fraction = DatumGetFloat8(fraction),
					   .is_descending = is_descending};

	return measure.fraction >= 0 && measure.fraction <= 1 ? linitial(columns_for(of, measure))
														  : NULL;
}

/* Values are selected as words, which only integers and floats in their usual order can be. */
static Expr *
percentile(const Translation *of, const MeasureMethods *methods)
{
	Const *fraction = linitial(of->aggregate->aggdirectargs);
	Oid order = linitial_node(SortGroupClause, of->aggregate->aggorder)->sortop;
	Oid type = exprType((Node *) of->arguments[0]);
	const TypeCacheEntry *usual = lookup_type_cache(type, TYPECACHE_LT_OPR | TYPECACHE_GT_OPR);
	List *elements = NIL;
	ArrayType *array;

	if (!IsA(fraction, Const) || fraction->constisnull ||
		(order != usual->lt_opr && order != usual->gt_opr) ||
		(vector_kind_of(type) != VECTOR_INTEGER && vector_kind_of(type) != VECTOR_FLOAT))
		return NULL;
	if (fraction->consttype == FLOAT8OID)
		return percentile_at(of, methods, fraction->constvalue, order == usual->gt_opr);

	array = DatumGetArrayTypeP(fraction->constvalue);
	if (ARR_NDIM(array) != 1 || ARR_LBOUND(array)[0] != 1 || ARR_DIMS(array)[0] > MAX_FRACTIONS ||
		array_contains_nulls(array))
		return NULL;
	for (int i = 0; i < ARR_DIMS(array)[0]; i++)
		elements = lappend(elements, percentile_at(of, methods, ((Datum *) ARR_DATA_PTR(array))[i],
												   order == usual->gt_opr));
	if (list_member_ptr(elements, NULL))
		return NULL;
	return case_when(is_not_null(linitial(elements)), array_of(elements), NULL);
}

static bool
lists_values(const Aggref *aggregate)
{
	return aggregate->aggfnoid == F_ARRAY_AGG_ANYNONARRAY ||
		   aggregate->aggfnoid == F_STRING_AGG_TEXT_TEXT;
}

/* The server sorts DISTINCT values, so these have an order.  Without DISTINCT, it is that of the rows. */
static Expr *
distinct_values(const Translation *of)
{
	const Aggref *aggregate = of->aggregate;
	Expr *value = of->arguments[0];
	Expr *separator = of->arguments[1];
	Measure list = {.methods = &value_list_measure, .collation = exprCollation((Node *) value)};
	Expr *is_taken = aggregate->aggdirectargs != NIL ? linitial(aggregate->aggdirectargs) : NULL;
	Expr *one = array_of(list_make1(value));
	Expr *all;

	if (aggregate->aggdistinct == NIL || get_typtype(exprType((Node *) value)) == TYPTYPE_PSEUDO ||
		(separator != NULL && (!IsA(separator, Const) || ((Const *) separator)->constisnull)))
		return NULL;
	list.order = linitial(aggregate->aggdistinct);
	if (list.order->tleSortGroupRef != linitial_node(TargetEntry, aggregate->args)->ressortgroupref)
		return NULL;
	if (separator != NULL)
		is_taken = is_not_null(value);
	list.inputs = list_make1(is_taken != NULL ? case_when(is_taken, one, NULL) : one);
	all = linitial(columns_for(of, list));
	return separator != NULL ? call2(F_ARRAY_TO_STRING_ANYARRAY_TEXT, all, separator) : all;
}

static const MeasureMethods *
methods_for_fold(Oid transition)
{
	switch (transition)
	{
		case F_BOOLAND_STATEFUNC:
		case F_INT2SMALLER:
		case F_INT4SMALLER:
		case F_INT8SMALLER:
		case F_DATE_SMALLER:
		case F_TIME_SMALLER:
		case F_TIMESTAMP_SMALLER:
		case F_TIMESTAMPTZ_SMALLER:
			return &integer_min_measure;
		case F_BOOLOR_STATEFUNC:
		case F_INT2LARGER:
		case F_INT4LARGER:
		case F_INT8LARGER:
		case F_DATE_LARGER:
		case F_TIME_LARGER:
		case F_TIMESTAMP_LARGER:
		case F_TIMESTAMPTZ_LARGER:
			return &integer_max_measure;
		case F_FLOAT4SMALLER:
		case F_FLOAT8SMALLER:
			return &float_min_measure;
		case F_FLOAT4LARGER:
		case F_FLOAT8LARGER:
			return &float_max_measure;
		case F_NUMERIC_SMALLER:
			return &decimal_min_measure;
		case F_NUMERIC_LARGER:
			return &decimal_max_measure;
		case F_TEXT_SMALLER:
			return &text_min_measure;
		case F_TEXT_LARGER:
			return &text_max_measure;
		case F_FLOAT4PL:
			return &real_sum_measure;
		case F_FLOAT8PL:
			return &double_sum_measure;
		default:
			return &fold_measure;
	}
}

static Expr *
translate(const Translation *of)
{
	Expr *first = of->arguments[0];

	if (of->is_fold)
		return linitial(columns_for(of, (Measure){.methods = methods_for_fold(of->transition),
												  .inputs = list_make1(first),
												  .function = of->transition,
												  .collation = of->aggregate->inputcollid}));
	if (lists_values(of->aggregate))
		return distinct_values(of);
	switch (of->transition)
	{
		case F_INT8INC:
		case F_INT8INC_ANY:
		case F_INT8INC_FLOAT8_FLOAT8:
			return count_of_values(of);
		case F_INT2_SUM:
		case F_INT4_SUM:
			return exact_sum(of);
		case F_FLOAT4_ACCUM:
			return float_statistic(of, &moments_measure, call1(F_FLOAT8_FLOAT4, first), NULL);
		case F_FLOAT8_ACCUM:
			return float_statistic(of, &moments_measure, first, NULL);
		case F_FLOAT8_REGR_ACCUM:
			return float_statistic(of, &regression_measure, of->arguments[1], first);
		default:
			break;
	}
	if (of->final == F_PERCENTILE_CONT_FLOAT8_FINAL ||
		of->final == F_PERCENTILE_CONT_FLOAT8_MULTI_FINAL)
		return percentile(of, &continuous_percentile_measure);
	if (of->final == F_PERCENTILE_DISC_FINAL || of->final == F_PERCENTILE_DISC_MULTI_FINAL)
		return percentile(of, &discrete_percentile_measure);
	return exact_statistic(of);
}

/*
 * Is the result just the first value, combined with each later one by a plain function?  Of the
 * polymorphic ones, only those of min and max are sure to run outside an Agg node.
 */
static bool
is_fold(const Aggref *aggregate, HeapTuple tuple, Oid type)
{
	Form_pg_aggregate form = (Form_pg_aggregate) GETSTRUCT(tuple);

	return heap_attisnull(tuple, Anum_pg_aggregate_agginitval, NULL) &&
		   !OidIsValid(form->aggfinalfn) && form->aggcombinefn == form->aggtransfn &&
		   func_strict(form->aggtransfn) &&
		   (OidIsValid(form->aggsortop) || form->aggtranstype == type) &&
		   getBaseType(aggregate->aggtype) == type;
}

/* NULL if the aggregate is not supported. */
Expr *
aggregate_over_measures(const Aggref *aggregate, MeasureSet *set)
{
	Translation of = {.aggregate = aggregate, .set = set};
	HeapTuple tuple;
	ListCell *cell;

	/*
	 * Only the server's own aggregates qualify: another may start from a different state.  Rows come
	 * in no order, so none may be asked for; that of a percentile or of a list is one of values.
	 */
	if (aggregate->aggfnoid >= FirstGenbkiObjectId ||
		list_length(aggregate->args) > (int) lengthof(of.arguments) ||
		(aggregate->aggorder != NIL && aggregate->aggkind == AGGKIND_NORMAL &&
		 !lists_values(aggregate)))
		return NULL;
	foreach (cell, aggregate->args)
		of.arguments[foreach_current_index(cell)] = lfirst_node(TargetEntry, cell)->expr;

	tuple = SearchSysCache1(AGGFNOID, ObjectIdGetDatum(aggregate->aggfnoid));
	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for aggregate %u", aggregate->aggfnoid);
	of.transition = ((Form_pg_aggregate) GETSTRUCT(tuple))->aggtransfn;
	of.final = ((Form_pg_aggregate) GETSTRUCT(tuple))->aggfinalfn;
	of.is_fold =
		list_length(aggregate->args) == 1 && is_fold(aggregate, tuple, type_of(of.arguments[0]));
	ReleaseSysCache(tuple);
	return translate(&of);
}

SortGroupClause *
usual_equality(Oid type)
{
	const TypeCacheEntry *entry = lookup_type_cache(type, TYPECACHE_EQ_OPR | TYPECACHE_HASH_PROC);
	SortGroupClause *clause = makeNode(SortGroupClause);

	clause->eqop = entry->eq_opr;
	clause->hashable = true;
	return OidIsValid(entry->eq_opr) && OidIsValid(entry->hash_proc) ? clause : NULL;
}

void
move_filter_into_arguments(Aggref *aggregate)
{
	ListCell *cell;

	if (aggregate->aggfilter == NULL)
		return;
	if (aggregate->args == NIL)
		aggregate->args =
			list_make1(makeTargetEntry((Expr *) makeBoolConst(true, false), 1, NULL, false));
	foreach (cell, aggregate->args)
		if (foreach_current_index(cell) == 0 || !IsA(lfirst_node(TargetEntry, cell)->expr, Const))
			lfirst_node(TargetEntry, cell)->expr =
				case_when(aggregate->aggfilter, lfirst_node(TargetEntry, cell)->expr, NULL);
	if (aggregate->aggfnoid == F_ARRAY_AGG_ANYNONARRAY && aggregate->aggdistinct != NIL)
	{
		aggregate->aggdirectargs = list_make1(aggregate->aggfilter);
		aggregate->aggdistinct = lappend(aggregate->aggdistinct, usual_equality(BOOLOID));
	}
	aggregate->aggfilter = NULL;
}

static bool
rounds_by_order(const Measure *measure)
{
	return measure->methods == &real_sum_measure || measure->methods == &double_sum_measure ||
		   measure->methods == &moments_measure;
}

bool
aggregate_is_supported(const Aggref *aggregate)
{
	MeasureSet set = {0};

	if (aggregate_over_measures(aggregate, &set) == NULL)
		return false;

	/*
	 * DISTINCT is a grouping by the one argument that varies.  The server sorts the values, so that a
	 * sum of floats has the same last digit in every plan, which only that order gives.
	 */
	return aggregate->aggdistinct == NIL ||
		   ((list_length(aggregate->args) == 1 || lists_values(aggregate)) &&
			linitial_node(SortGroupClause, aggregate->aggdistinct)->hashable &&
			!rounds_by_order(linitial(set.measures)));
}

bool
aggregate_ignores_order(const Aggref *aggregate)
{
	MeasureSet set = {0};
	ListCell *cell;

	if (aggregate_over_measures(aggregate, &set) == NULL)
		return false;
	foreach (cell, set.measures)
		if (rounds_by_order(lfirst(cell)))
			return false;
	return true;
}
