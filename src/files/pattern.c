/*
 * pattern.c
 *		Parses the text of a path.  Nothing here touches a file.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"

#include "files/glob.h"
#include "files/pattern.h"
#include "store/local/local.h"
#include "store/http/remote.h"
#include "store/url.h"

#define MAX_SHOWN_LENGTH 300

#define SCHEME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-."

static bool
starts_with(const char *text, const char *start)
{
	return pg_strncasecmp(text, start, strlen(start)) == 0;
}

PathKind
path_kind(const char *path)
{
	size_t scheme_len = strspn(path, SCHEME_CHARACTERS);

	if (url_text_is_http(path))
		return PATH_HTTP;
	if (scheme_len > 0 && starts_with(path + scheme_len, "://") && !starts_with(path, "file:"))
		return PATH_REMOTE;
	return PATH_LOCAL;
}

const char *
path_last_segment(const char *path)
{
	if (path[0] != '/' && path_kind(path) == PATH_HTTP)
		path = pnstrdup(path, strcspn(path, "?#"));

	const char *slash = strrchr(path, '/');

	return slash == NULL ? path : slash + 1;
}

const char *
path_in_store_encoding(PathKind kind, const char *text)
{
	return kind == PATH_LOCAL ? text : pg_server_to_any(text, strlen(text), PG_UTF8);
}

/* The absolute path that a local path or a file: URL spells. */
static const char *
absolute_path(const char *option, const char *path)
{
	const char *rest = path;

	if (starts_with(path, "file://localhost/"))
		rest += strlen("file://localhost");
	else if (starts_with(path, "file://"))
		rest += strlen("file://");
	else if (starts_with(path, "file:"))
		rest += strlen("file:");

	if (rest[0] != '/')
		ereport(ERROR, errcode(ERRCODE_FDW_INVALID_ATTRIBUTE_VALUE),
				errmsg("%s \"%s\" is not an absolute path", option, store_display_path(path)),
				errhint(LOCAL_FILES_ADVICE));
	return rest;
}

static void
refuse_glob(const char *option, const char *glob, const char *problem)
{
	char *shown = store_display_path(glob);
	int len = pg_mbcliplen(shown, strlen(shown), MAX_SHOWN_LENGTH);

	ereport(ERROR, errcode(ERRCODE_FDW_INVALID_ATTRIBUTE_VALUE),
			errmsg("%s \"%.*s%s\" is not a valid glob", option, len, shown,
				   shown[len] == '\0' ? "" : "..."),
			errdetail_internal("%s", problem),
			path_kind(glob) == PATH_HTTP
				? errhint("In a URL, write a brace that is part of a name as %%7B.")
				: errhint("Put a backslash before each of [ ] { } * ? \\ that is part of a name."));
}

List *
pattern_expand(const char *option, const char *glob)
{
	const char *problem;
	List *alternatives = glob_expand(glob, path_kind(glob) == PATH_HTTP, &problem);

	if (alternatives == NIL)
		refuse_glob(option, glob, problem);
	return alternatives;
}

/* The length of a URL's scheme and authority. */
static size_t
origin_length(const char *url)
{
	const char *authority = strstr(url, "://") + strlen("://");

	return authority - url + strcspn(authority, "/");
}

static void
add_step(PathPattern *pattern, const char *path, PathStep step)
{
	if (strcmp(step.literal, "..") == 0 && step.glob == NULL)
		refuse_glob("path", path, "A \"..\" cannot follow a wildcard.");
	if (pattern->step_count == MAX_FOLDER_DEPTH)
		refuse_glob("path", path,
					"It has more than " CppAsString2(
						MAX_FOLDER_DEPTH) " segments from its first wildcard on.");

	size_t size = (pattern->step_count + 1) * sizeof(PathStep);

	pattern->steps = pattern->steps == NULL ? palloc(size) : repalloc(pattern->steps, size);
	pattern->steps[pattern->step_count++] = step;
}

/* Splits a path without braces, of which the first origin_len bytes are not segments. */
static PathPattern *
parse_segments(const char *path, size_t origin_len, bool is_key)
{
	PathPattern *pattern = palloc0(sizeof(PathPattern));
	const char *next = path + origin_len;
	StringInfoData prefix;

	initStringInfo(&prefix);
	appendBinaryStringInfo(&prefix, path, origin_len);
	pattern->only_folders = true;
	while (*next != '\0')
	{
		char *segment = pnstrdup(next + 1, strcspn(next + 1, "/"));
		bool has_wildcard;
		char *literal = glob_literal_prefix(segment, &has_wildcard);

		next += 1 + strlen(segment);

		/* Within an object's key, "a//b" and "a/./b" are not "a/b". */
		pattern->only_folders = !has_wildcard &&
								(literal[0] == '\0' || strcmp(literal, ".") == 0) &&
								!(is_key && next[strspn(next, "/")] != '\0');
		if (has_wildcard || (pattern->step_count > 0 && !pattern->only_folders))
		{
			add_step(pattern, path, (PathStep){has_wildcard ? segment : NULL, literal});
			continue;
		}
		if (!pattern->only_folders)
			appendStringInfo(&prefix, "/%s", literal);
		pfree(segment);
		pfree(literal);
	}
	pattern->prefix = pstrdup(prefix.data);
	pfree(prefix.data);
	return pattern;
}

static PathPattern *
parse_alternative(const char *option, const char *path)
{
	if (path_kind(path) == PATH_LOCAL)
		return parse_segments(absolute_path(option, path), 0, false);

	path = path_in_store_encoding(path_kind(path), path);
	remote_check_url(path, NULL);
	if (path_kind(path) == PATH_REMOTE)
		return parse_segments(path, origin_length(path), remote_has_keys(path));

	PathPattern *pattern = palloc0(sizeof(PathPattern));

	pattern->prefix = path;
	return pattern;
}

List *
pattern_parse(const char *path)
{
	PathKind kind = path_kind(path);
	List *patterns = NIL;
	ListCell *cell;

	if (kind == PATH_REMOTE && strcspn(path, "*?[{\\") < origin_length(path))
		refuse_glob("path", path, "A bucket or a host cannot be a glob.");

	foreach (cell, pattern_expand("path", path))
	{
		CHECK_FOR_INTERRUPTS();
		if (path_kind(lfirst(cell)) != kind)
			refuse_glob("path", path, "A URL's scheme cannot be inside braces.");
		patterns = lappend(patterns, parse_alternative("path", lfirst(cell)));
	}
	return patterns;
}

char *
pattern_naming(const char *path)
{
	switch (path_kind(path))
	{
		case PATH_LOCAL:
			return glob_escape(path, GLOB_SPECIALS);
		case PATH_REMOTE:
			return psprintf("%.*s%s", (int) origin_length(path), path,
							glob_escape(path + origin_length(path), GLOB_SPECIALS));
		default:
			return pstrdup(path);
	}
}

const char *
pattern_parse_folder(const char *option, const char *folder)
{
	return parse_alternative(option, pattern_naming(folder))->prefix;
}

size_t
pattern_common_folder(const List *patterns)
{
	const PathPattern *first = linitial(patterns);
	char *common = psprintf("%s/", first->prefix);
	size_t len = strlen(common);
	ListCell *cell;

	foreach (cell, patterns)
	{
		const char *prefix = ((PathPattern *) lfirst(cell))->prefix;
		size_t same = 0;

		while (same < len && prefix[same] == common[same])
			same++;
		if (same < len && prefix[same] == '\0' && common[same] == '/')
			same++;
		while (same > 0 && common[same - 1] != '/')
			same--;
		len = same;
	}
	pfree(common);
	return len;
}
