/*
 * target_rows.c
 *		A source of the rows that an INSERT makes from another source's: with its casts and defaults.
 *
 * Columns and constants stay vectors.  All else is computed a row at a time, in the executor's order,
 * so that sequences give the same numbers, an error has a row to blame, and a batch can end where its
 * values have grown large.
 */
#include "postgres.h"

#include "catalog/pg_proc.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/typcache.h"

#include "compat.h"
#include "insert/target_rows.h"
#include "query/expression.h"
#include "query/row_program.h"

#define MAX_COMPUTED_BYTES ((Size) 4 * 1024 * 1024)

typedef struct ComputedColumn
{
	int column;
	RowProgram *program;
	List *vars;
	const ValueVector **inputs; /* for each of those */
} ComputedColumn;

typedef struct TargetRows
{
	Source source;
	Source *input;
	ExprScope scope;
	RowBlame *blame;
	VectorExpr **vectors; /* by column; NULL for a computed one */
	List *computed;

	int max_rows;   /* in a batch */
	int next_place; /* in the input's selection; 0 once that is spent */
	Selection rows;
	Selection one;
} TargetRows;

/* COPY excepts only nextval.  These others are as usual in defaults, and read no table either. */
static bool
may_read_new_rows(Oid function, void *context)
{
	return function != F_NEXTVAL && function != F_GEN_RANDOM_UUID &&
		   function != F_CLOCK_TIMESTAMP && func_volatile(function) == PROVOLATILE_VOLATILE;
}

static bool
domain_may_see_earlier_rows(Oid domain)
{
	DomainConstraintRef *constraints = palloc(sizeof(DomainConstraintRef));
	ListCell *cell;

	InitDomainConstraintRef(domain, constraints, CurrentMemoryContext, false);
	foreach (cell, constraints->constraints)
		if (may_see_earlier_rows((Node *) lfirst_node(DomainConstraintState, cell)->check_expr))
			return true;
	return false;
}

static bool
calls_reader_of_new_rows(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, CoerceToDomain) && domain_may_see_earlier_rows(exprType(node)))
		return true;
	return check_functions_in_node(node, may_read_new_rows, context) ||
		   expression_tree_walker(node, calls_reader_of_new_rows, context);
}

bool
may_see_earlier_rows(Node *expressions)
{
	return calls_reader_of_new_rows(expressions, NULL);
}

bool
table_sees_earlier_rows(Relation table)
{
	const TriggerDesc *triggers = table->trigdesc;
	const TupleConstr *constraints = RelationGetDescr(table)->constr;
	List *conditions = NIL;

	if (triggers != NULL && triggers->trig_insert_before_row)
		return true;
	for (int i = 0; triggers != NULL && i < triggers->numtriggers; i++)
		if (triggers->triggers[i].tgqual != NULL)
			conditions = lappend(conditions, stringToNode(triggers->triggers[i].tgqual));
	for (int i = 0; constraints != NULL && i < constraints->num_check; i++)
		conditions = lappend(conditions, stringToNode(constraints->check[i].ccbin));
	return may_see_earlier_rows((Node *) conditions);
}

static void
prepare_column(TargetRows *target, ComputedColumn *each)
{
	vector_reset(source_vector(&target->source, each->column));
	for (int i = 0; i < list_length(each->vars); i++)
		each->inputs[i] =
			target->input->batch.columns[list_nth_node(Var, each->vars, i)->varattno - 1];
}

/* For as many of the input's next rows as a batch may have. */
static Selection *
compute_rows(TargetRows *target)
{
	const Selection *offered = target->input->rows;
	Selection *rows = &target->rows;
	ListCell *cell;

	foreach (cell, target->computed)
		prepare_column(target, lfirst(cell));
	rows->count = 0;
	do
	{
		int row = rows->rows[rows->count++] = offered->rows[target->next_place++];

		target->blame->row = target->one.rows[0] = row;
		foreach (cell, target->computed)
		{
			ComputedColumn *each = lfirst(cell);

			row_program_run(each->program, each->inputs, &target->one,
							target->source.vectors[each->column]);
		}
	} while (target->next_place < offered->count && rows->count < target->max_rows &&
			 MemoryContextMemAllocated(CurrentMemoryContext, false) < MAX_COMPUTED_BYTES);
	target->next_place %= offered->count;
	return rows;
}

static Selection *
next_rows(Source *source)
{
	TargetRows *target = (TargetRows *) source;
	Selection *rows;

	target->blame->row = NO_SOURCE_ROW;
	if (target->next_place == 0 && source_next(target->input) == NULL)
		return NULL;
	source_first_columns(target->input, list_length(target->input->types));
	rows = target->computed != NIL ? compute_rows(target) : target->input->rows;

	/* A constant that fails would have failed for the first row. */
	target->blame->row = rows->rows[0];
	return rows;
}

static const ValueVector *
make_column(Source *source, int column)
{
	TargetRows *target = (TargetRows *) source;

	if (target->vectors[column] == NULL)
		return source->vectors[column];
	return vector_expr_evaluate(target->vectors[column], &target->input->batch, source->rows);
}

static bool
stays_a_vector(Node *expr)
{
	if (!contain_var_clause(expr))
		return vector_expr_is_supported((Expr *) expr) && !may_see_earlier_rows(expr);
	while (IsA(expr, RelabelType))
		expr = (Node *) ((RelabelType *) expr)->arg;
	return IsA(expr, Var);
}

Source *
target_rows_create(Source *input, List *expressions, PlanState *node, bool is_stepwise,
				   RowBlame *blame)
{
	static const SourceMethods methods = {next_rows, make_column};
	TargetRows *target = palloc0(sizeof(TargetRows));
	ListCell *cell;

	source_init(&target->source, &methods, base_types_of(expressions));
	target->input = input;
	target->scope.node = node;
	target->blame = blame;
	target->vectors = palloc0(list_length(expressions) * sizeof(VectorExpr *));
	target->max_rows = is_stepwise ? 1 : MAX_BATCH_ROWS;
	target->one.count = 1;
	foreach (cell, expressions)
	{
		int column = foreach_current_index(cell);
		ComputedColumn *each;

		if (stays_a_vector(lfirst(cell)))
		{
			target->vectors[column] = vector_expr_create(lfirst(cell), &target->scope);
			continue;
		}
		each = palloc(sizeof(ComputedColumn));
		each->column = column;
		each->vars = pull_var_clause(lfirst(cell), 0);
		each->inputs = palloc(list_length(each->vars) * sizeof(ValueVector *));
		each->program = row_program_create(lfirst(cell), each->vars, node);
		target->computed = lappend(target->computed, each);
	}
	return &target->source;
}
