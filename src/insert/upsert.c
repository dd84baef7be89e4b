/*
 * upsert.c
 *		The steps of INSERT ... ON CONFLICT DO UPDATE, for a table that nobody else is writing.
 *
 * They use what the server has prepared for the statement: its arbiter indexes, and its SET clause.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "executor/executor.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "compat.h"
#include "insert/upsert.h"

KeyHolder
upsert_find(EState *estate, ResultRelInfo *result, TupleTableSlot *row)
{
	Relation table = result->ri_RelationDesc;
	TupleTableSlot *holder = result->ri_onConflict->oc_Existing;
	ItemPointerData place;
	bool isnull;

	if (compat_key_is_absent(result, row, estate, &place))
		return HOLDER_NONE;
	if (table_tuple_fetch_row_version(table, &place, estate->es_snapshot, holder))
		return HOLDER_VISIBLE;
	if (table_tuple_fetch_row_version(table, &place, SnapshotAny, holder) &&
		TransactionIdIsCurrentTransactionId(DatumGetTransactionId(
			slot_getsysattr(holder, MinTransactionIdAttributeNumber, &isnull))))
		return HOLDER_OWN;
	return HOLDER_RECENT;
}

void
upsert_update(ModifyTableState *statement, ResultRelInfo *result, TupleTableSlot *row)
{
	ExprContext *context = statement->ps.ps_ExprContext;
	TupleTableSlot *merged;

	ResetExprContext(context);
	context->ecxt_scantuple = result->ri_onConflict->oc_Existing;
	context->ecxt_innertuple = row;
	merged = ExecProject(result->ri_onConflict->oc_ProjInfo);
	merged->tts_tableOid = RelationGetRelid(result->ri_RelationDesc);
	ExecMaterializeSlot(merged);
	ExecSimpleRelationUpdate(result, statement->ps.state, &statement->mt_epqstate,
							 result->ri_onConflict->oc_Existing, merged);
}
