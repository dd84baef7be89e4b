/*
 * member_filters.c
 *		Which members of an archive count: hidden names, and the option memberFilter.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "files/file_filters.h"
#include "files/glob.h"
#include "files/member_filters.h"
#include "files/pattern.h"

typedef struct MemberGlob
{
	List *segments;
	bool is_whole; /* it starts with a slash, and must match all of a name */
} MemberGlob;

struct MemberFilter
{
	List *globs; /* the option's alternatives; NIL if it is unset */
};

static List *
segments_of(const char *path)
{
	List *segments = NIL;

	while (*path != '\0')
	{
		size_t len = strcspn(path, "/");

		if (len > 0)
			segments = lappend(segments, pnstrdup(path, len));
		path += len + (path[len] == '/');
	}
	return segments;
}

MemberFilter *
member_filter_create(const Settings *settings, const char *member)
{
	MemberFilter *filter = palloc0(sizeof(MemberFilter));
	PathKind kind = settings->path == NULL ? PATH_LOCAL : path_kind(settings->path);
	const char *option =
		member != NULL ? glob_escape(member, GLOB_SPECIALS) : settings->member_filter;
	ListCell *cell;

	if (option == NULL)
		return filter;
	foreach (cell, pattern_expand("memberFilter", path_in_store_encoding(kind, option)))
	{
		const char *text = lfirst(cell);
		MemberGlob *glob = palloc(sizeof(MemberGlob));

		*glob = (MemberGlob){segments_of(text), text[0] == '/'};
		filter->globs = lappend(filter->globs, glob);
	}
	return filter;
}

bool
member_is_clutter(const char *name)
{
	const char *slash = strrchr(name, '/');
	const char *own = slash != NULL ? slash + 1 : name;

	return own[0] == '.' || strcmp(own, "_SUCCESS") == 0 ||
		   strncmp(name, "__MACOSX/", strlen("__MACOSX/")) == 0 ||
		   strstr(name, "/__MACOSX/") != NULL;
}

/* Does a segment of the filter start with a hidden name's mark, and match this one? */
static bool
filter_asks_for(const MemberFilter *filter, const char *segment)
{
	ListCell *glob;
	ListCell *step;

	foreach (glob, filter->globs)
	{
		foreach (step, ((MemberGlob *) lfirst(glob))->segments)
		{
			if (name_is_hidden(lfirst(step)) && glob_matches(lfirst(step), segment))
				return true;
		}
	}
	return false;
}

bool
member_is_hidden(const MemberFilter *filter, const char *name)
{
	List *segments = segments_of(name);
	bool is_hidden = false;
	ListCell *cell;

	foreach (cell, segments)
	{
		const char *segment = lfirst(cell);

		is_hidden |= name_is_hidden(segment) && strcmp(segment, ".") != 0 &&
					 strcmp(segment, "..") != 0 && !filter_asks_for(filter, segment);
	}
	list_free_deep(segments);
	return is_hidden;
}

/* A glob is matched against as many of the name's last segments as it has itself. */
static bool
filter_matches(const MemberFilter *filter, const char *name)
{
	List *segments = segments_of(name);
	bool matches = false;

	for (int i = 0; i < list_length(filter->globs) && !matches; i++)
	{
		const MemberGlob *glob = list_nth(filter->globs, i);
		int count = list_length(glob->segments);
		int skipped = list_length(segments) - count;

		CHECK_FOR_INTERRUPTS();
		matches = count > 0 && (glob->is_whole ? skipped == 0 : skipped >= 0);
		for (int step = 0; step < count && matches; step++)
			matches =
				glob_matches(list_nth(glob->segments, step), list_nth(segments, skipped + step));
	}
	list_free_deep(segments);
	return matches;
}

bool
member_filter_takes(const MemberFilter *filter, const char *inner_archive, const char *name)
{
	return filter->globs == NIL || filter_matches(filter, name) ||
		   filter_matches(filter, inner_archive);
}
