/*
 * progress.c
 *		A scan's progress, in pg_stat_progress_copy.
 *
 * A backend has one progress slot.  COPY, ANALYZE or another scan may hold it, and between a
 * cursor's fetches any command may take it over, so it is checked before every write.
 */
#include "postgres.h"

#include "commands/progress.h"
#include "pgstat.h"

#include "scan/progress.h"

/* The scan that took the slot last.  It may be gone, so this is only ever compared. */
static const ScanProgress *slot_taker = NULL;

/* No real COPY reads from or writes to one of our tables. */
static bool
holds_slot(const ScanProgress *progress)
{
	return slot_taker == progress && OidIsValid(progress->table_id) &&
		   MyBEEntry->st_progress_command == PROGRESS_COMMAND_COPY &&
		   MyBEEntry->st_progress_command_target == progress->table_id;
}

static void
report(const ScanProgress *progress)
{
	static const int fields[] = {PROGRESS_COPY_COMMAND, PROGRESS_COPY_TYPE,
								 PROGRESS_COPY_BYTES_TOTAL, PROGRESS_COPY_BYTES_PROCESSED,
								 PROGRESS_COPY_TUPLES_PROCESSED};

	/* The search for a file's conventions reads parts of it twice. */
	int64 bytes =
		progress->total_bytes > 0 ? Min(progress->bytes, progress->total_bytes) : progress->bytes;
	const int64 values[] = {PROGRESS_COPY_COMMAND_FROM, PROGRESS_COPY_TYPE_FILE,
							progress->total_bytes, bytes, progress->records};

	if (MyBEEntry->st_progress_command == PROGRESS_COMMAND_INVALID)
	{
		pgstat_progress_start_command(PROGRESS_COMMAND_COPY, progress->table_id);
		slot_taker = progress;
	}
	if (holds_slot(progress))
		pgstat_progress_update_multi_param(lengthof(fields), fields, values);
}

void
progress_start(ScanProgress *progress, Oid table_id, int64 total_bytes, const ReaderCounts *counts)
{
	progress->table_id = table_id;
	progress->total_bytes = total_bytes;
	progress->bytes = 0;
	progress->records = 0;
	progress->counted = *counts;
}

void
progress_update(ScanProgress *progress, const ReaderCounts *counts)
{
	int64 bytes = counts->bytes - progress->counted.bytes;
	int64 records = counts->records - progress->counted.records;

	progress->counted = *counts;
	if (progress->shared != NULL)
	{
		progress->bytes = (int64) pg_atomic_add_fetch_u64(&progress->shared->bytes, bytes);
		progress->records = (int64) pg_atomic_add_fetch_u64(&progress->shared->records, records);
	}
	else
	{
		progress->bytes += bytes;
		progress->records += records;
	}
	if (OidIsValid(progress->table_id))
		report(progress);
}

void
progress_end(ScanProgress *progress)
{
	if (holds_slot(progress))
		pgstat_progress_end_command();
}

void
progress_share(ScanProgress *progress, SharedProgress *shared)
{
	pg_atomic_init_u64(&shared->bytes, 0);
	pg_atomic_init_u64(&shared->records, 0);
	progress_attach(progress, shared);
}

void
progress_attach(ScanProgress *progress, SharedProgress *shared)
{
	progress->shared = shared;
}

void
progress_detach(ScanProgress *progress)
{
	progress->shared = NULL;
}
