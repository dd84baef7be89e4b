/*
 * loaded_archives.c
 *		Which archives the target holds in full, so that a load need not open them to list their members.
 *
 * The ledger has no entry for an archive.  That of each member notes which listing it came from, and how
 * many members that had.  If so many entries bear the note, none is bad, forgotten or otherwise missing.
 */
#include "postgres.h"

#include "errors/catch.h"
#include "load/loaded_archives.h"

typedef struct Listing
{
	Digest key;
	const LedgerEntry *first;
	int entry_count;
} Listing;

struct LoadedArchives
{
	const Load *load;
	HTAB *listings;
};

typedef struct Opening
{
	Store *store;
	const StoreEntry *entry;
} Opening;

/* Of all that decides which members are listed, but for the local version. */
static Digest
listing_digest(const Load *load, const LedgerEntry *whole)
{
	const Settings *settings = load->source->settings;
	const FileIdentity *identity = &whole->identity;
	const char *filter =
		load->source->member != NULL ? load->source->member : settings->member_filter;

	return digest_of_string(psprintf(
		"%s\n" INT64_FORMAT "\n%s\n%d\n%s", whole->file_path, identity->size,
		identity->etag != NULL ? identity->etag : psprintf(INT64_FORMAT, identity->modified),
		settings->compression, filter != NULL ? filter : ""));
}

ArchiveNote
archive_note(const Load *load, const LedgerEntry *whole, int member_count)
{
	Digest *listing = palloc(sizeof(Digest));

	*listing = listing_digest(load, whole);
	return (ArchiveNote){whole->file_path, listing, member_count};
}

bool
is_same_note(const ArchiveNote *a, const ArchiveNote *b)
{
	if (a->listing == NULL || b->listing == NULL)
		return a->listing == b->listing;
	return memcmp(a->listing, b->listing, sizeof(Digest)) == 0 && a->members == b->members;
}

static bool
has_same_local_version(const LedgerEntry *a, const LedgerEntry *b)
{
	return a->identity.local_version == NULL || b->identity.local_version == NULL ||
		   strcmp(a->identity.local_version, b->identity.local_version) == 0;
}

/* The digests that the target holds, and will hold after this load, which may replace some. */
static HTAB *
lasting_contents(const Load *load)
{
	HASHCTL control = {
		.keysize = sizeof(Digest), .entrysize = sizeof(Digest), .hcxt = CurrentMemoryContext};
	HTAB *digests = hash_create("csv_spark_fdw lasting contents", 64, &control,
								HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);

	for (int i = 0; i < load->ledger->count && load->on_change != ON_CHANGE_REPLACE; i++)
	{
		const LedgerEntry *entry = &load->ledger->entries[i];
		ListCell *cell;

		if (entry->forgotten || entry->truncated)
			continue;
		foreach (cell, entry->loaded_digests)
			hash_search(digests, lfirst(cell), HASH_ENTER, NULL);
	}
	return digests;
}

LoadedArchives *
loaded_archives_gather(const Load *load)
{
	HASHCTL control = {
		.keysize = sizeof(Digest), .entrysize = sizeof(Listing), .hcxt = CurrentMemoryContext};
	LoadedArchives *archives = palloc(sizeof(LoadedArchives));
	HTAB *lasting = NULL;

	*archives = (LoadedArchives){load, hash_create("csv_spark_fdw archives", 64, &control,
												   HASH_ELEM | HASH_BLOBS | HASH_CONTEXT)};
	for (int i = 0; i < load->ledger->count; i++)
	{
		const LedgerEntry *entry = &load->ledger->entries[i];
		Listing *listing;
		bool is_known;

		if (entry->archive.listing == NULL || entry->forgotten || entry->truncated)
			continue;

		/* A skipped duplicate has to be loaded once it is none. */
		if (entry->skipped && lasting == NULL)
			lasting = lasting_contents(load);
		if (entry->skipped &&
			(entry->digest == NULL || hash_search(lasting, entry->digest, HASH_FIND, NULL) == NULL))
			continue;
		listing = hash_search(archives->listings, entry->archive.listing, HASH_ENTER, &is_known);
		if (!is_known)
			*listing = (Listing){listing->key, entry};
		listing->entry_count += is_same_note(&entry->archive, &listing->first->archive) &&
								has_same_local_version(entry, listing->first);
	}
	return archives;
}

static void
open_and_close(void *arg)
{
	Opening *opening = arg;

	store_close_file(store_open_file(opening->store, opening->entry, false));
}

/* Taking away the right to read a file changes its local version, but not its content. */
static bool
is_locked_away(const Load *load, const SourceFile *archive)
{
	const ErrorData *error =
		catch_error(open_and_close, &(Opening){load->source->store, &archive->entry});

	return error != NULL && error->sqlerrcode == ERRCODE_INSUFFICIENT_PRIVILEGE;
}

bool
loaded_archives_hold(const LoadedArchives *archives, const SourceFile *archive,
					 const LedgerEntry *whole)
{
	Digest key = listing_digest(archives->load, whole);
	const Listing *listing = hash_search(archives->listings, &key, HASH_FIND, NULL);

	return listing != NULL && listing->entry_count == listing->first->archive.members &&
		   (has_same_local_version(whole, listing->first) ||
			is_locked_away(archives->load, archive));
}
