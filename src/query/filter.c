/*
 * filter.c
 *		A condition that removes rows from a batch.
 *
 * Each part of a condition keeps the rows for which it has one wanted truth value, so unknown needs
 * no form of its own: NOT asks its argument for the other value, and AND and OR then swap places.
 * A part sees only the rows that those before it left undecided, as in the server's executor, so a
 * guard such as "b <> 0 AND a / b > 1" still guards.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "query/collations.h"
#include "query/compare.h"
#include "query/expression.h"
#include "query/like.h"
#include "query/regex_match.h"
#include "query/restatements.h"
#include "query/selection.h"
#include "query/value_set.h"

typedef enum FilterKind
{
	FILTER_ALL,    /* of its parts */
	FILTER_ANY,    /* of its parts */
	FILTER_EXCEPT, /* the rows that its one part does not keep */
	FILTER_COMPARISON,
	FILTER_IN,
	FILTER_LIKE,
	FILTER_REGEX,
	FILTER_IS_NULL,
	FILTER_BOOLEAN /* any expression at all */
} FilterKind;

struct Filter
{
	FilterKind kind;
	bool wanted; /* the truth value of the rows to keep, for the kinds without parts */
	bool is_vectorized;
	List *parts;

	VectorExpr *left;
	VectorExpr *right; /* also the array of IN, and a pattern */
	bool right_is_constant;
	Comparison comparison;
	Oid collation; /* of a pattern, as is the next */
	bool ignore_case;

	/* A ValueSet, LikePattern or RegexMatcher: made from right when first needed, in this memory */
	void *prepared;
	MemoryContext memory;
};

static Filter *compile(Expr *expr, bool wanted, ExprScope *scope);

static Filter *
make_group(FilterKind kind, List *parts)
{
	Filter *filter = palloc0(sizeof(Filter));
	ListCell *cell;

	filter->kind = kind;
	filter->parts = parts;
	filter->is_vectorized = true;
	foreach (cell, parts)
		filter->is_vectorized &= filter_is_vectorized(lfirst(cell));
	return filter;
}

/* right may be NULL. */
static Filter *
make_test(FilterKind kind, bool wanted, Expr *left, Expr *right, ExprScope *scope)
{
	Filter *filter = palloc0(sizeof(Filter));

	filter->kind = kind;
	filter->wanted = wanted;
	filter->left = vector_expr_create(left, scope);
	filter->is_vectorized = vector_expr_is_vectorized(filter->left);
	if (right != NULL)
	{
		filter->right = vector_expr_create(right, scope);
		filter->right_is_constant = !contain_var_clause((Node *) right);
		filter->is_vectorized &= vector_expr_is_vectorized(filter->right);
	}
	if (kind == FILTER_IN || kind == FILTER_LIKE || kind == FILTER_REGEX)
		filter->memory =
			AllocSetContextCreate(CurrentMemoryContext, "CSV filter", ALLOCSET_SMALL_SIZES);
	return filter;
}

static Filter *
compile_logic(BoolExpr *expr, bool wanted, ExprScope *scope)
{
	List *parts = NIL;
	ListCell *cell;

	if (expr->boolop == NOT_EXPR)
		return compile(linitial(expr->args), !wanted, scope);
	foreach (cell, expr->args)
		parts = lappend(parts, compile(lfirst(cell), wanted, scope));
	return make_group((expr->boolop == AND_EXPR) == wanted ? FILTER_ALL : FILTER_ANY, parts);
}

/* IS TRUE and its kin are never unknown. */
static Filter *
compile_boolean_test(BooleanTest *test, bool wanted, ExprScope *scope)
{
	BoolTestType type = test->booltesttype;
	Filter *filter;

	if (type == IS_UNKNOWN || type == IS_NOT_UNKNOWN)
		return make_test(FILTER_IS_NULL, wanted == (type == IS_UNKNOWN), test->arg, NULL, scope);

	filter = compile(test->arg, type == IS_TRUE || type == IS_NOT_TRUE, scope);
	if (wanted == (type == IS_TRUE || type == IS_FALSE))
		return filter;
	return make_group(FILTER_EXCEPT, list_make1(filter));
}

static Filter *
compile_null_test(NullTest *test, bool wanted, ExprScope *scope)
{
	/* For a composite value, the test is about its fields. */
	if (test->argisrow)
		return NULL;
	return make_test(FILTER_IS_NULL, wanted == (test->nulltesttype == IS_NULL), test->arg, NULL,
					 scope);
}

/* To all of these, the spaces that fill a char(n) count. */
static const struct
{
	Oid of_text;
	Oid of_char;
	FilterKind kind;
	bool is_negated;
	bool ignore_case;
} pattern_functions[] = {
	{F_TEXTLIKE, F_BPCHARLIKE, FILTER_LIKE, false, false},
	{F_TEXTNLIKE, F_BPCHARNLIKE, FILTER_LIKE, true, false},
	{F_TEXTICLIKE, F_BPCHARICLIKE, FILTER_LIKE, false, true},
	{F_TEXTICNLIKE, F_BPCHARICNLIKE, FILTER_LIKE, true, true},
	{F_TEXTREGEXEQ, F_BPCHARREGEXEQ, FILTER_REGEX, false, false},
	{F_TEXTREGEXNE, F_BPCHARREGEXNE, FILTER_REGEX, true, false},
	{F_TEXTICREGEXEQ, F_BPCHARICREGEXEQ, FILTER_REGEX, false, true},
	{F_TEXTICREGEXNE, F_BPCHARICREGEXNE, FILTER_REGEX, true, true},
};

static Filter *
compile_pattern(OpExpr *call, int which, bool wanted, ExprScope *scope)
{
	Expr *restated = restate_condition((Expr *) call);
	Filter *filter;

	if (contain_var_clause(lsecond(call->args)) || !collation_finds_by_bytes(call->inputcollid))
		return NULL;

	/* LIKE searches many bytes at a time. */
	if (restated != NULL)
		return compile(restated, wanted, scope);
	filter = make_test(pattern_functions[which].kind, wanted != pattern_functions[which].is_negated,
					   linitial(call->args), lsecond(call->args), scope);
	filter->collation = call->inputcollid;
	filter->ignore_case = pattern_functions[which].ignore_case;
	return filter;
}

/* A char(n) is compared as the text that it is cast to, which lacks the spaces at its end. */
static bool
find_comparison(Oid function, Oid collation, Comparison *comparison)
{
	Oid of_text = comparison_without_fill(function);

	return comparison_for_function(OidIsValid(of_text) ? of_text : function, collation, comparison);
}

static Expr *
as_compared(Oid function, Expr *operand)
{
	if (!OidIsValid(comparison_without_fill(function)))
		return operand;
	return (Expr *) makeFuncExpr(F_TEXT_BPCHAR, TEXTOID, list_make1(operand), InvalidOid,
								 InvalidOid, COERCE_IMPLICIT_CAST);
}

static Filter *
compile_operator(OpExpr *call, bool wanted, ExprScope *scope)
{
	Oid function = get_opcode(call->opno);
	Comparison comparison;
	Filter *filter;

	for (int i = 0; i < (int) lengthof(pattern_functions); i++)
		if (function == pattern_functions[i].of_text || function == pattern_functions[i].of_char)
			return compile_pattern(call, i, wanted, scope);
	if (!find_comparison(function, call->inputcollid, &comparison))
		return NULL;
	filter = make_test(FILTER_COMPARISON, wanted, as_compared(function, linitial(call->args)),
					   as_compared(function, lsecond(call->args)), scope);
	filter->comparison = comparison;
	return filter;
}

/* IN is = ANY, and NOT IN is <> ALL. */
static Filter *
compile_in(ScalarArrayOpExpr *call, bool wanted, ExprScope *scope)
{
	Oid function = get_opcode(call->opno);
	int outcomes = call->useOr ? OUTCOME_EQUAL : OUTCOME_LESS | OUTCOME_GREATER;
	Comparison comparison;
	Filter *filter;

	if (contain_var_clause(lsecond(call->args)) ||
		!find_comparison(function, call->inputcollid, &comparison) ||
		comparison.outcomes != outcomes || !value_set_is_supported(&comparison))
		return NULL;
	filter = make_test(FILTER_IN, wanted == call->useOr,
					   as_compared(function, linitial(call->args)), lsecond(call->args), scope);
	filter->comparison = comparison;
	return filter;
}

static Filter *
compile_as_written(Expr *expr, bool wanted, ExprScope *scope)
{
	switch (nodeTag(expr))
	{
		case T_BoolExpr:
			return compile_logic((BoolExpr *) expr, wanted, scope);
		case T_BooleanTest:
			return compile_boolean_test((BooleanTest *) expr, wanted, scope);
		case T_NullTest:
			return compile_null_test((NullTest *) expr, wanted, scope);
		case T_OpExpr:
			return compile_operator((OpExpr *) expr, wanted, scope);
		case T_ScalarArrayOpExpr:
			return compile_in((ScalarArrayOpExpr *) expr, wanted, scope);
		default:
			return NULL;
	}
}

/* A restatement names an operand several times, which is worth it only if all of it is on vectors. */
Filter *
filter_of_vector_form(Expr *expr, bool wanted, ExprScope *scope)
{
	Filter *filter = compile_as_written(expr, wanted, scope);
	Expr *restated;

	if (filter != NULL || (restated = restate_condition(expr)) == NULL)
		return filter;
	filter = compile_as_written(restated, wanted, scope);
	return filter != NULL && filter->is_vectorized ? filter : NULL;
}

static Filter *
compile(Expr *expr, bool wanted, ExprScope *scope)
{
	Filter *filter;

	check_stack_depth();
	filter = filter_of_vector_form(expr, wanted, scope);
	return filter ? filter : make_test(FILTER_BOOLEAN, wanted, expr, NULL, scope);
}

Filter *
filter_create(Expr *condition, bool vectorize, ExprScope *scope)
{
	Filter *filter;

	if (vectorize)
		return compile(condition, true, scope);
	filter = palloc0(sizeof(Filter));
	filter->kind = FILTER_BOOLEAN;
	filter->wanted = true;
	filter->left = vector_expr_by_rows(condition, scope);
	return filter;
}

bool
filter_is_vectorized(const Filter *filter)
{
	return filter->is_vectorized;
}

void
filter_restart(Filter *filter)
{
	ListCell *cell;

	foreach (cell, filter->parts)
		filter_restart(lfirst(cell));
	if (filter->left != NULL)
		vector_expr_restart(filter->left);
	if (filter->right != NULL)
		vector_expr_restart(filter->right);
	filter->prepared = NULL;
}

static void
apply_any(Filter *filter, const Batch *batch, Selection *rows)
{
	Selection undecided = *rows;
	ListCell *cell;

	foreach (cell, filter->parts)
	{
		Selection kept = undecided;

		filter_apply(lfirst(cell), batch, &kept);
		if (kept.count > 0)
			remove_rows(&undecided, &kept);
	}
	remove_rows(rows, &undecided);
}

static void
apply_except(Filter *filter, const Batch *batch, Selection *rows)
{
	Selection unwanted = *rows;

	filter_apply(linitial(filter->parts), batch, &unwanted);
	remove_rows(rows, &unwanted);
}

static void
select_by_nulls(const ValueVector *values, bool wanted, Selection *rows)
{
	Selection room;

	if (wanted)
		remove_rows(rows, rows_with_values(values, rows, &room));
	else
		rows_with_values(values, rows, rows);
}

static void
select_by_truth(const ValueVector *values, bool wanted, Selection *rows)
{
	int kept = 0;

	rows_with_values(values, rows, rows);
	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];

		rows->rows[kept] = row;
		kept += values->integers[row] == wanted;
	}
	rows->count = kept;
}

static void
select_by_comparison(const Filter *filter, const ValueVector *left, const ValueVector *right,
					 Selection *rows)
{
	int outcomes = filter->comparison.outcomes ^ (filter->wanted ? 0 : OUTCOME_ANY);

	rows_with_values(left, rows, rows);
	rows_with_values(right, rows, rows);
	compare_select(&filter->comparison, outcomes, left, right, filter->right_is_constant, rows);
}

static void
prepare_constant(Filter *filter, const ValueVector *constant)
{
	MemoryContext caller = MemoryContextSwitchTo(filter->memory);

	MemoryContextReset(filter->memory);
	if (filter->kind == FILTER_IN)
		filter->prepared =
			value_set_create(&filter->comparison, DatumGetArrayTypeP(constant->datums[0]));
	else if (filter->kind == FILTER_LIKE)
		filter->prepared = like_compile(constant->texts[0], filter->ignore_case, filter->collation);
	else
		filter->prepared =
			regex_matcher_create(constant->texts[0], filter->ignore_case, filter->collation);
	MemoryContextSwitchTo(caller);
}

static void
select_by_constant(Filter *filter, const ValueVector *values, const ValueVector *constant,
				   Selection *rows)
{
	if (constant->has_nulls)
	{
		rows->count = 0;
		return;
	}
	if (filter->prepared == NULL)
		prepare_constant(filter, constant);

	if (filter->kind == FILTER_IN)
	{
		value_set_select(filter->prepared, filter->wanted, values, rows);
		return;
	}
	rows_with_values(values, rows, rows);
	if (filter->kind == FILTER_LIKE)
		like_select(filter->prepared, filter->wanted, values, rows);
	else
		regex_select(filter->prepared, filter->wanted, values, rows);
}

static void
apply_test(Filter *filter, const Batch *batch, Selection *rows)
{
	const ValueVector *left = vector_expr_evaluate(filter->left, batch, rows);

	if (filter->kind == FILTER_IS_NULL)
		select_by_nulls(left, filter->wanted, rows);
	else if (filter->kind == FILTER_BOOLEAN)
		select_by_truth(left, filter->wanted, rows);
	else if (filter->kind == FILTER_COMPARISON)
		select_by_comparison(filter, left, vector_expr_evaluate(filter->right, batch, rows), rows);
	else
		select_by_constant(filter, left, vector_expr_evaluate(filter->right, batch, rows), rows);
}

void
filter_apply(Filter *filter, const Batch *batch, Selection *rows)
{
	ListCell *cell;

	if (rows->count == 0)
		return;
	check_stack_depth();
	CHECK_FOR_INTERRUPTS();

	if (filter->kind == FILTER_ALL)
	{
		foreach (cell, filter->parts)
			filter_apply(lfirst(cell), batch, rows);
	}
	else if (filter->kind == FILTER_ANY)
		apply_any(filter, batch, rows);
	else if (filter->kind == FILTER_EXCEPT)
		apply_except(filter, batch, rows);
	else
		apply_test(filter, batch, rows);
}

Bitmapset *
columns_of(Node *node)
{
	Bitmapset *columns = NULL;
	ListCell *cell;

	foreach (cell, pull_var_clause(node, 0))
		columns = bms_add_member(columns, lfirst_node(Var, cell)->varattno - 1);
	return columns;
}
