/*
 * import.c
 *		IMPORT FOREIGN SCHEMA: a table for each file or folder in a path.
 */
#include "postgres.h"

#include "foreign/fdwapi.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "fdw/import.h"
#include "layout/names.h"
#include "stream/stream.h"
#include "infer/infer.h"
#include "infer/naming.h"
#include "scan/validate_settings.h"
#include "values/convert.h"

typedef struct Import
{
	ImportForeignSchemaStmt *statement;
	Oid server_id;
	const PathChild *child; /* the one in hand, and its table's name */
	const char *table_name;
} Import;

static void
cut_extension(char *name)
{
	char *dot = strrchr(name, '.');

	if (dot != NULL)
		*dot = '\0';
}

/* "Sales 2025.csv.gz" gives sales_2025.  The result is UTF-8. */
static char *
table_name_for(const Settings *settings, const PathChild *child)
{
	Settings by_extension = *settings;
	char *name = pstrdup(child->name);

	by_extension.compression = COMPRESSION_BY_EXTENSION;
	if (!child->is_folder)
	{
		if (stream_is_compressed(&by_extension, name))
			cut_extension(name);
		cut_extension(name);
	}
	name = name_snake_case(name_to_utf8(name));
	return name[0] != '\0' ? name : "_";
}

static List *
options_with_path(List *options, const char *path)
{
	List *result = list_make1(makeDefElem("path", (Node *) makeString(pstrdup(path)), -1));
	ListCell *cell;

	foreach (cell, options)
		if (pg_strcasecmp(lfirst_node(DefElem, cell)->defname, "path") != 0)
			result = lappend(result, lfirst(cell));
	return result;
}

/* NULL if the child has nothing to infer from. */
static char *
create_command(const Import *import)
{
	List *options = options_with_path(import->statement->options, import->child->path);
	InferredSchema *schema = infer_schema(settings_from_options(options, import->server_id), true);
	StringInfoData sql;
	ListCell *cell;

	if (schema == NULL)
		return NULL;

	initStringInfo(&sql);
	appendStringInfo(&sql, "CREATE FOREIGN TABLE %s (", quote_identifier(import->table_name));
	foreach (cell, schema->columns)
		appendStringInfo(&sql, "%s%s", foreach_current_index(cell) > 0 ? ", " : "",
						 inferred_column_sql(lfirst(cell)));
	appendStringInfo(&sql, ") SERVER %s %s", quote_identifier(import->statement->server_name),
					 options_sql(list_concat(options, schema->options)));
	return sql.data;
}

static void
import_error_context(void *arg)
{
	const Import *import = arg;

	errcontext("importing \"%s\", which EXCEPT (%s) would leave out", import->child->name,
			   quote_identifier(import->table_name));
}

static List *
append_command(List *commands, Import *import)
{
	ErrorContextCallback callback = {error_context_stack, import_error_context, import};
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "csv_spark_fdw import", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	char *command;

	error_context_stack = &callback;
	command = create_command(import);
	error_context_stack = callback.previous;
	MemoryContextSwitchTo(caller);

	if (command != NULL)
		commands = lappend(commands, pstrdup(command));
	else
		ereport(NOTICE, (errmsg("\"%s\" is empty, skipping", import->child->name)));
	MemoryContextDelete(scratch);
	return commands;
}

/* A table's name need not be its file's, so a miss is easily made. */
static void
warn_of_unknown_tables(const ImportForeignSchemaStmt *statement, HTAB *taken)
{
	ListCell *cell;

	foreach (cell, statement->table_list)
	{
		const char *name = lfirst_node(RangeVar, cell)->relname;

		if (hash_search(taken, name_to_utf8(name), HASH_FIND, NULL) == NULL)
			ereport(
				WARNING, errmsg("no file or folder gives a table \"%s\"", name),
				errdetail(
					"Tables are named in lower_snake_case, without the file's extension, and with \"_\" after a reserved word."));
	}
}

List *
import_foreign_schema(ImportForeignSchemaStmt *statement, Oid server_id)
{
	Settings *settings = validated_settings(statement->options, server_id);
	List *children = files_list_children(file_source_open(settings, GetUserId(), GetUserId()));
	Import import = {statement, server_id, NULL, NULL};
	HTAB *taken = name_set_create();
	List *commands = NIL;
	ListCell *cell;

	/* Names are given out before the choice is made, so that they do not depend on it. */
	foreach (cell, children)
	{
		char *name = name_take_nearest(taken, table_name_for(settings, lfirst(cell)));

		import.child = lfirst(cell);
		import.table_name = text_for_server(name, strlen(name));
		if (IsImportableForeignTable(import.table_name, statement))
			commands = append_command(commands, &import);
	}
	warn_of_unknown_tables(statement, taken);
	return commands;
}
