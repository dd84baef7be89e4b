/*
 * records.c
 *		The data records of one file, a batch at a time, as fields of text.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "csv/recognize.h"
#include "layout/conventions.h"
#include "layout/messages.h"
#include "scan/records.h"

struct RecordScan
{
	const Settings *settings;
	const ExpectedColumns *expected; /* NULL without a table */
	int batch_rows;
	bool counts_lines;
	bool doubts_quotes; /* no option says what they are */
	MemoryContext context;
	Cursor *cursor;
	FormatEvidence *evidence; /* made when first needed */

	/* Files tend to start alike, so the last header that was worked out is kept for the next. */
	MemoryContext layout_context;
	MemoryContext known_context;
	const Layout *known;
	const char *encoding;

	bool has_more_blocks;
	int first; /* the batch's row 0, as a record of the block */
	int next;  /* the first record after the batch */
	int next_odd;
	int64 file_rows; /* in this file's batches so far */
	RecordBatch batch;
	RecordCounts counts;
};

typedef enum Verdict
{
	RECORD_IS_DATA,
	RECORD_IS_SKIPPED,
	RECORD_IS_FAULTY,
	RECORD_FAILS_FILE
} Verdict;

RecordScan *
records_create(FileSource *source, const ExpectedColumns *expected, int batch_rows,
			   bool counts_lines)
{
	RecordScan *scan = palloc(sizeof(RecordScan));

	/* The batch is large, and is filled before it is read. */
	memset(scan, 0, offsetof(RecordScan, batch));
	scan->counts = (RecordCounts){0};
	scan->settings = source->settings;
	scan->expected = expected;
	scan->batch_rows = batch_rows;
	scan->counts_lines = counts_lines;
	scan->doubts_quotes = source->settings->recognize_layout &&
						  !settings_has_option(source->settings, "quote") &&
						  !settings_has_option(source->settings, "multiLine");
	scan->context = CurrentMemoryContext;
	scan->cursor = cursor_create(source);
	scan->layout_context =
		AllocSetContextCreate(scan->context, "csv_spark_fdw layout", ALLOCSET_DEFAULT_SIZES);
	scan->known_context =
		AllocSetContextCreate(scan->context, "csv_spark_fdw layout", ALLOCSET_DEFAULT_SIZES);
	return scan;
}

RecordScan *
records_create_untyped(FileSource *source)
{
	return records_create(source, NULL, MAX_BATCH_ROWS, false);
}

void
records_close(RecordScan *scan)
{
	cursor_close(scan->cursor);
	if (scan->evidence != NULL)
		format_evidence_forget(scan->evidence);
	scan->has_more_blocks = false;
}

/* What fails the query in every mode. */
static bool
fails_file(const Settings *settings, CsvOddity oddity)
{
	return oddity == CSV_TOO_MANY_COLUMNS || oddity == CSV_FIELD_TOO_LONG ||
		   oddity == CSV_OTHER_ESCAPE ||
		   (oddity == CSV_STRAY_QUOTE && settings->dialect.stray_quotes == STRAY_RAISE_ERROR);
}

static void
raise_oddity(const RecordScan *scan, CsvOddity oddity, int64 line)
{
	const Settings *settings = scan->settings;
	const Dialect *dialect = &settings->dialect;
	const SourceFile *file = scan->cursor->window.file;

	if (oddity == CSV_TOO_MANY_COLUMNS)
		raise_file_fault(
			file, line, ERRCODE_TOO_MANY_COLUMNS, "too many fields",
			psprintf("The record has more than maxColumns, which is %d.", dialect->max_columns),
			option_hint(settings, "maxColumns",
						psprintf("%d", (int) Min(dialect->max_columns * 10LL, PG_INT32_MAX)),
						"to allow more"));
	if (oddity == CSV_FIELD_TOO_LONG)
		raise_file_fault(
			file, line, ERRCODE_PROGRAM_LIMIT_EXCEEDED, "field too long",
			psprintf("A field has more characters than maxCharsPerColumn, which is %d.",
					 dialect->max_chars_per_column),
			option_hint(settings, "maxCharsPerColumn", "-1", "to lift the limit"));
	if (oddity == CSV_OTHER_ESCAPE)
	{
		bool was_backslash = scan->cursor->layout->shape.escape == CSV_ESCAPE_BACKSLASH;

		raise_file_fault(
			file, line, ERRCODE_BAD_COPY_FILE_FORMAT, "mixed ways of escaping quotes",
			was_backslash
				? "This record doubles its quotes, while an earlier one has backslashes."
				: "This record has backslashes before quotes, while an earlier one does not.",
			option_hint(settings, "escape",
						was_backslash ? "\\" : pnstrdup(dialect->quote.text, dialect->quote.len),
						"to treat such records as malformed"));
	}
	raise_file_fault(file, line, ERRCODE_BAD_COPY_FILE_FORMAT, "unescaped quote",
					 "A quoted field has a quote that is not escaped.",
					 option_hint(settings, "unescapedQuoteHandling", "STOP_AT_CLOSING_QUOTE",
								 "to keep such quotes as text"));
}

/* In a one-column file, an empty line is how most writers spell NULL. */
static bool
blank_is_data(const RecordScan *scan)
{
	return scan->settings->recognize_layout && scan->cursor->layout->shape.width == 1;
}

static Layout *
recognize_layout(RecordScan *scan)
{
	Cursor *cursor = scan->cursor;
	MemoryContext caller;
	Layout *layout;

	MemoryContextReset(scan->layout_context);
	caller = MemoryContextSwitchTo(scan->layout_context);
	layout = layout_recognize(&cursor->window, cursor->splitter, scan->expected, scan->known);
	MemoryContextSwitchTo(caller);

	if (!layout->repeats_known)
	{
		MemoryContext spare = scan->known_context;

		scan->known = layout;
		scan->known_context = scan->layout_context;
		scan->layout_context = spare;
	}
	return layout;
}

static const Layout *
open_file(RecordScan *scan, const SourceFile *file, int64 read_ahead_end)
{
	Cursor *cursor = scan->cursor;
	Layout *layout;

	records_close(scan);
	if (!cursor_open(cursor, file, read_ahead_end))
		return NULL;

	layout = cursor->layout = recognize_layout(scan);
	scan->encoding = stream_encoding(cursor->window.stream);
	layout->shape.drops_repeats = true;
	layout->shape.blank_is_data = blank_is_data(scan);
	if (blank_is_data(scan))
		window_trim_empty_lines(&cursor->window);
	if (layout->has_header && !scan->counts_lines &&
		fails_file(scan->settings, layout->choice.record->oddity))
		raise_oddity(scan, layout->choice.record->oddity, layout->title_lines + 1);

	/* An empty file lacks its footer too. */
	scan->has_more_blocks = !layout->is_empty || scan->settings->footer != NULL;
	scan->file_rows = 0;
	return layout;
}

const Layout *
records_open(RecordScan *scan, const SourceFile *file)
{
	const Layout *layout = open_file(scan, file, PG_INT64_MAX);

	scan->counts.files += layout != NULL;
	return layout;
}

const Layout *
records_open_unit(RecordScan *scan, const SourceFile *file, const WorkUnit *unit)
{
	Cursor *cursor = scan->cursor;

	if (unit->number > 0 && relay_file_is_taken(unit))
		return NULL;
	if (cursor->layout == NULL || cursor->window.file != file)
		open_file(scan, file, unit->number == 0 ? unit->end : HEAD_SIZE);
	scan->counts.files += unit->number == 0;

	/* Whether a blank line is a NULL depends on all that follows it. */
	if (unit->number == 0 &&
		(cursor->layout->is_empty || blank_is_data(scan) ||
		 !(unit->checkpoint ? stream_can_resume : stream_can_seek)(cursor->window.stream)))
	{
		relay_take_file(unit);
		cursor->window.read_ahead_end = PG_INT64_MAX;
		return cursor->layout;
	}

	if (!cursor_read_unit(cursor, unit))
		return NULL;
	scan->has_more_blocks = true;
	scan->next = scan->next_odd = 0;
	return cursor->layout;
}

/* Under minFields, only its line end tells a short row from the place where a file was cut. */
static bool
may_be_cut_short(const RecordScan *scan, const CsvOddRecord *odd)
{
	const Cursor *cursor = scan->cursor;

	return odd->field_count < cursor->layout->min_fields &&
		   odd->record + 1 == cursor->block->record_count &&
		   csv_final_ending(&cursor->layout->shape.dialect, cursor->text,
							cursor->block->consumed) == 0;
}

static Verdict
verdict_on_oddity(const RecordScan *scan, const CsvOddRecord *odd)
{
	if (odd->oddity == CSV_BLANK)
		return blank_is_data(scan) ? RECORD_IS_DATA : RECORD_IS_SKIPPED;
	if (odd->oddity == CSV_ONLY_SEPARATORS || odd->oddity == CSV_HEADER_COPY)
		return RECORD_IS_SKIPPED;
	if (scan->counts_lines ||
		(layout_allows(scan->cursor->layout, odd) && !may_be_cut_short(scan, odd)))
		return RECORD_IS_DATA;
	return fails_file(scan->settings, odd->oddity) ? RECORD_FAILS_FILE : RECORD_IS_FAULTY;
}

static void
select_range(Selection *selection, int from, int to)
{
	static uint16 every_row[MAX_BATCH_ROWS];

	if (unlikely(every_row[1] == 0))
		for (int row = 0; row < MAX_BATCH_ROWS; row++)
			every_row[row] = (uint16) row;
	memcpy(selection->rows + selection->count, every_row + from, (to - from) * sizeof(uint16));
	selection->count += to - from;
}

/* Sorts the next records into data and faults.  A fault of the file ends the batch before it. */
static void
fill_batch(RecordScan *scan)
{
	const CsvBlock *block = scan->cursor->block;
	RecordBatch *batch = &scan->batch;
	int unselected = 0;

	scan->first = scan->next;
	batch->row_count = Min(scan->batch_rows, block->record_count - scan->first);
	batch->rows.count = batch->fault_count = 0;

	for (; scan->next_odd < block->odd_count; scan->next_odd++)
	{
		const CsvOddRecord *odd = &block->odd[scan->next_odd];
		int row = odd->record - scan->first;
		Verdict verdict;

		if (row >= batch->row_count)
			break;
		verdict = verdict_on_oddity(scan, odd);
		if (verdict == RECORD_FAILS_FILE)
		{
			if (row == 0)
				raise_oddity(scan, odd->oddity, records_line(scan, 0));
			batch->row_count = row;
			break;
		}
		if (verdict == RECORD_IS_FAULTY)
			batch->faults[batch->fault_count++] =
				(RecordFault){(uint16) row, odd->oddity, odd->field_count, odd->faulty_field};
		if (verdict == RECORD_IS_SKIPPED)
		{
			select_range(&batch->rows, unselected, row);
			unselected = row + 1;
		}
	}
	select_range(&batch->rows, unselected, batch->row_count);
	scan->next += batch->row_count;
}

static int
compare_faults(const void *left, const void *right)
{
	return ((const RecordFault *) left)->row - ((const RecordFault *) right)->row;
}

/*
 * Where every record ends in spare separators, a value after them means that the row has shifted.
 */
static void
check_spare_fields(RecordScan *scan)
{
	const Layout *layout = scan->cursor->layout;
	RecordBatch *batch = &scan->batch;
	bool is_faulty[MAX_BATCH_ROWS] = {0};
	CsvField fields[MAX_BATCH_ROWS];

	for (int i = 0; i < batch->fault_count; i++)
		is_faulty[batch->faults[i].row] = true;

	for (int field = layout->max_fields; field < layout->shape.width; field++)
	{
		records_fetch(scan, field, &batch->rows, fields);
		for (int i = 0; i < batch->rows.count; i++)
		{
			uint16 row = batch->rows.rows[i];

			if (fields[row].len == 0 || is_faulty[row])
				continue;
			is_faulty[row] = true;
			batch->faults[batch->fault_count++] =
				(RecordFault){row, CSV_OTHER_WIDTH, field + 1, -1};
		}
	}
	qsort(batch->faults, batch->fault_count, sizeof(RecordFault), compare_faults);
}

/*
 * In a file that quotes nothing else, a quote that opens a field and an inch mark some rows on make
 * one valid value of those rows.  No mode can tell which records are meant.
 */
static void
refuse_stray_pairs(const RecordScan *scan)
{
	const Cursor *cursor = scan->cursor;
	const CsvShape *shape = &cursor->layout->shape;
	const CsvBlock *block = cursor->block;

	if ((block->lines <= block->record_count + block->dropped_records &&
		 !cursor->block_ends_file) ||
		shape->quotes_fields || shape->width < 2 || shape->dialect.quote.len != 1 ||
		shape->dialect.sep.len != 1 || shape->dialect.stray_quotes != STRAY_IS_MALFORMED ||
		shape->dialect.line_sep.len > 0 || !scan->doubts_quotes)
		return;
	for (int record = 0; record < block->record_count; record++)
	{
		int64 line = csv_record_line(cursor->splitter, record);
		bool is_last = record + 1 == block->record_count;

		if ((is_last || csv_record_line(cursor->splitter, record + 1) > line + 1) &&
			convention_may_be_stray_pair(shape, csv_record_text(cursor->splitter, record)))
			raise_file_fault(
				cursor->window.file, cursor->window.line + line, ERRCODE_BAD_COPY_FILE_FORMAT,
				"ambiguous quotes",
				"Two quotes enclose what would otherwise be whole rows, in a file that quotes nothing else.",
				option_hint(scan->settings, "quote", "",
							"if quotes are plain text, or multiLine 'true' if this is one value"));
	}
}

/* For the batch that ends a file, once it is used up, so that any fault in its values comes first. */
static void
refuse_totals(RecordScan *scan)
{
	const Cursor *cursor = scan->cursor;
	const Selection *rows = &scan->batch.rows;
	CsvField before = {"", 0};
	MemoryContext context;
	MemoryContext caller;

	if (rows->count > 1)
		before = records_text(scan, rows->rows[rows->count - 2]);
	if (rows->count == 0 ||
		!survey_may_end_in_totals(&cursor->window, cursor->layout, before,
								  records_text(scan, rows->rows[rows->count - 1])))
		return;
	context = AllocSetContextCreate(scan->context, "csv_spark_fdw survey", ALLOCSET_DEFAULT_SIZES);
	caller = MemoryContextSwitchTo(context);
	survey_refuse_totals(&cursor->window, csv_splitter_create(allocator_for(context), CSV_SIMD_OFF),
						 cursor->layout, scan->expected);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

static bool
next_block(RecordScan *scan)
{
	Cursor *cursor = scan->cursor;

	if (!scan->has_more_blocks)
		return false;
	if (scan->expected != NULL && cursor->block != NULL && cursor->block_ends_file &&
		scan->next > 0)
		refuse_totals(scan);
	scan->next = scan->next_odd = 0;
	scan->has_more_blocks = cursor_next_block(cursor);

	if (!scan->has_more_blocks)
		footer_check_count(cursor->window.file, &cursor->window.footer, scan->file_rows);
	if (!scan->has_more_blocks && cursor->window.is_cut_short)
		ereport(
			WARNING, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("ignoring the rest of %s", file_place(cursor->window.file, cursor->window.line)),
			errdetail("%s", stream_fault(cursor->window.stream)->detail));
	return scan->has_more_blocks;
}

const RecordBatch *
records_next(RecordScan *scan)
{
	const Cursor *cursor = scan->cursor;
	RecordBatch *batch = &scan->batch;

	while (cursor->block == NULL || scan->next == cursor->block->record_count)
	{
		if (!next_block(scan))
			return NULL;
	}

	if (scan->next == 0)
	{
		scan->counts.skipped += cursor->block->dropped_records;
		refuse_stray_pairs(scan);
	}
	fill_batch(scan);
	if (cursor->layout->shape.width > cursor->layout->max_fields)
		check_spare_fields(scan);
	batch->is_ascii = cursor->block->is_ascii;
	batch->may_be_invalid = cursor->block->first_invalid < cursor->block->consumed;

	scan->file_rows += batch->rows.count;
	scan->counts.records += batch->rows.count;
	scan->counts.skipped += batch->row_count - batch->rows.count;
	return batch;
}

const RecordBatch *
records_batch(const RecordScan *scan)
{
	return &scan->batch;
}

void
records_fetch(RecordScan *scan, int field, const Selection *selection, CsvField *out)
{
	csv_fetch_fields(scan->cursor->splitter, field, scan->first, selection->rows, selection->count,
					 out);
}

CsvField
records_text(RecordScan *scan, int row)
{
	return csv_record_text(scan->cursor->splitter, scan->first + row);
}

int64
records_line(RecordScan *scan, int row)
{
	return scan->cursor->window.line + csv_record_line(scan->cursor->splitter, scan->first + row);
}

/* The lines from this row's first to the file's last; 0 unless the end is already in sight. */
static int64
lines_to_end(RecordScan *scan, int row)
{
	const Cursor *cursor = scan->cursor;
	const char *text = records_text(scan, row).text;
	size_t left = cursor->block->consumed - (text - cursor->text);
	int64 lines = 0;

	for (; cursor->block_ends_file && left > 0; lines++)
		left = csv_last_line(&scan->settings->dialect, text, left);
	return lines;
}

Survey
records_survey(RecordScan *scan, const SourceFile *file, bool reads_middle)
{
	Cursor *cursor = scan->cursor;
	MemoryContext caller;
	Survey survey;

	records_close(scan);
	if (!cursor_open(cursor, file, HEAD_SIZE))
		return (Survey){0};
	MemoryContextReset(scan->layout_context);
	caller = MemoryContextSwitchTo(scan->layout_context);
	survey = survey_file(&cursor->window, cursor->splitter, reads_middle);
	MemoryContextSwitchTo(caller);
	return survey_copy(survey);
}

char *
records_advise(RecordScan *scan, int row, bool is_short, bool may_quote)
{
	const Cursor *cursor = scan->cursor;

	return survey_advise(
		&cursor->window, csv_splitter_create(allocator_for(CurrentMemoryContext), CSV_SIMD_OFF),
		cursor->layout->shape.dialect.sep, cursor->layout->has_header,
		(FaultyLine){records_line(scan, row), may_quote ? lines_to_end(scan, row) : 0, is_short});
}

Spelling
records_settle_spelling(RecordScan *scan, int field, Converter *converter, int64 rows_seen,
						const EvidenceColumns *columns)
{
	bool none_before =
		scan->cursor->end == PG_INT64_MAX && rows_seen == scan->file_rows - scan->batch.rows.count;

	if (scan->evidence == NULL)
		scan->evidence = format_evidence_create(scan->cursor, scan->context);
	return format_evidence_find(scan->evidence, field, converter, none_before, columns);
}

RecordCounts
records_counts(const RecordScan *scan)
{
	RecordCounts counts = scan->counts;

	counts.bytes = window_bytes_fetched(&scan->cursor->window);
	return counts;
}

const char *
records_encoding(const RecordScan *scan)
{
	return scan->encoding;
}
