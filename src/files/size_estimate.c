/*
 * size_estimate.c
 *		How much data a path holds, roughly and cheaply, for the planner.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "utils/memutils.h"

#include "errors/catch.h"
#include "files/glob.h"
#include "files/pattern.h"
#include "files/file_source.h"
#include "files/walk.h"
#include "store/backend.h"

/* For a file of which nothing is known. */
#define GUESSED_FILE_SIZE (1024.0 * 1024)

typedef struct Tally
{
	double files;
	double sized_files;
	double bytes; /* of the sized files */
	const char *sample_path;
	uint64 digest;
	bool is_partial; /* the digest misses some files, or their versions */
} Tally;

uint64
files_digest_entry(uint64 digest, const StoreEntry *entry)
{
	const char *texts[] = {entry->path, entry->version};

	for (size_t i = 0; i < lengthof(texts); i++)
		digest = hash_bytes_extended((const unsigned char *) texts[i], (int) strlen(texts[i]) + 1,
									 digest);
	return hash_combine64(hash_combine64(digest, entry->size), entry->modified);
}

static void
count_file(Tally *tally, const StoreEntry *entry, double weight)
{
	tally->files += weight;
	tally->sample_path = entry->path;
	tally->is_partial |= weight != 1 || entry->size == SIZE_UNKNOWN;
	if (!tally->is_partial)
		tally->digest = files_digest_entry(tally->digest, entry);
	if (entry->size != SIZE_UNKNOWN)
	{
		tally->sized_files += weight;
		tally->bytes += weight * entry->size;
	}
}

static void
sample_local(FileSource *source, const FileSelection *selection, Tally *tally)
{
	ListCell *cell;
	WalkResult walked = walk_sample(source, selection);

	tally->is_partial = true;
	foreach (cell, walked.files)
	{
		const FoundFile *file = lfirst(cell);

		count_file(tally, file->entry, file->place->weight);
	}
}

/* Could the pattern reach this entry of a listing of its prefix? */
static bool
may_match(const PathPattern *pattern, const FileSelection *selection, const char *path)
{
	const char *next = path + strlen(pattern->prefix);
	const char *name = path_last_segment(path);

	for (int i = 0; i < pattern->step_count && *next == '/'; i++)
	{
		const PathStep *step = &pattern->steps[i];
		char *segment = pnstrdup(next + 1, strcspn(next + 1, "/"));

		if (step->glob != NULL ? !glob_matches(step->glob, segment)
							   : strcmp(step->literal, segment) != 0)
			return false;
		next += 1 + strlen(segment);
	}
	return !name_is_hidden(name) && selection_takes_name(selection, name);
}

/* One request, about the first of the path's alternatives. */
static void
sample_remote(FileSource *source, const FileSelection *selection, Tally *tally)
{
	const StoreOps *ops = source->store->ops;
	const PathPattern *pattern = linitial(source->patterns);
	double weight = list_length(source->patterns);
	ListCell *cell;

	if (ops->list == NULL || (pattern->step_count == 0 && !pattern->only_folders &&
							  strchr(strrchr(pattern->prefix, '/'), '.') != NULL))
	{
		StoreEntry *entry;

		ops->describe(source->store, &pattern->prefix, 1, true, &entry);
		if (entry != NULL && !entry->is_folder)
			count_file(tally, entry, weight);
		return;
	}

	StoreListing listing = {.folder = psprintf("%s/", pattern->prefix),
							.name_prefix = pattern->step_count > 0 ? pattern->steps[0].literal : "",
							.deep = ops->lists_deep,
							.is_sample = true};

	ops->list(source->store, &listing, 1);
	foreach (cell, listing.entries)
	{
		StoreEntry *entry = lfirst(cell);

		if (entry->is_folder)
			entry->size = SIZE_UNKNOWN;
		if (may_match(pattern, selection, entry->path))
			count_file(tally, entry, listing.is_partial ? weight * PARTIAL_SAMPLE_WEIGHT : weight);
	}
}

typedef struct Sampling
{
	FileSource *source;
	const FileSelection *selection;
	Tally *tally;
} Sampling;

static void
take_sample(void *arg)
{
	const Sampling *sampling = arg;

	(store_is_remote(sampling->source->store) ? sample_remote : sample_local)(
		sampling->source, sampling->selection, sampling->tally);
}

SizeEstimate
files_estimate(const Settings *settings, Oid owner_id, Oid user_id)
{
	MemoryContext scratch = AllocSetContextCreate(CurrentMemoryContext, "csv_spark_fdw estimate",
												  ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	FileSource *source = file_source_try(settings, settings->path, owner_id, user_id);
	Tally tally = {0};

	if (source != NULL)
		try_ahead(take_sample, &(Sampling){source, selection_create(settings), &tally});
	MemoryContextSwitchTo(caller);

	double files = Max(tally.files / Max(settings->shard_count, 1), 1);
	double file_size = tally.sized_files > 0 ? tally.bytes / tally.sized_files : GUESSED_FILE_SIZE;
	SizeEstimate estimate = {files, files * file_size,
							 tally.sample_path == NULL ? NULL : pstrdup(tally.sample_path),
							 source == NULL ? 0 : (double) source->store->latency_ms,
							 tally.is_partial ? 0 : tally.digest};

	MemoryContextDelete(scratch);
	return estimate;
}
