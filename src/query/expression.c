/*
 * expression.c
 *		Expressions over the columns of a batch, evaluated a batch at a time.
 *
 * Functions run in kernels, and conditionals by filtering the rows.  Whatever has no vector form,
 * and any batch that a kernel gives up on, is left to the server's executor.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "query/conditionals.h"
#include "query/date_formats.h"
#include "query/expression.h"
#include "query/function_kernels.h"
#include "query/membership.h"
#include "query/memo.h"
#include "query/restatements.h"
#include "query/row_program.h"
#include "query/selection.h"
#include "values/text.h"

/* A condition that gives a value is compiled twice, and so is each one within it. */
#define MAX_BOOLEANS_IN_VALUE 8

typedef enum VectorExprKind
{
	EXPR_COLUMN,
	EXPR_CONSTANT, /* has no columns */
	EXPR_CALL,
	EXPR_CONDITIONAL
} VectorExprKind;

struct VectorExpr
{
	VectorExprKind kind;
	int column;       /* of a column */
	ValueVector *out; /* of all others */

	List *inputs;               /* VectorExprs: a call's operands, or the branches' results */
	const ValueVector **values; /* room for those of the inputs */
	List *conditions;           /* the branches' Filters, NULL for one without */
	const KernelEntry *kernel;  /* a call's, if it has one */
	KernelCall kernel_call;
	Membership *membership; /* likewise, if it is a subquery */
	RowProgram *program;    /* of a call or a constant */
	Memo *memo;             /* of a call, made when it is first needed */
	List *varying_exprs;    /* for that: the inputs that have columns */
	const ValueVector **varying_values;
	ExprScope *scope;

	MemoryContext memory; /* holds a constant's value, or a call's memo */
	int filled_rows;      /* of a constant; 0 until it is evaluated */
};

bool
subplan_is_fallback(const SubPlan *call)
{
	return strncmp(call->plan_name, FALLBACK_PREFIX, strlen(FALLBACK_PREFIX)) == 0;
}

static bool
subplan_is_supported(const SubPlan *call, List *subplans)
{
	const Plan *plan = subplans != NIL ? list_nth(subplans, call->plan_id - 1) : NULL;

	return subplan_is_fallback(call) || (plan != NULL && membership_operands(call, plan) != NIL);
}

static bool
has_unsupported_node(Node *node, void *subplans)
{
	if (node == NULL)
		return false;
	switch (nodeTag(node))
	{
		case T_Var:
			return ((Var *) node)->varattno <= 0 || ((Var *) node)->varlevelsup != 0;
		case T_Aggref:
		case T_AlternativeSubPlan:
		case T_GroupingFunc:
		case T_PlaceHolderVar:
		case T_SubLink:
		case T_WindowFunc:
			return true;
		case T_SubPlan:
			return !subplan_is_supported((SubPlan *) node, subplans) ||
				   expression_tree_walker(node, has_unsupported_node, subplans);
		default:
			return expression_tree_walker(node, has_unsupported_node, subplans);
	}
}

bool
vector_expr_is_supported_with(Expr *expr, List *subplans)
{
	Node *node = (Node *) expr;

	return !has_unsupported_node(node, subplans) && !contain_volatile_functions(node) &&
		   !expression_returns_set(node);
}

bool
vector_expr_is_supported(Expr *expr)
{
	return vector_expr_is_supported_with(expr, NIL);
}

static Oid
base_type_of(Expr *expr)
{
	return getBaseType(exprType((Node *) expr));
}

/* Skips the relabellings that leave a vector as it is. */
static Expr *
strip_relabelling(Expr *expr)
{
	while (IsA(expr, RelabelType) && vector_kind_of(base_type_of(expr)) ==
										 vector_kind_of(base_type_of(((RelabelType *) expr)->arg)))
		expr = ((RelabelType *) expr)->arg;
	return expr;
}

static bool
collect_columns(Node *node, void *context)
{
	List **inputs = context;

	if (node == NULL)
		return false;
	if (!IsA(node, Var))
		return expression_tree_walker(node, collect_columns, context);
	*inputs = list_append_unique(*inputs, node);
	return false;
}

/*
 * The inputs of an expression without a kernel: the parts that have one, where it is certain to
 * evaluate them, and elsewhere just the columns.  A part that it might skip might also fail.
 */
static bool
collect_inputs(Node *node, void *context)
{
	List **inputs = context;
	List *arguments;
	Oid function;

	if (node == NULL)
		return false;
	function = called_function(node, &arguments);
	if (!OidIsValid(function) && !IsA(node, RelabelType) && !IsA(node, CoerceViaIO) &&
		!IsA(node, List) && !IsA(node, SubPlan))
		return collect_columns(node, context);
	if (kernel_for_function(function) == NULL && !IsA(node, SubPlan))
		return expression_tree_walker(node, collect_inputs, context);
	if (contain_var_clause(node))
		*inputs = list_append_unique(*inputs, node);
	return false;
}

/* Only a kernel is given constants. */
static inline bool
input_varies(const VectorExpr *call, int place)
{
	return call->kernel == NULL || !call->kernel_call.is_constant[place];
}

static void
prepare_program(VectorExpr *call, Expr *expr, List *inputs, ExprScope *scope)
{
	ListCell *cell;

	call->kind = EXPR_CALL;
	foreach (cell, inputs)
	{
		call->inputs = lappend(call->inputs, vector_expr_create(lfirst(cell), scope));
		if (input_varies(call, foreach_current_index(cell)))
			call->varying_exprs = lappend(call->varying_exprs, lfirst(cell));
	}
	call->values = palloc(list_length(inputs) * sizeof(ValueVector *));
	call->varying_values = palloc(list_length(inputs) * sizeof(ValueVector *));
	call->program = row_program_create(expr, inputs, scope->node);
	call->scope = scope;
	call->memory = CurrentMemoryContext;
}

static void
prepare_call(VectorExpr *call, Expr *expr, ExprScope *scope)
{
	List *inputs = NIL;
	Oid function = called_function((Node *) expr, &inputs);
	ListCell *cell;

	call->kernel = kernel_for_function(function);
	if (call->kernel == NULL)
	{
		expr = date_formats_drop_times(expr);
		inputs = NIL;
		collect_inputs((Node *) expr, &inputs);
	}
	else
	{
		call->kernel_call = (KernelCall){.function = function,
										 .collation = exprInputCollation((Node *) expr),
										 .memory = CurrentMemoryContext};
		foreach (cell, inputs)
			call->kernel_call.is_constant[foreach_current_index(cell)] =
				!contain_var_clause(lfirst(cell));
	}
	prepare_program(call, expr, inputs, scope);
}

static void
prepare_subquery(VectorExpr *call, SubPlan *subplan, ExprScope *scope)
{
	PlanState *node = list_nth(scope->node->state->es_subplanstates, subplan->plan_id - 1);
	List *operands = membership_operands(subplan, node->plan);

	call->membership = operands != NIL ? membership_for(subplan, node, scope) : NULL;
	if (operands == NIL)
		collect_columns((Node *) subplan, &operands);
	prepare_program(call, (Expr *) subplan, operands, scope);
}

static bool
has_many_booleans(Node *node, void *count)
{
	if (node == NULL)
		return false;
	if (!IsA(node, List) && !IsA(node, CaseWhen) && exprType(node) == BOOLOID &&
		++*(int *) count > MAX_BOOLEANS_IN_VALUE)
		return true;
	return expression_tree_walker(node, has_many_booleans, count);
}

/* A condition as a value is a conditional: true, or else false, or else NULL. */
static bool
prepare_condition(VectorExpr *choice, Expr *expr, ExprScope *scope)
{
	int count = 0;
	Filter *is_true;

	if (exprType((Node *) expr) != BOOLOID || has_many_booleans((Node *) expr, &count) ||
		(is_true = filter_of_vector_form(expr, true, scope)) == NULL)
		return false;
	choice->kind = EXPR_CONDITIONAL;
	choice->conditions = list_make3(is_true, filter_of_vector_form(expr, false, scope), NULL);
	choice->inputs = list_make3(vector_expr_create((Expr *) makeBoolConst(true, false), scope),
								vector_expr_create((Expr *) makeBoolConst(false, false), scope),
								vector_expr_create((Expr *) makeBoolConst(false, true), scope));
	return true;
}

static void
prepare_conditional(VectorExpr *choice, List *branches, ExprScope *scope)
{
	ListCell *cell;

	choice->kind = EXPR_CONDITIONAL;
	foreach (cell, branches)
	{
		CaseWhen *branch = lfirst_node(CaseWhen, cell);

		choice->conditions = lappend(
			choice->conditions, branch->expr ? filter_create(branch->expr, true, scope) : NULL);
		choice->inputs = lappend(choice->inputs, vector_expr_create(branch->result, scope));
	}
}

VectorExpr *
vector_expr_create(Expr *expr, ExprScope *scope)
{
	VectorExpr *result = palloc0(sizeof(VectorExpr));
	List *branches;

	check_stack_depth();
	expr = restate_concatenation(strip_relabelling(expr));
	if (IsA(expr, Var))
	{
		result->kind = EXPR_COLUMN;
		result->column = ((Var *) expr)->varattno - 1;
		return result;
	}

	result->out = vector_create(base_type_of(expr), MAX_BATCH_ROWS);
	if (!contain_var_clause((Node *) expr))
	{
		result->kind = EXPR_CONSTANT;
		result->program = row_program_create(expr, NIL, scope->node);
		result->memory =
			AllocSetContextCreate(CurrentMemoryContext, "csv constant", ALLOCSET_SMALL_SIZES);
	}
	else if (IsA(expr, SubPlan))
		prepare_subquery(result, (SubPlan *) expr, scope);
	else if ((branches = conditional_branches(expr)) != NIL)
		prepare_conditional(result, branches, scope);
	else if (!prepare_condition(result, expr, scope))
		prepare_call(result, expr, scope);
	return result;
}

VectorExpr *
vector_expr_by_rows(Expr *expr, ExprScope *scope)
{
	VectorExpr *result;
	List *columns = NIL;

	collect_columns((Node *) expr, &columns);
	if (columns == NIL)
		return vector_expr_create(expr, scope);
	result = palloc0(sizeof(VectorExpr));
	result->out = vector_create(base_type_of(expr), MAX_BATCH_ROWS);
	prepare_program(result, expr, columns, scope);
	return result;
}

bool
vector_expr_is_vectorized(const VectorExpr *expr)
{
	bool is_vectorized =
		expr->kind != EXPR_CALL || expr->kernel != NULL || expr->membership != NULL;
	ListCell *cell;

	foreach (cell, expr->inputs)
		is_vectorized &= vector_expr_is_vectorized(lfirst(cell));
	foreach (cell, expr->conditions)
		is_vectorized &= lfirst(cell) == NULL || filter_is_vectorized(lfirst(cell));
	return is_vectorized;
}

void
vector_expr_restart(VectorExpr *expr)
{
	ListCell *cell;

	expr->filled_rows = 0;
	if (expr->memo)
		memo_forget(expr->memo);
	foreach (cell, expr->inputs)
		vector_expr_restart(lfirst(cell));
	foreach (cell, expr->conditions)
		if (lfirst(cell))
			filter_restart(lfirst(cell));
}

/* A scan that looks rows up is restarted for a few of them, so no more are filled than needed. */
static void
evaluate_constant(VectorExpr *constant, int row_count)
{
	if (constant->filled_rows == 0)
	{
		MemoryContext caller = MemoryContextSwitchTo(constant->memory);

		MemoryContextReset(constant->memory);
		vector_reset(constant->out);
		row_program_run(constant->program, NULL, &first_row_only, constant->out);
		MemoryContextSwitchTo(caller);
	}
	constant->filled_rows = constant->filled_rows == 0 ? row_count : MAX_BATCH_ROWS;
	vector_repeat(constant->out, constant->filled_rows, constant->out, 0);
}

/* Every kernel is strict, so it sees only the rows that have all their operands. */
static bool
run_kernel(VectorExpr *call, const Selection *rows)
{
	ValueVector *out = call->out;
	int end = rows->rows[rows->count - 1] + 1;
	const Selection *complete = rows;
	Selection room;

	for (int i = 0; i < list_length(call->inputs); i++)
	{
		call->kernel_call.args[i] = call->values[i];
		complete = rows_with_values(call->values[i], complete, &room);
	}

	out->has_nulls = complete->count < rows->count;
	memset(out->nulls, out->has_nulls, end);
	if (out->has_nulls)
	{
		CsvField empty = empty_field();

		if (out->kind == VECTOR_TEXT)
			for (int row = 0; row < end; row++)
				out->texts[row] = empty;
		else
			memset(out->integers, 0, end * sizeof(int64));
		if (out->kind == VECTOR_DECIMAL)
			memset(out->scales, 0, end);
		for (int i = 0; i < complete->count; i++)
			out->nulls[complete->rows[i]] = false;
	}
	return complete->count == 0 || call->kernel->kernel(&call->kernel_call, complete, out);
}

/* The rows that the look-up cannot decide are left to the executor. */
static void
run_membership(VectorExpr *call, const Selection *rows)
{
	Selection undecided;

	membership_test(call->membership, call->values, rows, call->out, &undecided);
	row_program_run(call->program, call->values, &undecided, call->out);
}

static void
compute_afresh(void *argument, const Selection *rows)
{
	VectorExpr *call = argument;

	if (call->kernel != NULL && call->kernel->is_memoized && rows->count > 0 &&
		run_kernel(call, rows))
		return;
	vector_reset(call->out);
	row_program_run(call->program, call->values, rows, call->out);
}

static void
run_memoized(VectorExpr *call, const Selection *rows)
{
	if (call->memo == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(call->memory);

		call->memo = memo_create(compute_afresh, call, call->varying_exprs, call->scope);
		MemoryContextSwitchTo(caller);
	}
	if (call->memo)
		memo_run(call->memo, call->varying_values, rows, call->out);
	else
		compute_afresh(call, rows);
}

static void
evaluate_call(VectorExpr *call, const Batch *batch, const Selection *rows)
{
	int varying_count = 0;
	MemoryContext caller;
	ListCell *cell;

	foreach (cell, call->inputs)
	{
		const ValueVector *values = vector_expr_evaluate(lfirst(cell), batch, rows);

		call->values[foreach_current_index(cell)] = values;
		if (input_varies(call, foreach_current_index(cell)))
			call->varying_values[varying_count++] = values;
	}

	caller = MemoryContextSwitchTo(batch->memory);
	if (call->membership != NULL)
		run_membership(call, rows);
	else if (call->kernel == NULL || call->kernel->is_memoized || !run_kernel(call, rows))
		run_memoized(call, rows);
	MemoryContextSwitchTo(caller);
}

/* Each branch is evaluated only for the rows that reach it, as it may fail for the others. */
static void
evaluate_conditional(VectorExpr *choice, const Batch *batch, const Selection *rows)
{
	ValueVector *out = choice->out;
	int last = list_length(choice->inputs) - 1;
	Selection undecided = *rows;

	out->has_nulls = false;
	out->common_scale = SCALE_MIXED;
	for (int branch = 0; branch <= last; branch++)
	{
		Filter *condition = list_nth(choice->conditions, branch);
		Selection chosen = undecided;
		const ValueVector *result;

		if (condition)
			filter_apply(condition, batch, &chosen);
		if (chosen.count == 0)
			continue;

		result = vector_expr_evaluate(list_nth(choice->inputs, branch), batch, &chosen);
		if (condition == NULL && branch < last)
			rows_with_values(result, &chosen, &chosen);
		else
			out->has_nulls |= result->has_nulls;
		vector_copy_rows(out, result, &chosen);
		if (chosen.count == undecided.count)
			break;
		remove_rows(&undecided, &chosen);
	}
}

const ValueVector *
vector_expr_evaluate(VectorExpr *expr, const Batch *batch, const Selection *rows)
{
	if (expr->kind == EXPR_COLUMN)
		return batch->columns[expr->column];
	if (rows->count == 0)
		return expr->out;

	check_stack_depth();
	if (expr->kind == EXPR_CALL)
		evaluate_call(expr, batch, rows);
	else if (expr->kind == EXPR_CONDITIONAL)
		evaluate_conditional(expr, batch, rows);
	else if (expr->filled_rows <= rows->rows[rows->count - 1])
		evaluate_constant(expr, rows->rows[rows->count - 1] + 1);
	if (expr->out->kind == VECTOR_DECIMAL && expr->out->common_scale == SCALE_MIXED &&
		expr->kind != EXPR_CONSTANT)
		expr->out->common_scale = vector_common_scale(expr->out, rows);
	return expr->out;
}
