/*
 * sample.c
 *		A few thousand of a table's rows, from pieces that are spread over its files.
 *
 * A scan settles quoting and spelling by searching the whole file, if it must.  A sample may be a
 * little wrong but must be quick, so it works below the reader, and guesses from what is in sight.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"

#include "errors/catch.h"
#include "scan/binding.h"
#include "scan/cursor.h"
#include "scan/file_columns.h"
#include "scan/sample.h"
#include "scan/tuning.h"
#include "values/convert.h"

#define MAX_SAMPLE_BYTES (1024 * 1024)

/* A piece is costly if it takes a request, or a decompressor of its own. */
#define CHEAP_PIECES 32
#define COSTLY_PIECES 4

/* A file's start compresses worse than the rest. */
#define MIN_MEASURED_TEXT (512 * 1024)

/* A codec takes in a block at a time, and none has larger ones than this. */
#define MAX_CODEC_BLOCK (4 * 1024 * 1024)

typedef struct Sampler
{
	RowSample *sample;
	Table table; /* with no type that runs user code */
	const FileList *listing;
	Bitmapset *columns;
	ExpectedColumns *expected;
	Converter **converters; /* for each column of the table, as is the next */
	ValueVector **vectors;
	Cursor *cursor;
	int piece_rows;
	int64 piece_bytes;

	/* The current file */
	const SourceFile *file;
	int pieces;
	Binding binding;
	double records; /* in the text that has been split */
	double text_bytes;
	double records_per_byte;
} Sampler;

static bool
has_own_converter(Oid base_type)
{
	return vector_kind_of(base_type) != VECTOR_DATUM || base_type == UUIDOID;
}

static void
prepare_columns(Sampler *sampler, const Table *table, const Bitmapset *wanted)
{
	sampler->table.columns = palloc(table->column_count * sizeof(TableColumn));
	sampler->converters = palloc0(table->column_count * sizeof(Converter *));
	sampler->vectors = palloc0(table->column_count * sizeof(ValueVector *));
	for (int i = 0; i < table->column_count; i++)
	{
		TableColumn *column = &sampler->table.columns[i];

		*column = table->columns[i];
		if (column->role != COLUMN_DATA)
			continue;
		column->type = getBaseTypeAndTypmod(column->type, &column->typmod);
		if (!has_own_converter(column->type))
		{
			column->type = TEXTOID;
			column->typmod = -1;
		}
		else if (bms_is_member(i, wanted))
		{
			sampler->columns = bms_add_member(sampler->columns, i);
			sampler->converters[i] =
				converter_create(column->type, column->typmod, &column->settings->values);
			sampler->vectors[i] = vector_create(column->type, MAX_BATCH_ROWS);
			sampler->sample->columns[i] =
				(SampleColumn){column->type, palloc(MAX_SAMPLE_ROWS * sizeof(Datum)),
							   palloc(MAX_SAMPLE_ROWS * sizeof(bool))};
		}
	}
}

static Spelling
guess_spelling(Converter *converter, const ConvertInput *input)
{
	for (int i = 0; i < input->selection->count; i++)
	{
		Spelling shown = converter_evidence(converter, input->fields[input->selection->rows[i]]);

		if (shown != SPELLING_NO_EVIDENCE && shown != SPELLING_POINT_ASSUMED)
			return shown;
	}
	return SPELLING_POINT_ASSUMED;
}

static void
take_fields(Sampler *sampler, int column, int first, const Selection *rows)
{
	const CsvBlock *block = sampler->cursor->block;
	SampleColumn *out = &sampler->sample->columns[column];
	Converter *converter = sampler->converters[column];
	ValueVector *vector = sampler->vectors[column];
	CsvField fields[MAX_BATCH_ROWS];
	ConvertFailure failures[MAX_BATCH_ROWS];
	Datum values[MAX_BATCH_ROWS];
	ConvertInput input = {.fields = fields,
						  .selection = rows,
						  .is_ascii = block->is_ascii,
						  .may_be_invalid = block->first_invalid < block->consumed,
						  .simd = scan_simd};
	int failed;

	csv_fetch_fields(sampler->cursor->splitter, sampler->binding.fields[column], first, rows->rows,
					 rows->count, fields);
	failed = convert_fields(converter, &input, vector, failures);
	if (failed > 0 && failures[failed - 1].status == CONVERT_NEEDS_SPELLING)
	{
		input.spelling = guess_spelling(converter, &input);
		convert_fields(converter, &input, vector, failures);
	}
	vector_datums(vector, rows, values);
	for (int i = 0; i < rows->count; i++)
	{
		out->values[sampler->sample->row_count + i] = values[rows->rows[i]];
		out->nulls[sampler->sample->row_count + i] = vector->nulls[rows->rows[i]];
	}
}

/* For a partition column, or one that the file lacks. */
static void
take_constant(Sampler *sampler, int column, int count)
{
	SampleColumn *out = &sampler->sample->columns[column];
	int partition_count = sampler->listing->partition_count;
	Datum value = (Datum) 0;
	bool isnull = true;

	if (file_column_is_known(&sampler->table, column, sampler->file, partition_count))
		value = file_column_value(file_column_create(&sampler->table, column), sampler->file,
								  partition_count, &isnull);
	for (int i = 0; i < count; i++)
	{
		out->values[sampler->sample->row_count + i] = value;
		out->nulls[sampler->sample->row_count + i] = isnull;
	}
}

/* Adds the sound records of the cursor's block, until the sample has so many rows. */
static void
take_block(Sampler *sampler, int row_limit)
{
	const CsvBlock *block = sampler->cursor->block;
	RowSample *sample = sampler->sample;
	int record = 0;
	int odd = 0;

	while (record < block->record_count && sample->row_count < row_limit)
	{
		int first = record;
		Selection rows;

		for (rows.count = 0; record < Min(block->record_count, first + MAX_BATCH_ROWS) &&
							 sample->row_count + rows.count < row_limit;
			 record++)
		{
			if (cursor_record_is_sound(sampler->cursor, record, &odd))
				rows.rows[rows.count++] = (uint16) (record - first);
		}
		for (int i = -1; rows.count > 0 && (i = bms_next_member(sampler->columns, i)) >= 0;)
		{
			if (sampler->binding.fields[i] >= 0)
				take_fields(sampler, i, first, &rows);
			else
				take_constant(sampler, i, rows.count);
		}
		sample->row_count += rows.count;
	}
	sample->is_whole &= record == block->record_count;
	sampler->records += block->record_count;
	for (int i = 0; i < block->odd_count; i++)
		sampler->records -= block->odd[i].oddity == CSV_BLANK;
	sampler->text_bytes += (double) block->consumed;
}

/* Before any record has been seen, it errs on the short side. */
static int64
bytes_of_rows(const Sampler *sampler, int rows)
{
	return (int64) (rows * (sampler->records > 0 ? sampler->text_bytes / sampler->records : 8));
}

/* Reads the share of so many pieces from where the window stands.  False at the file's end. */
static bool
take_piece(Sampler *sampler, int shares)
{
	Cursor *cursor = sampler->cursor;
	Window *window = &cursor->window;
	RowSample *sample = sampler->sample;
	int row_limit = sample->row_count + shares * sampler->piece_rows;
	int64 end = window->offset + shares * sampler->piece_bytes;

	while (sample->row_count < row_limit && window->offset < end)
	{
		cursor->end =
			Min(end, window->offset + bytes_of_rows(sampler, row_limit - sample->row_count + 1));
		if (!cursor_next_block(cursor))
			return false;
		take_block(sampler, row_limit);
		window_advance(window, cursor->block->consumed, 0);
		cursor->block = NULL;
	}
	return window_view(window, 1).len > 0;
}

/* The first piece is the file's head and the last its tail, so that a sorted column shows its range. */
static void
take_spread_pieces(Sampler *sampler)
{
	Window *window = &sampler->cursor->window;
	int64 size = sampler->file->entry.size;
	bool has_more = take_piece(sampler, 1);

	for (int i = 1; has_more && i < sampler->pieces; i++)
	{
		int64 length = Min(bytes_of_rows(sampler, sampler->piece_rows), sampler->piece_bytes);
		int64 start = (size - length) / (sampler->pieces - 1) * i;

		if (start > window->offset + length / 8)
		{
			CsvInput view;

			window->read_ahead_end = start + 2 * length;
			window_move(window, start, 0);
			view = window_view(window, length + sampler->cursor->overhang);
			window_advance(
				window,
				csv_guess_record_start(&sampler->cursor->layout->shape, view.text, view.len), 0);
			sampler->sample->is_whole = false;
			sampler->sample->starts_piece[sampler->sample->row_count] = true;
		}
		has_more = take_piece(sampler, 1);
	}
	sampler->sample->is_whole &= !has_more;
}

/*
 * How much text a byte of the file gives.  A codec has given out all that it took in only at the
 * moment when it takes in more, so this reads on until then.
 */
static double
measure_expansion(Window *window)
{
	int64 used = stream_bytes_used(window->stream);
	int64 text = window->offset + (int64) (window->end - window->start);
	int64 limit = text + MAX_CODEC_BLOCK;
	char buffer[8192];
	size_t got = sizeof(buffer);

	while (got == sizeof(buffer) && text < limit)
	{
		got = stream_read(window->stream, buffer, sizeof(buffer));
		if (stream_bytes_used(window->stream) != used && text >= MIN_MEASURED_TEXT)
			break;
		text += (int64) got;
		used = stream_bytes_used(window->stream);
	}
	return (double) text / (double) Max(used, 1);
}

static const Layout *
own_layout(void *cursor)
{
	return ((Cursor *) cursor)->layout;
}

static void
sample_file(void *arg)
{
	Sampler *sampler = arg;
	Cursor *cursor = sampler->cursor;
	double expansion = 1;
	Layout *layout;

	if (!cursor_open(cursor, sampler->file, HEAD_SIZE))
		return;
	layout = cursor->layout =
		layout_recognize(&cursor->window, cursor->splitter, sampler->expected, NULL);
	if (layout->is_empty)
		return;
	layout->shape.drops_repeats = true;
	if (layout->shape.escape == CSV_ESCAPE_SEEKING)
		layout->shape.escape = CSV_ESCAPE_DOUBLED;
	sampler->binding = (Binding){0};
	binding_settle(&(BindRequest){&sampler->table, sampler->expected, sampler->file, layout,
								  sampler->columns, GetUserId(), own_layout, cursor},
				   &sampler->binding);

	sampler->sample->starts_piece[sampler->sample->row_count] = true;
	if (stream_can_seek(cursor->window.stream) && sampler->file->entry.size != SIZE_UNKNOWN)
		take_spread_pieces(sampler);
	else
	{
		if (take_piece(sampler, sampler->pieces))
		{
			sampler->sample->is_whole = false;
			sampler->sample->is_spread &= sampler->listing->count >= COSTLY_PIECES;
		}
		expansion = measure_expansion(&cursor->window);
	}

	/* The header is a part of the file's size too, and of a small file no small part. */
	if (sampler->records > 0)
		sampler->records_per_byte = sampler->records / sampler->text_bytes *
									Max(expansion - (double) layout->data_offset /
														(double) Max(sampler->file->entry.size, 1),
										0);
}

/* Footers take reading ahead, and a quote that is never closed must not draw in the whole file. */
static FileSource *
lenient_source(const FileSource *source)
{
	FileSource *copy = palloc(sizeof(FileSource));
	Settings *settings = palloc(sizeof(Settings));

	*settings = *source->settings;
	settings->skip_footer = 0;
	settings->footer = NULL;
	settings->replace_invalid_bytes = true;
	settings->dialect.max_record_size = Min(settings->dialect.max_record_size, MAX_SAMPLE_BYTES);
	*copy = *source;
	copy->settings = settings;
	return copy;
}

static double
weight_of(const SourceFile *file)
{
	return file->entry.size == SIZE_UNKNOWN ? MAX_SAMPLE_BYTES : (double) file->entry.size;
}

/* Deals the pieces out to the files by their sizes.  If there are enough, each file gets one. */
static int *
deal_pieces(const FileList *listing, int pieces)
{
	int *counts = palloc0(listing->count * sizeof(int));
	int spare = listing->count <= pieces ? pieces - listing->count : pieces;
	double total = 0;
	double passed = 0;
	int dealt = 0;

	for (int i = 0; i < listing->count; i++)
		total += weight_of(&listing->files[i]);
	for (int i = 0; i < listing->count && total > 0; i++)
	{
		passed += weight_of(&listing->files[i]);
		counts[i] = listing->count <= pieces;
		for (; dealt < spare && (dealt + 0.5) * total / spare <= passed; dealt++)
			counts[i]++;
	}
	return counts;
}

static void
sample_files(Sampler *sampler, const FileSource *source)
{
	const FileList *listing = sampler->listing;
	bool is_costly = store_is_remote(source->store) ||
					 stream_is_compressed(source->settings, listing->files[0].entry.path);
	int pieces = is_costly ? COSTLY_PIECES : CHEAP_PIECES;
	int *counts = deal_pieces(listing, pieces);
	double records = 0;
	double weights = 0;

	sampler->piece_rows = MAX_SAMPLE_ROWS / pieces;
	sampler->piece_bytes = MAX_SAMPLE_BYTES / pieces;
	for (int i = 0; i < listing->count; i++)
	{
		if (counts[i] > 0)
			source_file_prefetch(source, &listing->files[i]);
	}
	for (int i = 0; i < listing->count; i++)
	{
		double weight = listing->count <= pieces ? weight_of(&listing->files[i]) : counts[i];
		bool is_sampled;

		sampler->sample->is_whole &= counts[i] > 0;
		if (counts[i] == 0)
			continue;
		sampler->file = &listing->files[i];
		sampler->pieces = counts[i];
		sampler->records = sampler->text_bytes = sampler->records_per_byte = 0;
		is_sampled = try_ahead(sample_file, sampler);
		cursor_close(sampler->cursor);
		if (is_sampled)
		{
			records += weight * sampler->records_per_byte;
			weights += weight;
			continue;
		}

		/* A store that fails is slow to do so, and the scan will have to wait for it again. */
		sampler->sample->is_whole = false;
		if (store_is_remote(source->store))
			break;
	}
	sampler->sample->records_per_byte = weights > 0 ? records / weights : 0;
}

RowSample *
sample_rows_of(const Table *table, const FileSource *source, const FileList *listing,
			   const Bitmapset *wanted)
{
	RowSample *sample = palloc0(sizeof(RowSample));
	Sampler sampler = {sample, *table, listing};
	FileSource *lenient = lenient_source(source);

	sample->columns = palloc0(table->column_count * sizeof(SampleColumn));
	if (listing->count == 0)
		return sample;
	sample->is_whole = sample->is_spread = true;
	prepare_columns(&sampler, table, wanted);
	sampler.expected = binding_expected_columns(&sampler.table, listing->files[0].partitions,
												listing->partition_count);
	sampler.cursor = cursor_create(lenient);
	sample_files(&sampler, lenient);
	return sample;
}
