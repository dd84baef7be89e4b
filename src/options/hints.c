/*
 * hints.c
 *		The parts of hints that tell a user how to set an option.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "foreign/foreign.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/formatting.h"
#include "utils/lsyscache.h"

#include "options/call.h"
#include "options/option_lists.h"
#include "options/option_table.h"
#include "options/settings.h"

static const char *
table_name_for_sql(Oid table_id)
{
	const char *schema =
		RelationIsVisible(table_id) ? NULL : get_namespace_name(get_rel_namespace(table_id));

	return quote_qualified_identifier(schema, get_rel_name(table_id));
}

/* The OPTIONS clause that gives an object, which has these options, a new value for one. */
static char *
options_clause(List *options, const OptionSpec *spec, const char *literal)
{
	DefElem *present = option_in_list(spec, options);

	if (present == NULL)
		return psprintf("OPTIONS (ADD %s %s)", spec->name, literal);

	/* Unquoted, our spelling folds to the catalog's. */
	bool folds = strcmp(present->defname, asc_tolower(spec->name, strlen(spec->name))) == 0;

	return psprintf("OPTIONS (SET %s %s)", folds ? spec->name : quote_identifier(present->defname),
					literal);
}

static char *
server_command(Oid server_id, const OptionSpec *spec, const char *literal)
{
	ForeignServer *server = OidIsValid(server_id) ? GetForeignServer(server_id) : NULL;

	if (server == NULL || strcmp(server->servername, OPEN_SERVER_NAME) == 0)
		return psprintf("the argument server => 'name', for a server with the option %s %s",
						spec->name, literal);
	return psprintf("ALTER SERVER %s %s;", quote_identifier(server->servername),
					options_clause(server->options, spec, literal));
}

static char *
column_clause(Oid table_id, const ColumnChange *change)
{
	List *options = GetForeignColumnOptions(table_id, get_attnum(table_id, change->column_name));

	return psprintf(
		"ALTER COLUMN %s %s", quote_identifier(change->column_name),
		options_clause(options, option_find(change->option), quote_literal_cstr(change->value)));
}

char *
settings_alter_command(const Settings *settings, const char *column_name, const char *name,
					   const char *value)
{
	const OptionSpec *spec = option_find(name);
	const char *literal = quote_literal_cstr(value);
	Oid table_id = settings->table_id;

	if (spec == NULL)
		elog(ERROR, "a hint names the unknown option \"%s\"", name);

	if (spec->places == ON_SERVER)
		return server_command(settings->server_id, spec, literal);
	if (!OidIsValid(table_id) && column_name != NULL && spec->places == ON_COLUMN)
		return psprintf("a foreign table whose column %s has the option %s %s",
						quote_identifier(column_name), spec->name, literal);
	if (settings->call != NULL)
		return call_with_option(settings->call, name, value);
	if (!OidIsValid(table_id))
		return psprintf("the option %s %s", spec->name, literal);
	if (column_name && (spec->places & ON_COLUMN))
		return psprintf("ALTER FOREIGN TABLE %s %s;", table_name_for_sql(table_id),
						column_clause(table_id, &(ColumnChange){column_name, name, value}));

	/* Its columns were inferred under the old options, so ALTER would not be enough. */
	ReadCall *opening = call_of_opened_table(table_id);

	if (opening != NULL)
		return call_with_option(opening, name, value);
	return psprintf("ALTER FOREIGN TABLE %s %s;", table_name_for_sql(table_id),
					options_clause(GetForeignTable(table_id)->options, spec, literal));
}

/* Without a table there are no column options, so each change is to the options of all. */
static char *
alter_without_table(const Settings *settings, List *changes)
{
	const ColumnChange *last = llast(changes);
	Settings changed = *settings;
	ReadCall call = settings->call != NULL ? *settings->call : (ReadCall){0};
	const char *others = "";

	for (int i = 0; i < list_length(changes) - 1; i++)
	{
		const ColumnChange *change = list_nth(changes, i);

		call.options = options_with(call.options, change->option, change->value);
		if (settings->call == NULL)
			others = psprintf("%s%s and ", others,
							  settings_alter_command(settings, change->column_name, change->option,
													 change->value));
	}
	changed.call = settings->call != NULL ? &call : NULL;
	return psprintf("%s%s", others,
					settings_alter_command(&changed, last->column_name, last->option, last->value));
}

char *
settings_alter_columns(const Settings *settings, List *changes)
{
	StringInfoData clauses;
	ListCell *cell;

	if (!OidIsValid(settings->table_id))
		return alter_without_table(settings, changes);
	initStringInfo(&clauses);
	foreach (cell, changes)
		appendStringInfo(&clauses, "%s%s", clauses.len > 0 ? ", " : "",
						 column_clause(settings->table_id, lfirst(cell)));
	return psprintf("ALTER FOREIGN TABLE %s %s;", table_name_for_sql(settings->table_id),
					clauses.data);
}

char *
settings_alter_type(const Settings *settings, const char *column_name, const char *type)
{
	if (!OidIsValid(settings->table_id))
		return psprintf("the type %s for column %s", type, quote_identifier(column_name));
	return psprintf("ALTER FOREIGN TABLE %s ALTER COLUMN %s TYPE %s;",
					table_name_for_sql(settings->table_id), quote_identifier(column_name), type);
}

const char *
settings_spark_advice(const Settings *settings)
{
	if (settings->defaults == DEFAULTS_SPARK)
		return "";
	return " Spark would have read on without a word; defaults 'spark' gives its rows.";
}
