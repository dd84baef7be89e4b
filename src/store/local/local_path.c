/*
 * local_path.c
 *		Local paths: resolving links, and opening a folder without following any.
 */
#include "postgres.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/syscall.h>
#include <unistd.h>
#ifdef SYS_openat2
#include <linux/openat2.h>
#endif

#include "lib/stringinfo.h"
#include "miscadmin.h"

#include "store/local/local_path.h"

/* As in Linux.  A link beyond these stays in the path, and so cannot be opened. */
#define MAX_LINKS 40

/* Passing through a folder must not need the right to list it. */
#if defined(O_PATH)
#define LOOKUP_ONLY O_PATH
#elif defined(O_SEARCH)
#define LOOKUP_ONLY O_SEARCH
#else
#define LOOKUP_ONLY O_RDONLY
#endif

/*
 * Fails if there is a link anywhere in the path, and on all but Linux 5.6 and later.  Callers then go
 * segment by segment, which adds a fifth to a query on a small file.
 */
static int
open_in_one_call(const char *path, int flags)
{
#ifdef SYS_openat2
	struct open_how how = {.flags = flags, .resolve = RESOLVE_NO_SYMLINKS};

	if (strstr(path, "/..") == NULL)
		return (int) syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof(how));
#endif
	return -1;
}

static bool
may_have_links(const char *path)
{
	int fd = open_in_one_call(path, LOOKUP_ONLY | O_CLOEXEC);

	if (fd >= 0)
		close(fd);
	return fd < 0;
}

static void
drop_last_segment(StringInfo path)
{
	while (path->len > 0 && path->data[--path->len] != '/')
		;
	path->data[path->len] = '\0';
}

char *
local_path_resolve(const char *path, bool follow_links)
{
	StringInfoData resolved;
	char *rewritten = pstrdup(""); /* holds the rest of the path, after a link */
	int links_left = follow_links && may_have_links(path) ? MAX_LINKS : 0;

	initStringInfo(&resolved);
	while (*(path += strspn(path, "/")) != '\0')
	{
		const char *segment = path;
		int len = strcspn(segment, "/");
		char target[PATH_MAX];
		ssize_t target_len;

		CHECK_FOR_INTERRUPTS();
		path += len;
		if (len <= 2 && strncmp(segment, "..", len) == 0)
		{
			if (len == 2)
				drop_last_segment(&resolved);
			continue;
		}
		appendStringInfoChar(&resolved, '/');
		appendBinaryStringInfo(&resolved, segment, len);
		if (links_left == 0 || (target_len = readlink(resolved.data, target, sizeof(target))) <= 0)
			continue;

		links_left--;
		if (target[0] == '/')
			resetStringInfo(&resolved);
		else
			drop_last_segment(&resolved);

		char *rest = psprintf("%.*s%s", (int) target_len, target, path);

		pfree(rewritten);
		path = rewritten = rest;
	}
	if (resolved.len == 0)
		appendStringInfoChar(&resolved, '/');

	char *result = pstrdup(resolved.data);

	pfree(resolved.data);
	pfree(rewritten);
	return result;
}

static int
open_by_segments(const char *path, int flags)
{
	char *segments = pstrdup(path);
	char *rest;
	int fd = open("/", flags);
	int failure = errno;

	for (char *name = strtok_r(segments, "/", &rest); name != NULL && fd >= 0;
		 name = strtok_r(NULL, "/", &rest))
	{
		int parent = fd;

		errno = EINVAL;
		fd = strcmp(name, "..") == 0 ? -1 : openat(parent, name, flags);
		failure = errno;
		close(parent);
	}
	pfree(segments);
	errno = failure;
	return fd;
}

int
local_folder_open(const char *path)
{
	const int flags = LOOKUP_ONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
	int fd = open_in_one_call(path, flags);

	return fd >= 0 ? fd : open_by_segments(path, flags);
}
