/*
 * new_files.c
 *		Which of the listed files a load has to deal with, and which of those it must refuse.
 *
 * A file whose version is the ledger's is not opened.  Most others are digested as they are loaded.
 * Those whose content may be known already are digested here, ahead of that, and so read twice if
 * it is not.
 */
#include "postgres.h"

#include "common/cryptohash.h"
#include "common/sha2.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "errors/subtransaction.h"
#include "stream/stream.h"
#include "load/changed_files.h"
#include "load/loaded_archives.h"
#include "load/loaded_contents.h"
#include "load/new_files.h"
#include "load/one_file.h"
#include "values/convert.h"

#define SIZE_BUCKETS 1000003

typedef struct Survey
{
	Load *load;
	LedgerEntry **by_url; /* the entries that have a url_digest, sorted by it */
	int url_count;
	NewFile *file; /* the one being examined */
} Survey;

static FileIdentity
identity_of(const FileSource *source, const StoreEntry *entry)
{
	FileIdentity identity = {entry->size, entry->modified};

	if (!store_is_remote(source->store))
		identity.local_version = entry->version;
	else if (entry->version[0] != '\0')
		identity.etag = text_for_server(entry->version, strlen(entry->version));
	return identity;
}

static bool
has_same_size_and_time(const FileIdentity *a, const FileIdentity *b)
{
	return a->size == b->size && a->modified == b->modified;
}

static bool
is_same_version(const FileIdentity *a, const FileIdentity *b)
{
	if (a->etag != NULL && b->etag != NULL)
		return a->size == b->size && strcmp(a->etag, b->etag) == 0;
	return has_same_size_and_time(a, b) && (a->local_version == NULL || b->local_version == NULL ||
											strcmp(a->local_version, b->local_version) == 0);
}

/* A URL can hold secrets, so this digest must be one that cannot be undone. */
static Digest *
digest_of_url(const char *url)
{
	pg_cryptohash_ctx *hash = pg_cryptohash_create(PG_SHA256);
	uint8 *bytes = palloc(PG_SHA256_DIGEST_LENGTH);

	if (pg_cryptohash_init(hash) < 0 ||
		pg_cryptohash_update(hash, (const uint8 *) url, strlen(url)) < 0 ||
		pg_cryptohash_final(hash, bytes, PG_SHA256_DIGEST_LENGTH) < 0)
		elog(ERROR, "could not compute SHA-256: %s", pg_cryptohash_error(hash));
	pg_cryptohash_free(hash);
	return (Digest *) bytes;
}

static int
compare_urls(const void *a, const void *b)
{
	return memcmp((*(LedgerEntry *const *) a)->url_digest, (*(LedgerEntry *const *) b)->url_digest,
				  sizeof(Digest));
}

static void
index_urls(Survey *survey)
{
	const Ledger *ledger = survey->load->ledger;

	survey->by_url = palloc_extended(ledger->count * sizeof(LedgerEntry *), MCXT_ALLOC_HUGE);
	for (int i = 0; i < ledger->count; i++)
		if (ledger->entries[i].url_digest != NULL)
			survey->by_url[survey->url_count++] = &ledger->entries[i];
	qsort(survey->by_url, survey->url_count, sizeof(LedgerEntry *), compare_urls);
}

/*
 * The whole URL comes first, since which parts of one are shown may differ from release to release.
 * What is shown then finds a file whose URL has been signed anew.
 */
static LedgerEntry *
find_entry(const Survey *survey, const LedgerEntry *wanted)
{
	LedgerEntry **found = wanted->url_digest == NULL
							  ? NULL
							  : bsearch(&wanted, survey->by_url, survey->url_count,
										sizeof(LedgerEntry *), compare_urls);

	return found != NULL ? *found : ledger_find(survey->load->ledger, wanted->file_path);
}

static NewFile
describe_file(const Survey *survey, const SourceFile *listed)
{
	const Load *load = survey->load;
	const char *path = listed->entry.path;
	NewFile file = {
		.listed = listed,
		.entry = {.target_id = load->ledger->target_id,
				  .file_path = store_display_path(path),
				  .url_digest = store_is_remote(load->source->store) ? digest_of_url(path) : NULL,
				  .identity = identity_of(load->source, &listed->entry)}};

	file.earlier = find_entry(survey, &file.entry);
	file.is_unchanged = file.earlier != NULL && !file.earlier->forgotten &&
						is_same_version(&file.earlier->identity, &file.entry.identity);
	return file;
}

/*
 * Version 1.0 took a zip of one file for that file, and its entry and its rows have the zip's path.  It
 * stays one file to us, until other content may be loaded from it.
 */
static bool
stays_one_file(const Load *load, const NewFile *zip)
{
	const LedgerEntry *earlier = zip->earlier;

	if (earlier == NULL || earlier->forgotten)
		return false;
	return zip->is_unchanged || (earlier->rows > 0 && load->on_change == ON_CHANGE_ERROR);
}

/* Gives the places of the archives that the target holds in full, which stay closed, in *held. */
static FileList *
list_files(const Survey *survey, FileList *stored, Bitmapset **held)
{
	const Load *load = survey->load;
	LoadedArchives *archives = loaded_archives_gather(load);
	Bitmapset *closed = NULL;

	for (int i = 0; i < stored->count; i++)
	{
		NewFile archive;

		CHECK_FOR_INTERRUPTS();
		if (!is_archive(load->source->settings, &stored->files[i]))
			continue;
		archive = describe_file(survey, &stored->files[i]);
		if (loaded_archives_hold(archives, archive.listed, &archive.entry))
			*held = bms_add_member(*held, i);
		else if (stays_one_file(load, &archive))
			closed = bms_add_member(closed, i);
	}
	return members_expand_except(load->source, stored, bms_add_members(closed, *held));
}

/* The first that has no entry takes over the archive's own, if there is one, and so its rows. */
static void
describe_members(const Survey *survey, const SourceFile *members, int count, NewFile *files)
{
	NewFile *whole = palloc(sizeof(NewFile));
	ArchiveNote note;

	*whole = describe_file(survey, stored_file_of(members));
	note = archive_note(survey->load, &whole->entry, count);
	for (int i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		files[i] = describe_file(survey, &members[i]);
		files[i].whole = &whole->entry;
		files[i].entry.archive = note;
		if (files[i].earlier == NULL)
		{
			files[i].earlier = whole->earlier;
			whole->earlier = NULL;
		}
	}
}

/* Lists the source.  Returns the number of files, less the archives that the target holds. */
static int
describe_files(const Survey *survey, NewFile **files)
{
	Load *load = survey->load;
	FileList *stored = files_list_stored(load->source, NULL, NULL);
	Bitmapset *held = NULL;
	const SourceFile *next;
	const SourceFile *end;
	int count = 0;

	load->listing = list_files(survey, stored, &held);
	next = load->listing->files;
	end = next + load->listing->count;
	*files = palloc_extended(load->listing->count * sizeof(NewFile), MCXT_ALLOC_HUGE);
	for (int i = 0; i < stored->count; i++)
	{
		const SourceFile *first = next;

		CHECK_FOR_INTERRUPTS();
		while (next < end &&
			   strcmp(stored_file_of(next)->entry.path, stored->files[i].entry.path) == 0)
			next++;
		if (next == first || bms_is_member(i, held))
			continue;
		if (first->archive != NULL)
			describe_members(survey, first, (int) (next - first), *files + count);
		else
			(*files)[count] = describe_file(survey, first);
		count += (int) (next - first);
	}
	return count;
}

static bool
may_be_unchanged(const Load *load, const NewFile *file)
{
	const LedgerEntry *earlier = file->earlier;

	return earlier != NULL && !earlier->forgotten && earlier->digest != NULL &&
		   (earlier->identity.size == file->entry.identity.size ||
			packing_of_file(load->source->settings, file->listed).codec != COMPRESSION_NONE);
}

/*
 * A file that is to be skipped must be known before its rows go in.  An error can wait until after, but
 * then a duplicate key may hide the cause, so a likely case is tried first where reading is cheap.
 */
static bool
may_be_duplicate(const Load *load, const NewFile *file)
{
	if (load->on_duplicate != ON_DUPLICATE_ERROR)
		return load->on_duplicate == ON_DUPLICATE_SKIP;
	return contents_know_size(load, file->entry.identity.size) &&
		   !store_is_remote(load->source->store);
}

/* Fails unless the file can be loaded now, and recognised later, without a row lost or doubled. */
static void
examine_file(void *arg)
{
	Load *load = ((Survey *) arg)->load;
	NewFile *file = ((Survey *) arg)->file;

	if (file->entry.identity.etag == NULL && TIMESTAMP_IS_NOBEGIN(file->entry.identity.modified))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot tell the versions of file \"%s\" apart", file->entry.file_path),
				errdetail("Its server gives neither an ETag nor a modification time."),
				errhint("Use INSERT ... SELECT instead."));

	if (!file->is_unchanged && may_be_unchanged(load, file))
	{
		digest_file(load, file);
		file->is_unchanged = memcmp(&file->digest, file->earlier->digest, sizeof(Digest)) == 0;
	}
	if (file->is_unchanged && file->earlier->truncated)
		refuse_truncated(load, file);
	if (file->is_unchanged)
		return;

	if (file->earlier != NULL)
		apply_on_change(load, file);
	check_path_among_relatives(load, file);
	if (may_be_duplicate(load, file) && !file->is_digested)
		digest_file(load, file);

	/* New members of one size would cost another pass over their archive. */
	if (file->listed->archive == NULL)
		contents_add_size(load, file->entry.identity.size);
}

/* Taking away the right to read a file changes its inode, and so its version, but not its content. */
static bool
was_only_locked_away(const NewFile *file, const ErrorData *error)
{
	return error->sqlerrcode == ERRCODE_INSUFFICIENT_PRIVILEGE && file->earlier != NULL &&
		   !file->earlier->forgotten && !file->earlier->truncated &&
		   file->entry.identity.local_version != NULL &&
		   has_same_size_and_time(&file->earlier->identity, &file->entry.identity);
}

static void
examine(Survey *survey, NewFile *file)
{
	Load *load = survey->load;
	MemoryContext caller = MemoryContextSwitchTo(load->file_context);
	ErrorData *error;

	survey->file = file;
	error = run_in_subtransaction(examine_file, survey);
	MemoryContextSwitchTo(caller);
	if (error != NULL && was_only_locked_away(file, error))
		file->is_unchanged = true;
	else if (error != NULL)
		blame_file(load, file, error, true);
	MemoryContextReset(load->file_context);
}

static void
digest_old_file(void *arg)
{
	digest_file(((Survey *) arg)->load, ((Survey *) arg)->file);
}

/* A false match only costs a read. */
static int
size_bucket(const SourceFile *file)
{
	return (int) ((uint64) file->entry.size % SIZE_BUCKETS);
}

/*
 * Version 1.0 kept no digests, and to make them all would read every old file again.  One is made
 * when a file of the same size arrives, which may be a copy.
 */
static void
catch_up_on_digests(Survey *survey, NewFile *files, int count)
{
	Load *load = survey->load;
	Bitmapset *sizes = NULL;

	for (int i = 0; i < count; i++)
	{
		if (files[i].is_unchanged)
			continue;
		sizes = bms_add_member(sizes, size_bucket(files[i].listed));
		sizes = bms_add_member(sizes, size_bucket(stored_file_of(files[i].listed)));
	}
	for (int i = 0; i < count && load->on_duplicate != ON_DUPLICATE_LOAD; i++)
	{
		NewFile *file = survey->file = &files[i];

		if (!file->is_unchanged || file->earlier->digest != NULL || file->earlier->rows == 0 ||
			!bms_is_member(size_bucket(file->listed), sizes) ||
			try_in_subtransaction(digest_old_file, survey) != NULL)
			continue;
		file->earlier->digest = &file->digest;
		file->earlier->loaded_digests = list_make1(&file->digest);
	}
}

/* A duplicate that was skipped must load once the target no longer holds its content. */
static bool
may_need_loading(const Load *load, NewFile *file, bool any_replaces)
{
	if (!file->earlier->skipped || file->earlier->digest == NULL)
		return false;
	file->digest = *file->earlier->digest;
	file->is_digested = true;
	return any_replaces || contents_find(load, file) == NULL;
}

/* Brings the entry of an unchanged file up to date, so that it need not be opened next time. */
static void
refresh_entry(Load *load, const NewFile *file)
{
	LedgerEntry *entry = file->earlier;

	if (is_same_version(&entry->identity, &file->entry.identity) &&
		entry->digest != &file->digest && is_same_note(&entry->archive, &file->entry.archive) &&
		(entry->url_digest != NULL || file->entry.url_digest == NULL))
		return;
	entry->url_digest = file->entry.url_digest;
	entry->archive = file->entry.archive;
	if (entry->digest != NULL)
		entry->identity = file->entry.identity;
	load->refreshed = lappend(load->refreshed, entry);
}

void
find_new_files(Load *load)
{
	Survey survey = {load};
	bool any_replaces = false;
	NewFile *files;
	int count;

	index_urls(&survey);
	count = describe_files(&survey, &files);
	catch_up_on_digests(&survey, files, count);
	contents_gather(load);

	for (NewFile *file = files; file < files + count; file++)
	{
		CHECK_FOR_INTERRUPTS();
		if (!file->is_unchanged || file->earlier->truncated)
			examine(&survey, file);
		if (file->replaces)
			contents_note_replacement(load, file);
		any_replaces |= file->replaces;
	}

	for (NewFile *file = files; file < files + count; file++)
	{
		if (!file->is_unchanged || file->fate == FILE_BAD ||
			may_need_loading(load, file, any_replaces))
			load->files = lappend(load->files, file);
		else
			refresh_entry(load, file);
	}
}
