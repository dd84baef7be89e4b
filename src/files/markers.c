/*
 * markers.c
 *		The option requireMarker: files count only under a folder in which the marker stands.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/hsearch.h"

#include "files/markers.h"
#include "files/pattern.h"
#include "store/url.h"

/* A folder's path, as the start of a longer one. */
typedef struct FolderKey
{
	const char *path;
	size_t len;
} FolderKey;

typedef struct MarkedFolder
{
	FolderKey key;
	bool has_marker;
} MarkedFolder;

struct Markers
{
	const FileSource *source;
	HTAB *folders; /* all that have been wanted */
	List *waiting; /* those that the store is yet to be asked about */
};

void
markers_check_option(const Settings *settings)
{
	const char *name = settings->require_marker;

	if (name != NULL && (strpbrk(name, "/*") != NULL || strspn(name, ".") == strlen(name)))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("invalid value for option \"%s\": \"%s\"", "requireMarker", name),
				errhint("Use one file name, without folders or wildcards, such as '_SUCCESS'."));
}

static uint32
hash_folder(const void *key, Size size)
{
	const FolderKey *folder = key;

	return hash_bytes((const unsigned char *) folder->path, (int) folder->len);
}

static int
compare_folders(const void *left, const void *right, Size size)
{
	const FolderKey *a = left;
	const FolderKey *b = right;

	return a->len != b->len || memcmp(a->path, b->path, a->len) != 0;
}

Markers *
markers_create(const FileSource *source)
{
	HASHCTL control = {.keysize = sizeof(FolderKey),
					   .entrysize = sizeof(MarkedFolder),
					   .hash = hash_folder,
					   .match = compare_folders,
					   .hcxt = CurrentMemoryContext};
	Markers *markers;

	if (source->settings->require_marker == NULL)
		return NULL;
	markers = palloc0(sizeof(Markers));
	markers->source = source;
	markers->folders = hash_create("csv_spark_fdw markers", 64, &control,
								   HASH_ELEM | HASH_FUNCTION | HASH_COMPARE | HASH_CONTEXT);
	return markers;
}

/* Where the folders and the name end, and a URL's query starts. */
static size_t
names_length(const char *path)
{
	return strcspn(path, path_kind(path) == PATH_HTTP ? "?#" : "");
}

/* A URL's query is kept, since it may hold the token for the whole folder. */
static char *
marker_in(const Settings *settings, FolderKey folder)
{
	PathKind kind = path_kind(folder.path);
	const char *name = path_in_store_encoding(kind, settings->require_marker);
	StringInfoData path;
	char *result;

	initStringInfo(&path);
	appendStringInfo(&path, "%.*s/", (int) folder.len, folder.path);
	if (kind == PATH_HTTP)
		url_append_encoded(&path, name, "");
	else
		appendStringInfoString(&path, name);
	appendStringInfoString(&path, folder.path + names_length(folder.path));
	result = pstrdup(path.data);
	pfree(path.data);
	return result;
}

static size_t
own_folder_length(const char *file)
{
	size_t len = names_length(file);

	while (len > 0 && file[len] != '/')
		len--;
	return len;
}

char *
marker_beside(const Settings *settings, const char *file)
{
	return marker_in(settings, (FolderKey){file, own_folder_length(file)});
}

void
markers_want(Markers *markers, const char *path, size_t top_len, const Subtree *subtree)
{
	size_t own_len = own_folder_length(path);

	CHECK_FOR_INTERRUPTS();
	if (markers_cover(markers, path))
		return;
	for (FolderKey key = {path, Min(top_len, own_len)}; key.len <= own_len; key.len++)
	{
		bool is_known = true;
		MarkedFolder *folder = path[key.len] == '/'
								   ? hash_search(markers->folders, &key, HASH_ENTER, &is_known)
								   : NULL;

		if (is_known)
			continue;
		folder->has_marker =
			subtree != NULL &&
			subtree_describe(subtree, marker_in(markers->source->settings, key)) != NULL;
		if (subtree == NULL)
			markers->waiting = lappend(markers->waiting, folder);
	}
}

void
markers_fetch(Markers *markers)
{
	Store *store = markers->source->store;
	int count = list_length(markers->waiting);
	const char **paths = palloc(count * sizeof(char *));
	StoreEntry **entries = palloc(count * sizeof(StoreEntry *));

	for (int i = 0; i < count; i++)
		paths[i] = marker_in(markers->source->settings,
							 ((MarkedFolder *) list_nth(markers->waiting, i))->key);
	if (count > 0)
		store->ops->describe(store, paths, count, false, entries);
	for (int i = 0; i < count; i++)
		((MarkedFolder *) list_nth(markers->waiting, i))->has_marker =
			entries[i] != NULL && !entries[i]->is_folder;
	markers->waiting = NIL;
}

bool
markers_cover(Markers *markers, const char *file)
{
	size_t own_len = own_folder_length(file);

	for (FolderKey key = {file, 0}; key.len <= own_len; key.len++)
	{
		MarkedFolder *folder =
			file[key.len] == '/' ? hash_search(markers->folders, &key, HASH_FIND, NULL) : NULL;

		if (folder != NULL && folder->has_marker)
			return true;
	}
	return false;
}
