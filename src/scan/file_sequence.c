/*
 * file_sequence.c
 *		Takes work from the queue, and yields the records of file after file, bound to the table.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "scan/file_sequence.h"

/* Bounds the vectors of a very wide table. */
#define MAX_BATCH_VALUES 131072

FileSequence *
file_sequence_create(const ReaderRequest *request, const Bitmapset *checked)
{
	FileSequence *sequence = palloc0(sizeof(FileSequence));

	sequence->request = request;
	sequence->checked = checked;
	sequence->batch_rows = Min(MAX_BATCH_VALUES / Max(bms_num_members(checked), 1), MAX_BATCH_ROWS);
	sequence->context = CurrentMemoryContext;
	sequence->binding_context =
		AllocSetContextCreate(sequence->context, "csv_spark_fdw binding", ALLOCSET_DEFAULT_SIZES);
	return sequence;
}

void
file_sequence_stop(FileSequence *sequence)
{
	sequence->queue = NULL;
	sequence->claim.count = sequence->opened = 0;
	if (sequence->records != NULL)
		records_close(sequence->records);
}

void
file_sequence_start(FileSequence *sequence, const FileList *listing, WorkQueue *queue)
{
	file_sequence_stop(sequence);
	if (listing != sequence->listing)
		sequence->first_layout = NULL;
	sequence->listing = listing;
	sequence->queue = queue;
	sequence->file = NULL;
	sequence->layout = NULL;
	sequence->stop_at = -1;
}

void
file_sequence_confine(FileSequence *sequence, int place)
{
	sequence->claim = work_claim_all(sequence->queue);
	sequence->opened = place;
	sequence->stop_at = place + 1;
	if (place == 0)
		sequence->prefetched = 0;
}

static void
report_no_columns(const Table *table)
{
	if (!OidIsValid(table->settings->table_id))
		ereport(ERROR, errcode(ERRCODE_INVALID_TABLE_DEFINITION),
				errmsg("no columns are declared for %s", table->label),
				errhint("Declare the columns that csv_spark_schema() lists."));
	ereport(
		ERROR, errcode(ERRCODE_INVALID_TABLE_DEFINITION), errmsg("%s has no columns", table->label),
		errdetail(
			"Columns are inferred by an event trigger, which did not fire when the table was created."),
		errhint("Create the table again, or add the columns that csv_spark_schema() lists."));
}

/* Spark with pruning checks widths only if it needs all fields, and for none it splits no line. */
static void
create_records(FileSequence *sequence, const SourceFile *file)
{
	const ReaderRequest *request = sequence->request;
	const Settings *settings = request->table->settings;
	MemoryContext caller = MemoryContextSwitchTo(sequence->context);
	bool prunes = settings->query_decides_malformed && settings->column_pruning && !request->audit;
	int needed_fields = 0;

	if (request->table->column_count == 0 && settings->recognize_layout)
		report_no_columns(request->table);

	sequence->expected = binding_expected_columns(request->table, file->partitions,
												  sequence->listing->partition_count);
	for (int i = 0; i < sequence->expected->count; i++)
		needed_fields += !sequence->expected->entries[i].from_folder &&
						 bms_is_member(sequence->expected->entries[i].column, sequence->checked);

	sequence->checks_width =
		!prunes || (needed_fields > 0 && needed_fields == sequence->expected->width);
	sequence->records = records_create(request->source, sequence->expected, sequence->batch_rows,
									   prunes && needed_fields == 0 &&
										   settings->dialect.lines == LINES_CUT_IN_QUOTES);
	MemoryContextSwitchTo(caller);
}

/* The path's files, with those that a condition or the shard option has kept from the listing. */
static const FileList *
whole_listing(const FileSequence *sequence)
{
	FileSource source = *sequence->request->source;
	Settings settings = *source.settings;

	if (sequence->listing->partition_count == 0 && settings.shard_count == 0)
		return sequence->listing;
	settings.shard_count = 0;
	source.settings = &settings;
	return files_list(&source, NULL, NULL);
}

static const Layout *
find_first_layout(void *arg)
{
	FileSequence *sequence = arg;
	MemoryContext caller;
	const FileList *listing;
	RecordScan *records;

	if (sequence->first_layout != NULL)
		return sequence->first_layout;

	caller = MemoryContextSwitchTo(sequence->context);
	listing = whole_listing(sequence);
	if (sequence->file == &listing->files[0])
	{
		MemoryContextSwitchTo(caller);
		return sequence->layout;
	}

	records =
		records_create(sequence->request->source, sequence->expected, sequence->batch_rows, false);
	for (int i = 0; i < listing->count && sequence->first_layout == NULL; i++)
	{
		/* A load leaves the archives closed that it has had. */
		const FileList *members = members_of(sequence->request->source, &listing->files[i]);

		for (int member = 0; member < members->count && sequence->first_layout == NULL; member++)
		{
			const Layout *layout = records_open(records, &members->files[member]);

			if (layout != NULL && layout->has_header)
				sequence->first_layout = layout;
		}
	}
	records_close(records);
	MemoryContextSwitchTo(caller);
	return sequence->first_layout;
}

static void
bind(FileSequence *sequence)
{
	BindRequest request = {.table = sequence->request->table,
						   .expected = sequence->expected,
						   .file = sequence->file,
						   .layout = sequence->layout,
						   .needed = sequence->request->needed,
						   .viewer_id = sequence->request->viewer_id,
						   .first_layout = find_first_layout,
						   .first_layout_arg = sequence};
	MemoryContext caller;

	sequence->is_bound = false;
	sequence->binding = (Binding){0};
	MemoryContextReset(sequence->binding_context);
	if (sequence->layout->is_empty)
		return;

	caller = MemoryContextSwitchTo(sequence->binding_context);
	binding_settle(&request, &sequence->binding);
	MemoryContextSwitchTo(caller);
	sequence->is_bound = sequence->layout->field_count == sequence->layout->min_fields;
}

static const SourceFile *
claimed_file(const void *order, int number)
{
	const FileSequence *sequence = order;

	return &sequence->listing
				->files[work_file_index(sequence->queue, sequence->claim.first + number)];
}

static void
open_next_file(FileSequence *sequence)
{
	const SourceFile *file = claimed_file(sequence, sequence->opened++);
	bool is_new = file != sequence->file || sequence->layout == NULL;
	bool was_bound = sequence->is_bound;

	source_files_prefetch(sequence->request->source, claimed_file, sequence, sequence->opened,
						  sequence->claim.count, &sequence->prefetched);

	if (sequence->records == NULL)
		create_records(sequence, file);

	/* Should opening fail, nothing stale is left for a report. */
	sequence->file = file;
	sequence->layout = NULL;
	sequence->is_bound = false;
	sequence->layout = sequence->claim.unit.relay
						   ? records_open_unit(sequence->records, file, &sequence->claim.unit)
						   : records_open(sequence->records, file);
	if (sequence->layout == NULL)
		return;

	sequence->is_bound = was_bound;
	sequence->file_serial += is_new;
	if (is_new && !(was_bound && sequence->layout->repeats_known &&
					sequence->layout->field_count == sequence->layout->min_fields))
		bind(sequence);
}

const RecordBatch *
file_sequence_next(FileSequence *sequence)
{
	while (sequence->queue != NULL)
	{
		const RecordBatch *batch = sequence->layout ? records_next(sequence->records) : NULL;

		if (batch != NULL)
			return batch;

		CHECK_FOR_INTERRUPTS();
		if (sequence->opened == sequence->stop_at)
			break;
		if (sequence->opened == sequence->claim.count)
		{
			sequence->opened = sequence->prefetched = 0;
			if (!work_claim(sequence->queue, sequence->listing, sequence->request->ends_worker,
							&sequence->claim))
				break;
		}
		open_next_file(sequence);
	}
	file_sequence_stop(sequence);
	return NULL;
}
