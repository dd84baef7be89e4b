/*
 * projection.c
 *		A source whose columns are expressions on those of another.
 */
#include "postgres.h"

#include "query/expression.h"
#include "query/projection.h"

typedef struct Projection
{
	Source source;
	Source *input;
	List *expressions; /* VectorExprs */
	List *columns;     /* Bitmapsets: the input's that each needs */
} Projection;

static Selection *
next_rows(Source *source)
{
	return source_next(((Projection *) source)->input);
}

static const ValueVector *
evaluate_column(Source *source, int column)
{
	Projection *projection = (Projection *) source;
	const Batch *batch = source_fill(projection->input, list_nth(projection->columns, column));

	return vector_expr_evaluate(list_nth(projection->expressions, column), batch, source->rows);
}

Source *
projection_create(Source *input, List *expressions, ExprScope *scope)
{
	static const SourceMethods methods = {next_rows, evaluate_column};
	Projection *projection = palloc0(sizeof(Projection));
	ListCell *cell;

	source_init(&projection->source, &methods, base_types_of(expressions));
	projection->input = input;
	foreach (cell, expressions)
	{
		projection->expressions =
			lappend(projection->expressions, vector_expr_create(lfirst(cell), scope));
		projection->columns = lappend(projection->columns, columns_of(lfirst(cell)));
	}
	return &projection->source;
}
