/*
 * settings.c
 *		Lays a server's, a table's and a column's options over the chosen set of defaults.
 */
#include "postgres.h"

#include "catalog/pg_attribute.h"
#include "catalog/pg_foreign_server.h"
#include "catalog/pg_foreign_table.h"
#include "catalog/pg_user_mapping.h"
#include "commands/defrem.h"
#include "foreign/foreign.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "options/option_table.h"
#include "options/settings.h"

/* The structs that options are stored in.  An option's place decides which of them it needs. */
typedef struct Homes
{
	void *of[OPTION_HOME_COUNT];
} Homes;

static Homes
homes_in(Settings *settings)
{
	return (Homes){{[IN_SETTINGS] = settings, [IN_VALUES] = &settings->values}};
}

static void
apply_options(List *options, OptionPlace place, Homes homes)
{
	ListCell *cell;

	option_check_names(options, place);
	foreach (cell, options)
	{
		DefElem *option = lfirst_node(DefElem, cell);
		const OptionSpec *spec = option_find(option->defname);

		if (spec->alias == NULL || option_in_list(spec, options) == option)
			option_store(spec, defGetString(option), homes.of[spec->home]);
	}
}

/* The differences between the two sets that no option sets. */
static void
set_behaviours(Settings *settings, DefaultSet set)
{
	bool spark = set == DEFAULTS_SPARK;

	settings->refuse_left_out_files = !spark;
	settings->everyday_paths = !spark;
	settings->mark_decides_encoding = !spark;
	settings->replace_invalid_bytes = spark;
	settings->dialect.unclosed_is_malformed = !spark;
	settings->dialect.controls_are_blank = spark;
	settings->dialect.unwraps_formulas = !spark;
	settings->recognize_layout = !spark;
	settings->query_decides_malformed = spark;
	settings->lossless_inference = !spark;
	settings->values.java_spellings = spark;
}

/* Read from the option table once for each connection, since every query starts from them. */
static const Settings *
default_settings(DefaultSet set)
{
	static Settings defaults[2];
	static bool is_ready[2];
	Settings *settings = &defaults[set];

	if (is_ready[set])
		return settings;

	MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);

	for (const OptionSpec *spec = option_table; spec->name; spec++)
	{
		const char *text = set == DEFAULTS_SPARK ? spec->spark_default : spec->safe_default;

		if (text)
			option_store(spec, text, homes_in(settings).of[spec->home]);
	}
	MemoryContextSwitchTo(caller);
	settings->reject_limit = (RejectLimit){-1, -1};
	set_behaviours(settings, set);
	is_ready[set] = true;
	return settings;
}

static DefaultSet
chosen_defaults(List *options, DefaultSet otherwise)
{
	const OptionSpec *spec = option_find("defaults");
	DefElem *option = option_in_list(spec, options);
	Settings chosen;

	if (option == NULL)
		return otherwise;
	option_store(spec, defGetString(option), &chosen);
	return chosen.defaults;
}

static void
derive_null_markers(ValueSettings *values)
{
	List *markers = list_copy(values->listed_null_values);
	bool has_empty_marker = false;
	ListCell *cell;

	if (values->null_value)
		markers = lcons(unconstify(char *, values->null_value), markers);
	foreach (cell, markers)
	{
		if (*(char *) lfirst(cell) != '\0')
			continue;
		has_empty_marker = true;
		markers = foreach_delete_current(markers, cell);
	}
	values->null_values = markers;

	/* "" becomes emptyValue first, and is only then compared with the markers. */
	values->quoted_empty_is_null =
		has_empty_marker && (values->empty_value == NULL || values->empty_value[0] == '\0');
}

/* Fills the fields that follow from several options, or whose meaning depends on the set. */
static void
derive_fields(Settings *settings)
{
	bool spark = settings->defaults == DEFAULTS_SPARK;
	bool multi_line = settings->multi_line == CHOICE_TRUE;
	Dialect *dialect = &settings->dialect;

	if (!multi_line)
		dialect->lines = LINES_CUT_IN_QUOTES;
	else
		dialect->lines = spark ? LINES_FIRST_ENDING : LINES_KEEP_IN_QUOTES;
	dialect->recognize_escape = dialect->escape.text == NULL && dialect->quote.len > 0;

	settings->match_by_name = !spark && settings->enforce_schema == CHOICE_FALSE;
	settings->check_header_in_order = spark && settings->enforce_schema == CHOICE_FALSE;
	settings->column_pruning =
		settings->pruning == CHOICE_UNSET ? !multi_line : settings->pruning == CHOICE_TRUE;
	derive_null_markers(&settings->values);
}

static void
refuse_overlap(const char *name, Mark mark, const char *part_name, Mark part)
{
	if (mark.len > 0 && part.len > 0 && strstr(mark.text, part.text))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("option \"%s\" must not contain the value of option \"%s\"", name, part_name),
			errhint("Change one of the two."));
}

/* Marks with two roles would leave a file without a meaning. */
static void
check_marks_differ(const Dialect *dialect)
{
	refuse_overlap("sep", dialect->sep, "quote", dialect->quote);
	refuse_overlap("sep", dialect->sep, "lineSep", dialect->line_sep);
	refuse_overlap("lineSep", dialect->line_sep, "quote", dialect->quote);
}

static void
refuse_line_ending(const char *name, Mark mark)
{
	if (mark.len > 0 && strpbrk(mark.text, "\r\n"))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("option \"%s\" must not contain a line ending", name),
				errhint("If something else ends the records, name it with the option lineSep."));
}

static void
check_dialect(const Dialect *dialect)
{
	check_marks_differ(dialect);
	if (dialect->line_sep.len > 0)
		return;
	refuse_line_ending("sep", dialect->sep);
	refuse_line_ending("quote", dialect->quote);
	refuse_line_ending("escape", dialect->escape);
	refuse_line_ending("comment", dialect->comment);
}

Settings *
settings_from_options(List *options, Oid server_id)
{
	List *server_options = OidIsValid(server_id) ? GetForeignServer(server_id)->options : NIL;
	DefaultSet set = chosen_defaults(options, chosen_defaults(server_options, DEFAULTS_SAFE));
	Settings *settings = palloc(sizeof(Settings));

	*settings = *default_settings(set);
	settings->server_id = server_id;
	settings->given = list_concat_copy(server_options, options);
	apply_options(server_options, ON_SERVER, homes_in(settings));
	apply_options(options, ON_TABLE, homes_in(settings));
	derive_fields(settings);
	check_dialect(&settings->dialect);
	return settings;
}

static void
require_path(const Settings *settings)
{
	if (settings->path == NULL)
		ereport(ERROR, errcode(ERRCODE_FDW_DYNAMIC_PARAMETER_VALUE_NEEDED),
				errmsg("option \"path\" is required for a csv_spark_fdw table"),
				errhint("Name a file, a folder or a glob, as in OPTIONS (path '/data/*.csv')."));
}

Settings *
settings_for_table(Oid table_id)
{
	ForeignTable *table = GetForeignTable(table_id);
	Settings *settings = settings_from_options(table->options, table->serverid);

	settings->table_id = table_id;
	require_path(settings);
	return settings;
}

static OptionPlace
place_of_catalog(Oid catalog)
{
	switch (catalog)
	{
		case ForeignServerRelationId:
			return ON_SERVER;
		case ForeignTableRelationId:
			return ON_TABLE;
		case AttributeRelationId:
			return ON_COLUMN;
		case UserMappingRelationId:
			return ON_MAPPING;
		default:
			return ON_WRAPPER;
	}
}

Settings *
settings_of_one_object(List *options, Oid catalog)
{
	OptionPlace place = place_of_catalog(catalog);
	Settings *settings = palloc0(sizeof(Settings));
	Homes homes = homes_in(settings);
	ColumnSettings column;
	Credentials credentials;

	homes.of[IN_COLUMN] = &column;
	homes.of[IN_CREDENTIALS] = &credentials;
	settings->defaults = DEFAULTS_SPARK;
	settings->given = options;
	apply_options(options, place, homes);
	set_behaviours(settings, settings->defaults);
	check_marks_differ(&settings->dialect);
	if (place == ON_TABLE)
		require_path(settings);
	return settings;
}

ColumnSettings *
settings_for_column(const Settings *settings, List *column_options)
{
	ColumnSettings *column = palloc(sizeof(ColumnSettings));

	*column = (ColumnSettings){.values = settings->values};
	if (column_options != NIL)
	{
		apply_options(column_options, ON_COLUMN,
					  (Homes){{[IN_COLUMN] = column, [IN_VALUES] = &column->values}});
		derive_null_markers(&column->values);
	}
	return column;
}

Credentials *
credentials_for(Oid server_id, Oid user_id, Oid owner_id)
{
	const Oid roles[] = {user_id, InvalidOid /* PUBLIC */, owner_id};
	Credentials *credentials = palloc0(sizeof(Credentials));

	for (size_t i = 0; i < lengthof(roles); i++)
	{
		if (!SearchSysCacheExists2(USERMAPPINGUSERSERVER, ObjectIdGetDatum(roles[i]),
								   ObjectIdGetDatum(server_id)))
			continue;
		apply_options(GetUserMapping(roles[i], server_id)->options, ON_MAPPING,
					  (Homes){{[IN_CREDENTIALS] = credentials}});
		break;
	}
	return credentials;
}

bool
settings_has_option(const Settings *settings, const char *name)
{
	const OptionSpec *spec = option_find(name);

	return spec && option_in_list(spec, settings->given);
}
