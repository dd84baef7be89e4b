/*
 * reader.c
 *		A table's rows, a batch at a time: joins the files, the columns and the error mode.
 *
 * A pass is one trip over the files, from a start or rescan to the next.  Its queue and tally are
 * the reader's own, or lie in shared memory.
 */
#include "postgres.h"

#include <math.h>

#include "utils/memutils.h"

#include "layout/messages.h"
#include "scan/error_mode.h"
#include "scan/reader.h"
#include "values/invariants.h"

/* The queue follows it, and then the leader's listing. */
typedef struct SharedPass
{
	Tally tally;
	Size listing_offset;
} SharedPass;

#define QUEUE_OFFSET MAXALIGN(sizeof(SharedPass))

struct Reader
{
	ReaderRequest request;
	MemoryContext context;

	/* All NULL while the reader rests. */
	MemoryContext working_context; /* holds the others */
	MemoryContext batch_context;
	FileSequence *sequence;
	Columns *columns;
	ErrorMode *error_mode;
	const Selection *selection; /* of the current batch, as the caller has left it */

	const FileList *listing;
	int *chosen;
	int chosen_count;
	WorkQueue *own_queue;
	WorkQueue *queue; /* the pass's */
	Tally own_tally;
	Tally *tally;     /* the pass's */
	bool is_attached; /* as a worker, to a leader's pass */
	bool has_joined;  /* the pass's tally */
	int64 records;    /* that this process has read since */

	ReaderCounts ended; /* of workers, of earlier sequences, and the malformed of earlier passes */
	ReaderCounts counts;

	/* A rescan meets the same records again, so the warning is about the worst pass alone. */
	int64 worst_malformed;
	char *worst_place;
	bool is_file_by_file; /* each pass is one file */
};

static void
wake(Reader *reader)
{
	MemoryContext caller;

	reader->working_context =
		AllocSetContextCreate(reader->context, "csv_spark_fdw reader", ALLOCSET_DEFAULT_SIZES);
	reader->batch_context = AllocSetContextCreate(reader->working_context, "csv_spark_fdw batch",
												  ALLOCSET_DEFAULT_SIZES);

	caller = MemoryContextSwitchTo(reader->working_context);
	reader->sequence =
		file_sequence_create(&reader->request, error_mode_columns_for(&reader->request));
	reader->columns = columns_create(reader->sequence);
	reader->error_mode = error_mode_create(reader->columns);
	file_sequence_start(reader->sequence, reader->listing, reader->queue);
	MemoryContextSwitchTo(caller);
}

static ReaderCounts
sequence_counts(const Reader *reader)
{
	RecordCounts own = {0};

	if (reader->sequence != NULL && reader->sequence->records != NULL)
		own = records_counts(reader->sequence->records);
	return (ReaderCounts){
		.files = own.files, .bytes = own.bytes, .records = own.records, .skipped = own.skipped};
}

void
reader_rest(Reader *reader)
{
	ReaderCounts counts = sequence_counts(reader);

	if (reader->working_context == NULL)
		return;
	counts_add(&reader->ended, &counts);
	MemoryContextDelete(reader->working_context);
	close_idle_archives(reader->request.source);
	reader->working_context = reader->batch_context = NULL;
	reader->sequence = NULL;
	reader->columns = NULL;
	reader->error_mode = NULL;
	reader->selection = NULL;
}

static void
set_queue(Reader *reader, WorkQueue *queue)
{
	reader->queue = queue;
	if (reader->sequence != NULL)
		file_sequence_start(reader->sequence, reader->listing, queue);
}

Reader *
reader_create(const ReaderRequest *request)
{
	Reader *reader = palloc0(sizeof(Reader));

	reader->request = *request;
	reader->request.needed = columns_with_inputs(request->table, request->needed);
	reader->context = CurrentMemoryContext;
	wake(reader);
	reader->tally = &reader->own_tally;
	tally_init(reader->tally);
	return reader;
}

/* Takes over the pass's tally, and leaves the reader with an empty one of its own. */
static void
end_pass(Reader *reader)
{
	TallyTotals tally;

	if (reader->error_mode != NULL)
	{
		error_mode_end_batch(reader->error_mode, false);
		file_sequence_stop(reader->sequence);
	}
	reader->queue = NULL;
	reader->has_joined = false;
	tally = tally_read(reader->tally);
	reader->tally = &reader->own_tally;
	tally_init(reader->tally);
	if (reader->is_attached)
		return;

	counts_add(&reader->ended, &tally.handed_in);
	reader->ended.malformed += tally.malformed;
	if (tally.malformed > reader->worst_malformed && !reader->request.audit)
	{
		MemoryContext caller = MemoryContextSwitchTo(reader->context);

		reader->worst_malformed = tally.malformed;
		reader->worst_place =
			file_place(&reader->listing->files[tally.first_file], tally.first_line);
		MemoryContextSwitchTo(caller);
	}
}

static void
start_pass(Reader *reader, WorkQueue *queue, bool is_shared)
{
	work_queue_init(queue, reader->request.source, reader->listing, reader->chosen,
					reader->chosen_count, is_shared);
	set_queue(reader, queue);
}

void
reader_start(Reader *reader, const FileList *listing, const int *chosen, int count)
{
	end_pass(reader);
	if (reader->own_queue != NULL)
	{
		pfree(reader->own_queue);
		pfree(reader->chosen);
	}

	reader->listing = listing;
	reader->chosen_count = chosen ? count : listing->count;
	reader->chosen = MemoryContextAlloc(reader->context, reader->chosen_count * sizeof(int));
	for (int i = 0; i < reader->chosen_count; i++)
		reader->chosen[i] = chosen ? chosen[i] : i;
	reader->own_queue =
		MemoryContextAlloc(reader->context, work_queue_size(reader->chosen_count, false));
	start_pass(reader, reader->own_queue, false);
}

void
reader_take_file(Reader *reader, int place)
{
	Assert(reader->sequence != NULL && place < reader->chosen_count);
	reader->is_file_by_file = true;
	end_pass(reader);
	set_queue(reader, reader->own_queue);
	file_sequence_confine(reader->sequence, place);
}

static Size
listing_offset(const Reader *reader)
{
	return QUEUE_OFFSET + work_queue_size(reader->listing->count, true);
}

Size
reader_shared_size(Reader *reader)
{
	return listing_offset(reader) + file_list_flat_size(reader->listing);
}

void
reader_share(Reader *reader, void *shared)
{
	SharedPass *pass = shared;

	end_pass(reader);
	reader->tally = &pass->tally;
	tally_init(reader->tally);
	pass->listing_offset = listing_offset(reader);
	file_list_flatten(reader->listing, (char *) shared + listing_offset(reader));
	start_pass(reader, (WorkQueue *) ((char *) shared + QUEUE_OFFSET), true);
}

void
reader_attach(Reader *reader, void *shared, bool ends_worker)
{
	SharedPass *pass = shared;
	MemoryContext caller = MemoryContextSwitchTo(reader->context);

	reader->is_attached = true;
	reader->request.ends_worker = ends_worker;
	reader->tally = &pass->tally;
	reader->listing = file_list_restore((char *) shared + pass->listing_offset);
	set_queue(reader, (WorkQueue *) ((char *) shared + QUEUE_OFFSET));
	MemoryContextSwitchTo(caller);
}

void
reader_detach(Reader *reader)
{
	Tally *shared = reader->tally;

	if (shared == &reader->own_tally)
		return;
	end_pass(reader);
	if (reader->is_attached)
		tally_hand_in(shared, reader_counts(reader));
}

void
reader_abandon(Reader *reader)
{
	if (reader->queue != NULL && reader->queue != reader->own_queue)
		work_queue_abandon(reader->queue);
}

/* A share is known only at the end, so that is where every plan applies it. */
static void
leave_tally(Reader *reader)
{
	const Table *table = reader->request.table;
	double limit = table->settings->reject_limit.percent;
	TallyTotals tally = tally_leave(reader->tally, reader->records);
	double percent = 100.0 * (double) tally.malformed / (double) Max(tally.records, 1);

	reader->has_joined = false;
	if (limit < 0 || percent <= limit || tally.readers > 0 || reader->request.audit)
		return;

	const SourceFile *file = &reader->listing->files[tally.first_file];

	ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("too many malformed records in %s",
				   reader->is_file_by_file ? file_place(file, 0) : table->label),
			errdetail("%lld of %lld records are malformed, which is more than rejectLimit, %g%%, "
					  "allows. The first is in %s.",
					  (long long) tally.malformed, (long long) tally.records, limit,
					  file_place(file, tally.first_line)),
			errhint("%s %s",
					option_hint(table->settings, "rejectLimit", psprintf("%g%%", ceil(percent)),
								"to allow that many"),
					table_rejects_advice(table)));
}

Selection *
reader_next_batch(Reader *reader)
{
	MemoryContext caller;
	const RecordBatch *batch;
	Selection *selection = NULL;

	if (reader->working_context == NULL)
		wake(reader);
	caller = MemoryContextSwitchTo(reader->batch_context);
	error_mode_end_batch(reader->error_mode, true);
	MemoryContextReset(reader->batch_context);
	if (!reader->has_joined && reader->sequence->queue != NULL)
	{
		tally_join(reader->tally);
		reader->has_joined = true;
		reader->records = 0;
	}
	batch = file_sequence_next(reader->sequence);
	if (batch == NULL && reader->has_joined)
		leave_tally(reader);
	if (batch != NULL)
	{
		reader->records += batch->rows.count;
		assert_selection(&batch->rows, batch->row_count);
		selection = error_mode_begin_batch(reader->error_mode, batch, reader->tally);
		assert_selection(selection, batch->row_count);
	}
	reader->selection = selection;
	MemoryContextSwitchTo(caller);
	return selection;
}

const ValueVector *
reader_column(Reader *reader, int column)
{
	MemoryContext caller = MemoryContextSwitchTo(reader->batch_context);

	Assert(bms_is_member(column, reader->request.needed));
	error_mode_column_for_query(reader->error_mode, column);
	assert_vector(reader->columns->vectors[column], reader->selection);
	MemoryContextSwitchTo(caller);
	return reader->columns->vectors[column];
}

void
reader_begin_condition(Reader *reader, const Bitmapset *columns)
{
	MemoryContext caller = MemoryContextSwitchTo(reader->batch_context);

	error_mode_begin_condition(reader->error_mode, columns);
	MemoryContextSwitchTo(caller);
}

void
reader_end_condition(Reader *reader)
{
	error_mode_end_condition(reader->error_mode);
	assert_selection(reader->selection, reader->sequence->batch_rows);
}

void
reader_complete_batch(Reader *reader)
{
	MemoryContext caller = MemoryContextSwitchTo(reader->batch_context);

	error_mode_complete_batch(reader->error_mode);
	MemoryContextSwitchTo(caller);
}

void
reader_refuse_row(Reader *reader, int row, const RecordRefusal *refusal)
{
	MemoryContext caller = MemoryContextSwitchTo(reader->batch_context);

	error_mode_refuse_row(reader->error_mode, row, refusal);
	MemoryContextSwitchTo(caller);
}

int64
reader_line(Reader *reader, int row)
{
	return records_line(reader->sequence->records, row);
}

MemoryContext
reader_batch_context(Reader *reader)
{
	return reader->batch_context;
}

const ReaderCounts *
reader_counts(Reader *reader)
{
	reader->counts = sequence_counts(reader);
	reader->counts.malformed = tally_read(reader->tally).malformed;
	counts_add(&reader->counts, &reader->ended);
	return &reader->counts;
}

FileReport
reader_file_report(Reader *reader)
{
	const FileSequence *sequence = reader->sequence;

	if (sequence->layout == NULL)
		return (FileReport){0};
	return (FileReport){sequence->layout, records_encoding(sequence->records),
						sequence->binding.missing_columns, sequence->binding.extra_columns};
}

void
warn_of_malformed_records(const Table *table, int64 count, const char *first_place)
{
	ereport(
		WARNING, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
		table->mode == MODE_DROPMALFORMED
			? errmsg_plural("dropped %lld malformed record of %s",
							"dropped %lld malformed records of %s", count, (long long) count,
							table->label)
			: errmsg_plural("read %lld malformed record of %s", "read %lld malformed records of %s",
							count, (long long) count, table->label),
		errdetail("The first is in %s.", first_place), errhint("%s", table_rejects_advice(table)));
}

void
reader_end(Reader *reader)
{
	reader_detach(reader);
	end_pass(reader);
	if (reader->worst_malformed > 0)
		warn_of_malformed_records(reader->request.table, reader->worst_malformed,
								  reader->worst_place);
	reader->worst_malformed = 0;
}
