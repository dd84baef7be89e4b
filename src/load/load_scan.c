/*
 * load_scan.c
 *		Hands the files that csv_spark_load has chosen to the scan under its INSERT ... SELECT.
 */
#include "postgres.h"

#include "load/load_scan.h"

static LoadScan *assignment = NULL;

LoadScan *
load_scan_assign(LoadScan *load)
{
	LoadScan *previous = assignment;

	assignment = load;
	return previous;
}

LoadScan *
load_scan_of(const RangeTblEntry *entry)
{
	if (assignment == NULL || entry->relid != assignment->table_id ||
		strcmp(entry->eref->aliasname, LOAD_SCAN_ALIAS) != 0)
		return NULL;
	assignment->started = 0;
	return assignment;
}

static void
prefetch_files(LoadScan *load)
{
	load->prefetched = Max(load->prefetched, load->started);
	while (load->prefetched < load->count &&
		   store_prefetch(load->source->store,
						  &load->listing->files[load->files[load->prefetched].index].entry))
		load->prefetched++;
}

bool
load_scan_next_file(LoadScan *load, Reader *reader)
{
	const ReaderCounts *now = reader_counts(reader);

	if (load->started > load->count)
		return false;
	if (load->started > 0)
		load->files[load->started - 1].counts = (ReaderCounts){
			.files = now->files - load->before.files,
			.records = now->records - load->before.records,
			.malformed = now->malformed - load->before.malformed,
		};
	if (++load->started > load->count)
		return false;

	load->before = *now;
	reader_start(reader, load->listing, &load->files[load->started - 1].index, 1);
	prefetch_files(load);
	return true;
}
