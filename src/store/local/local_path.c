/*
 * local_path.c
 *		Local paths: resolving links, and opening a folder without following any.
 */
#include "postgres.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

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
	int links_left = follow_links ? MAX_LINKS : 0;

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

int
local_folder_open(const char *path)
{
	const int flags = LOOKUP_ONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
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
