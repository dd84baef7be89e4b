/*
 * value_hints.c
 *		Turns what would accept a value into a statement that can be pasted.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "scan/value_hints.h"
#include "values/convert.h"
#include "values/number/number_syntax.h"
#include "values/text.h"

/* So many rows are searched for the order of day and month in other columns. */
#define ORDER_SAMPLE_ROWS 100

/* Too weak a sign to read a column by, but the best guess for a hint. */
static Spelling
order_in_any_field(const FileSequence *sequence, Converter *converter)
{
	Selection rows = records_batch(sequence->records)->rows;
	CsvField fields[MAX_BATCH_ROWS];

	rows.count = Min(rows.count, ORDER_SAMPLE_ROWS);
	for (int field = 0; field < sequence->layout->field_count; field++)
	{
		CHECK_FOR_INTERRUPTS();
		records_fetch(sequence->records, field, &rows, fields);
		for (int i = 0; i < rows.count; i++)
		{
			Spelling order = converter_evidence(converter, text_repair(fields[rows.rows[i]]));

			if (order != SPELLING_NO_EVIDENCE)
				return order;
		}
	}
	return SPELLING_NO_EVIDENCE;
}

ConvertProblem
value_problem(const Columns *columns, int column, int row)
{
	const ColumnFiller *filler = &columns->fillers[column];
	Mark separator = columns->sequence->layout->shape.dialect.sep;
	CsvField field = columns_field(columns, column, row);
	ConvertProblem problem = converter_explain(filler->converter, field, filler->spelling);

	/* Files have semicolons because their numbers have a decimal comma. */
	if (problem.guesses_mark && separator.len == 1 && separator.text[0] == ';')
		problem.option_value = COMMA_LOCALE;

	if (problem.guesses_order && filler->spelling == SPELLING_NO_EVIDENCE &&
		order_in_any_field(columns->sequence, filler->converter) == SPELLING_MONTH_FIRST)
	{
		ConvertProblem other = converter_explain(filler->converter, field, SPELLING_MONTH_FIRST);

		if (other.option == problem.option)
			problem.option_value = other.option_value;
	}
	return problem;
}

static List *
add_change(List *changes, const TableColumn *column, const char *option, const char *value)
{
	ColumnChange *change = palloc(sizeof(ColumnChange));

	*change = (ColumnChange){column->name, option, value};
	return lappend(changes, change);
}

/* The new list replaces the one in force, so it has to include it. */
static char *
markers_with(const TableColumn *column, const char *marker)
{
	List *words = NIL;
	ListCell *cell;

	foreach (cell, column->settings->values.listed_null_values)
		words = lappend(words, text_for_server(lfirst(cell), strlen(lfirst(cell))));
	return text_array_literal(lappend(words, pstrdup(marker)));
}

/* In text, JSON or an enum the marker may be a value, and so may NaN in a float. */
static bool
would_fail_on(const TableColumn *column, CsvField marker)
{
	Oid type;

	if (column->role != COLUMN_DATA || column->not_null)
		return false;
	type = getBaseType(column->type);
	if (!type_has_own_reader(type))
		return false;
	return convert_one(converter_create(type, -1, &column->settings->values), marker,
					   SPELLING_NO_EVIDENCE, vector_create(type, 1)) == CONVERT_MALFORMED;
}

/* A file's writer has one marker for all its columns, so one statement deals with them all. */
static char *
marker_hint(const Table *table, int culprit, const char *marker)
{
	char *utf8 = pg_server_to_any(marker, (int) strlen(marker), PG_UTF8);
	CsvField field = padded_field(utf8, strlen(utf8));
	List *changes = NIL;

	for (int i = 0; i < table->column_count; i++)
	{
		const TableColumn *column = &table->columns[i];

		if (i == culprit || (OidIsValid(table->settings->table_id) && would_fail_on(column, field)))
			changes = add_change(changes, column, "nullValues", markers_with(column, marker));
	}
	return psprintf("Use %s if %s means that a value is missing%s.",
					settings_alter_columns(table->settings, changes), quote_literal_cstr(marker),
					OidIsValid(table->settings->table_id) ? "" : ", in text too");
}

char *
value_hint(const Table *table, int column, const ConvertProblem *problem, bool hides_value)
{
	const TableColumn *described = &table->columns[column];
	const char *years = "";
	List *changes;

	if (problem->null_marker != NULL)
		return hides_value ? NULL : marker_hint(table, column, problem->null_marker);
	if (problem->type != NULL)
		return psprintf("Use %s to read such values.",
						settings_alter_type(table->settings, described->name, problem->type));
	if (problem->option == NULL)
		return NULL;

	changes = add_change(NIL, described, problem->option, problem->option_value);
	if (problem->century_start != NULL)
	{
		changes = add_change(changes, described, "centuryStart", problem->century_start);
		years = psprintf(", and its years are the hundred from %s on", problem->century_start);
	}
	return psprintf("Use %s if that is how the file writes this column%s.%s",
					settings_alter_columns(table->settings, changes), years,
					problem->guesses_order ? " Check the order of day, month and year first." : "");
}
