/*
 * columns_lossless.c
 *		Our own way to find the columns: those of all the files, united by name.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "layout/names.h"
#include "infer/columns_survey.h"

/* How the fields of one header map to columns.  Most files have the header of the one before. */
typedef struct Binding
{
	List *names;
	List *columns;
} Binding;

static bool
binding_fits(const Binding *binding, const Layout *layout)
{
	if (list_length(binding->names) != layout->field_count)
		return false;
	for (int field = 0; field < layout->field_count; field++)
		if (strcmp(list_nth(binding->names, field), layout->names[field]) != 0)
			return false;
	return true;
}

/* The first column of this header or key that no other field has taken; NULL if there is none. */
static FoundColumn *
find_column(const Survey *survey, const Binding *binding, const char *text, bool by_key)
{
	ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	foreach (cell, survey->columns)
	{
		FoundColumn *column = lfirst(cell);

		if (strcmp(by_key ? column->key : column->header, text) == 0 &&
			!list_member_ptr(binding->columns, column))
			return column;
	}
	return NULL;
}

static void
report_unrelated_file(const Surveyor *surveyor)
{
	ereport(ERROR,
			(errcode(ERRCODE_FDW_COLUMN_NAME_NOT_FOUND),
			 errmsg("file \"%s\" has no column name in common with the files before it",
					store_display_path(surveyor->file->entry.path)),
			 errdetail("It has no header, or it holds another table."),
			 errhint("Leave it out with a narrower path or the option \"pathGlobFilter\", or make "
					 "a table for each file with IMPORT FOREIGN SCHEMA.")));
}

/* Matches the fields with the columns known so far, as a scan would.  False if none matches. */
static bool
bind_known_columns(const Survey *survey, const Layout *layout, Binding *binding)
{
	bool any = false;
	ListCell *cell;

	for (int field = 0; field < layout->field_count; field++)
		binding->columns =
			lappend(binding->columns, find_column(survey, binding, layout->names[field], false));

	foreach (cell, binding->columns)
	{
		if (lfirst(cell) == NULL)
		{
			char *key = name_loose_key(layout->names[foreach_current_index(cell)]);

			lfirst(cell) = key[0] == '\0' ? NULL : find_column(survey, binding, key, true);
			pfree(key);
		}
		any |= lfirst(cell) != NULL;
	}
	return any;
}

static void
bind_header(Surveyor *surveyor, Binding *binding)
{
	Survey *survey = surveyor->survey;
	const Layout *layout = surveyor->layout;

	list_free_deep(binding->names);
	list_free(binding->columns);
	*binding = (Binding){NIL, NIL};
	if (!bind_known_columns(survey, layout, binding) && survey->columns != NIL)
		report_unrelated_file(surveyor);

	for (int field = 0; field < layout->field_count; field++)
	{
		ListCell *cell = list_nth_cell(binding->columns, field);
		FoundColumn *column = lfirst(cell);

		if (column == NULL)
			lfirst(cell) = column = survey_add_column(survey, layout->names[field], field + 1);
		column->moves |= column->position != field + 1;
		for (int other = 0; other < layout->field_count && !column->has_twin; other++)
			column->has_twin =
				other != field && strcmp(layout->names[other], layout->names[field]) == 0;
		binding->names = lappend(binding->names, pstrdup(layout->names[field]));
	}
}

/* The column of each field of the open file; NIL if its records are all malformed. */
static List *
columns_of_file(Surveyor *surveyor, Binding *binding)
{
	Survey *survey = surveyor->survey;
	const Layout *layout = surveyor->layout;

	if (layout->has_header && surveyor->settings.match_by_name)
	{
		if (!binding_fits(binding, layout))
			bind_header(surveyor, binding);
		return binding->columns;
	}

	if (survey->columns == NIL)
		for (int field = 0; field < layout->field_count; field++)
			survey_add_column(survey, layout->has_header ? layout->names[field] : NULL, field + 1);
	return layout->field_count == list_length(survey->columns) ? survey->columns : NIL;
}

static const Selection *
well_formed_rows(const RecordBatch *batch, Selection *kept)
{
	int fault = 0;

	if (batch->fault_count == 0)
		return &batch->rows;

	kept->count = 0;
	for (int i = 0; i < batch->rows.count; i++)
	{
		if (fault < batch->fault_count && batch->faults[fault].row == batch->rows.rows[i])
			fault++;
		else
			kept->rows[kept->count++] = batch->rows.rows[i];
	}
	return kept;
}

/* Shows the open file's values to its columns, or only to those that are in doubt. */
static void
read_values(Surveyor *surveyor, List *columns, List *in_doubt)
{
	List *wanted = list_copy(columns);
	const RecordBatch *batch;
	Selection kept;
	ListCell *cell;

	foreach (cell, wanted)
		if (in_doubt != NIL && !list_member_ptr(in_doubt, lfirst(cell)))
			lfirst(cell) = NULL;

	while ((batch = records_next(surveyor->scan)) != NULL)
		if (!surveyor_show(surveyor, batch, well_formed_rows(batch, &kept), wanted))
			break;
	list_free(wanted);
}

/*
 * One pass over the files; in_doubt is NIL on the first.  Gives up, and returns false, at a file
 * whose header was recognised.
 */
static bool
read_files(Surveyor *surveyor, Choice header, List *in_doubt)
{
	Binding binding = {NIL, NIL};

	surveyor_start(surveyor, header);
	for (int i = 0; i < surveyor->file_count; i++)
	{
		List *columns;
		ListCell *cell;

		if (!surveyor_open(surveyor, i))
			continue;
		if (surveyor->layout->has_header && header == CHOICE_UNSET)
			return false;

		columns = columns_of_file(surveyor, &binding);
		if (in_doubt == NIL && columns != NIL)
		{
			surveyor->survey->file_count++;
			foreach (cell, columns)
				((FoundColumn *) lfirst(cell))->file_count++;
		}
		if (surveyor->settings.infer_schema)
			read_values(surveyor, columns, in_doubt);
	}
	return true;
}

static List *
take_columns_in_doubt(Survey *survey)
{
	List *in_doubt = NIL;
	ListCell *cell;

	foreach (cell, survey->columns)
	{
		FoundColumn *column = lfirst(cell);

		if (column->guess.unproven)
			in_doubt = lappend(in_doubt, column);
		column->guess.unproven = false;
		column->guess.file = NULL;
	}
	return in_doubt;
}

void
survey_lossless(Surveyor *surveyor)
{
	Survey *survey = surveyor->survey;
	Choice header = surveyor->settings.header;
	List *in_doubt;

	/* A header that shows in one file is there in all, even above words or above nothing. */
	if (!read_files(surveyor, header, NIL))
	{
		survey->columns = NIL;
		survey->file_count = 0;
		header = CHOICE_TRUE;
		read_files(surveyor, header, NIL);
	}
	survey->has_header = header == CHOICE_TRUE;

	while ((in_doubt = take_columns_in_doubt(survey)) != NIL)
		read_files(surveyor, header, in_doubt);
}
