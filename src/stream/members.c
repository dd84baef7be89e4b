/*
 * members.c
 *		Lists the members of archives as files.
 *
 * A zip or a plain tar archive is listed from its headers.  A compressed tar archive has to be
 * decompressed for it, which also tests its checksum before any row is given; its members are then read
 * from what that has left (unpacked_copies.c).
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "utils/memutils.h"

#include "errors/catch.h"
#include "files/member_filters.h"
#include "files/partitions.h"
#include "files/pattern.h"
#include "stream/known_entries.h"
#include "stream/member_file.h"
#include "stream/members.h"

/* Of one file in a store, with those of the archives in it.  Folders and hidden names count too. */
#define MAX_ENTRIES 100000
#define MAX_NAME_LENGTH 1024

typedef struct Member
{
	SourceFile file;
	const char *name; /* within the outermost archive; "" for a file in a store */
} Member;

/* The listing of one file in a store. */
typedef struct Survey
{
	FileSource *source;
	const MemberFilter *filter;
	const SourceFile *stored;
	MemoryContext context; /* of all that is found */
	List *members;
	int entry_count;
	int visible_count; /* of its files, whether or not the filter takes them */
	int hidden_count;
	Member *last_hidden; /* NULL if the filter leaves it out */
	const char *first_link;
	StreamFault fault;
} Survey;

static void list_archive(Survey *survey, const Member *archive, int depth);

static void
refuse(Survey *survey, int sqlstate, const char *detail, const char *hint)
{
	survey->fault = (StreamFault){sqlstate, detail, hint, false};
}

static Member *
make_member(const Member *archive, int number, const ArchiveEntry *entry)
{
	Member *member = palloc(sizeof(Member));
	const char *name = member_name(entry);

	member->file = archive->file;
	member->file.archive = &archive->file;
	member->file.member_number = number;
	member->file.entry.path = member_path(&archive->file, number, name);
	member->file.entry.size = entry->size;
	member->name =
		archive->name[0] == '\0' ? pstrdup(name) : psprintf("%s/%s", archive->name, name);
	return member;
}

static void
add_member(Survey *survey, Member *member, bool is_wanted, int depth)
{
	if (is_archive(survey->source->settings, &member->file))
	{
		list_archive(survey, member, depth + 1);
		return;
	}
	survey->visible_count++;
	if (is_wanted)
		survey->members = lappend(survey->members, member);
}

static void
take_member(Survey *survey, const Member *archive, Member *member, int depth)
{
	bool is_wanted = member_filter_takes(survey->filter, archive->name, member->name);

	if (member_is_hidden(survey->filter, member->name))
	{
		survey->hidden_count++;
		survey->last_hidden = is_wanted ? member : NULL;
	}
	else
		add_member(survey, member, is_wanted, depth);
}

static void
take_entry(Survey *survey, const Member *archive, int number, const ArchiveEntry *entry, int depth)
{
	const char *name = member_name(entry);

	if (++survey->entry_count > MAX_ENTRIES)
		refuse(survey, ERRCODE_PROGRAM_LIMIT_EXCEEDED,
			   psprintf("The archive has more than %d members.", MAX_ENTRIES),
			   "Split the archive, or unpack it.");
	else if (strlen(name) > MAX_NAME_LENGTH)
		refuse(survey, ERRCODE_PROGRAM_LIMIT_EXCEEDED,
			   psprintf("A member's name is longer than %d bytes.", MAX_NAME_LENGTH),
			   "Unpack the archive.");
	else if (depth == 1 &&
			 (strcmp(name, "[Content_Types].xml") == 0 || strcmp(name, "mimetype") == 0))
		refuse(survey, ERRCODE_BAD_COPY_FILE_FORMAT,
			   "The file is not CSV but a workbook or another office document.",
			   "Save the sheet as CSV.");
	else if (entry->kind == ENTRY_FILE && !member_is_clutter(name))
		take_member(survey, archive, make_member(archive, number, entry), depth);
	else if (entry->kind == ENTRY_LINK && survey->first_link == NULL &&
			 !member_is_hidden(survey->filter, name) &&
			 member_filter_takes(survey->filter, "", name))
		survey->first_link = member_path(&archive->file, number, name);
}

/* Takes the entries from the archive itself.  What only that needs goes into the given context. */
static void
unpack_entries(Survey *survey, const Member *archive, int depth, MemoryContext context)
{
	Packing packing = packing_of_file(survey->source->settings, &archive->file);
	UnpackedCopies *copies = NULL;
	StreamFault *fault;
	Unpacker *unpacker;
	StringInfo entries;
	ArchiveEntry entry;

	MemoryContextSwitchTo(context);
	fault = palloc0(sizeof(StreamFault));
	entries = makeStringInfo();
	unpacker = source_file_unpack(survey->source, &archive->file, fault);
	MemoryContextSwitchTo(survey->context);
	if (unpacker == NULL)
		return;
	if (depth == 1 && packing.container == CONTAINER_TAR && packing.codec != COMPRESSION_NONE)
		copies = unpacked_copy_begin(survey->source, &archive->file);
	unpacker_copy_to(unpacker, copies);

	for (int number = 0; survey->fault.sqlstate == 0 && unpacker_next(unpacker, &entry); number++)
	{
		entries_append(entries, &entry);
		take_entry(survey, archive, number, &entry, depth);
	}
	if (survey->fault.sqlstate != 0)
		return;
	if (fault->sqlstate == 0)
	{
		known_entries_add(survey->source, &archive->file, entries);
		if (copies != NULL)
			unpacked_copy_finish(copies, &archive->file);
		return;
	}
	survey->fault = stream_fault_copy(fault);
	if (depth > 1)
		survey->fault.detail = psprintf("%s It is the member \"%s\".", fault->detail,
										store_display_path(archive->file.entry.path));
}

static void
list_archive(Survey *survey, const Member *archive, int depth)
{
	MemoryContext context;
	StringInfo known;
	ArchiveEntry entry;

	if (depth > MAX_ARCHIVE_DEPTH)
	{
		refuse(survey, ERRCODE_PROGRAM_LIMIT_EXCEEDED,
			   psprintf("Archives are nested more than %d deep, at \"%s\".", MAX_ARCHIVE_DEPTH,
						store_display_path(archive->file.entry.path)),
			   "Unpack the outer archive.");
		return;
	}

	context =
		AllocSetContextCreate(survey->context, "csv_spark_fdw archive", ALLOCSET_DEFAULT_SIZES);
	MemoryContextSwitchTo(context);
	known = known_entries_find(survey->source, &archive->file);
	MemoryContextSwitchTo(survey->context);
	if (known == NULL)
		unpack_entries(survey, archive, depth, context);
	for (int number = 0;
		 known != NULL && survey->fault.sqlstate == 0 && entries_next(known, &entry); number++)
		take_entry(survey, archive, number, &entry, depth);
	MemoryContextDelete(context);
}

static int
compare_string_cells(const ListCell *a, const ListCell *b)
{
	return strcmp(lfirst(a), lfirst(b));
}

/* The later may be a correction or another file, and the ledger could not tell them apart. */
static void
refuse_repeated_names(Survey *survey)
{
	List *paths = NIL;
	ListCell *cell;

	foreach (cell, survey->members)
		paths = lappend(paths, store_display_path(((Member *) lfirst(cell))->file.entry.path));
	list_sort(paths, compare_string_cells);
	for (int i = 1; i < list_length(paths); i++)
	{
		if (strcmp(list_nth(paths, i - 1), list_nth(paths, i)) != 0)
			continue;
		refuse(
			survey, ERRCODE_DUPLICATE_FILE,
			psprintf("The archive has more than one member \"%s\".", (char *) list_nth(paths, i)),
			"Pack the files again, or leave that name out with the option memberFilter.");
		break;
	}
	list_free_deep(paths);
}

/* As with a path that spells a hidden name, an archive's only file must be what is meant. */
static void
take_only_file(Survey *survey)
{
	if (survey->hidden_count == 0)
		refuse(survey, ERRCODE_BAD_COPY_FILE_FORMAT, "The archive holds no file.", NULL);
	else if (survey->hidden_count > 1)
		refuse(survey, ERRCODE_BAD_COPY_FILE_FORMAT, "The archive holds no file but hidden ones.",
			   "To read those, spell the start of their names in the option memberFilter.");
	else if (survey->last_hidden != NULL)
		add_member(survey, survey->last_hidden, true, 1);
}

static bool
is_named_csv(const Member *member)
{
	const char *name = path_last_segment(member->name);

	return strstr(name, ".csv") != NULL || strstr(name, ".CSV") != NULL;
}

static void
mark_other_members(const List *members)
{
	bool has_csv = false;
	ListCell *cell;

	foreach (cell, members)
		has_csv = has_csv || is_named_csv(lfirst(cell));
	foreach (cell, members)
		((Member *) lfirst(cell))->file.is_beside_csv = has_csv && !is_named_csv(lfirst(cell));
}

static void
run_survey(void *arg)
{
	Survey *survey = arg;
	Member *outermost = palloc(sizeof(Member));

	*outermost = (Member){*survey->stored, ""};
	list_archive(survey, outermost, 1);
	if (survey->fault.sqlstate == 0 && survey->visible_count == 0)
		take_only_file(survey);
	if (survey->fault.sqlstate == 0 || survey->fault.is_damage)
		refuse_repeated_names(survey);
	mark_other_members(survey->members);
}

StreamFault
members_fault(FileSource *source, const SourceFile *archive)
{
	Survey survey = {source, member_filter_create(source->settings, source->member), archive,
					 CurrentMemoryContext};

	run_survey(&survey);
	if (survey.fault.sqlstate == 0)
		store_report_changed(archive->entry.path, "It could not be read when it was listed.");
	return survey.fault;
}

/* One file that is locked, gone or changed must not keep the others from being listed. */
static bool
concerns_one_file(const ErrorData *error)
{
	return error->sqlerrcode == ERRCODE_INSUFFICIENT_PRIVILEGE ||
		   error->sqlerrcode == ERRCODE_UNDEFINED_FILE ||
		   error->sqlerrcode == ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE;
}

/* Appends what a file in a store stands for: its members, itself, or both. */
static List *
append_members(List *members, FileSource *source, const MemberFilter *filter,
			   const SourceFile *stored, bool is_to_be_listed)
{
	Member *itself;

	if (is_to_be_listed)
	{
		Survey survey = {source, filter, stored, CurrentMemoryContext};
		ErrorData *error = catch_error(run_survey, &survey);
		bool is_whole = error == NULL && survey.fault.sqlstate == 0;

		if (error != NULL && !concerns_one_file(error))
			ReThrowError(error);
		if (is_whole && survey.first_link != NULL)
			ereport(WARNING, errcode(ERRCODE_WRONG_OBJECT_TYPE),
					errmsg("ignoring the links in archive \"%s\"",
						   store_display_path(stored->entry.path)),
					errdetail("The first is \"%s\".", store_display_path(survey.first_link)));
		if (is_whole || (survey.fault.is_damage && source->settings->ignore_corrupt_files))
			members = list_concat(members, survey.members);
		if (is_whole)
			return members;
	}
	itself = palloc(sizeof(Member));
	*itself = (Member){*stored, ""};
	return lappend(members, itself);
}

/* With the key=value folders in its name. */
static Partitions
partitions_of(const Member *member, int outer_count)
{
	Partitions partitions = {member->file.partitions, outer_count};

	for (const char *name = member->name, *slash; (slash = strchr(name, '/')) != NULL;
		 name = slash + 1)
		partitions = partitions_extend(partitions, pnstrdup(name, slash - name), true);
	return partitions;
}

/* Folders within archives fill columns if all files have the same keys. */
static void
add_inner_partitions(const Settings *settings, FileList *list, const List *members)
{
	Partitions *all = palloc_extended(list->count * sizeof(Partitions), MCXT_ALLOC_HUGE);
	Partitions common = {NULL, -1};

	for (int i = 0; i < list->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		all[i] = partitions_of(list_nth(members, i), list->partition_count);
		if (is_archive(settings, &list->files[i]) || list->files[i].entry.size == 0)
			continue;
		if (common.count < 0)
			common = all[i];
		if (common.count == list->partition_count || !partitions_have_same_keys(common, all[i]))
			return;
	}
	if (common.count < 0 || partitions_repeat_key(common))
		return;

	/* Those that were passed over above give no row, so any values will do. */
	list->partition_count = common.count;
	for (int i = 0; i < list->count; i++)
		list->files[i].partitions =
			partitions_have_same_keys(common, all[i]) ? all[i].values : common.values;
}

/* The places of the archives that are not to stay closed. */
static Bitmapset *
archives_to_list(const Settings *settings, const FileList *stored, const Bitmapset *closed)
{
	Bitmapset *archives = NULL;

	for (int i = stored->count - 1; i >= 0; i--)
	{
		if (!bms_is_member(i, closed) && is_archive(settings, &stored->files[i]))
			archives = bms_add_member(archives, i);
	}
	return archives;
}

typedef struct ArchiveOrder
{
	const FileList *stored;
	const Bitmapset *archives;
} ArchiveOrder;

static const SourceFile *
archive_at(const void *arg, int place)
{
	const ArchiveOrder *order = arg;

	return bms_is_member(place, order->archives) ? &order->stored->files[place] : NULL;
}

static FileList *
expand(FileSource *source, const FileList *stored, const Bitmapset *archives)
{
	MemberFilter *filter = member_filter_create(source->settings, source->member);
	FileList *list = palloc0(sizeof(FileList));
	List *members = NIL;
	ArchiveOrder order = {stored, archives};
	int prefetched = 0;

	for (int i = 0; i < stored->count; i++)
	{
		source_files_prefetch(source, archive_at, &order, i, stored->count, &prefetched);
		members =
			append_members(members, source, filter, &stored->files[i], bms_is_member(i, archives));
		if (list_length(members) > MAX_LISTED_FILES)
			refuse_too_many(source->settings, "files", MAX_LISTED_FILES);
	}

	if (members == NIL && source->member != NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_FILE),
				errmsg("path \"%s\" does not exist", store_display_path(source->settings->path)),
				errdetail("The archive has no member of that name."),
				errhint("For a glob, make the archive the path, and set the option memberFilter."));

	list->files = palloc_extended(list_length(members) * sizeof(SourceFile), MCXT_ALLOC_HUGE);
	list->partition_count = stored->partition_count;
	for (; list->count < list_length(members); list->count++)
	{
		list->files[list->count] = ((Member *) list_nth(members, list->count))->file;
		list->total_size += Max(list->files[list->count].entry.size, 0);
	}
	add_inner_partitions(source->settings, list, members);
	return list;
}

FileList *
members_expand_except(FileSource *source, FileList *stored, const Bitmapset *closed)
{
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext scratch =
		AllocSetContextCreate(caller, "csv_spark_fdw members", ALLOCSET_DEFAULT_SIZES);
	Bitmapset *archives;
	FileList *list;

	MemoryContextSwitchTo(scratch);
	archives = archives_to_list(source->settings, stored, closed);
	list = archives != NULL ? expand(source, stored, archives) : stored;
	MemoryContextSwitchTo(caller);
	if (list != stored)
		list = file_list_copy(list);
	MemoryContextDelete(scratch);
	close_idle_archives(source);
	return list;
}

FileList *
members_expand(FileSource *source, FileList *stored)
{
	return members_expand_except(source, stored, NULL);
}

FileList *
members_of(FileSource *source, const SourceFile *file)
{
	FileList *one = palloc(sizeof(FileList));

	*one = (FileList){unconstify(SourceFile *, file), 1};
	return is_archive(source->settings, file) ? members_expand(source, one) : one;
}

double
members_listing_bytes(const FileSource *source, const FileList *stored)
{
	double bytes = 0;

	for (const SourceFile *file = stored->files; file < stored->files + stored->count; file++)
	{
		if (is_archive(source->settings, file) && !can_jump_to_members(source, file))
			bytes += file->entry.size == SIZE_UNKNOWN ? HUGE_VAL : (double) file->entry.size;
	}
	return bytes;
}

FileList *
files_list(FileSource *source, FolderFilter filter, void *filter_arg)
{
	return members_expand(source, files_list_stored(source, filter, filter_arg));
}
