/*
 * target_notes.c
 *		The trigger that a load leaves on its target, and the notes in that trigger's comment.
 *
 * Truncation is noticed by a trigger, because nothing else tells it from a rewrite such as VACUUM
 * FULL, fires without a preloaded library, and comes back with a restore.  Its comment holds what
 * the table itself must remember; see the README.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/dependency.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_extension.h"
#include "catalog/pg_trigger.h"
#include "commands/comment.h"
#include "commands/trigger.h"
#include "miscadmin.h"
#include "parser/parse_func.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "load/target_notes.h"

#define TRIGGER_NAME "csv_spark_ledger"

/* InvalidOid if the table has none. */
static Oid
trigger_of(Oid table_id)
{
	return get_trigger_oid(table_id, TRIGGER_NAME, true);
}

/* The user needs no right to create triggers: this one runs no code but ours. */
static void
add_trigger(Oid table_id, Oid function_id, Oid ledger_id)
{
	CreateTrigStmt statement = {.type = T_CreateTrigStmt,
								.trigname = TRIGGER_NAME,
								.timing = TRIGGER_TYPE_BEFORE,
								.events = TRIGGER_TYPE_TRUNCATE};
	ObjectAddress trigger;
	ObjectAddress extension;
	Oid user_id;
	int security_context;

	GetUserIdAndSecContext(&user_id, &security_context);
	SetUserIdAndSecContext(BOOTSTRAP_SUPERUSERID, security_context | SECURITY_LOCAL_USERID_CHANGE);
	trigger =
		CreateTriggerFiringOn(&statement, NULL, table_id, InvalidOid, InvalidOid, InvalidOid,
							  function_id, InvalidOid, NULL, false, false, TRIGGER_FIRES_ALWAYS);
	SetUserIdAndSecContext(user_id, security_context);

	/* As DEPENDS ON EXTENSION does, so that DROP EXTENSION takes it along without CASCADE. */
	ObjectAddressSet(extension, ExtensionRelationId,
					 getExtensionOfObject(RelationRelationId, ledger_id));
	recordDependencyOn(&trigger, &extension, DEPENDENCY_AUTO_EXTENSION);
	CommandCounterIncrement();
}

void
watch_for_truncation(List *table_ids, Oid ledger_id)
{
	List *name = list_make2(makeString(get_namespace_name(get_rel_namespace(ledger_id))),
							makeString("csv_spark_fdw_target_truncated"));
	Oid function_id = LookupFuncName(name, 0, NULL, false);
	ListCell *cell;

	foreach (cell, table_ids)
		if (!OidIsValid(trigger_of(lfirst_oid(cell))))
			add_trigger(lfirst_oid(cell), function_id, ledger_id);
}

bool
has_note(Oid table_id, const char *note)
{
	const char *comment = GetComment(trigger_of(table_id), TriggerRelationId, 0);

	return comment != NULL && strstr(comment, note) != NULL;
}

void
set_notes(Oid table_id, bool is_loaded, bool is_truncated)
{
	if (!OidIsValid(trigger_of(table_id)))
		return;
	CreateComments(
		trigger_of(table_id), TriggerRelationId, 0,
		psprintf("%s%s", is_loaded ? LOADED_NOTE : "", is_truncated ? TRUNCATED_NOTE : ""));
	CommandCounterIncrement();
}

void
note_whether_loaded(const Ledger *ledger)
{
	Oid target_id = ledger->target_id;
	bool is_loaded = ledger_knows_target(RelationGetRelid(ledger->table.relation), target_id);

	if (is_loaded != has_note(target_id, LOADED_NOTE))
		set_notes(target_id, is_loaded, has_note(target_id, TRUNCATED_NOTE));
}

/* DISABLE TRIGGER ALL leaves a trace even after ENABLE TRIGGER ALL, which does not say ALWAYS. */
bool
has_been_watched(Relation target)
{
	const TriggerDesc *triggers = target->trigdesc;

	for (int i = 0; triggers != NULL && i < triggers->numtriggers; i++)
		if (strcmp(triggers->triggers[i].tgname, TRIGGER_NAME) == 0)
			return triggers->triggers[i].tgenabled == TRIGGER_FIRES_ALWAYS;
	return false;
}
