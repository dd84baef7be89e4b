/*
 * target_checks.c
 *		Tries a row against a table's NOT NULL and CHECK constraints, without raising an error.
 *
 * The server can only raise one, and to catch that would take a subtransaction for each row.  It
 * still checks the rows that pass here.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "rewrite/rewriteHandler.h"
#include "utils/rel.h"

#include "compat.h"
#include "insert/target_checks.h"

typedef struct TargetCheck
{
	int column; /* that must not be NULL, if there is no condition */
	ExprState *condition;
	RecordRefusal refusal;
} TargetCheck;

struct TargetChecks
{
	ResultRelInfo *result;
	EState *estate;
	List *checks;
	RecordRefusal out_of_bounds;
};

static const char *
name_of(Relation table, int column)
{
	return pstrdup(NameStr(TupleDescAttr(RelationGetDescr(table), column)->attname));
}

static bool
is_computed_later(Relation table, int column)
{
	return table->rd_rel->relkind == RELKIND_PARTITIONED_TABLE &&
		   TupleDescAttr(RelationGetDescr(table), column)->attgenerated;
}

static void
add_check(TargetChecks *checks, TargetCheck check)
{
	checks->checks = lappend(checks->checks, memcpy(palloc(sizeof(check)), &check, sizeof(check)));
}

static void
add_condition(TargetChecks *checks, const ConstrCheck *constraint)
{
	Relation table = checks->result->ri_RelationDesc;
	Node *expr = stringToNode(constraint->ccbin);
	Bitmapset *columns = columns_in(expr, 1, RelationGetNumberOfAttributes(table));
	int column = -1;

	while ((column = bms_next_member(columns, column)) >= 0)
		if (is_computed_later(table, column))
			return;
	add_check(checks,
			  (TargetCheck){
				  .condition = ExecPrepareExpr((Expr *) compat_expand_virtual_columns(expr, table),
											   checks->estate),
				  .refusal.sqlstate = ERRCODE_CHECK_VIOLATION,
				  .refusal.column_name =
					  bms_get_singleton_member(columns, &column) ? name_of(table, column) : NULL,
				  .refusal.reason = psprintf("check constraint \"%s\" of \"%s\" is violated",
											 constraint->ccname, RelationGetRelationName(table))});
}

TargetChecks *
target_checks_create(ResultRelInfo *result, EState *estate)
{
	TargetChecks *checks = palloc0(sizeof(TargetChecks));
	Relation table = result->ri_RelationDesc;
	TupleDesc descriptor = RelationGetDescr(table);
	const char *name = RelationGetRelationName(table);

	checks->result = result;
	checks->estate = estate;
	checks->out_of_bounds = (RecordRefusal){
		.sqlstate = ERRCODE_CHECK_VIOLATION,
		.reason = psprintf("the row is outside the bounds of partition \"%s\"", name)};

	for (int i = 0; i < descriptor->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(descriptor, i);

		/* A virtual generated column is NULL in every row. */
		if (column->attnotnull && !is_computed_later(table, i) &&
			(!column->attgenerated || column->attgenerated == ATTRIBUTE_GENERATED_STORED))
			add_check(checks, (TargetCheck){.column = i,
											.refusal.sqlstate = ERRCODE_NOT_NULL_VIOLATION,
											.refusal.column_name = name_of(table, i),
											.refusal.reason = psprintf(
												"the column is NOT NULL in \"%s\"", name)});
	}
	for (int i = 0; descriptor->constr != NULL && i < descriptor->constr->num_check; i++)
		if (compat_check_is_enforced(&descriptor->constr->check[i]))
			add_condition(checks, &descriptor->constr->check[i]);
	return checks;
}

const RecordRefusal *
target_checks_try(const TargetChecks *checks, TupleTableSlot *row, bool with_bounds)
{
	ExprContext *context = GetPerTupleExprContext(checks->estate);
	ListCell *cell;

	context->ecxt_scantuple = row;
	foreach (cell, checks->checks)
	{
		const TargetCheck *check = lfirst(cell);

		if (check->condition != NULL ? !ExecCheck(check->condition, context)
									 : slot_attisnull(row, check->column + 1))
			return &check->refusal;
	}
	if (!with_bounds || ExecPartitionCheck(checks->result, row, checks->estate, false))
		return NULL;
	return &checks->out_of_bounds;
}
