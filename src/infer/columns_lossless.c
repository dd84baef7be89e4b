/*
 * columns_lossless.c
 *		Our own way to find the columns: those of all the files, united by name.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "layout/messages.h"
#include "layout/names.h"
#include "infer/column_search.h"
#include "infer/file_layouts.h"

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
find_column(const FoundTable *table, const Binding *binding, const char *text, bool by_key)
{
	ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	foreach (cell, table->columns)
	{
		FoundColumn *column = lfirst(cell);

		if (strcmp(by_key ? column->key : column->header, text) == 0 &&
			!list_member_ptr(binding->columns, column))
			return column;
	}
	return NULL;
}

static void
report_unrelated_file(const ColumnSearch *search)
{
	ereport(
		ERROR,
		(errcode(ERRCODE_FDW_COLUMN_NAME_NOT_FOUND),
		 errmsg("file \"%s\" has no column name in common with the files before it",
				store_display_path(search->file->entry.path)),
		 errdetail("It has no header, or it holds another table."),
		 search->file->archive != NULL
			 ? errhint("%s", member_advice(search->source.settings, search->file))
			 : errhint(
				   "Leave it out with a narrower path or the option \"pathGlobFilter\", or make "
				   "a table for each file with IMPORT FOREIGN SCHEMA.")));
}

/* Matches the fields with the columns known so far, as a scan would.  False if none matches. */
static bool
bind_known_columns(const FoundTable *table, const Layout *layout, Binding *binding)
{
	bool any = false;
	ListCell *cell;

	for (int field = 0; field < layout->field_count; field++)
		binding->columns =
			lappend(binding->columns, find_column(table, binding, layout->names[field], false));

	foreach (cell, binding->columns)
	{
		if (lfirst(cell) == NULL)
		{
			char *key = name_loose_key(layout->names[foreach_current_index(cell)]);

			lfirst(cell) = key[0] == '\0' ? NULL : find_column(table, binding, key, true);
			pfree(key);
		}
		any |= lfirst(cell) != NULL;
	}
	return any;
}

static void
bind_header(ColumnSearch *search, Binding *binding)
{
	FoundTable *table = search->table;
	const Layout *layout = search->layout;

	list_free_deep(binding->names);
	list_free(binding->columns);
	*binding = (Binding){NIL, NIL};
	if (!bind_known_columns(table, layout, binding) && table->columns != NIL)
		report_unrelated_file(search);

	for (int field = 0; field < layout->field_count; field++)
	{
		ListCell *cell = list_nth_cell(binding->columns, field);
		FoundColumn *column = lfirst(cell);

		if (column == NULL)
			lfirst(cell) = column = found_table_add_column(table, layout->names[field], field + 1);
		column->moves |= column->position != field + 1;
		for (int other = 0; other < layout->field_count && !column->has_twin; other++)
			column->has_twin =
				other != field && strcmp(layout->names[other], layout->names[field]) == 0;
		binding->names = lappend(binding->names, pstrdup(layout->names[field]));
	}
}

/* The column of each field of the open file; NIL if its records are all malformed. */
static List *
columns_of_file(ColumnSearch *search, Binding *binding)
{
	FoundTable *table = search->table;
	const Layout *layout = search->layout;

	if (layout->has_header && search->settings.match_by_name)
	{
		if (!binding_fits(binding, layout))
			bind_header(search, binding);
		return binding->columns;
	}

	if (table->columns == NIL)
		for (int field = 0; field < layout->field_count; field++)
			found_table_add_column(table, layout->has_header ? layout->names[field] : NULL,
								   field + 1);
	return layout->field_count == list_length(table->columns) ? table->columns : NIL;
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
read_values(ColumnSearch *search, List *columns, List *in_doubt)
{
	List *wanted = list_copy(columns);
	const RecordBatch *batch;
	Selection kept;
	ListCell *cell;

	foreach (cell, wanted)
		if (in_doubt != NIL && !list_member_ptr(in_doubt, lfirst(cell)))
			lfirst(cell) = NULL;

	while ((batch = records_next(search->scan)) != NULL)
		if (!column_search_show(search, batch, well_formed_rows(batch, &kept), wanted))
			break;
	list_free(wanted);
}

/* One pass over the files; in_doubt is NIL on the first. */
static void
read_files(ColumnSearch *search, List *in_doubt)
{
	Binding binding = {NIL, NIL};

	column_search_start(search, search->settings.header);
	for (int i = 0; i < search->file_count; i++)
	{
		List *columns;
		ListCell *cell;

		if (!column_search_open(search, i))
			continue;

		columns = columns_of_file(search, &binding);
		if (in_doubt == NIL && columns != NIL)
		{
			search->table->file_count++;
			foreach (cell, columns)
				((FoundColumn *) lfirst(cell))->file_count++;
		}
		if (search->settings.infer_schema)
			read_values(search, columns, in_doubt);
	}
}

static List *
take_columns_in_doubt(FoundTable *table)
{
	List *in_doubt = NIL;
	ListCell *cell;

	foreach (cell, table->columns)
	{
		FoundColumn *column = lfirst(cell);

		if (column->inferred.unproven)
			in_doubt = lappend(in_doubt, column);
		column->inferred.unproven = false;
		column->inferred.file = NULL;
	}
	return in_doubt;
}

void
find_columns_lossless(ColumnSearch *search)
{
	FoundTable *table = search->table;
	List *in_doubt;

	settle_file_layouts(search);
	table->has_header = search->settings.header == CHOICE_TRUE;
	read_files(search, NIL);
	while ((in_doubt = take_columns_in_doubt(table)) != NIL)
		read_files(search, in_doubt);
}
