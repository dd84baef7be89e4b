/*
 * ddl.c
 *		The event trigger that follows CREATE and ALTER of a foreign table.
 *
 * It does what the validator cannot, since that sees neither the table nor its server: it refuses a
 * path that the user may not read, and gives a table created with () its columns.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/namespace.h"
#include "catalog/pg_inherits.h"
#include "commands/event_trigger.h"
#include "executor/spi.h"
#include "foreign/foreign.h"
#include "miscadmin.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"

#include "files/files.h"
#include "scan/table.h"
#include "scan/table_access.h"
#include "infer/infer.h"
#include "scan/validate_settings.h"

PG_FUNCTION_INFO_V1(csv_spark_fdw_table_changed);

/* For each column that it adds, ALTER TABLE keeps copies of the whole row type until it ends. */
#define COLUMNS_PER_COMMAND 32

/* pg_dump sets both of these.  So can any role, which must gain no right by it. */
static bool
is_restoring(void)
{
	return IsBinaryUpgrade || (!check_function_bodies && fetch_search_path(false) == NIL);
}

static bool
changes_options(const AlterTableStmt *statement)
{
	ListCell *cell;

	foreach (cell, statement->cmds)
	{
		AlterTableCmd *command = lfirst_node(AlterTableCmd, cell);

		if (command->subtype == AT_GenericOptions ||
			command->subtype == AT_AlterColumnGenericOptions ||
			(command->subtype == AT_AddColumn &&
			 castNode(ColumnDef, command->def)->fdwoptions != NIL))
			return true;
	}
	return false;
}

/* From the statement alone, so that other DDL costs next to nothing. */
static bool
may_concern_us(Node *statement)
{
	if (IsA(statement, CreateForeignTableStmt))
	{
		const char *server = castNode(CreateForeignTableStmt, statement)->servername;
		Oid server_id = get_foreign_server_oid(server, true);

		return OidIsValid(server_id) && is_our_server(server_id);
	}
	return IsA(statement, AlterTableStmt) && changes_options(castNode(AlterTableStmt, statement));
}

/* InvalidOid if the command did nothing, as it may with IF EXISTS and IF NOT EXISTS. */
static Oid
table_of_command(void)
{
	bool isnull;

	SPI_execute("SELECT objid FROM pg_catalog.pg_event_trigger_ddl_commands() "
				"WHERE object_type OPERATOR(pg_catalog.=) 'foreign table'",
				true, 1);
	if (SPI_processed == 0)
		return InvalidOid;
	return DatumGetObjectId(
		SPI_getbinval(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1, &isnull));
}

/* Options are checked once more, now under the defaults that the table really has. */
static void
check_options(const Settings *settings)
{
	Relation relation = table_open(settings->table_id, AccessShareLock);
	Table *table = table_describe(relation);

	files_check_permission(settings, GetUserId());
	validate_settings(settings);
	for (int i = 0; i < table->column_count; i++)
		if (table->columns[i].role == COLUMN_DATA &&
			GetForeignColumnOptions(settings->table_id, (AttrNumber) (i + 1)) != NIL)
			validate_value_settings(&table->columns[i].settings->values);
	table_close(relation, NoLock);
}

/* An error undoes the CREATE, so its hint must not speak of altering the table. */
static InferredSchema *
infer_for_new_table(const Settings *settings)
{
	Settings *without_table = palloc(sizeof(Settings));

	*without_table = *settings;
	without_table->table_id = InvalidOid;
	return infer_schema(without_table, false);
}

static void
add_inferred_columns(const Settings *settings)
{
	InferredSchema *schema = infer_for_new_table(settings);
	char *command = psprintf("ALTER FOREIGN TABLE %s", qualified_table_name(settings->table_id));
	int count = list_length(schema->columns);
	StringInfoData sql;

	initStringInfo(&sql);
	for (int first = 0; first < count; first += COLUMNS_PER_COMMAND)
	{
		resetStringInfo(&sql);
		for (int i = first; i < Min(first + COLUMNS_PER_COMMAND, count); i++)
			appendStringInfo(&sql, "%s ADD COLUMN %s", i == first ? command : ",",
							 inferred_column_sql(list_nth(schema->columns, i)));
		SPI_execute(sql.data, false, 0);
	}
	if (schema->options != NIL)
		SPI_execute(psprintf("%s %s", command, options_sql(schema->options)), false, 0);
}

Datum
csv_spark_fdw_table_changed(PG_FUNCTION_ARGS)
{
	Node *statement;
	Oid table_id;

	if (!CALLED_AS_EVENT_TRIGGER(fcinfo))
		ereport(ERROR, (errcode(ERRCODE_E_R_I_E_EVENT_TRIGGER_PROTOCOL_VIOLATED),
						errmsg("function was not called by an event trigger")));

	statement = ((EventTriggerData *) fcinfo->context)->parsetree;

	/* A restore must not need the files, nor fail on options that a server has changed since. */
	if (!may_concern_us(statement) || (is_restoring() && superuser()))
		PG_RETURN_VOID();

	SPI_connect();
	table_id = table_of_command();
	if (OidIsValid(table_id) && is_our_table(table_id))
	{
		Settings *settings = settings_for_table(table_id);

		check_options(settings);
		if (IsA(statement, CreateForeignTableStmt) && get_attname(table_id, 1, true) == NULL &&
			!has_superclass(table_id) && !is_restoring())
			add_inferred_columns(settings);
	}
	SPI_finish();
	PG_RETURN_VOID();
}
