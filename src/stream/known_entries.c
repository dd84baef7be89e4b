/*
 * known_entries.c
 *		The entries of the archives that this process has listed, for as long as their versions stay.
 *
 * Listing an archive can cost as much as reading it, and inference, planning and each execution all
 * need the list.  With this, only the first pays for it.
 */
#include "postgres.h"

#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "stream/known_entries.h"

#define MAX_KNOWN_ARCHIVES 1024
#define MAX_KNOWN_BYTES (8 * 1024 * 1024)

/* A smaller archive is listed about as fast as it is opened. */
#define MIN_ARCHIVE_SIZE 65536

/* Clocks tick, so a file that has just been written can be written again under the same version. */
#define MIN_AGE_MS 2000

typedef struct KnownArchive
{
	char *key;
	int len;
	char entries[FLEXIBLE_ARRAY_MEMBER];
} KnownArchive;

static MemoryContext known_context = NULL;
static List *known_archives = NIL;

void
entries_append(StringInfo entries, const ArchiveEntry *entry)
{
	appendBinaryStringInfo(entries, (const char *) entry, sizeof(ArchiveEntry));
	appendBinaryStringInfo(entries, entry->name, (int) strlen(entry->name) + 1);
}

bool
entries_next(StringInfo entries, ArchiveEntry *entry)
{
	if (entries->cursor == entries->len)
		return false;
	memcpy(entry, entries->data + entries->cursor, sizeof(ArchiveEntry));
	entry->name = entries->data + entries->cursor + sizeof(ArchiveEntry);
	entries->cursor += (int) (sizeof(ArchiveEntry) + strlen(entry->name) + 1);
	return true;
}

/* NULL if the archive is not one to be kept. */
static char *
key_of(const FileSource *source, const SourceFile *archive)
{
	const StoreEntry *stored = &stored_file_of(archive)->entry;
	Packing packing = packing_of_file(source->settings, archive);

	if (archive->entry.size < MIN_ARCHIVE_SIZE || stored->version[0] == '\0' ||
		stored->is_one_piece ||
		stored->modified > TimestampTzPlusMilliseconds(GetCurrentTimestamp(), -MIN_AGE_MS))
		return NULL;
	return psprintf("%s\n%s\n" INT64_FORMAT " " INT64_FORMAT " %u %d %d %d", archive->entry.path,
					stored->version, stored->size, stored->modified, source->settings->server_id,
					archive->member_number, packing.container, packing.codec);
}

void
known_entries_add(const FileSource *source, const SourceFile *archive,
				  const StringInfoData *entries)
{
	char *key = key_of(source, archive);
	KnownArchive *known;
	MemoryContext caller;

	if (key == NULL || entries->len > MAX_KNOWN_BYTES)
		return;
	if (known_context == NULL)
		known_context = AllocSetContextCreate(TopMemoryContext, "csv_spark_fdw archive entries",
											  ALLOCSET_SMALL_SIZES);
	if (list_length(known_archives) == MAX_KNOWN_ARCHIVES ||
		MemoryContextMemAllocated(known_context, false) + entries->len > MAX_KNOWN_BYTES)
	{
		known_archives = NIL;
		MemoryContextReset(known_context);
	}

	caller = MemoryContextSwitchTo(known_context);
	known = palloc(offsetof(KnownArchive, entries) + entries->len);
	known->key = pstrdup(key);
	known->len = entries->len;
	memcpy(known->entries, entries->data, entries->len);
	known_archives = lappend(known_archives, known);
	MemoryContextSwitchTo(caller);
}

/* Another role may have listed it, and one that may list a folder need not be able to read its files. */
static bool
is_still_readable(const FileSource *source, const SourceFile *archive)
{
	StoreFile *file =
		store_open_file(source->store, &archive->entry, source->settings->ignore_missing_files);
	char byte;

	if (file == NULL)
		return false;
	store_read(file, 0, &byte, 1, 1);
	store_close_file(file);
	return true;
}

StringInfo
known_entries_find(const FileSource *source, const SourceFile *archive)
{
	char *key = key_of(source, archive);

	for (int i = 0; key != NULL && i < list_length(known_archives); i++)
	{
		const KnownArchive *known = list_nth(known_archives, i);
		StringInfo entries;

		if (strcmp(known->key, key) != 0)
			continue;
		entries = makeStringInfo();
		appendBinaryStringInfo(entries, known->entries, known->len);
		return archive->archive != NULL || is_still_readable(source, archive) ? entries : NULL;
	}
	return NULL;
}
