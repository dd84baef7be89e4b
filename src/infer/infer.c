/*
 * infer.c
 *		Turns a survey of the files into columns, with their names and the options that they need.
 */
#include "postgres.h"

#include "catalog/heap.h"
#include "commands/defrem.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "parser/scansup.h"
#include "utils/builtins.h"

#include "layout/names.h"
#include "scan/table.h"
#include "infer/infer.h"
#include "infer/naming.h"
#include "infer/columns_survey.h"

static char *
for_server(const char *text)
{
	return text_for_server(text, strlen(text));
}

/* In lower case, so that ALTER finds the option under its unquoted name. */
static List *
add_option(List *options, const char *name, char *value)
{
	char *lower = downcase_identifier(name, (int) strlen(name), false, false);

	return lappend(options, makeDefElem(lower, (Node *) makeString(value), -1));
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
spark_names(const Survey *survey)
{
	int count = list_length(survey->columns);
	char **names = palloc(count * sizeof(char *));
	char **folded = palloc(count * sizeof(char *));

	for (int i = 0; i < count; i++)
	{
		const FoundColumn *column = list_nth(survey->columns, i);
		const char *header = column->header;

		if (header == NULL || (column->position > 0 && is_null_marker(survey->settings, header)))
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
snake_case_names(const Survey *survey)
{
	char **names = palloc(list_length(survey->columns) * sizeof(char *));

	for (int i = 0; i < list_length(survey->columns); i++)
	{
		const FoundColumn *column = list_nth(survey->columns, i);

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
choose_names(const Survey *survey)
{
	const Settings *settings = survey->settings;
	int count = list_length(survey->columns);
	char **names = settings->lossless_inference ? snake_case_names(survey) : spark_names(survey);
	bool *settled = palloc(count * sizeof(bool));
	HTAB *taken = name_set_create();

	for (int i = 0; i < count; i++)
	{
		const char *header = ((FoundColumn *) list_nth(survey->columns, i))->header;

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
name_finds_column(const Survey *survey, const FoundColumn *column, const char *name)
{
	ListCell *cell;

	if (strcmp(name, column->header) == 0)
		return true;
	if (column->is_partition || !survey->settings->match_by_name)
		return strcmp(name_fold_case(name), name_fold_case(column->header)) == 0;

	foreach (cell, survey->columns)
		if (lfirst(cell) != column && strcmp(((FoundColumn *) lfirst(cell))->key, column->key) == 0)
			return false;
	return column->key[0] != '\0' && strcmp(name_loose_key(name), column->key) == 0;
}

static List *
position_option(const Survey *survey, const FoundColumn *column)
{
	if (column->moves || column->file_count < survey->file_count)
		ereport(ERROR,
				(errcode(ERRCODE_AMBIGUOUS_COLUMN),
				 errmsg("column \"%s\" of \"%s\" cannot be found in every file",
						for_server(column->header), store_display_path(survey->settings->path)),
				 errdetail("Its name is empty, repeated or not valid in this database, and it is "
						   "not field %d of every file.",
						   column->position),
				 errhint("Declare the columns that you need, or make a table for each layout.")));
	return add_option(NIL, "position", psprintf("%d", column->position));
}

/* Spark's scan gives a partition column no field, so one that has a field would shift the rest. */
static bool
partition_shifts_fields(const Survey *survey)
{
	ListCell *cell;

	foreach (cell, survey->columns)
	{
		const FoundColumn *column = lfirst(cell);

		if (column->is_partition && column->position > 0)
			return !survey->settings->recognize_layout && !survey->settings->match_by_name;
	}
	return false;
}

/* The options by which a scan finds the column. */
static List *
placing_options(const Survey *survey, const FoundColumn *column, const char *name)
{
	const Settings *settings = survey->settings;
	bool by_name = settings->match_by_name && !column->is_partition;
	bool can_be_named;
	List *options = NIL;

	if (!column->is_partition && partition_shifts_fields(survey))
		return position_option(survey, column);
	if (column->header == NULL ||
		!(by_name || column->is_partition || settings->check_header_in_order))
		return NIL;

	can_be_named =
		column->header[0] != '\0' && strcmp(name_storable(column->header), column->header) == 0;
	if (by_name && (!can_be_named || column->has_twin))
		return position_option(survey, column);

	if (can_be_named && !name_finds_column(survey, column, name))
		options = add_option(options, "columnName", for_server(column->header));
	if (by_name && column->file_count < survey->file_count)
		options = add_option(options, "optional", "true");
	return options;
}

static InferredColumn *
describe_column(const Survey *survey, FoundColumn *found, const char *name)
{
	InferredColumn *column = palloc(sizeof(InferredColumn));
	Guess *guess = &found->guess;

	column->name = for_server(name);
	column->header = found->header != NULL ? for_server(found->header) : NULL;
	column->options = placing_options(survey, found, name);

	if (column_role_of(survey->settings, column->name) == COLUMN_CORRUPT_RECORD)
		*guess = (Guess){.kind = GUESS_TEXT, .reason = "it is the corrupt-record column"};
	else if (!survey->settings->infer_schema && !found->is_partition)
		*guess = (Guess){.kind = GUESS_TEXT, .reason = "inferSchema is off"};
	column->type = guess_finish(guess);
	column->reason = guess->reason;

	if (guess->pin.option != NULL)
	{
		char *format = for_server(guess->pin.value);

		column->options = add_option(column->options, guess->pin.option, format);

		/* The pattern is to settle the order of day and month, not to refuse other spellings. */
		if (guess->kind >= GUESS_DATE)
			column->options = add_option(column->options, "enableDateTimeParsingFallback", "true");
		column->reason = psprintf("%s, read with %s %s", column->reason, guess->pin.option,
								  quote_literal_cstr(format));
	}
	return column;
}

InferredSchema *
infer_schema(const Settings *settings, bool missing_ok)
{
	FileSource *source = file_source_open(settings, GetUserId(), GetUserId());
	FileList *listing = files_list(source, NULL, NULL);
	Survey *survey = survey_files(source, listing);
	InferredSchema *schema = palloc0(sizeof(InferredSchema));
	bool has_fields =
		survey->columns != NIL && ((FoundColumn *) linitial(survey->columns))->position > 0;
	char **names;

	if (!has_fields && missing_ok)
		return NULL;

	/* Of empty files, Spark makes a table without columns. */
	if (listing->count == 0 || (!has_fields && settings->lossless_inference))
		ereport(ERROR, (errcode(ERRCODE_FDW_COLUMN_NAME_NOT_FOUND),
						errmsg("found no columns in \"%s\"", store_display_path(settings->path)),
						listing->count == 0 ? errdetail("There is no file to infer them from.")
											: errdetail("Every file is empty."),
						errhint("Check the path, or declare the columns.")));

	names = choose_names(survey);
	for (int i = 0; i < list_length(survey->columns); i++)
		schema->columns = lappend(schema->columns,
								  describe_column(survey, list_nth(survey->columns, i), names[i]));
	if (survey->has_header && settings->header == CHOICE_UNSET)
		schema->options = add_option(NIL, "header", "true");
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
