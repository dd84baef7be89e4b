/*
 * faults.c
 *		Puts a malformed record into words, with a hint that can be pasted.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "scan/faults.h"
#include "scan/value_hints.h"
#include "layout/messages.h"
#include "layout/separator.h"

/* So many values tell whether most of a column's fail. */
#define SAMPLE_VALUES 100

typedef struct Account
{
	int sqlstate;
	int column;           /* -1 if no one column is to blame */
	const char *headline; /* before "in file ..." */
	const char *reason;   /* a phrase that quotes nothing that the viewer may not see */
	const char *remedy;   /* a hint at an option that would accept the record, or NULL */
	const char *advice;   /* a vaguer hint, for want of a better one; or NULL */
} Account;

static const char *
column_name(const Columns *columns, int column)
{
	return columns->table->columns[column].name;
}

static int
column_of_field(const Columns *columns, int field)
{
	for (int column = 0; field >= 0 && column < columns->table->column_count; column++)
	{
		if (columns->sequence->binding.fields[column] == field)
			return column;
	}
	return -1;
}

/* Is a separator or line end escaped in the record, or just before it? */
static bool
has_escaped_edge(const Dialect *dialect, CsvField record, bool is_first)
{
	const char *above = record.text - 2 - (record.text[-1] == '\n' && record.text[-2] == '\r');

	for (uint32 i = 0; i < record.len; i++)
	{
		if (record.text[i] == '\\' && (++i == record.len || record.text[i] == dialect->sep.text[0]))
			return true;
	}
	return !is_first && *above == '\\';
}

/* Even a writer that escapes no quote ends a quoted field with one. */
static bool
ends_field_with_quote(const Dialect *dialect, CsvField text)
{
	for (uint32 i = 0; i < text.len; i++)
	{
		if (text.text[i] == dialect->quote.text[0] &&
			(i + 1 == text.len || text.text[i + 1] == dialect->sep.text[0]))
			return true;
	}
	return false;
}

static const char *
remedy_for_shape(const Columns *columns, const RecordFault *fault)
{
	const Settings *settings = columns->table->settings;
	const Layout *layout = columns->sequence->layout;
	const Dialect *dialect = &layout->shape.dialect;
	CsvField text = records_text(columns->sequence->records, fault->row);
	bool is_first = records_line(columns->sequence->records, fault->row) == layout->data_line;

	if (fault->oddity == CSV_BAD_ESCAPE)
		return option_hint(settings, "backslashEscapes", "false", "if backslashes are plain text");
	if (fault->oddity == CSV_STRAY_QUOTE || fault->oddity == CSV_UNCLOSED_QUOTE)
	{
		if (dialect->recognize_escape && memmem(text.text, text.len, "\\\"", 2) != NULL)
			return option_hint(settings, "escape", "\\", "if a backslash escapes quotes");
		if (dialect->sep.text[0] < ' ' &&
			(!layout->shape.quotes_fields ||
			 (fault->oddity == CSV_STRAY_QUOTE && !ends_field_with_quote(dialect, text))))
			return option_hint(settings, "quote", "", "if quotes are plain text");
		return fault->oddity == CSV_UNCLOSED_QUOTE
				   ? NULL
				   : option_hint(settings, "unescapedQuoteHandling", "STOP_AT_DELIMITER",
								 "to read such a field as text, up to the next separator");
	}
	if (separator_precedes_spaced_quote(dialect, (Mark){text.text, text.len}))
		return option_hint(settings, "ignoreLeadingWhiteSpace", "true",
						   "if a quote after a space opens a quoted field");
	if (fault->oddity != CSV_OTHER_WIDTH)
		return NULL;
	if (!dialect->backslash_escapes && has_escaped_edge(dialect, text, is_first))
		return option_hint(settings, "backslashEscapes", "true",
						   "if the file is in the text format of COPY, MySQL or Hive");
	if (layout->max_fields == 1 && !settings_has_option(settings, "sep"))
		return option_hint(settings, "sep", dialect->sep.text[0] == '\t' ? "," : "\\t",
						   "if each line is one value");
	if (fault->field_count == 1 && is_first && !layout->has_header)
		return separator_suggest(settings, (Mark){text.text, text.len}, layout->max_fields);
	return NULL;
}

static Account
account_for_shape(const Columns *columns, const RecordFault *fault)
{
	Account account = {ERRCODE_BAD_COPY_FILE_FORMAT, column_of_field(columns, fault->faulty_field),
					   "malformed record"};

	if (fault->oddity == CSV_OTHER_WIDTH)
	{
		int expected = columns->sequence->layout->max_fields;

		account.reason = psprintf("expected %d field%s, found %d", expected,
								  expected == 1 ? "" : "s", fault->field_count);
		account.column = column_of_field(columns, fault->field_count);
	}
	else if (fault->oddity == CSV_UNCLOSED_QUOTE)
		account.reason = "a quote is not closed";
	else if (fault->oddity == CSV_LOST_SEPARATOR)
		account.reason = "quotes open in the middle of a field, as if a separator were lost";
	else if (fault->oddity == CSV_BAD_ESCAPE)
		account.reason = "a backslash stands before what cannot be escaped";
	else
		account.reason = "a quoted field has a quote that is not escaped";
	return account;
}

static Account
account_for_value(const Columns *columns, int row, Fault fault)
{
	const ColumnFiller *filler = &columns->fillers[fault.column];
	const char *name = column_name(columns, fault.column);
	ConvertProblem problem = value_problem(columns, fault.column, row);
	Account account = {problem.sqlstate, fault.column,
					   psprintf("%s value for column \"%s\"",
								fault.kind == FAULT_SPELLING ? "unclear" : "invalid", name),
					   problem.reason};

	account.remedy = value_hint(columns->table, fault.column, &problem, filler->hides_values);
	account.advice = problem.advice;
	return account;
}

static Account
account_for_generated(const Columns *columns, int row, int column)
{
	const ErrorData *error = columns_generation_error(columns, column, row);

	/* The message may quote the expression's inputs. */
	bool shows_message = error != NULL && !columns->fillers[column].hides_values;

	return (Account){error != NULL ? error->sqlerrcode : ERRCODE_DATA_EXCEPTION, column,
					 "malformed record",
					 psprintf("the generation expression fails%s%s", shows_message ? ": " : "",
							  shows_message ? error->message : "")};
}

static Account
account_for(const Columns *columns, int row, Fault fault)
{
	if (fault.kind == FAULT_SHAPE)
		return account_for_shape(columns, fault.shape);
	if (fault.kind == FAULT_REFUSED)
		return (Account){fault.refusal->sqlstate, fault.column,
						 fault.column < 0 ? "malformed record"
										  : psprintf("unfit value for column \"%s\"",
													 column_name(columns, fault.column)),
						 fault.refusal->reason, .advice = fault.refusal->advice};
	if (fault.kind == FAULT_GENERATED)
		return account_for_generated(columns, row, fault.column);
	if (fault.kind == FAULT_NULL)
		return (Account){
			ERRCODE_NOT_NULL_VIOLATION, fault.column,
			psprintf("null value for column \"%s\"", column_name(columns, fault.column)),
			"the column is NOT NULL"};
	if (fault.kind == FAULT_CHECK)
	{
		const Bitmapset *checked = fault.check->columns;

		return (Account){ERRCODE_CHECK_VIOLATION,
						 bms_num_members(checked) == 1 ? bms_singleton_member(checked) : -1,
						 "malformed record",
						 psprintf("check constraint \"%s\" is violated", fault.check->name)};
	}
	return account_for_value(columns, row, fault);
}

MalformedRecord
fault_describe(const Columns *columns, int row, Fault fault)
{
	RecordScan *records = columns->sequence->records;
	Account account = account_for(columns, row, fault);
	CsvField text = records_text(records, row);
	const char *blamed = fault.kind == FAULT_REFUSED ? fault.refusal->column_name : NULL;

	return (MalformedRecord){columns->sequence->file,
							 records_line(records, row),
							 account.column >= 0 ? column_name(columns, account.column) : blamed,
							 account.reason,
							 text_for_server(text.text, text.len),
							 .is_about_value = fault.kind == FAULT_VALUE};
}

/* The column's value in quotes, after a space; empty if there is none for this viewer. */
static const char *
shown_value(const Columns *columns, int column, int row)
{
	CsvField field;

	if (column < 0 || !columns_takes_field(columns, column) ||
		columns->fillers[column].hides_values)
		return "";
	field = columns_field(columns, column, row);
	return psprintf(" \"%s\"", clip_text(field.text, field.len));
}

static char *
detail_of(const Columns *columns, int row, Fault fault, const Account *account)
{
	StringInfoData detail;
	CsvField text = records_text(columns->sequence->records, row);

	if (fault.kind == FAULT_VALUE || fault.kind == FAULT_SPELLING ||
		(fault.kind == FAULT_REFUSED && fault.column >= 0))
		return psprintf("The value%s is %s.", shown_value(columns, fault.column, row),
						account->reason);

	initStringInfo(&detail);
	appendStringInfo(&detail, "%c%s", pg_ascii_toupper(account->reason[0]), account->reason + 1);
	if (account->column >= 0 && fault.kind != FAULT_NULL)
		appendStringInfo(&detail, ", at column \"%s\"", column_name(columns, account->column));
	appendStringInfoChar(&detail, '.');

	if (may_see_records(columns->table->settings->table_id, columns->sequence->request->viewer_id))
		appendStringInfo(&detail, " The record is: %s", clip_text(text.text, text.len));
	else if (fault.kind == FAULT_CHECK && *shown_value(columns, account->column, row) != '\0')
		appendStringInfo(&detail, " The value is%s.", shown_value(columns, account->column, row));
	return detail.data;
}

/* The hint for a record that the file's layout explains, whatever its values; else NULL. */
static const char *
remedy_for_layout(const Columns *columns, int row, Fault fault)
{
	const Settings *settings = columns->table->settings;
	RecordScan *records = columns->sequence->records;
	CsvField text = records_text(records, row);
	bool is_short = fault.kind == FAULT_SHAPE && fault.shape->oddity == CSV_OTHER_WIDTH &&
					fault.shape->field_count < columns->sequence->layout->fewest_fields;
	const char *remedy;

	if (fault.kind != FAULT_VALUE && fault.kind != FAULT_SHAPE && fault.kind != FAULT_NULL)
		return NULL;

	/* A footer's pattern quotes the record. */
	remedy =
		records_advise(records, row, is_short,
					   may_see_records(settings->table_id, columns->sequence->request->viewer_id));
	if (remedy == NULL && settings->dialect.comment.len == 0 && text.len > 1 &&
		text.text[0] == '#' && (text.text[1] == ' ' || text.text[1] == '#'))
		return option_hint(settings, "comment", "#", "if lines that start with # are not data");
	return remedy;
}

/* The hint for this record's own trouble. */
static const char *
remedy_for(const Columns *columns, Fault fault, const Account *account)
{
	const char *remedy =
		fault.kind == FAULT_SHAPE ? remedy_for_shape(columns, fault.shape) : account->remedy;

	if (remedy == NULL)
		remedy = account->advice;
	if (remedy == NULL)
		remedy = "";
	if (fault.kind == FAULT_VALUE && OidIsValid(columns->table->settings->table_id))
		return psprintf("%s If the files have changed, csv_spark_evolve() gives the statements "
						"that make the table fit them.",
						remedy);
	return remedy;
}

/* Then the cause lies in the table or its options, and a mode would only hide it. */
static bool
most_records_fail(const Columns *columns, Fault fault)
{
	const RecordBatch *batch = records_batch(columns->sequence->records);
	int count = Min(batch->rows.count, SAMPLE_VALUES);
	const ColumnFiller *filler;
	ValueVector *scratch;
	Oid type;
	int failures = 0;

	if (batch->rows.count < 2)
		return false;
	if (batch->fault_count * 2 > batch->rows.count)
		return true;
	if (fault.kind != FAULT_VALUE || !columns_takes_field(columns, fault.column))
		return false;

	/* The input functions of other types might throw. */
	type = getBaseType(columns->table->columns[fault.column].type);
	if (vector_kind_of(type) == VECTOR_DATUM)
		return false;
	filler = &columns->fillers[fault.column];
	scratch = vector_create(type, 1);
	for (int i = 0; i < count; i++)
		failures += convert_one(filler->converter,
								columns_field(columns, fault.column, batch->rows.rows[i]),
								SPELLING_NO_EVIDENCE, scratch) == CONVERT_MALFORMED;
	return failures * 2 > count;
}

/* How the mode could let the query go on. */
static const char *
mode_advice(const Columns *columns, Fault fault, bool over_limit)
{
	const Table *table = columns->table;
	const Settings *settings = table->settings;

	/* The table itself reads such a record well, so csv_spark_rejects would not list it. */
	if (fault.kind == FAULT_REFUSED && !over_limit)
		return "";
	if (fault.kind == FAULT_SPELLING)
		return settings_spark_advice(settings);
	if (over_limit)
		return psprintf(
			" %s %s",
			option_hint(settings, "rejectLimit",
						psprintf("%lld", (long long) Max(settings->reject_limit.count, 1) * 10),
						"to allow more malformed records"),
			table_rejects_advice(table));
	if (most_records_fail(columns, fault))
		return psprintf(
			" Most records fail here, so compare the table with what csv_spark_schema() finds.%s",
			table->mode == MODE_UNSET ? settings_spark_advice(settings) : "");
	if (table->mode != MODE_UNSET)
		return psprintf(" %s %s",
						option_hint(settings, "mode", "DROPMALFORMED", "to leave out such records"),
						table_rejects_advice(table));
	return psprintf(" %s %s%s",
					option_hint(settings, "mode", "DROPMALFORMED",
								"to leave out such records, mode 'PERMISSIVE' to keep them with "
								"NULLs, or mode 'FAILFAST' to stop at them"),
					table_rejects_advice(table), settings_spark_advice(settings));
}

static const char *
hint_for(const Columns *columns, int row, Fault fault, const Account *account, bool over_limit)
{
	const Table *table = columns->table;
	const char *layout_fix = over_limit ? NULL : remedy_for_layout(columns, row, fault);

	/* A mode would keep a title that happens to fit, or lose the very values that a fix reads. */
	if (layout_fix != NULL)
		return table->mode == MODE_UNSET ? with_spark_advice(table->settings, layout_fix)
										 : layout_fix;
	if (fault.kind == FAULT_VALUE && account->remedy != NULL)
		return remedy_for(columns, fault, account);
	return psprintf("%s%s", over_limit ? "" : remedy_for(columns, fault, account),
					mode_advice(columns, fault, over_limit));
}

void
fault_raise(const Columns *columns, int row, Fault fault, bool over_limit)
{
	const Table *table = columns->table;
	Account account = account_for(columns, row, fault);
	char *detail = detail_of(columns, row, fault, &account);
	const char *hint = hint_for(columns, row, fault, &account, over_limit);

	if (over_limit)
	{
		detail = psprintf("More records are malformed than rejectLimit, which is %lld, allows. %s",
						  (long long) table->settings->reject_limit.count, detail);
	}
	hint += hint[0] == ' ';
	raise_file_fault(columns->sequence->file, records_line(columns->sequence->records, row),
					 account.sqlstate, account.headline, detail, hint[0] != '\0' ? hint : NULL);
}

void
malformed_record_put(const MalformedRecord *record, Tuplestorestate *rows, TupleDesc row_type)
{
	bool nulls[] = {false, false, record->column_name == NULL, false, false};
	Datum values[] = {
		CStringGetTextDatum(store_display_path(record->file->entry.path)),
		Int64GetDatum(record->line),
		record->column_name != NULL ? CStringGetTextDatum(record->column_name) : (Datum) 0,
		CStringGetTextDatum(record->reason),
		CStringGetTextDatum(record->text),
	};

	tuplestore_putvalues(rows, row_type, values, nulls);
}
