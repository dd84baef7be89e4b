/*
 * local.c
 *		Finding and listing local files, without ever leaving the store's bounds.
 *
 * The kernel follows no link for us.  A path is tried as it is spelled; if a link is in the way, we
 * resolve it, check the result against the bounds, and open that, again without following links. So
 * replacing a file or a folder with a link between the check and the use gains nothing.
 */
#include "postgres.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/fd.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "store/local/local.h"
#include "store/local/local_path.h"
#include "store/local/local_store.h"
#include "store/paths.h"

/* A sample reads this many of a folder's names, and finds the size of this many files. */
#define SAMPLE_NAMES 20000
#define SAMPLE_SIZES 16

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

/*
 * The folder that was entered last stays open, so that each of its files costs one lookup.  There
 * is one for the process, since a query may have a thousand stores.
 */
static struct
{
	const LocalStore *store; /* NULL if none is open */
	int fd;
	bool is_within; /* as opposed to being the parent of a bound */
	size_t len;
	char path[PATH_MAX];
} current_folder;

void
local_report_failure(const char *action, const char *path)
{
	int failure = errno;
	char *shown = store_display_path(path);

	errno = failure;
	ereport(ERROR,
			failure == ELOOP ? errcode(ERRCODE_INVALID_RECURSION) : errcode_for_file_access(),
			errmsg("could not %s \"%s\": %m", action, shown),
			failure == EACCES ? errhint(LOCAL_FILES_ADVICE) : 0);
}

static bool
is_missing(int failure)
{
	return failure == ENOENT || failure == ENOTDIR || failure == ENAMETOOLONG;
}

static int
compare_strings(const void *a, const void *b)
{
	return strcmp(*(const char *const *) a, *(const char *const *) b);
}

/* By text alone, which is enough for a path that is then opened without following links. */
static bool
is_within_bounds(const LocalStore *store, const char *path)
{
	char *ancestor = pstrdup(path);
	bool found = strcmp(store->bounds[0], "/") == 0;

	for (char *end = ancestor + strlen(ancestor); !found && end != NULL;
		 end = strrchr(ancestor, '/'))
	{
		*end = '\0';
		found = bsearch(&ancestor, store->bounds, store->bound_count, sizeof(char *),
						compare_strings) != NULL;
	}
	pfree(ancestor);
	return found;
}

static char *
resolve_within_bounds(const LocalStore *store, const char *path)
{
	char *resolved = local_path_resolve(path, true);

	if (!is_within_bounds(store, resolved))
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("permission denied to follow the link at \"%s\"", store_display_path(path)),
			errdetail("A link may not lead out of the part of the path that has no wildcard."),
			errhint(
				"Name the link's target in the path, or leave the link out with a narrower glob."));
	return resolved;
}

static void
leave_folder(void)
{
	if (current_folder.store == NULL)
		return;
	current_folder.store = NULL;
	close(current_folder.fd);
	ReleaseExternalFD();
}

static void
forget_store(void *store)
{
	if (current_folder.store == store)
		leave_folder();
}

/* Makes a folder, which is known to the caller as the first len bytes of path, the current one. */
static bool
enter_folder(const LocalStore *store, const char *path, size_t len, const char *resolved)
{
	leave_folder();
	if (len >= sizeof(current_folder.path))
	{
		errno = ENAMETOOLONG;
		local_report_failure("open the folder of", path);
	}
	current_folder.is_within = is_within_bounds(store, resolved);
	current_folder.fd = local_folder_open(resolved);
	if (current_folder.fd < 0)
		return false;
	current_folder.store = store;
	current_folder.len = len;
	memcpy(current_folder.path, path, len);
	ReserveExternalFD();
	return true;
}

/* Enters the folder that the first len bytes of path name, if that is within the bounds. */
static bool
enter_folder_within(const LocalStore *store, const char *path, size_t len)
{
	char *folder = pnstrdup(path, len);
	bool entered = is_within_bounds(store, folder) && enter_folder(store, path, len, folder);

	if (!entered)
	{
		char *resolved = local_path_resolve(folder, true);

		entered = is_within_bounds(store, resolved) && enter_folder(store, path, len, resolved);
		pfree(resolved);
	}
	pfree(folder);
	return entered;
}

/* The quick way: enters the path's folder and returns its last segment, which may be a link. */
static const char *
approach_directly(const LocalStore *store, const char *path)
{
	const char *name = strrchr(path, '/') + 1;
	size_t len = name - path;
	bool is_current = current_folder.store == store && current_folder.len == len &&
					  memcmp(current_folder.path, path, len) == 0;

	if (*name == '\0' || strcmp(name, "..") == 0)
		return NULL;
	if (is_current && current_folder.is_within)
		return name;

	/* A path without a wildcard is a bound itself, and so its folder is not within any. */
	if (is_within_bounds(store, path))
	{
		char *folder = pnstrdup(path, len);

		is_current = is_current || enter_folder(store, path, len, folder);
		pfree(folder);
		if (is_current)
			return name;
	}
	return enter_folder_within(store, path, len) ? name : NULL;
}

/* The general way: enters the folder of what the path leads to, and returns its name there. */
static const char *
approach_through_links(const LocalStore *store, const char *path)
{
	char *folder = resolve_within_bounds(store, path);
	char *end = strrchr(folder, '/') + 1;
	const char *name = *end == '\0' ? "." : pstrdup(end);

	*end = '\0';
	if (!enter_folder(store, folder, end - folder, folder))
		name = NULL;

	int failure = errno;

	pfree(folder);
	errno = failure;
	return name;
}

int
local_open_within(LocalStore *store, const char *path)
{
	const int flags = O_RDONLY | O_NONBLOCK | O_NOCTTY | O_NOFOLLOW | O_CLOEXEC;
	const char *name = approach_directly(store, path);
	int fd = name == NULL ? -1 : openat(current_folder.fd, name, flags);

	if (fd < 0 && (name = approach_through_links(store, path)) != NULL)
		fd = openat(current_folder.fd, name, flags);
	return fd;
}

LocalVersion
local_version_of(const struct stat *status)
{
	const int64 ns_per_second = 1000000000;

	return (LocalVersion){
		.device = status->st_dev,
		.inode = status->st_ino,
		.modified_ns = status->st_mtim.tv_sec * ns_per_second + status->st_mtim.tv_nsec,
		.changed_ns = status->st_ctim.tv_sec * ns_per_second + status->st_ctim.tv_nsec};
}

static StoreEntry *
make_entry(const char *path, const struct stat *status)
{
	LocalVersion version = local_version_of(status);
	StoreEntry *entry = palloc(sizeof(StoreEntry) + 2 * sizeof(version) + 1);
	char *text = (char *) (entry + 1);

	if (S_ISLNK(status->st_mode))
	{
		errno = ELOOP;
		local_report_failure("follow the link at", path);
	}
	if (!S_ISREG(status->st_mode) && !S_ISDIR(status->st_mode))
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("\"%s\" is not a regular file", store_display_path(path)),
				errdetail("Pipes, sockets and devices cannot be read."),
				errhint("Save its content in a file, or leave it out with a glob."));

	text[hex_encode((const char *) &version, sizeof(version), text)] = '\0';
	*entry = (StoreEntry){.path = path,
						  .size = status->st_size,
						  .modified = time_t_to_timestamptz(status->st_mtim.tv_sec) +
									  status->st_mtim.tv_nsec / 1000,
						  .version = text,
						  .is_folder = S_ISDIR(status->st_mode)};
	return entry;
}

static StoreEntry *
describe_through_links(const LocalStore *store, const char *path)
{
	const char *name = approach_through_links(store, path);
	struct stat status;

	if (name != NULL && fstatat(current_folder.fd, name, &status, AT_SYMLINK_NOFOLLOW) == 0)
		return make_entry(path, &status);
	if (!is_missing(errno))
		local_report_failure("look up", path);
	return NULL;
}

static StoreEntry *
describe_child(const LocalStore *store, int folder, const char *path, const char *name)
{
	struct stat status;

	if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && !S_ISLNK(status.st_mode))
		return make_entry(path, &status);
	return describe_through_links(store, path);
}

static void
local_describe(Store *store, const char *const *paths, int count, bool is_sample,
			   StoreEntry **entries)
{
	for (int i = 0; i < count; i++)
	{
		const char *name = approach_directly((LocalStore *) store, paths[i]);

		entries[i] = name != NULL
						 ? describe_child((LocalStore *) store, current_folder.fd, paths[i], name)
						 : describe_through_links((LocalStore *) store, paths[i]);
	}
}

static char *
child_path(const char *folder, const char *name)
{
	size_t folder_len = strlen(folder);
	size_t name_size = strlen(name) + 1;
	char *path = palloc(folder_len + name_size);

	memcpy(path, folder, folder_len + 1);
	memcpy(path + folder_len, name, name_size);
	return path;
}

static StoreEntry *
guess_child(const char *path, bool is_folder)
{
	StoreEntry *entry = palloc(sizeof(StoreEntry));

	*entry = (StoreEntry){path, SIZE_UNKNOWN, DT_NOBEGIN, "", is_folder};
	return entry;
}

static void
read_folder(const LocalStore *store, DIR *dir, StoreListing *listing)
{
	size_t prefix_len = strlen(listing->name_prefix);
	int names = 0;
	int files = 0;
	struct dirent *child;

	while (errno = 0, (child = readdir(dir)) != NULL)
	{
		const char *name = child->d_name;
		bool is_file =
			child->d_type != DT_DIR && child->d_type != DT_LNK && child->d_type != DT_UNKNOWN;

		CHECK_FOR_INTERRUPTS();
		if (listing->is_sample && ++names > SAMPLE_NAMES)
		{
			listing->is_partial = true;
			return;
		}
		if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 ||
			strncmp(name, listing->name_prefix, prefix_len) != 0 ||
			!listing->wants(listing, name, is_file))
			continue;

		char *path = child_path(listing->folder, name);
		bool may_guess = listing->is_sample && (child->d_type == DT_DIR || ++files > SAMPLE_SIZES);
		StoreEntry *entry = may_guess ? guess_child(path, child->d_type == DT_DIR)
									  : describe_child(store, dirfd(dir), path, name);

		if (entry != NULL)
			listing->entries = lappend(listing->entries, entry);
	}
	if (errno != 0)
		local_report_failure("read folder", listing->folder);
}

static void
list_folder(const LocalStore *store, StoreListing *listing)
{
	const char *name = ".";
	int fd = -1;
	DIR *dir;

	if (enter_folder_within(store, listing->folder, strlen(listing->folder)) ||
		(name = approach_through_links(store, listing->folder)) != NULL)
		fd = openat(current_folder.fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0 && is_missing(errno))
		return;
	if (fd < 0)
		local_report_failure("open folder", listing->folder);
	if ((dir = fdopendir(fd)) == NULL)
	{
		close(fd);
		local_report_failure("open folder", listing->folder);
	}

	ReserveExternalFD();
	PG_TRY();
	{
		read_folder(store, dir, listing);
	}
	PG_FINALLY();
	{
		closedir(dir);
		ReleaseExternalFD();
	}
	PG_END_TRY();
}

static void
local_list(Store *store, StoreListing *listings, int count)
{
	for (int i = 0; i < count; i++)
		list_folder((LocalStore *) store, &listings[i]);
}

static const StoreOps local_ops = {.describe = local_describe,
								   .list = local_list,
								   .open = local_file_open,
								   .read = local_file_read,
								   .close = local_file_close};

Store *
local_store_create(const List *bounds)
{
	LocalStore *store = palloc0(sizeof(LocalStore));
	ListCell *cell;

	store->store.ops = &local_ops;
	store->bounds = palloc(list_length(bounds) * sizeof(char *));
	foreach (cell, bounds)
		store->bounds[store->bound_count++] = lfirst(cell);
	qsort(store->bounds, store->bound_count, sizeof(char *), compare_strings);

	store->on_reset = (MemoryContextCallback){.func = forget_store, .arg = store};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &store->on_reset);
	return &store->store;
}
