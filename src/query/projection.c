/*
 * projection.c
 *		A source that drops some of another's rows, and computes new columns from the rest.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"

#include "query/expression.h"
#include "query/projection.h"

/* An expression, with the input's columns that it reads. */
typedef struct ProjectionStep
{
	Filter *filter; /* of a condition */
	VectorExpr *value;
	Bitmapset *columns;
} ProjectionStep;

typedef struct Projector
{
	Source source;
	Source *input;
	PlanState *node;
	List *expressions;
	List *conditions; /* ProjectionSteps, as are the next */
	List *values;
	TopN *top_n;
	Bitmapset *top_columns;
} Projector;

static Selection *
next_rows(Source *source)
{
	Projector *projector = (Projector *) source;
	Source *input = projector->input;
	Selection *rows = source_next(input);
	int offered;
	ListCell *cell;

	if (rows == NULL)
		return NULL;
	offered = rows->count;
	foreach (cell, projector->conditions)
	{
		ProjectionStep *step = lfirst(cell);

		if (rows->count > 0)
			filter_apply(step->filter, source_fill(input, step->columns), rows);
	}
	if (rows->count < offered)
		InstrCountFiltered1(projector->node, offered - rows->count);
	if (projector->top_n != NULL && rows->count > 0)
	{
		top_n_screen(projector->top_n, source_fill(input, projector->top_columns), rows);
		top_n_absorb(projector->top_n, rows);
	}
	return rows;
}

static const ValueVector *
compute_column(Source *source, int column)
{
	Projector *projector = (Projector *) source;
	ProjectionStep *step = list_nth(projector->values, column);

	return vector_expr_evaluate(step->value, source_fill(projector->input, step->columns),
								source->rows);
}

static void
reset_projector(Source *source)
{
	Projector *projector = (Projector *) source;
	ListCell *cell;

	foreach (cell, projector->conditions)
		filter_restart(((ProjectionStep *) lfirst(cell))->filter);
	foreach (cell, projector->values)
		vector_expr_restart(((ProjectionStep *) lfirst(cell))->value);
	if (projector->top_n != NULL)
		top_n_restart(projector->top_n);
	source_reset(projector->input);
}

bool
offer_filter_through(Source *input, List *expressions, const struct KeyFilter *filter,
					 List *columns)
{
	List *below = NIL;
	ListCell *cell;

	foreach (cell, columns)
	{
		Expr *expr = list_nth(expressions, lfirst_int(cell));
		Oid type = linitial_oid(base_types_of(list_make1(expr)));
		int column;

		while (IsA(expr, RelabelType))
			expr = ((RelabelType *) expr)->arg;
		column = IsA(expr, Var) ? ((Var *) expr)->varattno - 1 : -1;
		if (column < 0 || column >= list_length(input->types) ||
			vector_kind_of(list_nth_oid(input->types, column)) != vector_kind_of(type))
			return false;
		below = lappend_int(below, column);
	}
	return source_offer_filter(input, filter, below);
}

/* Top-N must see all the rows that the Sort above it would. */
static bool
pass_filter_on(Source *source, const struct KeyFilter *filter, List *columns)
{
	Projector *projector = (Projector *) source;

	return projector->top_n == NULL &&
		   offer_filter_through(projector->input, projector->expressions, filter, columns);
}

static List *
add_step(List *steps, Expr *expr, Filter *filter, VectorExpr *value)
{
	ProjectionStep *step = palloc(sizeof(ProjectionStep));

	*step = (ProjectionStep){filter, value, columns_of((Node *) expr)};
	return lappend(steps, step);
}

Source *
projection_create(Source *input, const Projection *projection, ExprScope *scope)
{
	static const SourceMethods methods = {next_rows, compute_column, pass_filter_on,
										  reset_projector};
	Projector *projector = palloc0(sizeof(Projector));
	ListCell *cell;

	source_init(&projector->source, &methods, base_types_of(projection->columns));
	projector->input = input;
	projector->node = scope->node;
	projector->expressions = projection->columns;
	foreach (cell, projection->conditions)
		projector->conditions = add_step(projector->conditions, lfirst(cell),
										 filter_create(lfirst(cell), true, scope), NULL);
	foreach (cell, projection->columns)
		projector->values = add_step(projector->values, lfirst(cell), NULL,
									 vector_expr_create(lfirst(cell), scope));
	if (projection->top.keys != NIL)
	{
		projector->top_n = top_n_create(&projection->top, scope);
		projector->top_columns = columns_of((Node *) projection->top.keys);
	}
	return &projector->source;
}

Expr *
column_var(int column, Oid type, Oid collation)
{
	return (Expr *) makeVar(INDEX_VAR, (AttrNumber) (column + 1), type, -1, collation, 0);
}
