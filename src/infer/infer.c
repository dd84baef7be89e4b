/*
 * infer.c
 *		Turns what the files show into columns, with their names and the options that they need.
 */
#include "postgres.h"

#include "catalog/heap.h"
#include "commands/defrem.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "layout/names.h"
#include "scan/table.h"
#include "infer/infer.h"
#include "infer/naming.h"
#include "infer/column_search.h"
#include "infer/type_result.h"

static char *
for_server(const char *text)
{
	return text_for_server(text, strlen(text));
}

static bool
is_null_marker(const Settings *settings, const char *text)
{
	ListCell *cell;

	foreach (cell, settings->values.null_values)
		if (strcmp(lfirst(cell), text) == 0)
			return true;
	return false;
}

/* Names that are equal in any letter case each get their index. */
static char **
spark_names(const FoundTable *table)
{
	int count = list_length(table->columns);
	char **names = palloc(count * sizeof(char *));
	char **folded = palloc(count * sizeof(char *));

	for (int i = 0; i < count; i++)
	{
		const FoundColumn *column = list_nth(table->columns, i);
		const char *header = column->header;

		if (header == NULL || (column->position > 0 && is_null_marker(table->settings, header)))
			header = "";
		names[i] = name_storable(header);
		folded[i] = name_fold_case(names[i]);
	}
	for (int i = 0; i < count; i++)
	{
		bool repeated = false;

		CHECK_FOR_INTERRUPTS();
		for (int other = 0; other < count && !repeated; other++)
			repeated = other != i && strcmp(folded[other], folded[i]) == 0;
		if (names[i][0] == '\0' || repeated)
			names[i] = psprintf("%s%d", names[i][0] == '\0' ? "_c" : names[i], i);
	}
	return names;
}

static char **
snake_case_names(const FoundTable *table)
{
	char **names = palloc(list_length(table->columns) * sizeof(char *));

	for (int i = 0; i < list_length(table->columns); i++)
	{
		const FoundColumn *column = list_nth(table->columns, i);

		names[i] = name_snake_case(column->header != NULL ? column->header : "");
		if (names[i][0] == '\0')
			names[i] = psprintf("_c%d", i);
	}
	return names;
}

/* Would a column of this name be refused, or take no field? */
static bool
is_special_name(const Settings *settings, const char *name)
{
	ColumnRole role = column_role_of(settings, for_server(name));

	/* Spark does make such a column its corrupt-record column. */
	if (role == COLUMN_CORRUPT_RECORD)
		return settings->lossless_inference;
	return role != COLUMN_DATA || SystemAttributeByName(name) != NULL;
}

/* Valid and distinct names.  A header that needs no change has the first claim to its own. */
static char **
choose_names(const FoundTable *table)
{
	const Settings *settings = table->settings;
	int count = list_length(table->columns);
	char **names = settings->lossless_inference ? snake_case_names(table) : spark_names(table);
	bool *settled = palloc(count * sizeof(bool));
	HTAB *taken = name_set_create();

	for (int i = 0; i < count; i++)
	{
		const char *header = ((FoundColumn *) list_nth(table->columns, i))->header;

		if (is_special_name(settings, names[i]))
			names[i] = psprintf("%s_", names[i]);
		settled[i] = header != NULL && strcmp(header, names[i]) == 0 && name_take(taken, names[i]);
	}
	for (int i = 0; i < count; i++)
		if (!settled[i])
			names[i] = name_take_nearest(taken, names[i]);
	return names;
}

/* Would a scan find the column's field or folder, and no other, by this name alone? */
static bool
name_finds_column(const FoundTable *table, const FoundColumn *column, const char *name)
{
	ListCell *cell;

	if (strcmp(name, column->header) == 0)
		return true;
	if (column->is_partition || !table->settings->match_by_name)
		return strcmp(name_fold_case(name), name_fold_case(column->header)) == 0;

	foreach (cell, table->columns)
		if (lfirst(cell) != column && strcmp(((FoundColumn *) lfirst(cell))->key, column->key) == 0)
			return false;
	return column->key[0] != '\0' && strcmp(name_loose_key(name), column->key) == 0;
}

static List *
position_option(const FoundTable *table, const FoundColumn *column)
{
	if (column->moves || column->file_count < table->file_count)
		ereport(ERROR,
				(errcode(ERRCODE_AMBIGUOUS_COLUMN),
				 errmsg("column \"%s\" of \"%s\" cannot be found in every file",
						for_server(column->header), store_display_path(table->settings->path)),
				 errdetail("Its name is empty, repeated or not valid in this database, and it is "
						   "not field %d of every file.",
						   column->position),
				 errhint("Declare the columns that you need, or make a table for each layout.")));
	return inferred_option_add(NIL, "position", psprintf("%d", column->position));
}

/* Spark's scan gives a partition column no field, so one that has a field would shift the rest. */
static bool
partition_shifts_fields(const FoundTable *table)
{
	ListCell *cell;

	foreach (cell, table->columns)
	{
		const FoundColumn *column = lfirst(cell);

		if (column->is_partition && column->position > 0)
			return !table->settings->recognize_layout && !table->settings->match_by_name;
	}
	return false;
}

/* The options by which a scan finds the column. */
static List *
placing_options(const FoundTable *table, const FoundColumn *column, const char *name)
{
	const Settings *settings = table->settings;
	bool by_name = settings->match_by_name && !column->is_partition;
	bool can_be_named;
	List *options = NIL;

	if (!column->is_partition && partition_shifts_fields(table))
		return position_option(table, column);
	if (column->header == NULL ||
		!(by_name || column->is_partition || settings->check_header_in_order))
		return NIL;

	can_be_named =
		column->header[0] != '\0' && strcmp(name_storable(column->header), column->header) == 0;
	if (by_name && (!can_be_named || column->has_twin))
		return position_option(table, column);

	if (can_be_named && !name_finds_column(table, column, name))
		options = inferred_option_add(options, "columnName", for_server(column->header));
	if (by_name && column->file_count < table->file_count)
		options = inferred_option_add(options, "optional", "true");
	return options;
}

static InferredColumn *
describe_column(const FoundTable *table, FoundColumn *found, const char *name)
{
	InferredColumn *column = palloc(sizeof(InferredColumn));
	InferredType *inferred = &found->inferred;
	TypeResult result;

	column->name = for_server(name);
	column->header = found->header != NULL ? for_server(found->header) : NULL;
	column->options = placing_options(table, found, name);

	if (column_role_of(table->settings, column->name) == COLUMN_CORRUPT_RECORD)
		*inferred =
			(InferredType){.kind = INFERRED_TEXT, .reason = "it is the corrupt-record column"};
	else if (!table->settings->infer_schema && !found->is_partition)
		*inferred = (InferredType){.kind = INFERRED_TEXT, .reason = "inferSchema is off"};

	result = inferred_type_finish(table->settings, inferred);
	column->type = result.type;
	column->reason = result.reason;
	column->options = list_concat(column->options, result.options);
	return column;
}

InferredSchema *
infer_schema(const Settings *settings, bool missing_ok)
{
	FileSource *source = file_source_open(settings, GetUserId(), GetUserId());
	FileList *listing = files_list(source, NULL, NULL);
	FoundTable *table = find_columns(source, listing);
	InferredSchema *schema = palloc0(sizeof(InferredSchema));
	bool has_fields =
		table->columns != NIL && ((FoundColumn *) linitial(table->columns))->position > 0;
	char **names;

	if (!has_fields && missing_ok)
		return NULL;

	/* Of empty files, Spark makes a table without columns. */
	if (listing->count == 0 || (!has_fields && settings->lossless_inference))
		ereport(
			ERROR,
			(errcode(ERRCODE_FDW_COLUMN_NAME_NOT_FOUND),
			 errmsg("found no columns in \"%s\"", store_display_path(settings->path)),
			 listing->count == 0
				 ? errdetail("There is no file to infer them from.")
				 : errdetail("Every file is empty, or has only lines that are skipped."),
			 errhint(
				 "Check the path%s, or declare the columns.",
				 listing->count == 0
					 ? " and the options that choose among its files, such as pathGlobFilter, memberFilter and requireMarker"
					 : "")));

	names = choose_names(table);
	for (int i = 0; i < list_length(table->columns); i++)
		schema->columns =
			lappend(schema->columns, describe_column(table, list_nth(table->columns, i), names[i]));
	if (table->has_header && settings->header == CHOICE_UNSET)
		schema->options = inferred_option_add(NIL, "header", "true");
	schema->options = list_concat(schema->options, table->layout_options);
	return schema;
}

char *
options_sql(List *options)
{
	StringInfoData sql;
	ListCell *cell;

	initStringInfo(&sql);
	foreach (cell, options)
	{
		DefElem *option = lfirst(cell);

		appendStringInfo(&sql, "%s%s %s", sql.len > 0 ? ", " : "",
						 quote_identifier(option->defname),
						 quote_literal_cstr(defGetString(option)));
	}
	return psprintf("OPTIONS (%s)", sql.data);
}

char *
inferred_column_sql(const InferredColumn *column)
{
	return psprintf("%s %s %s", quote_identifier(column->name), column->type,
					column->options != NIL ? options_sql(column->options) : "");
}
