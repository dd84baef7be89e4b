/*
 * evolve.c
 *		csv_spark_evolve: the statements that would make a table fit today's files.
 *
 * Inference proposes, and the reader decides: a declared type stays as long as it takes every value,
 * whatever would be inferred, and a wider one is tried on the files before it is given out.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/pg_type.h"
#include "commands/defrem.h"
#include "foreign/foreign.h"
#include "funcapi.h"
#include "parser/parse_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "files/pattern.h"
#include "infer/infer.h"
#include "infer/naming.h"
#include "inspect/alterations.h"
#include "layout/names.h"
#include "options/option_lists.h"
#include "options/option_table.h"
#include "scan/binding.h"
#include "scan/records.h"
#include "scan/table_access.h"
#include "values/text.h"

PG_FUNCTION_INFO_V1(csv_spark_evolve);

/* What is tried for a column whose values do not fit, in this order. */
typedef enum Remedy
{
	REMEDY_NONE,
	REMEDY_OPTIONS, /* the same type, with the format or the NULL markers that inference found */
	REMEDY_INFERRED_TYPE,
	REMEDY_NUMERIC,
	REMEDY_TEXT
} Remedy;

typedef struct Evolution
{
	const Table *table;
	TrialTable *trial; /* the table's columns, and then the new ones */
	InferredSchema *inferred;
	InferredColumn **twins; /* of each of the table's columns among those, or NULL */
	Remedy *remedies;       /* the last that was tried on each */
	bool is_by_name;
} Evolution;

/* Each second type holds all values of the first. */
static const Oid widenings[][2] = {
	{INT2OID, INT4OID},        {INT2OID, INT8OID},
	{INT2OID, FLOAT8OID},      {INT2OID, NUMERICOID},
	{INT4OID, INT8OID},        {INT4OID, FLOAT8OID},
	{INT4OID, NUMERICOID},     {INT8OID, NUMERICOID},
	{FLOAT4OID, FLOAT8OID},    {FLOAT4OID, NUMERICOID},
	{FLOAT8OID, NUMERICOID},   {DATEOID, TIMESTAMPOID},
	{DATEOID, TIMESTAMPTZOID}, {TIMESTAMPOID, TIMESTAMPTZOID},
};

static bool
is_widening(Oid from, Oid to)
{
	for (size_t i = 0; i < lengthof(widenings); i++)
		if (widenings[i][0] == from && widenings[i][1] == to)
			return true;
	return false;
}

static const char *
header_of(const InferredColumn *column)
{
	return column->header != NULL ? name_to_utf8(column->header) : "";
}

static bool
is_from_folder(const FileList *listing, const InferredColumn *column)
{
	for (int i = 0; i < listing->partition_count; i++)
		if (strcmp(name_fold_case(listing->files[0].partitions[i].key),
				   name_fold_case(header_of(column))) == 0)
			return true;
	return false;
}

/* Of the files with more fields than *width, the one with the most; or NULL. */
static const SourceFile *
widest_file(const TrialTable *trial, const Settings *settings, int *width)
{
	FileSource source = *trial->source;
	const SourceFile *widest = NULL;
	RecordScan *records;

	source.settings = settings;
	records = records_create_untyped(&source);
	for (int i = 0; i < trial->listing->count; i++)
	{
		const Layout *layout = records_open(records, &trial->listing->files[i]);

		if (layout != NULL && layout->field_count > *width)
		{
			widest = &trial->listing->files[i];
			*width = layout->field_count;
		}
	}
	records_close(records);
	return widest;
}

/* Without headers, inference keeps to the width of the first file, and the new fields lie beyond. */
static void
add_fields_of_widest(InferredSchema *schema, Settings *settings, const TrialTable *trial)
{
	int known = list_length(schema->columns) - trial->listing->partition_count;
	int width = known;
	const SourceFile *widest = widest_file(trial, settings, &width);
	List *wider;

	if (widest == NULL)
		return;
	settings->path = pattern_naming(widest->entry.path);
	settings->shard_count = 0;
	wider = infer_schema(settings, false)->columns;
	for (int field = known; field < Min(width, list_length(wider)); field++)
		schema->columns = list_insert_nth(schema->columns, field, list_nth(wider, field));
}

/* The table's columns tell a header from data, where inference alone may be unable to. */
static InferredSchema *
infer_again(const Evolution *evolution)
{
	Settings *settings = palloc(sizeof(Settings));
	InferredSchema *schema;

	*settings = *evolution->table->settings;
	settings->infer_schema = true;
	settings->sampling_ratio = 1;
	if (settings->header == CHOICE_UNSET)
		settings->header = evolution->trial->header;
	schema = infer_schema(settings, true);
	if (schema != NULL && settings->header == CHOICE_FALSE)
		add_fields_of_widest(schema, settings, evolution->trial);
	return schema;
}

static void
find_twins(Evolution *evolution)
{
	const FileList *listing = evolution->trial->listing;
	const List *inferred = evolution->inferred->columns;
	ExpectedColumns *expected = binding_expected_columns(
		evolution->table, listing->files[0].partitions, listing->partition_count);
	char **names = palloc(list_length(inferred) * sizeof(char *));
	NameMatch match;
	int next_field = 0;

	for (int i = 0; i < list_length(inferred); i++)
		names[i] = pstrdup(header_of(list_nth(inferred, i)));
	match = expected_columns_match(expected, names, list_length(inferred));
	evolution->is_by_name = evolution->table->settings->match_by_name && match.matched > 0;

	for (int i = 0; i < expected->count; i++)
	{
		const ExpectedColumn *entry = &expected->entries[i];
		int field = evolution->is_by_name || entry->from_folder ? match.fields[i] : next_field++;

		if (entry->position > 0)
			field = entry->position - 1;
		if (field >= 0 && field < list_length(inferred))
			evolution->twins[entry->column] = list_nth(inferred, field);
	}
}

/* Adds those of the found options that say how values are written, unless they are set already. */
static List *
with_value_options(List *options, const List *found)
{
	ListCell *cell;

	foreach (cell, found)
	{
		DefElem *option = lfirst_node(DefElem, cell);
		const OptionSpec *spec = option_find(option->defname);

		if (spec->home == IN_VALUES && option_in_list(spec, options) == NULL)
			options = options_with(options, option->defname, defGetString(option));
	}
	return options;
}

static bool
is_new(const Evolution *evolution, const InferredColumn *column)
{
	for (int i = 0; i < evolution->table->column_count; i++)
		if (evolution->twins[i] == column)
			return false;
	return !evolution->is_by_name || is_from_folder(evolution->trial->listing, column) ||
		   list_member(evolution->trial->extra_keys, makeString(name_loose_key(header_of(column))));
}

static TrialColumn *
new_column(const Evolution *evolution, const InferredColumn *inferred, HTAB *taken)
{
	TrialColumn *column = palloc0(sizeof(TrialColumn));
	char *name = name_take_nearest(taken, name_to_utf8(inferred->name));

	name = text_for_server(name, strlen(name));
	namestrcpy(&column->attribute.attname, name);
	parseTypeString(inferred->type, &column->attribute.atttypid, &column->attribute.atttypmod, 0);
	column->options = with_value_options(inferred->options, evolution->inferred->options);
	if (strcmp(name, inferred->name) != 0 && inferred->header != NULL &&
		option_in_list(option_find("position"), column->options) == NULL)
		column->options = options_with(column->options, "columnname", inferred->header);
	if (!is_from_folder(evolution->trial->listing, inferred))
		column->options = options_with(column->options, "optional", "true");
	return column;
}

static void
add_new_columns(Evolution *evolution)
{
	TrialTable *trial = evolution->trial;
	HTAB *taken = name_set_create();
	ListCell *cell;

	for (int i = 0; i < evolution->table->column_count; i++)
		name_take(taken, name_to_utf8(evolution->table->columns[i].name));
	foreach (cell, evolution->inferred->columns)
		if (is_new(evolution, lfirst(cell)))
			trial->columns = lappend(trial->columns, new_column(evolution, lfirst(cell), taken));
}

/* Returns false if the remedy does not suit the column. */
static bool
apply_remedy(Evolution *evolution, int number, Remedy remedy)
{
	const TableColumn *declared = &evolution->table->columns[number];
	const InferredColumn *twin = evolution->twins[number];
	TrialColumn *column = list_nth(evolution->trial->columns, number);
	List *own =
		GetForeignColumnOptions(evolution->table->settings->table_id, (AttrNumber) (number + 1));
	List *options = own;
	Oid type = remedy == REMEDY_NUMERIC ? NUMERICOID : TEXTOID;
	int32 typmod = -1;

	if (twin != NULL && remedy != REMEDY_TEXT)
		options =
			with_value_options(own, list_concat_copy(twin->options, evolution->inferred->options));
	if (remedy == REMEDY_OPTIONS)
	{
		if (options == own)
			return false;
		type = declared->type;
		typmod = declared->typmod;
	}
	if (remedy == REMEDY_INFERRED_TYPE && twin == NULL)
		return false;
	if (remedy == REMEDY_INFERRED_TYPE)
		parseTypeString(twin->type, &type, &typmod, 0);
	if ((remedy == REMEDY_INFERRED_TYPE || remedy == REMEDY_NUMERIC) &&
		!is_widening(declared->type, type) &&
		!(declared->type == NUMERICOID && remedy == REMEDY_NUMERIC))
		return false;

	column->attribute.atttypid = type;
	column->attribute.atttypmod = typmod;
	column->options = column->is_missing ? options_with(options, "optional", "true") : options;
	return true;
}

/* Returns false once no column is left that has a misfit and a remedy. */
static bool
try_next_remedies(Evolution *evolution)
{
	bool has_changed = false;
	ListCell *cell;

	for (int i = 0; i < evolution->table->column_count; i++)
	{
		const TrialColumn *column = list_nth(evolution->trial->columns, i);
		Remedy *remedy = &evolution->remedies[i];
		bool is_applied = false;

		/* A domain is a rule that the owner has laid down, as a constraint is. */
		if (!column->has_misfit || get_typtype(evolution->table->columns[i].type) == TYPTYPE_DOMAIN)
			continue;
		while (!is_applied && *remedy < REMEDY_TEXT)
			is_applied = apply_remedy(evolution, i, ++*remedy);
		has_changed |= is_applied;
	}
	for_each_from (cell, evolution->trial->columns, evolution->table->column_count)
	{
		TrialColumn *column = lfirst(cell);

		if (!column->has_misfit || column->attribute.atttypid == TEXTOID)
			continue;
		column->attribute.atttypid = TEXTOID;
		column->attribute.atttypmod = -1;
		has_changed = true;
	}
	return has_changed;
}

Datum
csv_spark_evolve(PG_FUNCTION_ARGS)
{
	Table *table = open_own_source(PG_GETARG_OID(0));
	Evolution evolution = {.table = table,
						   .trial = trial_create(table),
						   .twins = palloc0(table->column_count * sizeof(InferredColumn *)),
						   .remedies = palloc0(table->column_count * sizeof(Remedy))};

	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
	table_close(table->relation, NoLock);
	trial_read_heads(evolution.trial);
	evolution.inferred = infer_again(&evolution);
	if (evolution.inferred == NULL)
		return (Datum) 0;

	for (int i = 0; i < table->column_count; i++)
	{
		TrialColumn *column = list_nth(evolution.trial->columns, i);

		column->is_missing &= !table->columns[i].settings->optional;
		if (column->is_missing)
			column->options = options_with(column->options, "optional", "true");
	}
	find_twins(&evolution);
	add_new_columns(&evolution);
	do
		trial_read_values(evolution.trial);
	while (try_next_remedies(&evolution));

	alterations_return((ReturnSetInfo *) fcinfo->resultinfo, table, evolution.trial);
	return (Datum) 0;
}
