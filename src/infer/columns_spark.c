/*
 * columns_spark.c
 *		Spark's way to find the columns: by the first record of the largest file.
 */
#include "postgres.h"

#include "infer/columns_survey.h"

static int
compare_largest_first(const void *a, const void *b)
{
	const SourceFile *left = *(const SourceFile *const *) a;
	const SourceFile *right = *(const SourceFile *const *) b;

	if (left->entry.size != right->entry.size)
		return left->entry.size > right->entry.size ? -1 : 1;
	return (left > right) - (left < right);
}

static char *
header_name(Surveyor *surveyor, int row, int field)
{
	const ValueSettings *values = &surveyor->settings.values;
	Selection one;
	CsvField name;

	one.count = 1;
	one.rows[0] = row;
	records_fetch(surveyor->scan, field, &one, surveyor->fields);
	name = surveyor->fields[row];
	if (name.len == 0 && (name.flags & CSV_FIELD_QUOTED) && values->empty_value != NULL)
		return pstrdup(values->empty_value);
	return pnstrdup(name.text, name.len);
}

/* Makes the columns from the first record, and returns a copy of its text. */
static CsvField
add_columns(Surveyor *surveyor, int row)
{
	Survey *survey = surveyor->survey;
	CsvField line = records_text(surveyor->scan, row);

	line.text = memcpy(palloc(line.len + 1), line.text, line.len);
	for (int field = 0; field < surveyor->layout->field_count; field++)
		survey_add_column(survey, survey->has_header ? header_name(surveyor, row, field) : NULL,
						  field + 1);
	return line;
}

/*
 * With multiLine, Spark leaves out the first record of each file.  Without, it leaves out the lines
 * that equal the header wherever they stand, so that a header that differs counts as data.
 */
static void
leave_out_headers(Surveyor *surveyor, const Selection *rows, bool starts_file, CsvField header,
				  Selection *kept)
{
	bool by_text = surveyor->settings.dialect.lines == LINES_CUT_IN_QUOTES;

	kept->count = 0;
	for (int i = starts_file && !by_text; i < rows->count; i++)
	{
		if (by_text)
		{
			CsvField line = records_text(surveyor->scan, rows->rows[i]);

			if (line.len == header.len && memcmp(line.text, header.text, line.len) == 0)
				continue;
		}
		kept->rows[kept->count++] = rows->rows[i];
	}
}

/* Returns false once there is nothing more to learn from any file. */
static bool
survey_file(Surveyor *surveyor, CsvField *first_record)
{
	Survey *survey = surveyor->survey;
	const RecordBatch *batch;
	bool starts_file = true;
	Selection kept;

	while ((batch = records_next(surveyor->scan)) != NULL)
	{
		if (batch->rows.count == 0)
			continue;
		if (survey->columns == NIL)
			*first_record = add_columns(surveyor, batch->rows.rows[0]);
		if (!surveyor->settings.infer_schema)
			return false;

		if (survey->has_header)
			leave_out_headers(surveyor, &batch->rows, starts_file, *first_record, &kept);
		starts_file = false;
		if (!surveyor_show(surveyor, batch, survey->has_header ? &kept : &batch->rows,
						   survey->columns))
			return false;
	}
	return true;
}

void
survey_as_spark(Surveyor *surveyor)
{
	CsvField first_record = {"", 0, 0};

	surveyor->survey->has_header = surveyor->settings.header == CHOICE_TRUE;
	surveyor_start(surveyor, CHOICE_FALSE);
	qsort(surveyor->files, surveyor->file_count, sizeof(SourceFile *), compare_largest_first);

	for (int i = 0; i < surveyor->file_count; i++)
		if (surveyor_open(surveyor, i) && !survey_file(surveyor, &first_record))
			break;
}
