/*
 * unpacked_copies.c
 *		What the listing of compressed tar archives has decompressed, kept for reading their members.
 *
 * Such an archive has no directory, and no row may be given before all names are known: they decide
 * which members are hidden, repeated or in partitions.  So its one pass is the listing's.
 *
 * A source's copies follow one another in a temporary file.  That is only a cache.  Once it is full,
 * or the disk is, the further archives are read a second time.
 */
#include "postgres.h"

#include "pgstat.h"
#include "storage/fd.h"
#include "utils/guc.h"
#include "utils/hsearch.h"
#include "utils/memutils.h"

#include "store/backend.h"
#include "stream/digest.h"
#include "stream/unpacked_copies.h"

#define MAX_COPIED_BYTES (INT64CONST(1) << 30)

typedef struct UnpackedCopy
{
	Digest key;
	int64 start;
	int64 size;
} UnpackedCopy;

struct UnpackedCopies
{
	File file;
	HTAB *by_archive;
	int64 finished; /* where the last whole copy ends */
	int64 end;
	bool is_full;
	MemoryContextCallback on_reset;
};

typedef struct CopyFile
{
	StoreFile base;
	File file;
	UnpackedCopy copy;
} CopyFile;

/* A source may be listed again, and find another version. */
static Digest
key_of(const SourceFile *archive)
{
	const StoreEntry *entry = &archive->entry;
	char *text = psprintf("%s\n%s\n" INT64_FORMAT " " INT64_FORMAT, entry->path, entry->version,
						  entry->size, entry->modified);
	Digest key = digest_of_string(text);

	pfree(text);
	return key;
}

static void
close_copies(void *arg)
{
	FileClose(((UnpackedCopies *) arg)->file);
}

/* The file goes with the store's memory, as its descriptors do, and not with a subtransaction. */
static UnpackedCopies *
copies_create(MemoryContext context)
{
	UnpackedCopies *copies = MemoryContextAllocZero(context, sizeof(UnpackedCopies));
	HASHCTL control = {
		.keysize = sizeof(Digest), .entrysize = sizeof(UnpackedCopy), .hcxt = context};

	copies->by_archive = hash_create("csv_spark_fdw unpacked copies", 16, &control,
									 HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	copies->file = OpenTemporaryFile(true);
	copies->on_reset = (MemoryContextCallback){.func = close_copies, .arg = copies};
	MemoryContextRegisterResetCallback(context, &copies->on_reset);
	return copies;
}

/* temp_file_limit is for all of a process's files, so a query that fitted it must not lose any of it. */
UnpackedCopies *
unpacked_copy_begin(FileSource *source, const SourceFile *archive)
{
	if (source->is_only_listed || temp_file_limit >= 0 || has_unpacked_copy(source, archive))
		return NULL;
	if (source->unpacked == NULL)
		source->unpacked = copies_create(GetMemoryChunkContext(source->store));
	source->unpacked->end = source->unpacked->finished;
	return source->unpacked->is_full ? NULL : source->unpacked;
}

void
unpacked_copy_append(UnpackedCopies *copies, const char *bytes, size_t len)
{
	if (copies->is_full)
		return;
	copies->is_full = copies->end + (int64) len > MAX_COPIED_BYTES ||
					  FileWrite(copies->file, unconstify(char *, bytes), (int) len, copies->end,
								WAIT_EVENT_BUFFILE_WRITE) != (int) len;
	copies->end += (int64) len;
	if (copies->is_full)
		FileTruncate(copies->file, copies->finished, WAIT_EVENT_BUFFILE_TRUNCATE);
}

void
unpacked_copy_finish(UnpackedCopies *copies, const SourceFile *archive)
{
	Digest key = key_of(archive);

	if (copies->is_full)
		return;
	*(UnpackedCopy *) hash_search(copies->by_archive, &key, HASH_ENTER, NULL) =
		(UnpackedCopy){key, copies->finished, copies->end - copies->finished};
	copies->finished = copies->end;
}

static const UnpackedCopy *
find_copy(const FileSource *source, const SourceFile *archive)
{
	Digest key;

	if (source->unpacked == NULL)
		return NULL;
	key = key_of(archive);
	return hash_search(source->unpacked->by_archive, &key, HASH_FIND, NULL);
}

bool
has_unpacked_copy(const FileSource *source, const SourceFile *archive)
{
	return find_copy(source, archive) != NULL;
}

static size_t
copy_read(StoreFile *base, int64 offset, char *buffer, size_t size, int64 read_ahead_end)
{
	const CopyFile *file = (CopyFile *) base;
	int wanted = (int) Min((int64) size, file->copy.size - offset);

	errno = EIO;
	if (FileRead(file->file, buffer, wanted, file->copy.start + offset, WAIT_EVENT_BUFFILE_READ) !=
		wanted)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not read from file \"%s\": %m", FilePathName(file->file)));
	return wanted;
}

static void
copy_close(StoreFile *file)
{
	pfree(file);
}

StoreFile *
unpacked_copy_open(const FileSource *source, const SourceFile *archive, int64 *size)
{
	static const StoreOps ops = {.read = copy_read, .close = copy_close};
	const UnpackedCopy *copy = find_copy(source, archive);
	CopyFile *file;

	if (copy == NULL)
		return NULL;
	file = palloc(sizeof(CopyFile));
	*file = (CopyFile){{.ops = &ops, .can_seek = true}, source->unpacked->file, *copy};
	*size = copy->size;
	return &file->base;
}
