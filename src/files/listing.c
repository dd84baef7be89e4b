/*
 * listing.c
 *		Which of the files that a walk finds are the table's, and with which partition columns.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "files/packing.h"
#include "files/pattern.h"
#include "files/subtree.h"
#include "files/walk.h"
#include "store/http/remote.h"
#include "store/local/local.h"
#include "store/url_secrets.h"

/* The length of the first part of a path that is named like an archive and has more after it, or 0. */
static int
archive_in_path(const char *path)
{
	for (const char *slash = strchr(path, '/'); slash != NULL && slash[1] != '\0';
		 slash = strchr(slash + 1, '/'))
	{
		if (packing_of_name(pnstrdup(path, slash - path)).container != CONTAINER_NONE)
			return (int) (slash - path);
	}
	return 0;
}

static void
report_missing(const FileSource *source)
{
	const PathPattern *first = linitial(source->patterns);
	char *path = store_display_path(source->settings->path);
	int archive_len = archive_in_path(path);

	ereport(
		ERROR, errcode(ERRCODE_UNDEFINED_FILE),
		first->step_count == 0 && list_length(source->patterns) == 1
			? errmsg("path \"%s\" does not exist", path)
			: errmsg("path \"%s\" matches no file", path),
		archive_len > 0
			? errhint(
				  "If \"%.*s\" is an archive, make that the path, and set the option memberFilter to %s.",
				  archive_len, path, quote_literal_cstr(path + archive_len))
		: store_is_remote(source->store) ? 0
										 : errhint(LOCAL_FILES_ADVICE));
}

/* The partitions that Spark would give the file. */
static Partitions
spark_partitions(const FoundFile *file)
{
	return partitions_skip(file->place->partitions, file->place->implied);
}

static void
report_irregular(const Settings *settings, const FoundFile *a, const FoundFile *b)
{
	ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
			errmsg("partition folders under \"%s\" conflict", store_display_path(settings->path)),
			errdetail("Files \"%s\" and \"%s\" are not under key=value folders with the same keys.",
					  store_display_path(a->entry->path), store_display_path(b->entry->path)),
			errhint("Use %s to read all the files without partition columns, or narrow the path.",
					settings_alter_command(settings, NULL, "recursiveFileLookup", "true")));
}

/* Deals with a file that Spark does not read.  partitioned is one that it does, or NULL. */
static void
leave_out(const Settings *settings, const FoundFile *file, const FoundFile *partitioned)
{
	if (settings->refuse_left_out_files && settings->recursive_lookup == CHOICE_UNSET &&
		file->entry->size != 0)
		ereport(
			ERROR, errcode(ERRCODE_DATA_EXCEPTION),
			errmsg("file \"%s\" would be left out", store_display_path(file->entry->path)),
			partitioned != NULL ? errdetail("It is not in a key=value folder, but \"%s\" is.",
											store_display_path(partitioned->entry->path))
								: errdetail("It is in a subfolder of the path."),
			errhint(
				"Use %s to read such files too, or set that option to 'false' to leave them out.%s",
				settings_alter_command(settings, NULL, "recursiveFileLookup", "true"),
				settings_spark_advice(settings)));
	if (partitioned != NULL && file->place->depth > 0 && !settings->refuse_left_out_files)
		report_irregular(settings, partitioned, file);
}

static int
compare_found_cells(const ListCell *a, const ListCell *b)
{
	const FoundFile *left = lfirst(a);
	const FoundFile *right = lfirst(b);
	int order = strcmp(left->entry->path, right->entry->path);

	CHECK_FOR_INTERRUPTS();
	return order != 0 ? order : left->place->depth - right->place->depth;
}

/* In path order.  Of a file that was found twice, the more direct finding stays. */
static List *
sort_distinct(List *files)
{
	List *distinct = NIL;
	ListCell *cell;

	list_sort(files, compare_found_cells);
	foreach (cell, files)
	{
		FoundFile *file = lfirst(cell);

		if (distinct == NIL ||
			strcmp(((FoundFile *) llast(distinct))->entry->path, file->entry->path) != 0)
			distinct = lappend(distinct, file);
	}
	return distinct;
}

/* Spark reads the files in key=value folders if there are any, and otherwise no subfolder. */
static List *
choose_files(const Settings *settings, List *files)
{
	const FoundFile *partitioned = NULL;
	List *chosen = NIL;
	ListCell *cell;

	if (settings->recursive_lookup == CHOICE_TRUE)
		return files;
	foreach (cell, files)
	{
		if (partitioned == NULL && spark_partitions(lfirst(cell)).count > 0)
			partitioned = lfirst(cell);
	}
	foreach (cell, files)
	{
		FoundFile *file = lfirst(cell);
		Partitions partitions = spark_partitions(file);

		CHECK_FOR_INTERRUPTS();
		if (partitioned != NULL ? partitions.count == 0 : file->place->depth > 0)
			leave_out(settings, file, partitioned);
		else if (partitioned != NULL &&
				 !partitions_have_same_keys(partitions, spark_partitions(partitioned)))
			report_irregular(settings, partitioned, file);
		else
			chosen = lappend(chosen, file);
	}
	return chosen;
}

/* Folders that only a wildcard or recursion passes through fill columns if all files agree. */
static bool
implied_keys_agree(const List *files)
{
	Partitions first = ((FoundFile *) linitial(files))->place->partitions;
	ListCell *cell;

	foreach (cell, files)
	{
		if (!partitions_have_same_keys(first, ((FoundFile *) lfirst(cell))->place->partitions))
			return false;
	}
	return !partitions_repeat_key(first);
}

/* Pruning assumed that the folders' keys are columns.  Do the files that remain bear that out? */
static bool
pruning_holds(const WalkResult *walked, const List *chosen)
{
	ListCell *cell;

	if (walked->pruned == NIL || walked->files == NIL)
		return true;
	if (chosen == NIL || !implied_keys_agree(chosen))
		return false;
	foreach (cell, walked->pruned)
	{
		if (!partitions_start_with(((FoundFile *) linitial(chosen))->place->partitions,
								   ((Place *) lfirst(cell))->partitions))
			return false;
	}
	return true;
}

/* What decides a file's shard.  It leaves out a signature, of which each node may have its own. */
static const char *
relative_path(const char *path, size_t folder_len)
{
	bool is_http = path_kind(path) == PATH_HTTP;
	const char *text = is_http ? url_strip_secrets(path) : path;
	size_t name_end = strcspn(text, is_http ? "?" : "");
	size_t name_start = name_end - strlen(path_last_segment(text));

	return text + Min(folder_len, name_start);
}

static FileList *
build_list(const FileSource *source, const FileSelection *selection, const List *files)
{
	FileList *list = palloc0(sizeof(FileList));
	bool with_implied = files != NIL && implied_keys_agree(files);
	size_t folder_len = pattern_common_folder(source->patterns);
	ListCell *cell;

	list->files = palloc(list_length(files) * sizeof(SourceFile));
	foreach (cell, files)
	{
		const FoundFile *file = lfirst(cell);
		const char *path = file->entry->path;
		Partitions partitions = with_implied ? file->place->partitions : spark_partitions(file);

		CHECK_FOR_INTERRUPTS();
		if (!with_implied && partitions_repeat_key(partitions))
			ereport(ERROR, errcode(ERRCODE_DUPLICATE_COLUMN),
					errmsg("two folders above \"%s\" have the same partition key",
						   store_display_path(path)));
		list->partition_count = partitions.count;
		if (!selection_takes_time(selection, file->entry) ||
			!selection_takes_share(selection, relative_path(path, folder_len)))
			continue;
		list->files[list->count++] = (SourceFile){*file->entry, partitions.values};
		list->total_size += Max(file->entry->size, 0);
	}
	return list;
}

/*
 * Where the path matches nothing.  An object store has no empty folders, but elsewhere a missing
 * folder is a slip or a lost mount, which a job that runs unattended must not hide.
 */
static bool
is_empty_inbox(const FileSource *source)
{
	ListCell *cell;

	if (!source->may_be_empty || source->store->ops->lists_deep)
		return source->may_be_empty;
	foreach (cell, source->patterns)
	{
		const PathPattern *pattern = lfirst(cell);
		PathPattern folder = {pattern->prefix};
		FileSource above = {source->settings, source->store, list_make1(&folder)};

		if (pattern->step_count > 0 && walk_matches(&above) != NIL)
			return true;
	}
	return false;
}

static FileList *
list_files(FileSource *source, FolderFilter filter, void *filter_arg)
{
	FileSelection *selection = selection_create(source->settings);
	WalkResult walked = walk_files(source, selection, filter, filter_arg);
	List *chosen = choose_files(source->settings, sort_distinct(walked.files));

	if (!walked.exists && walked.pruned == NIL && !is_empty_inbox(source))
		report_missing(source);
	if (!pruning_holds(&walked, chosen))
		return list_files(source, NULL, NULL);
	return build_list(source, selection, chosen);
}

FileList *
files_list_stored(FileSource *source, FolderFilter filter, void *filter_arg)
{
	/* The walk's leavings are several times the size of the list, so only a copy is kept. */
	MemoryContext scratch = AllocSetContextCreate(CurrentMemoryContext, "csv_spark_fdw listing",
												  ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	FileList *list = list_files(source, filter, filter_arg);

	MemoryContextSwitchTo(caller);
	list = file_list_copy(list);
	MemoryContextDelete(scratch);
	return list;
}

/* What the path matches, or the content of the one folder that it names. */
static List *
child_entries(FileSource *source)
{
	List *entries = walk_matches(source);
	const PathPattern *pattern = linitial(source->patterns);

	if (entries == NIL)
		report_missing(source);
	if (list_length(source->patterns) > 1 || pattern->step_count > 0 ||
		!((StoreEntry *) linitial(entries))->is_folder)
		return entries;

	PathStep any_name = {"*", ""};
	PathPattern children = {pattern->prefix, &any_name, 1, false};
	FileSource inside = {source->settings, source->store, list_make1(&children)};

	entries = walk_matches(&inside);
	if (entries == NIL && source->store->ops->lists_deep)
		report_missing(source);
	return entries;
}

static PathChild *
make_child(const FileSource *source, const StoreEntry *entry, const char *name)
{
	PathChild *child = palloc(sizeof(PathChild));
	const char *path = pattern_naming(entry->path);

	if (store_is_remote(source->store))
		path = pg_any_to_server(path, strlen(path), PG_UTF8);
	else if (!pg_verifymbstr(path, strlen(path), true))
		ereport(ERROR, errcode(ERRCODE_CHARACTER_NOT_IN_REPERTOIRE),
				errmsg("the name of \"%s\" is not valid in the database's encoding",
					   store_display_path(entry->path)),
				errhint("Rename it, or leave it out with a glob."));
	*child = (PathChild){name, path, entry->is_folder};
	return child;
}

List *
files_list_children(FileSource *source)
{
	FileSelection *selection = selection_create(source->settings);
	List *entries = child_entries(source);
	List *children = NIL;
	const char *previous = "";
	ListCell *cell;

	list_sort(entries, compare_entry_cells);
	foreach (cell, entries)
	{
		const StoreEntry *entry = lfirst(cell);
		const char *name = path_last_segment(store_display_path(entry->path));

		if (strcmp(previous, entry->path) != 0 &&
			(entry->is_folder
				 ? !name_is_hidden(name)
				 : selection_takes_name(selection, name) && selection_takes_time(selection, entry)))
			children = lappend(children, make_child(source, entry, name));
		previous = entry->path;
	}
	return children;
}
