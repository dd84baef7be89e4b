/*
 * work.c
 *		Hands out a scan's work: runs of whole files, and units of large ones.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "pgstat.h"
#include "port/atomics.h"
#include "storage/condition_variable.h"
#include "storage/spin.h"
#include "utils/timestamp.h"

#include "files/pattern.h"
#include "scan/tuning.h"
#include "scan/work.h"
#include "stream/stream.h"

#define MAX_LOCAL_RUN_FILES 64

/* The unit before ours was claimed earlier, so it is nearly always just about to be passed on. */
#define SPINS_BEFORE_SLEEP 4000

/* About how long the leader has to wait for a worker's end, after that has done its last work. */
#define WORKER_EXIT_MICROSECONDS 2000

#define FILE_TAKEN PG_UINT64_MAX
#define NO_MORE_UNITS PG_UINT64_MAX

struct Relay
{
	pg_atomic_uint64 next_unit; /* whose start the boundary is, or FILE_TAKEN */
	Boundary boundary;
	pg_atomic_uint64 next_to_decompress; /* whose the checkpoint is, or NO_MORE_UNITS */
	pg_atomic_flag is_abandoned;
	ConditionVariable passed_on;
};

struct WorkQueue
{
	slock_t mutex; /* guards the next five */
	int next_file;
	int64 next_unit;
	int relays_used;
	int64 bytes_left;
	bool has_leader; /* it has claimed work, and so will go on until there is none */

	int64 unit_size; /* 0 unless the queue is shared */
	int64 min_shared_size;
	int run_files; /* a run ends when it has so many, or the next many bytes */
	int64 run_bytes;
	int compressed_file; /* the one that is shared, or -1; its checkpoint follows the files */
	Relay relays[MAX_SHARED_FILES];
	int count;
	struct
	{
		int index;
		bool can_share;
		bool joins_previous; /* the same process takes both */
	} files[FLEXIBLE_ARRAY_MEMBER];
};

static Size
checkpoint_offset(int file_count)
{
	return MAXALIGN(offsetof(WorkQueue, files) +
					file_count * sizeof(((WorkQueue *) NULL)->files[0]));
}

Size
work_queue_size(int file_count, bool is_shared)
{
	return checkpoint_offset(file_count) + (is_shared ? MAXALIGN(stream_checkpoint_size()) : 0);
}

/* What can be told without opening the file. */
static bool
can_cut_up(const WorkQueue *queue, const Settings *settings, const SourceFile *file)
{
	/* A file that vanished for one process only would be read in part. */
	return file->entry.size > queue->min_shared_size && file->archive == NULL &&
		   !is_archive(settings, file) && !file->entry.is_one_piece && settings->skip_footer == 0 &&
		   settings->footer == NULL && !settings->ignore_missing_files;
}

bool
work_may_share_compressed(const Settings *settings, const char *path)
{
	/* Whether damage lies ahead of a unit would depend on how far its process has read. */
	return path_kind(path) == PATH_LOCAL && !settings->ignore_corrupt_files &&
		   stream_may_resume(settings, path);
}

/* Whole files decompress side by side, so one is cut up only if it holds most of the data. */
static void
choose_shared_files(WorkQueue *queue, const Settings *settings, const FileList *listing,
					int64 total_size)
{
	queue->compressed_file = -1;
	for (int i = 0; i < queue->count; i++)
	{
		const SourceFile *file = &listing->files[queue->files[i].index];
		bool can_share = can_cut_up(queue, settings, file);

		if (can_share && stream_is_compressed(settings, file->entry.path))
		{
			can_share = file->entry.size > total_size - total_size / 3 &&
						work_may_share_compressed(settings, file->entry.path);
			if (can_share)
				queue->compressed_file = i;
		}
		queue->files[i].can_share = can_share;
	}
}

/* Would a second process have to fetch or decompress all that is before this member once more? */
static bool
joins_previous(const FileSource *source, const SourceFile *file, const SourceFile *previous)
{
	const SourceFile *stored = stored_file_of(file);

	if (file->archive == NULL ||
		strcmp(stored->entry.path, stored_file_of(previous)->entry.path) != 0)
		return false;
	return !can_jump_to_members(source, stored) ||
		   (file->archive != stored && file->archive == previous->archive);
}

void
work_queue_init(WorkQueue *queue, const FileSource *source, const FileList *listing,
				const int *chosen, int count, bool is_shared)
{
	bool is_remote = store_is_remote(source->store);
	int64 total_size = 0;

	memset(queue, 0, offsetof(WorkQueue, files));
	SpinLockInit(&queue->mutex);
	queue->count = count;
	for (int i = 0; i < count; i++)
	{
		queue->files[i].index = chosen ? chosen[i] : i;
		total_size += Max(listing->files[queue->files[i].index].entry.size, 0);
	}
	if (!is_shared)
		return;

	queue->bytes_left = total_size;
	queue->unit_size = (int64) scan_work_unit_size * (is_remote ? REMOTE_UNIT_FACTOR : 1);
	queue->run_files = is_remote ? count / MIN_RUNS : Min(count / MIN_RUNS, MAX_LOCAL_RUN_FILES);
	queue->run_bytes = is_remote ? Max(queue->unit_size, total_size / MIN_RUNS) : queue->unit_size;
	queue->min_shared_size = Max(queue->unit_size, total_size / MAX_SHARED_FILES);
	choose_shared_files(queue, source->settings, listing, total_size);
	for (int i = 1; i < count; i++)
		queue->files[i].joins_previous =
			joins_previous(source, &listing->files[queue->files[i].index],
						   &listing->files[queue->files[i - 1].index]);
	for (int i = 0; i < MAX_SHARED_FILES; i++)
	{
		pg_atomic_init_u64(&queue->relays[i].next_unit, 0);
		pg_atomic_init_u64(&queue->relays[i].next_to_decompress, 0);
		pg_atomic_init_flag(&queue->relays[i].is_abandoned);
		ConditionVariableInit(&queue->relays[i].passed_on);
	}
}

int
work_file_index(const WorkQueue *queue, int chosen)
{
	return queue->files[chosen].index;
}

static int64
size_of(const WorkQueue *queue, const FileList *listing, int chosen)
{
	int64 size = listing->files[queue->files[chosen].index].entry.size;

	return size == SIZE_UNKNOWN ? queue->unit_size : size;
}

static void
end_shared_file(WorkQueue *queue)
{
	queue->next_file++;
	queue->next_unit = 0;
	queue->relays_used++;
}

static void
claim_unit(WorkQueue *queue, const FileList *listing, Claim *claim)
{
	WorkUnit *unit = &claim->unit;
	bool is_compressed = claim->first == queue->compressed_file;
	int64 size = queue->unit_size * (is_compressed ? COMPRESSED_UNIT_FACTOR : 1);

	claim->count = 1;
	unit->relay = &queue->relays[queue->relays_used];
	unit->number = queue->next_unit++;
	unit->start = unit->number * size;
	unit->end = unit->start + size;
	if (is_compressed)
		unit->checkpoint = (char *) queue + checkpoint_offset(queue->count);
	else if (unit->end >= size_of(queue, listing, claim->first))
	{
		unit->end = size_of(queue, listing, claim->first);
		end_shared_file(queue);
	}
	claim->bytes = is_compressed ? 0 : unit->end - unit->start;
}

static void
claim_run(WorkQueue *queue, const FileList *listing, Claim *claim)
{
	do
	{
		claim->bytes += size_of(queue, listing, queue->next_file++);
		claim->count++;
	} while (queue->next_file < queue->count && !queue->files[queue->next_file].can_share &&
			 ((claim->count < queue->run_files && claim->bytes < queue->run_bytes) ||
			  queue->files[queue->next_file].joins_previous));
}

Claim
work_claim_all(const WorkQueue *queue)
{
	return (Claim){.count = queue->count, .unit.end = PG_INT64_MAX};
}

/* How much a process reads while a worker exits, at the pace of the claim that it has just done. */
static int64
bytes_per_exit(const Claim *last, TimestampTz now)
{
	return last->count == 0 ? 0
							: last->bytes * WORKER_EXIT_MICROSECONDS / Max(now - last->made_at, 1);
}

bool
work_claim(WorkQueue *queue, const FileList *listing, bool exits_after, Claim *claim)
{
	TimestampTz now = exits_after ? GetCurrentTimestamp() : 0;
	int64 for_leader = exits_after ? bytes_per_exit(claim, now) : 0;

	*claim = (Claim){.unit.end = PG_INT64_MAX, .made_at = now};

	SpinLockAcquire(&queue->mutex);
	queue->has_leader |= !IsParallelWorker();
	if (queue->next_unit > 0 &&
		pg_atomic_read_u64(&queue->relays[queue->relays_used].next_to_decompress) == NO_MORE_UNITS)
		end_shared_file(queue);
	claim->first = queue->next_file;
	if (queue->unit_size == 0 || claim->first == queue->count)
	{
		claim->count = queue->count - claim->first;
		queue->next_file = queue->count;
	}
	else if (!queue->has_leader || queue->bytes_left >= for_leader)
		(queue->files[claim->first].can_share ? claim_unit : claim_run)(queue, listing, claim);
	queue->bytes_left = Max(queue->bytes_left - claim->bytes, 0);
	SpinLockRelease(&queue->mutex);

	return claim->count > 0;
}

void
work_queue_abandon(WorkQueue *queue)
{
	SpinLockAcquire(&queue->mutex);
	queue->next_file = queue->count;
	queue->next_unit = 0;
	SpinLockRelease(&queue->mutex);
	for (int i = 0; i < MAX_SHARED_FILES; i++)
	{
		pg_atomic_test_set_flag(&queue->relays[i].is_abandoned);
		ConditionVariableBroadcast(&queue->relays[i].passed_on);
	}
}

static bool
has_reached(pg_atomic_uint64 *turn, int64 number)
{
	bool reached = pg_atomic_read_u64(turn) >= (uint64) number;

	pg_read_barrier();
	return reached;
}

static void
wait_for(Relay *relay, pg_atomic_uint64 *turn, int64 number)
{
	for (int spins = 0; spins < SPINS_BEFORE_SLEEP; spins++)
	{
		if (has_reached(turn, number))
			return;
		pg_spin_delay();
	}
	while (!has_reached(turn, number) && pg_atomic_unlocked_test_flag(&relay->is_abandoned))
		ConditionVariableSleep(&relay->passed_on, PG_WAIT_EXTENSION);
	ConditionVariableCancelSleep();
	if (!has_reached(turn, number))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("another process has abandoned the parallel scan"));
}

static void
announce(Relay *relay, pg_atomic_uint64 *turn, uint64 next_unit)
{
	pg_write_barrier();
	pg_atomic_write_u64(turn, next_unit);
	ConditionVariableBroadcast(&relay->passed_on);
}

bool
relay_file_is_taken(const WorkUnit *unit)
{
	wait_for(unit->relay, &unit->relay->next_unit, 1);
	return pg_atomic_read_u64(&unit->relay->next_unit) == FILE_TAKEN;
}

void
relay_take_file(const WorkUnit *unit)
{
	relay_pass_checkpoint(unit, true);
	announce(unit->relay, &unit->relay->next_unit, FILE_TAKEN);
}

bool
relay_receive(const WorkUnit *unit, bool wait, Boundary *start)
{
	if (wait)
		wait_for(unit->relay, &unit->relay->next_unit, unit->number);
	else if (!has_reached(&unit->relay->next_unit, unit->number))
		return false;
	*start = unit->relay->boundary;
	return true;
}

void
relay_pass_on(const WorkUnit *unit, Boundary end)
{
	unit->relay->boundary = end;
	announce(unit->relay, &unit->relay->next_unit, unit->number + 1);
}

bool
relay_await_checkpoint(const WorkUnit *unit)
{
	wait_for(unit->relay, &unit->relay->next_to_decompress, unit->number);
	return pg_atomic_read_u64(&unit->relay->next_to_decompress) != NO_MORE_UNITS;
}

void
relay_pass_checkpoint(const WorkUnit *unit, bool is_last)
{
	announce(unit->relay, &unit->relay->next_to_decompress,
			 is_last ? NO_MORE_UNITS : (uint64) unit->number + 1);
}
