/*
 * constraints.c
 *		Evaluates a table's CHECK constraints over column vectors.
 */
#include "postgres.h"

#include "scan/constraints.h"

List *
constraints_within(const Table *table, const Bitmapset *columns)
{
	const TupleConstr *constraints = table->descriptor->constr;
	List *checks = NIL;

	for (int i = 0; constraints != NULL && i < constraints->num_check; i++)
	{
		Node *expr = stringToNode(constraints->check[i].ccbin);
		CheckConstraint *check = palloc(sizeof(CheckConstraint));

		/* NOT VALID says that rows may break it, and the planner does not rely on it. */
		check->columns = columns_in(expr, 1, table->column_count);
		if (!constraints->check[i].ccvalid || !bms_is_subset(check->columns, columns))
			continue;

		check->name = pstrdup(constraints->check[i].ccname);
		check->expression = row_expression_create(table, expr);
		checks = lappend(checks, check);
	}
	return checks;
}

bool
constraint_holds(const CheckConstraint *check, ValueVector *const *vectors, int row)
{
	bool isnull;
	Datum result;

	row_expression_set_row(check->expression, vectors, row);
	result = row_expression_run(check->expression, &isnull);
	return isnull || DatumGetBool(result);
}
