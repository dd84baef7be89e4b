/*
 * feed.c
 *		Takes work from the queue, and yields the records of file after file, bound to the table.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "scan/feed.h"

/* Bounds the vectors of a very wide table. */
#define MAX_BATCH_VALUES 131072

Feed *
feed_create(const ReaderRequest *request, const Bitmapset *judged)
{
	Feed *feed = palloc0(sizeof(Feed));

	feed->request = request;
	feed->judged = judged;
	feed->batch_rows = Min(MAX_BATCH_VALUES / Max(bms_num_members(judged), 1), MAX_BATCH_ROWS);
	feed->context = CurrentMemoryContext;
	feed->binding_context =
		AllocSetContextCreate(feed->context, "csv_spark_fdw binding", ALLOCSET_DEFAULT_SIZES);
	return feed;
}

void
feed_stop(Feed *feed)
{
	feed->queue = NULL;
	feed->claim.count = feed->opened = 0;
	if (feed->records != NULL)
		records_close(feed->records);
}

void
feed_start(Feed *feed, const FileList *listing, WorkQueue *queue)
{
	feed_stop(feed);
	if (listing != feed->listing)
		feed->first_layout = NULL;
	feed->listing = listing;
	feed->queue = queue;
	feed->file = NULL;
	feed->layout = NULL;
}

/* Spark with pruning checks widths only if it needs all fields, and for none it splits no line. */
static void
create_records(Feed *feed, const SourceFile *file)
{
	const ReaderRequest *request = feed->request;
	const Settings *settings = request->table->settings;
	MemoryContext caller = MemoryContextSwitchTo(feed->context);
	bool prunes = settings->query_decides_malformed && settings->column_pruning && !request->audit;
	int needed_fields = 0;

	if (request->table->column_count == 0 && settings->recognize_layout)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_TABLE_DEFINITION),
			errmsg("foreign table \"%s\" has no columns",
				   RelationGetRelationName(request->table->relation)),
			errdetail(
				"Columns are inferred by an event trigger, which did not fire when the table was created."),
			errhint("Create the table again, or add the columns that csv_spark_schema() lists."));

	feed->roster = roster_create(request->table, file->partitions, feed->listing->partition_count);
	for (int i = 0; i < feed->roster->count; i++)
		needed_fields += !feed->roster->entries[i].from_folder &&
						 bms_is_member(feed->roster->entries[i].column, feed->judged);

	feed->checks_width = !prunes || (needed_fields > 0 && needed_fields == feed->roster->width);
	feed->records = records_create(request->source, feed->roster, feed->batch_rows,
								   prunes && needed_fields == 0 &&
									   settings->dialect.lines == LINES_CUT_IN_QUOTES);
	MemoryContextSwitchTo(caller);
}

/* The path's files, with those that a condition or the shard option has kept from the listing. */
static const FileList *
whole_listing(const Feed *feed)
{
	FileSource source = *feed->request->source;
	Settings settings = *source.settings;

	if (feed->listing->partition_count == 0 && settings.shard_count == 0)
		return feed->listing;
	settings.shard_count = 0;
	source.settings = &settings;
	return files_list(&source, NULL, NULL);
}

static const Layout *
find_first_layout(void *arg)
{
	Feed *feed = arg;
	MemoryContext caller;
	const FileList *listing;
	RecordScan *records;

	if (feed->first_layout != NULL)
		return feed->first_layout;

	caller = MemoryContextSwitchTo(feed->context);
	listing = whole_listing(feed);
	if (feed->file == &listing->files[0])
	{
		MemoryContextSwitchTo(caller);
		return feed->layout;
	}

	records = records_create(feed->request->source, feed->roster, feed->batch_rows, false);
	for (int i = 0; i < listing->count && feed->first_layout == NULL; i++)
	{
		const Layout *layout = records_open(records, &listing->files[i]);

		if (layout != NULL && layout->has_header)
			feed->first_layout = layout;
	}
	records_close(records);
	MemoryContextSwitchTo(caller);
	return feed->first_layout;
}

static void
bind(Feed *feed)
{
	BindRequest request = {.roster = feed->roster,
						   .file = feed->file,
						   .layout = feed->layout,
						   .needed = feed->request->needed,
						   .viewer_id = feed->request->viewer_id,
						   .first_layout = find_first_layout,
						   .first_layout_arg = feed};
	MemoryContext caller;

	feed->is_bound = false;
	feed->binding = (Binding){0};
	MemoryContextReset(feed->binding_context);
	if (feed->layout->is_empty)
		return;

	caller = MemoryContextSwitchTo(feed->binding_context);
	binding_settle(&request, &feed->binding);
	MemoryContextSwitchTo(caller);
	feed->is_bound = feed->layout->field_count == feed->layout->min_fields;
}

static const SourceFile *
claimed_file(const Feed *feed, int number)
{
	return &feed->listing->files[work_file_index(feed->queue, feed->claim.first + number)];
}

static void
open_next_file(Feed *feed)
{
	const SourceFile *file = claimed_file(feed, feed->opened++);
	bool is_new = file != feed->file || feed->layout == NULL;
	bool was_bound = feed->is_bound;

	feed->prefetched = Max(feed->prefetched, feed->opened);
	while (
		feed->prefetched < feed->claim.count &&
		store_prefetch(feed->request->source->store, &claimed_file(feed, feed->prefetched)->entry))
		feed->prefetched++;

	if (feed->records == NULL)
		create_records(feed, file);

	/* Should opening fail, nothing stale is left for a report. */
	feed->file = file;
	feed->layout = NULL;
	feed->is_bound = false;
	feed->layout = feed->claim.unit.relay
					   ? records_open_unit(feed->records, file, &feed->claim.unit)
					   : records_open(feed->records, file);
	if (feed->layout == NULL)
		return;

	feed->is_bound = was_bound;
	feed->file_serial += is_new;
	if (is_new && !(was_bound && feed->layout->repeats_known &&
					feed->layout->field_count == feed->layout->min_fields))
		bind(feed);
}

const RecordBatch *
feed_next(Feed *feed)
{
	while (feed->queue != NULL)
	{
		const RecordBatch *batch = feed->layout ? records_next(feed->records) : NULL;

		if (batch != NULL)
			return batch;

		CHECK_FOR_INTERRUPTS();
		if (feed->opened == feed->claim.count)
		{
			feed->opened = feed->prefetched = 0;
			if (!work_claim(feed->queue, feed->listing, &feed->claim))
				break;
		}
		open_next_file(feed);
	}
	feed_stop(feed);
	return NULL;
}
