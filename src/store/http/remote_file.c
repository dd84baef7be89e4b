/*
 * remote_file.c
 *		Reading remote files, with several requests in flight.
 *
 * A file is read as a queue of adjoining ranges.  They start small and grow with what has been
 * read, which keeps a LIMIT cheap.  A file whose server has no ranges, or tells no version, is one
 * request instead.  Once a reader has gone through a whole file, the next ones are asked for in long
 * ranges from their starts, so that none begins with a wait.  A request whose buffer is full pauses until the reader has emptied it.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "store/http/exchange.h"
#include "store/http/remote_file.h"
#include "store/http/remote_list.h"
#include "store/http/request_error.h"
#include "store/http/service.h"

#define KB INT64CONST(1024)
#define MIN_RANGE FIRST_RANGE_SIZE

/* No request is made before it is needed once a store's buffers, or all transfers, reach these. */
#define READ_AHEAD_BUDGET (10240 * KB)
#define PREFETCH_BUDGET (4096 * KB)
#define MAX_TRANSFERS 208

/* The starts of files that are asked for ahead.  It grows as they are read, for the sake of LIMIT. */
#define FIRST_PREFETCHED 32
#define PREFETCHED_FOR_EACH_OPENED 4
#define MAX_PREFETCHED 192

/* A long first range waits in its socket, and a server drops a connection that lies idle for long. */
#define LONG_HEAD_BUFFER_SIZE (128 * KB)
#define MAX_PREFETCHED_BYTES (65536 * KB)

/* From a store that answers this soon, there is no wait worth hiding. */
#define NEAR_LATENCY_MS 5

typedef struct RangeShape
{
	int count;
	int64 length;
	int64 buffer_size; /* 0: as long as the range */
	int growth;        /* how many times what has been read may be asked for ahead */
} RangeShape;

/* Where each connection is slow, several ranges arrive at once and none waits. */
static const RangeShape side_by_side = {4, 2048 * KB, 0, 4};

/*
 * Where one is fast, it is the requests that cost, and the second range hides the wait for its
 * answer.  Little of what is asked for arrives unless it is read.
 */
static const RangeShape streaming = {2, 32768 * KB, 512 * KB, 32};

typedef struct RemoteFile
{
	StoreFile base;
	RemoteStore *store;
	StoreEntry entry;
	List *ranges; /* Requests */
	int64 bytes_read;
	MemoryContext context;
} RemoteFile;

static bool
may_read_ahead(const RemoteStore *store, int64 size, int64 budget)
{
	return (int64) requests_buffered(store) + size <= budget &&
		   network_transfer_count() < MAX_TRANSFERS;
}

/* Only a DataNode knows whether a file that is listed as empty is being written. */
static bool
is_known_empty(const RemoteStore *store, const StoreEntry *entry)
{
	return entry->size == 0 && !store->service->describes_by_page;
}

/* Ranges side by side bring at best their buffers' worth in each round trip, and mostly half that. */
static const RangeShape *
shape_for(const RemoteStore *store)
{
	const LinkSpeed *link = &store->link;
	double latency_ms = (double) store->base.latency_ms;
	double round_trips =
		(double) link->awaited_bytes / (side_by_side.count * (double) side_by_side.length / 2);

	if (store->service->describes_by_page)
		return &side_by_side;
	return latency_ms <= NEAR_LATENCY_MS ||
				   (double) link->awaited_us < round_trips * latency_ms * 1000
			   ? &streaming
			   : &side_by_side;
}

/* A short rest is not worth a request of its own. */
static int64
range_end(int64 start, int64 length, int64 limit)
{
	return limit - start <= length + length / 8 ? limit : start + length;
}

static int64
head_length(const RemoteStore *store, const StoreEntry *entry)
{
	if (entry->size == SIZE_UNKNOWN || entry->is_one_piece)
		return MIN_RANGE;
	if (store->link.reads_through && entry_is_pinned(entry))
		return range_end(0, shape_for(store)->length, entry->size);
	return Min(entry->size, MIN_RANGE);
}

/* WebHDFS has to bring a whole range before its version can be confirmed. */
static int64
head_capacity(const RemoteStore *store, int64 length)
{
	return length <= MIN_RANGE || store->service->describes_by_page ? length
																	: LONG_HEAD_BUFFER_SIZE;
}

/* The answer to this first request shows whether the server has ranges. */
static Request *
request_head(RemoteStore *store, const StoreEntry *entry)
{
	int64 length = head_length(store, entry);
	Request *request =
		request_create_read(store, entry, 0, entry_is_pinned(entry) ? length : TO_THE_END,
							head_capacity(store, length));

	request->takes_whole = true;
	return request;
}

static int
find_prefetched(const RemoteStore *store, const StoreEntry *entry)
{
	ListCell *cell;

	foreach (cell, store->prefetched)
	{
		const StoreEntry *other = &((Request *) lfirst(cell))->entry;

		if (strcmp(other->path, entry->path) == 0 && strcmp(other->version, entry->version) == 0)
			return foreach_current_index(cell);
	}
	return -1;
}

static int
prefetch_limit(const LinkSpeed *link)
{
	return link->is_strained
			   ? FIRST_PREFETCHED
			   : Min(FIRST_PREFETCHED + PREFETCHED_FOR_EACH_OPENED * link->files_opened,
					 MAX_PREFETCHED);
}

static bool
may_prefetch(const RemoteStore *store, int64 length)
{
	int64 total = length;
	ListCell *cell;

	foreach (cell, store->prefetched)
	{
		const Request *head = lfirst(cell);

		total += head->end == TO_THE_END ? (int64) head->capacity : head->end;
	}
	return list_length(store->prefetched) < prefetch_limit(&store->link) &&
		   total <= MAX_PREFETCHED_BYTES &&
		   may_read_ahead(store, head_capacity(store, length), PREFETCH_BUDGET);
}

bool
remote_prefetch(Store *base, const StoreEntry *entry)
{
	RemoteStore *store = (RemoteStore *) base;
	MemoryContext caller;

	if (is_known_empty(store, entry) || find_prefetched(store, entry) >= 0)
		return true;
	if (!may_prefetch(store, head_length(store, entry)))
		return false;
	caller = MemoryContextSwitchTo(store->context);
	store->prefetched = lappend(store->prefetched, request_head(store, entry));
	MemoryContextSwitchTo(caller);
	requests_advance(store);
	return true;
}

/* Asking again for all of them costs one wait, and asking for the rest of each would cost one each. */
static void
lengthen_prefetched(RemoteStore *store)
{
	MemoryContext caller = MemoryContextSwitchTo(store->context);
	ListCell *cell;

	foreach (cell, store->prefetched)
	{
		Request *head = lfirst(cell);

		if (head->end > MIN_RANGE || head->end >= head->entry.size)
			continue;
		lfirst(cell) = request_head(store, &head->entry);
		request_free(head);
	}
	MemoryContextSwitchTo(caller);
}

static List *
drop_first(List *requests)
{
	request_free(linitial(requests));
	return list_delete_first(requests);
}

/* Files that were announced before this one have been passed over. */
static Request *
take_head(RemoteStore *store, const StoreEntry *entry)
{
	int index = find_prefetched(store, entry);
	Request *request;

	if (index < 0)
		return request_head(store, entry);
	while (index-- > 0)
		store->prefetched = drop_first(store->prefetched);
	request = linitial(store->prefetched);
	store->prefetched = list_delete_first(store->prefetched);
	MemoryContextSetParent(request->context, CurrentMemoryContext);
	return request;
}

/* Bytes that came without a version are the listed one's if the file is still that afterwards. */
static void
confirm_version(const RemoteFile *file, Request *description)
{
	const StoreEntry *now = remote_await_description(description);

	if (!now)
		store_report_changed(file->entry.path, "It has been deleted.");
	if (now->size != file->entry.size || strcmp(now->version, file->entry.version) != 0)
		store_report_changed(file->entry.path, "It is no longer the version that was listed.");
	request_free(description);
}

/* Waits until the range has the byte at offset, needs room, or has ended well. */
static void
await_range(const RemoteFile *file, Request *range, int64 offset)
{
	bool needs_confirmation = file->store->service->describes_by_page;

	if (!request_has_ended(range) && (needs_confirmation || request_frontier(range) <= offset))
		request_await(range, needs_confirmation ? TO_THE_END : offset);
	if (range->confirmation)
		confirm_version(file, range->confirmation);
	range->confirmation = NULL;
	if (range->state != REQUEST_FAILED)
		return;

	if (file->bytes_read > 0 && request_found_nothing(range))
		store_report_changed(file->entry.path, "It has been deleted.");

	/* WebHDFS refuses a range of a file that has shrunk as it would a stranger. */
	if (needs_confirmation && request_was_forbidden(range))
		confirm_version(file, request_create(file->store, REQUEST_DESCRIBE, file->entry.path));
	request_raise(range);
}

StoreFile *
remote_open(Store *store, const StoreEntry *entry, bool missing_ok)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "csv_spark_fdw file", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	RemoteFile *file = palloc0(sizeof(RemoteFile));
	Request *head;

	file->base = (StoreFile){.ops = store->ops, .can_seek = true};
	file->store = (RemoteStore *) store;
	file->store->link.files_opened++;
	file->context = context;
	file->entry = *entry;
	file->entry.path = pstrdup(entry->path);
	file->entry.version = pstrdup(entry->version);
	if (!is_known_empty(file->store, entry))
		file->ranges = list_make1(take_head(file->store, entry));
	MemoryContextSwitchTo(caller);
	if (file->ranges == NIL)
		return &file->base;

	head = linitial(file->ranges);
	request_await(head, 0);
	if (missing_ok && head->state == REQUEST_FAILED && request_found_nothing(head))
	{
		MemoryContextDelete(context);
		return NULL;
	}
	await_range(file, head, 0);

	/* The queue is built on the head's end, so that has to stay as it is from here on. */
	head->takes_whole = false;
	file->base.can_seek = head->end != TO_THE_END;
	file->base.content_encoding = head->content_encoding;
	return &file->base;
}

static void
add_range(RemoteFile *file, int64 start, int64 end, int64 capacity)
{
	MemoryContext caller = MemoryContextSwitchTo(file->context);

	file->ranges =
		lappend(file->ranges, request_create_read(file->store, &file->entry, start, end, capacity));
	MemoryContextSwitchTo(caller);
}

/* Is reading on in this range the way to the offset? */
static bool
leads_to(const RemoteFile *file, const Request *range, int64 offset)
{
	return offset >= range->offset && offset < range->end &&
		   (!file->base.can_seek || offset <= range->offset + (int64) range->capacity);
}

static void
queue_ranges(RemoteFile *file, int64 offset, int64 needed_end, int64 read_ahead_end)
{
	const RemoteStore *store = file->store;
	const RangeShape *shape = shape_for(store);
	int64 limit = Min(file->entry.size, Max(needed_end, read_ahead_end));

	/* A reader that names an end will get there; one that does not may stop at any time. */
	bool will_go_on = read_ahead_end < file->entry.size || store->link.reads_through;
	int64 growth = file->bytes_read > MIN_RANGE / 2 ? shape->growth : 1;
	int64 reach = will_go_on ? limit - offset : growth * file->bytes_read;
	int64 length = Min(shape->length, Max(MIN_RANGE, reach));

	while (list_length(file->ranges) < shape->count)
	{
		int64 start = file->ranges == NIL ? offset : ((Request *) llast(file->ranges))->end;
		int64 end = range_end(start, length, limit);
		int64 capacity = shape->buffer_size ? Min(shape->buffer_size, end - start) : end - start;

		if (file->ranges != NIL && (start >= Min(limit, offset + reach) ||
									!may_read_ahead(store, capacity, READ_AHEAD_BUDGET)))
			break;
		add_range(file, start, end, capacity);
	}
}

/* Makes the first range the one that holds offset, and queues more behind it. */
static void
plan_ranges(RemoteFile *file, int64 offset, int64 needed_end, int64 read_ahead_end)
{
	while (file->ranges != NIL && !leads_to(file, linitial(file->ranges), offset))
		file->ranges = drop_first(file->ranges);
	if (file->base.can_seek)
		queue_ranges(file, offset, needed_end, read_ahead_end);
	else if (file->ranges == NIL)
		add_range(file, 0, TO_THE_END, MIN_RANGE);
}

/* Copies what the first range has from offset on.  Returns 0 only at the file's end. */
static size_t
read_from_range(RemoteFile *file, int64 offset, char *buffer, size_t size)
{
	Request *range = linitial(file->ranges);

	for (;;)
	{
		await_range(file, range, offset);
		if (request_frontier(range) > offset)
			break;
		if (range->state == REQUEST_DONE)
			return 0;
		range->offset = request_frontier(range);
		range->length = 0;
	}
	size = Min((int64) size, request_frontier(range) - offset);
	memcpy(buffer, range->buffer + (offset - range->offset), size);
	return size;
}

size_t
remote_read(StoreFile *base, int64 offset, char *buffer, size_t size, int64 read_ahead_end)
{
	RemoteFile *file = (RemoteFile *) base;
	int64 end = offset + (int64) size;
	size_t done = 0;

	/* A stream is read until it ends, which shows whether it is longer than was listed. */
	if (file->base.can_seek)
		end = Min(end, file->entry.size);
	while (offset + (int64) done < end)
	{
		size_t copied;

		plan_ranges(file, offset + (int64) done, end, read_ahead_end);
		copied = read_from_range(file, offset + (int64) done, buffer + done, size - done);
		if (copied == 0)
			break;
		done += copied;
		file->bytes_read += (int64) copied;
	}
	requests_advance(file->store);
	return done;
}

void
remote_close(StoreFile *base)
{
	RemoteFile *file = (RemoteFile *) base;
	RemoteStore *store = file->store;
	bool did_read_through = store->link.reads_through;

	if (file->entry.size > MIN_RANGE)
		store->link.reads_through = file->bytes_read >= file->entry.size;
	MemoryContextDelete(file->context);
	if (store->link.reads_through && !did_read_through)
		lengthen_prefetched(store);
}
