/*
 * hints.c
 *		The parts of hints that tell a user how to set an option.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "foreign/foreign.h"
#include "utils/builtins.h"
#include "utils/formatting.h"
#include "utils/lsyscache.h"

#include "options/call.h"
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
	{
		List *options = GetForeignColumnOptions(table_id, get_attnum(table_id, column_name));

		return psprintf("ALTER FOREIGN TABLE %s ALTER COLUMN %s %s;", table_name_for_sql(table_id),
						quote_identifier(column_name), options_clause(options, spec, literal));
	}

	/* Its columns were inferred under the old options, so ALTER would not be enough. */
	ReadCall *opening = call_of_opened_table(table_id);

	if (opening != NULL)
		return call_with_option(opening, name, value);
	return psprintf("ALTER FOREIGN TABLE %s %s;", table_name_for_sql(table_id),
					options_clause(GetForeignTable(table_id)->options, spec, literal));
}

const char *
settings_spark_advice(const Settings *settings)
{
	if (settings->defaults == DEFAULTS_SPARK)
		return "";
	return " Spark would have read on without a word; defaults 'spark' gives its rows.";
}
