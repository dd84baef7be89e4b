/*
 * walk.c
 *		The one listing algorithm, for all stores.
 *
 * The walk goes level by level, so that a remote store can send a level's requests side by side.
 * Only folders that the glob and the filter accept are listed.  Where an object store would be
 * asked about many sibling folders, one deep listing of them all answers instead.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "files/glob.h"
#include "files/markers.h"
#include "files/pattern.h"
#include "files/subtree.h"
#include "files/walk.h"
#include "store/backend.h"

#define MAX_FOLDERS 200000

/* Few enough that the limits above act before memory runs out. */
#define LISTINGS_PER_CALL 256

/* How many folders of each level a sample visits. */
#define SAMPLE_FOLDERS 8

/*
 * A deep listing fetches what a later wildcard or the filter would have spared, so where there is
 * one, it has to replace this many shallow listings.
 */
#define MANY_SIBLINGS 16

/* A page holds a thousand names, so a few unwanted folders cost less than a request each. */
#define MAX_COVERED_PER_WANTED 16

typedef struct Walk
{
	Store *store;
	const Settings *settings;
	const FileSelection *selection; /* NULL to stop at what the path matches */
	const char *base;               /* basePath, or NULL */
	FolderFilter filter;
	void *filter_arg;
	bool is_sample;
	Markers *markers; /* NULL unless files need one */

	List *probes;  /* Visits for the next level: names that may or may not exist */
	List *folders; /* Visits for the next level: folders to list */
	int folder_count;
	List *matches;
	WalkResult result;
} Walk;

/* A file or folder on the way. */
typedef struct Visit
{
	Walk *walk;
	const struct Visit *parent;
	const PathPattern *pattern;
	int step; /* the next to match; step_count at and below a match */
	const char *path;
	const char *version;    /* of a folder, where the store tells it */
	const Subtree *subtree; /* holds all that is below, if set */
	Place place;
} Visit;

static bool
is_matched(const Visit *visit)
{
	return visit->step == visit->pattern->step_count;
}

static bool
is_recursive(const Walk *walk)
{
	return walk->settings->recursive_lookup == CHOICE_TRUE;
}

void
refuse_too_many(const Settings *settings, const char *what, int limit)
{
	ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("path \"%s\" leads to more than %d %s", store_display_path(settings->path),
				   limit, what),
			errhint("Narrow the path, or split the table."));
}

/* Does the user's own spelling of a segment ask for a hidden name? */
static bool
asks_for_hidden(const Walk *walk, const PathStep *step)
{
	return walk->settings->everyday_paths &&
		   (step == NULL || step->glob == NULL || name_is_hidden(step->literal));
}

/* The step is what matched the name; NULL for the end of a fixed prefix. */
static bool
takes_matched_file(const Walk *walk, const PathStep *step, const char *name)
{
	return (!name_is_hidden(name) || asks_for_hidden(walk, step)) &&
		   (walk->selection == NULL || selection_takes_name(walk->selection, name));
}

static bool
wants_child(const StoreListing *listing, const char *name, bool is_file)
{
	const Visit *visit = listing->arg;
	const Walk *walk = visit->walk;

	/* An object's key can have segments that no folder could be named. */
	if (name[0] == '\0')
		return !is_file;
	if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
		return false;
	if (is_matched(visit))
		return !name_is_hidden(name) &&
			   (!is_file || walk->selection == NULL || selection_takes_name(walk->selection, name));

	const PathStep *step = &visit->pattern->steps[visit->step];

	if (!glob_matches(step->glob, name))
		return false;
	if (is_file)
		return visit->step == visit->pattern->step_count - 1 && !visit->pattern->only_folders;

	/* Spark's wildcards pass through hidden folders, such as a job's unfinished _temporary. */
	return !walk->settings->everyday_paths || !name_is_hidden(name) || asks_for_hidden(walk, step);
}

static void
add_file(Walk *walk, const StoreEntry *entry, const Place *place)
{
	FoundFile *file = palloc(sizeof(FoundFile));

	if (list_length(walk->result.files) == MAX_LISTED_FILES)
		refuse_too_many(walk->settings, "files", MAX_LISTED_FILES);
	*file = (FoundFile){entry, place};
	walk->result.files = lappend(walk->result.files, file);
}

/* A file that the pattern's last step, or its fixed prefix, names. */
static void
add_matched_file(const Visit *folder, StoreEntry *entry)
{
	Walk *walk = folder->walk;
	const PathPattern *pattern = folder->pattern;
	const PathStep *step =
		pattern->step_count > 0 ? &pattern->steps[pattern->step_count - 1] : NULL;

	if (pattern->only_folders)
		return;
	walk->result.exists = true;
	if (!takes_matched_file(walk, step, path_last_segment(entry->path)))
		return;
	if (walk->selection == NULL)
		walk->matches = lappend(walk->matches, entry);
	else
		add_file(walk, entry, &folder->place);
}

/* Takes the folder's own name into its partitions.  Returns false if the filter rules it out. */
static bool
enter_partition(Visit *visit, const char *name, bool is_below_match)
{
	Walk *walk = visit->walk;
	Place *place = &visit->place;
	bool spark_sees = !is_recursive(walk) && (is_below_match || walk->base != NULL);

	if (!name_is_partition(name) || !(spark_sees || walk->settings->everyday_paths))
		return true;
	place->partitions = partitions_extend(place->partitions, name, walk->settings->everyday_paths);
	place->implied += !spark_sees;
	if (walk->filter == NULL ||
		walk->filter(walk->filter_arg, place->partitions.values, place->partitions.count))
		return true;
	walk->result.pruned = lappend(walk->result.pruned, place);
	return false;
}

static Visit *
make_child(const Visit *parent, const char *path)
{
	Visit *visit = palloc(sizeof(Visit));

	if (++parent->walk->folder_count > MAX_FOLDERS)
		refuse_too_many(parent->walk->settings, "folders", MAX_FOLDERS);
	*visit = *parent;
	visit->parent = parent;
	visit->path = path;
	visit->version = "";
	if (is_matched(parent))
		visit->place.depth++;
	else
		visit->step++;
	return visit;
}

static void
check_descent(const Visit *visit)
{
	if (visit->place.depth > MAX_FOLDER_DEPTH)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("folder \"%s\" is more than %d levels below the path",
					   store_display_path(visit->path), MAX_FOLDER_DEPTH));
	if (visit->version[0] == '\0' || store_is_remote(visit->walk->store))
		return;
	for (const Visit *above = visit->parent; above != NULL; above = above->parent)
	{
		if (strcmp(above->version, visit->version) == 0)
			ereport(ERROR, errcode(ERRCODE_INVALID_RECURSION),
					errmsg("link \"%s\" makes a loop", store_display_path(visit->path)),
					errdetail("It leads back to \"%s\".", store_display_path(above->path)));
	}
}

/* Queues a folder on the way to a match, after the steps that need no listing. */
static void
advance(Visit *visit)
{
	const PathPattern *pattern = visit->pattern;

	while (pattern->steps[visit->step].glob == NULL)
	{
		const char *name = pattern->steps[visit->step].literal;

		visit = make_child(visit, psprintf("%s/%s", visit->path, name));
		if (is_matched(visit))
		{
			visit->walk->probes = lappend(visit->walk->probes, visit);
			return;
		}
		if (!enter_partition(visit, name, false))
			return;
	}
	visit->walk->folders = lappend(visit->walk->folders, visit);
}

/* What follows a doubled slash in a key is in the folder before it, so this takes no step. */
static void
add_nameless_folder(const Visit *parent, const StoreEntry *entry)
{
	Visit *visit = make_child(parent, entry->path);

	visit->step = parent->step;
	visit->place = parent->place;
	parent->walk->folders = lappend(parent->walk->folders, visit);
}

/* Returns whether the walk goes on into the folder. */
static bool
add_folder(const Visit *parent, StoreEntry *entry)
{
	Walk *walk = parent->walk;
	Visit *visit = make_child(parent, entry->path);

	visit->version = entry->version;
	if (is_matched(visit))
		walk->result.exists = true;
	if (is_matched(visit) && walk->selection == NULL)
	{
		walk->matches = lappend(walk->matches, entry);
		return false;
	}
	if (!enter_partition(visit, path_last_segment(visit->path), is_matched(parent)))
		return false;
	check_descent(visit);
	if (is_matched(visit))
		walk->folders = lappend(walk->folders, visit);
	else
		advance(visit);
	return true;
}

/*
 * Without recursion, subfolders matter if they may be or hold partitions, or if leaving them out is
 * an error.  Beside files, plain ones can't hold partitions: the tree would be irregular.
 */
static bool
subfolders_matter(const Visit *visit, const List *entries)
{
	const Settings *settings = visit->walk->settings;
	bool has_files = false;
	ListCell *cell;

	if (!is_matched(visit) || is_recursive(visit->walk) || visit->place.depth > 0 ||
		visit->place.partitions.count > visit->place.implied ||
		(settings->refuse_left_out_files && settings->recursive_lookup == CHOICE_UNSET))
		return true;
	foreach (cell, entries)
	{
		const StoreEntry *entry = lfirst(cell);

		if (entry->is_folder && name_is_partition(path_last_segment(entry->path)))
			return true;
		has_files |= !entry->is_folder;
	}
	return !has_files;
}

static List *
wanted_entries(const StoreListing *listing)
{
	List *wanted = NIL;
	ListCell *cell;

	foreach (cell, listing->entries)
	{
		StoreEntry *entry = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (wants_child(listing, path_last_segment(entry->path), !entry->is_folder))
			wanted = lappend(wanted, entry);
	}
	return wanted;
}

/* Takes in a folder's listing.  Returns the names of the subfolders that the walk goes on into. */
static List *
take_listing(Visit *visit, const StoreListing *listing)
{
	List *entries = wanted_entries(listing);
	bool descend = subfolders_matter(visit, entries);
	List *entered = NIL;
	ListCell *cell;

	if (is_matched(visit) && (listing->entries != NIL || listing->has_marker))
		visit->walk->result.exists = true;
	if (listing->is_partial)
		visit->place.weight *= PARTIAL_SAMPLE_WEIGHT;
	foreach (cell, entries)
	{
		StoreEntry *entry = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (entry->is_folder && *path_last_segment(entry->path) == '\0')
		{
			add_nameless_folder(visit, entry);
			entered = lappend(entered, "");
		}
		else if (entry->is_folder)
		{
			if (descend && add_folder(visit, entry))
				entered = lappend(entered, (void *) path_last_segment(entry->path));
		}
		else if (is_matched(visit))
			add_file(visit->walk, entry, &visit->place);
		else
			add_matched_file(visit, entry);
	}
	list_free(entries);
	return entered;
}

static char *
common_start(const List *names)
{
	char *start = pstrdup(linitial(names));
	ListCell *cell;

	foreach (cell, names)
	{
		const char *name = lfirst(cell);
		size_t len = 0;

		while (start[len] != '\0' && start[len] == name[len])
			len++;

		/* A store takes only whole characters. */
		while (len > 0 && (start[len] & 0xC0) == 0x80)
			len--;
		start[len] = '\0';
	}
	return start;
}

/* If one deep listing is cheaper than entering these subfolders one by one, fills it in. */
static bool
plan_deep_listing(Visit *visit, const StoreListing *shallow, const List *entered,
				  StoreListing *deep)
{
	const Walk *walk = visit->walk;
	bool may_narrow = walk->filter != NULL || visit->step + 1 < visit->pattern->step_count;
	int covered = 0;
	ListCell *cell;

	if (!walk->store->ops->lists_deep || visit->subtree != NULL ||
		list_length(entered) < (may_narrow ? MANY_SIBLINGS : 2))
		return false;

	char *start = common_start(entered);

	foreach (cell, shallow->entries)
		covered += strncmp(path_last_segment(((StoreEntry *) lfirst(cell))->path), start,
						   strlen(start)) == 0;

	if (covered > MAX_COVERED_PER_WANTED * list_length(entered))
		return false;
	*deep =
		(StoreListing){.folder = shallow->folder, .name_prefix = start, .deep = true, .arg = visit};
	return true;
}

/* The deep listing that covers a visit; it may have been made after the visit was. */
static const Subtree *
subtree_of(Visit *visit)
{
	for (const Visit *above = visit; above != NULL && visit->subtree == NULL; above = above->parent)
		visit->subtree = above->subtree;
	return visit->subtree;
}

static StoreListing
listing_for(Visit *visit)
{
	return (StoreListing){.folder = psprintf("%s/", visit->path),
						  .name_prefix =
							  is_matched(visit) ? "" : visit->pattern->steps[visit->step].literal,
						  .is_sample = visit->walk->is_sample,
						  .wants = wants_child,
						  .arg = visit};
}

/* Asks the store for these listings, and then for the deep ones that they call for. */
static void
fetch_listings(Store *store, StoreListing *listings, int count)
{
	int deep_count = 0;

	if (count > 0)
		store->ops->list(store, listings, count);
	for (int i = 0; i < count; i++)
	{
		StoreListing shallow = listings[i];
		List *entered = take_listing(shallow.arg, &shallow);

		deep_count += plan_deep_listing(shallow.arg, &shallow, entered, &listings[deep_count]);
		list_free(entered);
		list_free(shallow.entries);
	}
	if (deep_count > 0)
		store->ops->list(store, listings, deep_count);
	for (int i = 0; i < deep_count; i++)
		((Visit *) listings[i].arg)->subtree = subtree_create(listings[i].entries);
}

static void
list_folders(Walk *walk, const List *visits)
{
	StoreListing listings[LISTINGS_PER_CALL];
	int count = 0;
	ListCell *cell;

	foreach (cell, visits)
	{
		Visit *visit = lfirst(cell);
		StoreListing listing = listing_for(visit);

		CHECK_FOR_INTERRUPTS();
		if (subtree_of(visit) == NULL)
			listings[count++] = listing;
		else
		{
			subtree_list(visit->subtree, &listing);
			take_listing(visit, &listing);
		}
		if (count == LISTINGS_PER_CALL)
		{
			fetch_listings(walk->store, listings, count);
			count = 0;
		}
	}
	fetch_listings(walk->store, listings, count);
}

/* Takes in what is at a path that the pattern names in full.  The entry is NULL if nothing is. */
static void
take_probe(Visit *visit, StoreEntry *entry)
{
	Walk *walk = visit->walk;

	if (entry != NULL && !entry->is_folder)
	{
		add_matched_file(visit, entry);
		return;
	}
	if (entry == NULL && walk->store->ops->list == NULL && !walk->settings->ignore_missing_files)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_FILE),
				errmsg("file \"%s\" does not exist", store_display_path(visit->path)),
				errdetail("The server answered 404, or an equivalent."));

	/* An object store's folder shows only when it is listed. */
	if (entry == NULL && !walk->store->ops->lists_deep)
		return;
	if (entry != NULL)
	{
		walk->result.exists = true;
		visit->version = entry->version;
	}
	if (walk->selection == NULL)
	{
		entry = palloc(sizeof(StoreEntry));
		*entry = (StoreEntry){visit->path, 0, DT_NOBEGIN, "", true};
		walk->matches = lappend(walk->matches, entry);
		return;
	}

	bool is_fixed = visit->parent == NULL;
	bool name_counts = !is_fixed || (walk->base != NULL && strcmp(visit->path, walk->base) != 0);

	if (!name_counts || enter_partition(visit, path_last_segment(visit->path), false))
		walk->folders = lappend(walk->folders, visit);
}

static void
probe_paths(Walk *walk, const List *visits)
{
	const char **paths = palloc(list_length(visits) * sizeof(char *));
	StoreEntry **entries = palloc(list_length(visits) * sizeof(StoreEntry *));
	List *asked = NIL;
	ListCell *cell;

	foreach (cell, visits)
	{
		Visit *visit = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (subtree_of(visit) != NULL)
			take_probe(visit, subtree_describe(visit->subtree, visit->path));
		else if (visit->pattern->only_folders && walk->store->ops->lists_deep)
			take_probe(visit, NULL);
		else
		{
			paths[list_length(asked)] = visit->path;
			asked = lappend(asked, visit);
		}
	}
	if (asked != NIL)
		walk->store->ops->describe(walk->store, paths, list_length(asked), false, entries);
	foreach (cell, asked)
		take_probe(lfirst(cell), entries[foreach_current_index(cell)]);
}

/* Takes in the folders between basePath and the end of the path.  False if one is ruled out. */
static bool
enter_base_partitions(Visit *visit)
{
	const char *base = visit->walk->base;

	if (base == NULL)
		return true;
	if (!path_is_within(visit->path, base))
		ereport(ERROR, errcode(ERRCODE_FDW_INVALID_ATTRIBUTE_VALUE),
				errmsg("basePath \"%s\" is not a folder above \"%s\"", store_display_path(base),
					   store_display_path(visit->path)),
				errdetail("It must be spelled like the start of the path, before any wildcard."));

	for (const char *slash = visit->path + strlen(base); *slash != '\0';)
	{
		char *name = pnstrdup(slash + 1, strcspn(slash + 1, "/"));

		slash += 1 + strlen(name);

		/* The last segment of a path without wildcards may turn out to be a file. */
		if (!(*slash == '\0' && is_matched(visit)) && !enter_partition(visit, name, false))
			return false;
	}
	return true;
}

static void
start_pattern(Walk *walk, const PathPattern *pattern)
{
	Visit *visit = palloc(sizeof(Visit));

	*visit = (Visit){.walk = walk,
					 .pattern = pattern,
					 .path = pattern->prefix,
					 .version = "",
					 .place.weight = 1};
	if (!enter_base_partitions(visit))
		return;
	if (is_matched(visit))
		walk->probes = lappend(walk->probes, visit);
	else
		walk->folders = lappend(walk->folders, visit);
}

/* Empties a queue.  A sample keeps a few visits, evenly spread, to stand for the others. */
static List *
take_level(const Walk *walk, List **queue)
{
	List *visits = *queue;
	List *sample = NIL;
	int count = list_length(visits);

	*queue = NIL;
	if (!walk->is_sample || count <= SAMPLE_FOLDERS)
		return visits;
	for (int i = 0; i < SAMPLE_FOLDERS; i++)
	{
		Visit *visit = list_nth(visits, (int64) i * count / SAMPLE_FOLDERS);

		visit->place.weight *= (double) count / SAMPLE_FOLDERS;
		sample = lappend(sample, visit);
	}
	return sample;
}

/* For the folders of the next level, and those above its folders and files. */
static void
look_for_markers(const Walk *walk, const List *visits, bool are_folders)
{
	ListCell *cell;

	if (walk->markers == NULL)
		return;
	foreach (cell, visits)
	{
		Visit *visit = lfirst(cell);

		/* The folder above a path without wildcards counts only if that turns out to be a file. */
		if (are_folders || visit->parent != NULL)
			markers_want(walk->markers, are_folders ? psprintf("%s/", visit->path) : visit->path,
						 strlen(visit->pattern->prefix), subtree_of(visit));
	}
	markers_fetch(walk->markers);
}

static List *
marked_files(Markers *markers, const List *files)
{
	List *marked = NIL;
	ListCell *cell;

	foreach (cell, files)
		markers_want(markers, ((FoundFile *) lfirst(cell))->entry->path, SIZE_MAX, NULL);
	markers_fetch(markers);
	foreach (cell, files)
	{
		if (markers_cover(markers, ((FoundFile *) lfirst(cell))->entry->path))
			marked = lappend(marked, lfirst(cell));
	}
	return marked;
}

static void
run_walk(Walk *walk, FileSource *source)
{
	ListCell *cell;

	walk->store = source->store;
	walk->settings = source->settings;
	if (walk->settings->base_path != NULL && walk->selection != NULL)
		walk->base = pattern_parse_folder("basePath", walk->settings->base_path);

	foreach (cell, source->patterns)
		start_pattern(walk, lfirst(cell));
	while (walk->probes != NIL || walk->folders != NIL)
	{
		look_for_markers(walk, walk->probes, false);
		probe_paths(walk, take_level(walk, &walk->probes));
		look_for_markers(walk, walk->folders, true);
		list_folders(walk, take_level(walk, &walk->folders));
	}
}

WalkResult
walk_files(FileSource *source, const FileSelection *selection, FolderFilter filter,
		   void *filter_arg)
{
	Walk walk = {.selection = selection,
				 .filter = filter,
				 .filter_arg = filter_arg,
				 .markers = markers_create(source)};

	run_walk(&walk, source);
	if (walk.markers != NULL)
		walk.result.files = marked_files(walk.markers, walk.result.files);
	return walk.result;
}

WalkResult
walk_sample(FileSource *source, const FileSelection *selection)
{
	Walk walk = {.selection = selection, .is_sample = true};

	run_walk(&walk, source);
	return walk.result;
}

List *
walk_matches(FileSource *source)
{
	Walk walk = {0};

	run_walk(&walk, source);
	return walk.matches;
}
