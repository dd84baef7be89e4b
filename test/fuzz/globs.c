/*
 * globs.c
 *		Fuzzes globs and the parsing of paths.  The input is a glob, a line feed and a name.
 */
#include "postgres.h"

#include <fnmatch.h>

#include "common/string.h"
#include "mb/pg_wchar.h"

#include "files/glob.h"
#include "files/partitions.h"
#include "files/pattern.h"
#include "harness/fuzz.h"
#include "store/local/local_path.h"

/* Whatever a name holds, its escaped form is a glob for that name and for no longer one. */
static void
check_escaping(const char *name)
{
	const char *problem;
	bool has_wildcard;
	List *globs = glob_expand(glob_escape(name, GLOB_SPECIALS), false, &problem);

	require(list_length(globs) == 1);
	require(glob_matches(linitial(globs), name));
	require(!glob_matches(linitial(globs), psprintf("%sx", name)));
	require(strcmp(glob_literal_prefix(linitial(globs), &has_wildcard), name) == 0 &&
			!has_wildcard);
}

/* The C library is the judge, where its syntax is the same. */
static void
check_matching(const char *glob, const char *name)
{
	bool has_wildcard;
	bool matches = glob_matches(glob, name);
	const char *prefix = glob_literal_prefix(glob, &has_wildcard);

	if (!pg_is_ascii(glob) || !pg_is_ascii(name))
		return;
	require(!matches || strncmp(name, prefix, strlen(prefix)) == 0);
	if (strpbrk(glob, ":.=") == NULL)
		require(matches == (fnmatch(glob, name, 0) == 0));
}

static void
check_partition(const char *name)
{
	Partitions partitions = partitions_extend((Partitions){NULL, 0}, name, strlen(name) % 2);
	const char *value = partitions.count > 0 ? partitions.values[0].value : NULL;

	require(value == NULL || pg_verify_mbstr(PG_UTF8, value, strlen(value), true));
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *glob = pnstrdup((const char *) data, Min(size, 512));
	char *name = glob + strcspn(glob, "\n");
	const char *problem;
	ListCell *cell;

	if (*name != '\0')
		*name++ = '\0';
	check_escaping(name);
	check_partition(name);
	require(strstr(psprintf("%s/", local_path_resolve(name, false)), "/../") == NULL);

	List *globs = glob_expand(glob, false, &problem);

	require((globs == NIL) == (problem != NULL) && list_length(globs) <= MAX_GLOB_ALTERNATIVES);
	foreach (cell, globs)
		check_matching(lfirst(cell), name);
	pattern_common_folder(pattern_parse(glob));
	return 0;
}
