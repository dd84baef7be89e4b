/*
 * member_file.c
 *		An archive's member as a file that can be opened, and the archives that stay open for that.
 *
 * A member is reached only by going through the entries before it.  So an archive stays open where
 * its last member left it, and members that are opened in order cost one pass between them.  If a
 * member is opened again, as by a look ahead or a retry, the archive is opened a second time, and
 * that one then trails the first.  Each member takes the nearest of those that are before it.
 *
 * Open archives belong to the store's memory context, and so outlast an error that ends a reader.
 */
#include "postgres.h"

#include "lib/ilist.h"
#include "lib/stringinfo.h"
#include "utils/memutils.h"

#include "files/pattern.h"
#include "stream/member_file.h"

/* Enough for a scan, its two looks ahead, and a retry. */
#define MAX_IDLE_COPIES 4

typedef struct MemberFile MemberFile;

typedef struct OpenArchive
{
	dlist_node node; /* in open_archives */
	const Store *store;
	const char *path;
	const char *version;
	Unpacker *unpacker; /* NULL until it has been opened */
	StreamFault fault;
	int position;     /* the number of the entry that it gave last */
	MemberFile *user; /* NULL while it is idle */
	MemoryContext context;
	MemoryContextCallback on_reset;
} OpenArchive;

/* Either of the two may be freed first, so each tells the other. */
struct MemberFile
{
	StoreFile base;
	OpenArchive *archive; /* NULL once it is closed */
	StreamFault *fault;
	MemoryContextCallback on_reset;
};

/* The one that was used last comes first. */
static dlist_head open_archives = DLIST_STATIC_INIT(open_archives);

const char *
member_name(const ArchiveEntry *entry)
{
	const char *name = entry->name;

	while (name[0] == '/' || (name[0] == '.' && name[1] == '/'))
		name++;
	return name;
}

char *
member_path(const SourceFile *archive, int number, const char *name)
{
	const char *outer = archive->entry.path;
	PathKind kind = path_kind(outer);
	size_t query = strcspn(outer, kind == PATH_HTTP ? "?#" : "");
	StringInfoData path;
	char *result;

	initStringInfo(&path);
	appendStringInfo(&path, "%.*s/", (int) query, outer);
	if (name[0] == '\0')
		appendStringInfo(&path, "unnamed-%d", number + 1);

	/* In a URL, these two would start a query, which is not shown as it is. */
	for (; *name != '\0'; name++)
	{
		if (kind != PATH_LOCAL && (*name == '?' || *name == '#'))
			appendStringInfo(&path, "%%%02X", *name);
		else
			appendStringInfoChar(&path, *name);
	}
	appendStringInfoString(&path, outer + query);

	/* A listing keeps many of these, and the buffer is far longer than most. */
	result = pstrdup(path.data);
	pfree(path.data);
	return result;
}

static void
release_member(void *arg)
{
	MemberFile *member = arg;

	if (member->archive != NULL)
		member->archive->user = NULL;
	member->archive = NULL;
}

static void
forget_archive(void *arg)
{
	OpenArchive *archive = arg;

	if (archive->user != NULL)
		release_member(archive->user);
	dlist_delete(&archive->node);
}

static bool
is_copy_of(const OpenArchive *archive, const SourceFile *file)
{
	return strcmp(archive->path, file->entry.path) == 0 &&
		   strcmp(archive->version, file->entry.version) == 0;
}

static bool
can_go_on(const OpenArchive *archive)
{
	return archive->unpacker != NULL && unpacker_can_go_on(archive->unpacker);
}

/* Closes a store's idle archives, but for a few copies of one, and those that it lies in. */
static void
close_idle_except(const Store *store, const SourceFile *wanted)
{
	dlist_mutable_iter iter;
	int copies = 0;

	dlist_foreach_modify(iter, &open_archives)
	{
		OpenArchive *archive = dlist_container(OpenArchive, node, iter.cur);
		const SourceFile *kept = wanted;

		if (archive->store != store || archive->user != NULL)
			continue;
		while (kept != NULL && !is_copy_of(archive, kept))
			kept = kept->archive;
		if (kept == NULL || !can_go_on(archive) || (kept == wanted && ++copies >= MAX_IDLE_COPIES))
			MemoryContextDelete(archive->context);
	}
}

void
close_idle_archives(const FileSource *source)
{
	/* An inner archive keeps the outer one in use. */
	for (int depth = 0; depth < MAX_ARCHIVE_DEPTH; depth++)
		close_idle_except(source->store, NULL);
}

static OpenArchive *
nearest_before(const Store *store, const SourceFile *member)
{
	OpenArchive *nearest = NULL;
	dlist_iter iter;

	dlist_foreach(iter, &open_archives)
	{
		OpenArchive *archive = dlist_container(OpenArchive, node, iter.cur);

		if (archive->store == store && archive->user == NULL && can_go_on(archive) &&
			archive->position < member->member_number && is_copy_of(archive, member->archive) &&
			(nearest == NULL || archive->position > nearest->position))
			nearest = archive;
	}
	return nearest;
}

static OpenArchive *
add_archive(Store *store, const SourceFile *file)
{
	MemoryContext context = AllocSetContextCreate(GetMemoryChunkContext(store),
												  "csv_spark_fdw archive", ALLOCSET_DEFAULT_SIZES);
	OpenArchive *archive = MemoryContextAlloc(context, sizeof(OpenArchive));

	*archive = (OpenArchive){.store = store,
							 .path = MemoryContextStrdup(context, file->entry.path),
							 .version = MemoryContextStrdup(context, file->entry.version),
							 .position = -1,
							 .context = context,
							 .on_reset = {.func = forget_archive, .arg = archive}};
	dlist_push_head(&open_archives, &archive->node);
	MemoryContextRegisterResetCallback(context, &archive->on_reset);
	return archive;
}

/* Gives the member an archive that stands before it.  False if that has vanished. */
static bool
take_archive(FileSource *source, const SourceFile *file, MemberFile *member)
{
	OpenArchive *archive = nearest_before(source->store, file);
	MemoryContext caller;

	if (archive == NULL)
	{
		close_idle_except(source->store, file->archive);
		archive = add_archive(source->store, file->archive);
	}
	dlist_move_head(&open_archives, &archive->node);
	archive->user = member;
	member->archive = archive;

	caller = MemoryContextSwitchTo(archive->context);
	if (archive->unpacker == NULL)
		archive->unpacker = source_file_unpack(source, file->archive, &archive->fault);
	MemoryContextSwitchTo(caller);
	return archive->unpacker != NULL;
}

static void
move_to_member(MemberFile *member, const SourceFile *file)
{
	OpenArchive *archive = member->archive;
	ArchiveEntry entry = {""};

	while (archive->position < file->member_number && unpacker_next(archive->unpacker, &entry))
		archive->position++;

	/* A store without versions leaves it to us to notice a change. */
	if (archive->position < file->member_number && archive->fault.sqlstate != 0)
		*member->fault = stream_fault_copy(&archive->fault);
	else if (archive->position < file->member_number ||
			 strcmp(member_path(file->archive, archive->position, member_name(&entry)),
					file->entry.path) != 0)
		store_report_changed(archive->path, "Its members are not those that were listed.");
}

static size_t
member_read(StoreFile *file, int64 offset, char *buffer, size_t size, int64 read_ahead_end)
{
	MemberFile *member = (MemberFile *) file;

	if (member->fault->sqlstate != 0)
		return 0;
	return unpacker_read(member->archive->unpacker, buffer, size, member->fault);
}

/* The rest is freed with its memory context, which holds its callback. */
static void
member_close(StoreFile *file)
{
	release_member(file);
}

StoreFile *
source_file_open(FileSource *source, const SourceFile *file, StreamFault *fault)
{
	static const StoreOps ops = {.read = member_read, .close = member_close};
	MemberFile *member;

	if (file->archive == NULL)
		return store_open_file(source->store, &file->entry, source->settings->ignore_missing_files);

	member = palloc(sizeof(MemberFile));
	*member = (MemberFile){
		.base.ops = &ops, .fault = fault, .on_reset = {.func = release_member, .arg = member}};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &member->on_reset);
	if (!take_archive(source, file, member))
		return NULL;
	move_to_member(member, file);
	return &member->base;
}

bool
source_file_prefetch(const FileSource *source, const SourceFile *file)
{
	const SourceFile *stored = stored_file_of(file);

	return has_unpacked_copy(source, stored) || store_prefetch(source->store, &stored->entry);
}

void
source_files_prefetch(const FileSource *source, FileAtPlace file_at, const void *order, int first,
					  int end, int *reached)
{
	for (*reached = Max(*reached, first); *reached < end; (*reached)++)
	{
		const SourceFile *file = file_at(order, *reached);

		if (file != NULL && !source_file_prefetch(source, file))
			return;
	}
}

Unpacker *
source_file_unpack(FileSource *source, const SourceFile *archive, StreamFault *fault)
{
	int64 size;
	StoreFile *file = unpacked_copy_open(source, archive, &size);

	if (file != NULL)
		return unpacker_create(file, size, (Packing){CONTAINER_TAR, COMPRESSION_NONE}, fault);
	if ((file = source_file_open(source, archive, fault)) == NULL)
		return NULL;
	return unpacker_create(file, archive->entry.size, packing_of_file(source->settings, archive),
						   fault);
}
