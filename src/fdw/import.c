/*
 * import.c
 *		IMPORT FOREIGN SCHEMA: a table for each file or folder in a path.
 */
#include "postgres.h"

#include "foreign/fdwapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "errors/subtransaction.h"
#include "fdw/import.h"
#include "infer/naming.h"
#include "infer/table_sql.h"
#include "layout/names.h"
#include "layout/other_formats.h"
#include "options/option_lists.h"
#include "scan/validate_settings.h"
#include "values/text.h"

typedef struct Import
{
	ImportForeignSchemaStmt *statement;
	Oid server_id;
	const PathChild *child; /* the one in hand, and its table's name */
	FileNameParts name;
	const char *table_name;
	char *command; /* NULL if it has nothing to infer from */
} Import;

static void
write_command(void *arg)
{
	Import *import = arg;
	List *options = options_with_path(import->statement->options, import->child->path);
	InferredSchema *schema = infer_schema(settings_from_options(options, import->server_id), true);

	if (schema != NULL)
		import->command = create_table_sql(quote_identifier(import->table_name), schema,
										   import->statement->server_name, options);
}

static void
import_error_context(void *arg)
{
	const Import *import = arg;

	errcontext("importing \"%s\", which EXCEPT (%s) would leave out", import->child->name,
			   quote_identifier(import->table_name));
}

/* Prose often reads as a table, of one column or two. */
static bool
is_documentation(const Import *import)
{
	const FileNameParts *name = &import->name;
	bool is_plain = name->extension[0] == '\0' || pg_strcasecmp(name->extension, "txt") == 0;

	if (import->child->is_folder || import->statement->list_type == FDW_IMPORT_SCHEMA_LIMIT_TO)
		return false;
	return pg_strcasecmp(name->extension, "md") == 0 ||
		   (is_plain &&
			(pg_strcasecmp(name->stem, "README") == 0 || strcmp(name->stem, "LICENSE") == 0));
}

/* Is the file of another kind, rather than CSV with a fault that its owner should hear of? */
static bool
shows_other_kind(const Import *import, const ErrorData *error)
{
	static const char *const data_extensions[] = {"", "csv", "dat", "psv", "tab", "tsv", "txt"};

	/* A folder may hold CSV files too, and to pass over those would lose a table. */
	if (import->child->is_folder)
		return false;
	if (is_other_format_error(error))
		return true;
	for (size_t i = 0; i < lengthof(data_extensions); i++)
		if (pg_strcasecmp(import->name.extension, data_extensions[i]) == 0)
			return false;
	return ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_DATA_EXCEPTION;
}

static List *
append_command(List *commands, Import *import)
{
	ErrorContextCallback callback = {error_context_stack, import_error_context, import};
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "csv_spark_fdw import", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	ErrorData *error;

	import->command = NULL;
	error_context_stack = &callback;
	error = run_in_subtransaction(write_command, import);
	error_context_stack = callback.previous;
	MemoryContextSwitchTo(caller);

	if (error != NULL && !shows_other_kind(import, error))
		ReThrowError(error);
	if (error != NULL)
		ereport(NOTICE, errmsg("\"%s\" is not CSV, skipping", import->child->name),
				is_other_format_error(error) ? errdetail_internal("%s", error->detail)
											 : errdetail("Reading it failed: %s.", error->message));
	else if (import->command != NULL)
		commands = lappend(commands, pstrdup(import->command));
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
	Import import = {statement, server_id};
	HTAB *taken = name_set_create();
	List *commands = NIL;
	ListCell *cell;

	/* Names are given out before the choice is made, so that they do not depend on it. */
	foreach (cell, children)
	{
		const PathChild *child = lfirst(cell);
		char *name = table_name_for_file(settings, child->name, child->is_folder);

		name = name_take_nearest(taken, name[0] != '\0' ? name : "_");
		import.child = child;
		import.table_name = text_for_server(name, strlen(name));
		import.name = split_file_name(settings, child->name);
		if (!IsImportableForeignTable(import.table_name, statement))
			continue;
		if (is_documentation(&import))
			ereport(NOTICE, errmsg("\"%s\" is not CSV, skipping", child->name),
					errdetail("Its name is that of a document."),
					errhint("LIMIT TO (%s) imports it.", quote_identifier(import.table_name)));
		else
			commands = append_command(commands, &import);
	}
	warn_of_unknown_tables(statement, taken);
	return commands;
}
