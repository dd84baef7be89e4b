/*
 * row_buffer.c
 *		The rows around those that a window is at: in memory while they are few, then in a file.
 *
 * Each batch becomes a page, or several if its rows are large.  A page starts with each row's offset and the span that the row starts, and
 * the records follow.  A page that finds no room in memory is written out, and read back for as long
 * as one batch after another looks at it.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "query/records/record.h"
#include "query/window/row_buffer.h"

/* The rest of the workspace is for the pages that are read back. */
#define RESIDENT_SHARE(limit) ((limit) / 2)

/* A page ends with the row that takes it beyond this. */
#define MAX_PAGE_BYTES ((Size) 1024 * 1024)

#define NOT_YET_SEEN (-1)

typedef struct BufferPage
{
	int64 first; /* position */
	int count;
	int64 next_starts[SPAN_COUNT]; /* the first position after the page that starts such a span */
	char *bytes;                   /* NULL while it is only in the file */
	Size size;
	off_t place;  /* in the file, or -1 */
	bool is_used; /* by the current batch */
} BufferPage;

/* All that row_buffer_reset forgets. */
typedef struct BufferRun
{
	List *pages;
	int first_kept; /* those before it are freed */
	int next_page;  /* the one after the current batch's */
	List *read_back;
	int64 row_count;
	Size resident_bytes;
	File file; /* 0 until a page is written */
	off_t file_size;
} BufferRun;

struct RowBuffer
{
	Workspace *workspace;
	MemoryContext memory;
	Frame reach;
	List *columns; /* that each of the layout's is */
	int *places;   /* the reverse */
	const RecordLayout *layout;
	BufferRun run;
	int current_count;
	RowSpans spans;
};

#define page_at(run, number) ((BufferPage *) list_nth((run)->pages, number))
#define offsets_of(page) ((uint32 *) (page)->bytes)
#define starts_of(page) ((uint8 *) (offsets_of(page) + (page)->count))

RowBuffer *
row_buffer_create(List *types, const Bitmapset *columns, Frame reach, Workspace *workspace)
{
	RowBuffer *buffer = palloc0(sizeof(RowBuffer));
	List *kept_types = NIL;

	buffer->places = palloc(list_length(types) * sizeof(int));
	for (int column = -1; (column = bms_next_member(columns, column)) >= 0;)
	{
		buffer->places[column] = list_length(kept_types);
		buffer->columns = lappend_int(buffer->columns, column);
		kept_types = lappend_oid(kept_types, list_nth_oid(types, column));
	}
	buffer->layout = record_layout_create(kept_types, 0);
	buffer->reach = reach;
	buffer->workspace = workspace;
	buffer->memory =
		AllocSetContextCreate(workspace->memory, "CSV window", WORKSPACE_CONTEXT_SIZES(8192));
	return buffer;
}

bool
row_buffer_needs_rows(const RowBuffer *buffer)
{
	const BufferRun *run = &buffer->run;
	FrameEdge reach = buffer->reach.end;
	const BufferPage *page;

	if (run->next_page == list_length(run->pages))
		return true;
	page = page_at(run, run->next_page);
	return run->row_count < page->first + page->count + reach.offset ||
		   (reach.span != SPAN_ROW && page->next_starts[reach.span] == NOT_YET_SEEN);
}

/* Tells the earlier pages where their last spans end, if that is in this one. */
static void
end_open_spans(BufferRun *run, const BufferPage *page)
{
	for (SpanKind span = SPAN_PEERS; span < SPAN_COUNT; span++)
	{
		int row = 0;

		while (row < page->count && starts_of(page)[row] < span)
			row++;
		for (int number = list_length(run->pages) - 1;
			 row < page->count && number >= run->next_page &&
			 page_at(run, number)->next_starts[span] == NOT_YET_SEEN;
			 number--)
			page_at(run, number)->next_starts[span] = page->first + row;
	}
}

static void
free_bytes(BufferPage *page)
{
	if (page->bytes != NULL)
		record_block_free(page->bytes);
	page->bytes = NULL;
}

static void
write_page(RowBuffer *buffer, BufferPage *page)
{
	BufferRun *run = &buffer->run;

	if (run->file == 0)
	{
		workspace_note_memory(buffer->workspace);
		run->file = workspace_create_file(buffer->workspace, -1);
	}
	page->place = run->file_size;
	workspace_write(buffer->workspace, run->file, page->bytes, page->size, page->place);
	run->file_size += (off_t) page->size;
	free_bytes(page);
}

static void
add_page(RowBuffer *buffer, const ValueVector *const *kept, const Selection *rows,
		 const uint8 *starts)
{
	BufferRun *run = &buffer->run;
	MemoryContext caller = MemoryContextSwitchTo(buffer->memory);
	BufferPage *page = palloc(sizeof(BufferPage));
	char *records[MAX_BATCH_ROWS];

	*page = (BufferPage){.first = run->row_count,
						 .count = rows->count,
						 .next_starts = {[SPAN_PEERS] = NOT_YET_SEEN, NOT_YET_SEEN},
						 .size = MAXALIGN(rows->count * (sizeof(uint32) + sizeof(uint8))),
						 .place = -1};
	page->bytes = records_pack(buffer->layout, kept, rows, &page->size, records);
	for (int i = 0, count = rows->count; i < count; i++)
		offsets_of(page)[i] = (records[rows->rows[i]] - page->bytes) / MAXIMUM_ALIGNOF;
	for (int i = 0, count = rows->count; i < count; i++)
		starts_of(page)[i] = starts[rows->rows[i]];

	end_open_spans(run, page);
	run->pages = lappend(run->pages, page);
	run->row_count += page->count;
	if (run->resident_bytes + page->size > RESIDENT_SHARE(buffer->workspace->limit))
		write_page(buffer, page);
	else
		run->resident_bytes += page->size;
	MemoryContextSwitchTo(caller);
}

/* A running maximum may give every row one long text, so a batch can be far larger than its input. */
void
row_buffer_add(RowBuffer *buffer, const ValueVector *const *columns, const Selection *rows,
			   const uint8 *starts)
{
	const ValueVector **kept = palloc(list_length(buffer->columns) * sizeof(ValueVector *));
	uint32 sizes[MAX_BATCH_ROWS];
	Selection part;

	for (int i = 0; i < list_length(buffer->columns); i++)
		kept[i] = columns[list_nth_int(buffer->columns, i)];
	records_measure(buffer->layout, kept, rows, sizes);
	for (int done = 0; done < rows->count; done += part.count)
	{
		int end = done;

		for (Size size = 0; end < rows->count && size < MAX_PAGE_BYTES; end++)
			size += sizes[rows->rows[end]];
		part.count = end - done;
		memcpy(part.rows, rows->rows + done, part.count * sizeof(*part.rows));
		add_page(buffer, kept, &part, starts);
	}
}

static BufferPage *
use_page(RowBuffer *buffer, int number)
{
	BufferRun *run = &buffer->run;
	BufferPage *page = page_at(run, number);

	if (page->bytes == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(buffer->memory);

		page->bytes = record_block_allocate(buffer->memory, page->size);
		workspace_read(run->file, page->bytes, page->size, page->place);
		run->read_back = lappend(run->read_back, page);
		MemoryContextSwitchTo(caller);
	}
	page->is_used = true;
	return page;
}

/* The spans' arrays still hold the batch before, whose last row's spans may go on. */
static void
find_spans(RowBuffer *buffer, const BufferPage *page)
{
	RowSpans *spans = &buffer->spans;
	const uint8 *starts = starts_of(page);
	int before = Max(buffer->current_count - 1, 0);
	int64 rank = spans->dense_ranks[before];

	for (SpanKind span = SPAN_ROW; span < SPAN_COUNT; span++)
	{
		int64 start = spans->starts[span][before];
		int64 end = span == SPAN_ROW ? page->first + page->count : page->next_starts[span];

		if (end == NOT_YET_SEEN)
			end = buffer->run.row_count;
		for (int row = 0; row < page->count; row++)
			spans->starts[span][row] = start = starts[row] >= span ? page->first + row : start;
		for (int row = page->count - 1; row >= 0; row--)
		{
			spans->ends[span][row] = end;
			end = starts[row] >= span ? page->first + row : end;
		}
	}
	for (int row = 0; row < page->count; row++)
		spans->dense_ranks[row] = rank =
			(starts[row] == SPAN_PARTITION ? 0 : rank) + (starts[row] != SPAN_ROW);
	buffer->current_count = page->count;
}

static void
drop_unused_copies(BufferRun *run)
{
	ListCell *cell;

	foreach (cell, run->read_back)
	{
		BufferPage *page = lfirst(cell);

		if (!page->is_used)
		{
			free_bytes(page);
			run->read_back = foreach_delete_current(run->read_back, cell);
		}
		page->is_used = false;
	}
}

static void
drop_pages_before(BufferRun *run, int64 position)
{
	while (run->first_kept + 1 < run->next_page &&
		   page_at(run, run->first_kept + 1)->first <= position)
	{
		BufferPage *page = page_at(run, run->first_kept++);

		if (page->place < 0)
			run->resident_bytes -= page->size;
		run->read_back = list_delete_ptr(run->read_back, page);
		free_bytes(page);
		pfree(page);
	}
	if (run->first_kept > list_length(run->pages) / 2)
	{
		run->pages = list_delete_first_n(run->pages, run->first_kept);
		run->next_page -= run->first_kept;
		run->first_kept = 0;
	}
}

int
row_buffer_advance(RowBuffer *buffer)
{
	BufferRun *run = &buffer->run;

	if (run->next_page == list_length(run->pages))
		return 0;
	workspace_note_memory(buffer->workspace);
	drop_unused_copies(run);
	find_spans(buffer, use_page(buffer, run->next_page++));
	drop_pages_before(run, frame_start(buffer->reach, &buffer->spans, 0));
	return buffer->current_count;
}

const RowSpans *
row_buffer_spans(const RowBuffer *buffer)
{
	return &buffer->spans;
}

static pg_noinline BufferPage
page_with(RowBuffer *buffer, int64 position)
{
	const BufferRun *run = &buffer->run;
	int low = run->first_kept;
	int high = list_length(run->pages) - 1;

	Assert(position >= page_at(run, low)->first && position < run->row_count);
	while (low < high)
	{
		int middle = low + (high - low + 1) / 2;

		if (page_at(run, middle)->first <= position)
			low = middle;
		else
			high = middle - 1;
	}
	return *use_page(buffer, low);
}

void
row_buffer_read(RowBuffer *buffer, const int64 *positions, const Selection *rows,
				const Bitmapset *columns, ValueVector *const *vectors)
{
	char *records[MAX_BATCH_ROWS];
	BufferPage page = {0};

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];

		if (unlikely((uint64) (positions[row] - page.first) >= (uint64) page.count))
			page = page_with(buffer, positions[row]);
		records[row] =
			page.bytes + (Size) offsets_of(&page)[positions[row] - page.first] * MAXIMUM_ALIGNOF;
	}
	for (int column = -1; (column = bms_next_member(columns, column)) >= 0;)
		records_read(buffer->layout, buffer->places[column], records, rows, vectors[column]);
}

void
row_buffer_reset(RowBuffer *buffer)
{
	if (buffer->run.file > 0)
		FileClose(buffer->run.file);
	MemoryContextReset(buffer->memory);
	buffer->run = (BufferRun){0};
}
