/*
 * open.c
 *		csv_spark_open: a temporary foreign table with inferred columns, in one call.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "foreign/foreign.h"
#include "utils/builtins.h"
#include "utils/formatting.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "files/pattern.h"
#include "infer/naming.h"
#include "infer/table_sql.h"
#include "options/option_lists.h"
#include "scan/call_settings.h"
#include "scan/table_access.h"
#include "values/text.h"

PG_FUNCTION_INFO_V1(csv_spark_open);

/* A temporary table's row type comes first in the search path, so date.csv would hide date. */
static bool
names_system_type(const char *name)
{
	return SearchSysCacheExists2(TYPENAMENSP, CStringGetDatum(name),
								 ObjectIdGetDatum(PG_CATALOG_NAMESPACE));
}

/* After the last segment that has a word, so that a glob of a folder's files gets the folder's. */
static char *
name_for_path(const Settings *settings)
{
	char *path = pstrdup(settings->path);
	bool is_folder = false;
	char *name = "";

	if (path_kind(path) == PATH_HTTP)
		path[strcspn(path, "?#")] = '\0';
	for (char *slash; name[0] == '\0' && (slash = strrchr(path, '/')) != NULL; *slash = '\0')
	{
		name = table_name_for_file(settings, slash + 1, is_folder);
		is_folder = true;
	}
	name = name_take_nearest(name_set_create(), name[0] != '\0' ? name : "_");
	name = text_for_server(name, strlen(name));
	return names_system_type(name) ? psprintf("%s_", name) : name;
}

static Oid
temporary_table(const char *name)
{
	Oid schema_id = LookupExplicitNamespace("pg_temp", true);

	return OidIsValid(schema_id) ? get_relname_relid(name, schema_id) : InvalidOid;
}

/* The user's own temporary tables may hold data, so only one of ours is dropped. */
static void
make_room_for(const char *name, const char *table)
{
	Oid earlier = temporary_table(name);
	Oid hidden = RelnameGetRelid(name);

	if (OidIsValid(earlier) && !is_opened_table(earlier))
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_TABLE),
				errmsg("temporary relation \"%s\" already exists", name),
				errdetail("csv_spark_open replaces only the tables that it has made."),
				errhint("Give this one another name, as in name => %s.",
						quote_literal_cstr(psprintf("%s_file", name))));
	if (OidIsValid(earlier))
		SPI_execute(psprintf("DROP FOREIGN TABLE %s", table), false, 0);
	else if (OidIsValid(hidden))
		ereport(NOTICE,
				errmsg("temporary table \"%s\" hides %s in this session", name,
					   qualified_table_name(hidden)),
				errhint("The argument name gives it another name."));
}

/* Hints go on naming no server, since the caller named none. */
static Settings *
settings_on_own_server(const Settings *given, List *options)
{
	Settings *settings =
		settings_from_options(options, get_foreign_server_oid(OPEN_SERVER_NAME, false));

	settings->call = given->call;
	return settings;
}

Datum
csv_spark_open(PG_FUNCTION_ARGS)
{
	Settings *settings;
	InferredSchema *schema;
	ReadCall *call;
	List *options;
	const char *name;
	char *table;
	ListCell *cell;

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	if (XactReadOnly)
		ereport(ERROR, errcode(ERRCODE_READ_ONLY_SQL_TRANSACTION),
				errmsg("cannot execute csv_spark_open() in a read-only transaction"),
				errhint("csv_spark_read() gives the rows without making a table, and "
						"csv_spark_schema() the columns to declare for it."));
	if (!PG_ARGISNULL(3) && NameStr(*PG_GETARG_NAME(3))[0] == '\0')
		ereport(ERROR, errcode(ERRCODE_INVALID_NAME), errmsg("table name must not be empty"),
				errhint("Without the argument name, the table is named after the file."));

	settings = settings_of_call("csv_spark_open", fcinfo->args);
	call = settings->call;
	call->table_name = PG_ARGISNULL(3) ? NULL : NameStr(*PG_GETARG_NAME(3));
	options = options_with_path(call->options, settings->path);
	if (call->server == NULL)
		settings = settings_on_own_server(settings, options);
	settings->infer_schema |= !settings_has_option(settings, "inferSchema");
	schema = infer_schema(settings, false);

	/* As the parser would fold them, so that ALTER finds each under its unquoted name. */
	foreach (cell, options)
	{
		DefElem *option = lfirst_node(DefElem, cell);

		option->defname = asc_tolower(option->defname, strlen(option->defname));
	}

	name = call->table_name != NULL ? call->table_name : name_for_path(settings);
	table = quote_qualified_identifier("pg_temp", name);
	SPI_connect();
	make_room_for(name, table);
	SPI_execute(
		create_table_sql(table, schema, GetForeignServer(settings->server_id)->servername, options),
		false, 0);
	SPI_execute(psprintf("COMMENT ON FOREIGN TABLE %s IS '" OPEN_TABLE_COMMENT "'", table), false,
				0);
	SPI_finish();
	PG_RETURN_OID(temporary_table(name));
}
