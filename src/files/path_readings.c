/*
 * path_readings.c
 *		Which way a path is meant: as an archive's member, as a name with special characters, or as a glob.
 */
#include "postgres.h"

#include "files/file_source.h"
#include "files/glob.h"
#include "files/packing.h"
#include "files/pattern.h"
#include "files/subtree.h"
#include "files/walk.h"

/* Returns the source for a local archive's member, if the path is spelled as a listing would give that. */
static FileSource *
try_member(const Settings *settings, Oid owner_id, Oid user_id)
{
	const char *path = settings->path;

	if (path[0] != '/')
		return NULL;
	for (const char *slash = strchr(path + 1, '/');
		 slash != NULL && slash[1] != '\0' && slash - path < MAXPGPATH;
		 slash = strchr(slash + 1, '/'))
	{
		const char *archive = pnstrdup(path, slash - path);

		if (packing_of_name(archive).container == CONTAINER_NONE)
			continue;

		FileSource *source = file_source_try(settings, pattern_naming(archive), owner_id, user_id);
		List *found = source != NULL ? walk_matches(source) : NIL;

		if (found != NIL && !((StoreEntry *) linitial(found))->is_folder)
		{
			source->member = slash;
			return source;
		}
	}
	return NULL;
}

/* A way to take a path that has special characters. */
typedef struct PathReading
{
	const char *glob;
	FileSource *source;
	List *matches; /* NIL too if the owner may not read it */
} PathReading;

static PathReading
read_path_as(const char *glob, const Settings *settings, Oid owner_id, Oid user_id)
{
	FileSource *source = file_source_try(settings, glob, owner_id, user_id);

	return (PathReading){glob, source, source != NULL ? walk_matches(source) : NIL};
}

/* Of two readings, the one that finds something.  If both do, that must be the same one file. */
static PathReading
choose_reading(const Settings *settings, PathReading literal, PathReading other)
{
	if (literal.matches == NIL)
		return other;
	if (other.matches != NIL &&
		(list_length(literal.matches) > 1 || list_length(other.matches) > 1 ||
		 compare_entry_cells(list_head(literal.matches), list_head(other.matches)) != 0))
		ereport(
			ERROR, errcode(ERRCODE_AMBIGUOUS_PARAMETER),
			errmsg("path \"%s\" is ambiguous", store_display_path(settings->path)),
			errdetail(
				"Its special characters are part of one file's name, and as a glob they match another."),
			errhint(
				"Use %s to take them as part of the name, or put the whole path in braces to take them as a glob.",
				settings_alter_command(settings, NULL, "path", literal.glob)));
	return literal;
}

/*
 * People paste names like "report[1].csv" as they are, also before a wildcard, and queries pass on
 * the names of a listing.  Returns the source for such a reading of the path, if it finds a file.
 */
static FileSource *
try_literal(const Settings *settings, Oid owner_id, Oid user_id)
{
	const char *path = settings->path;
	PathReading literal = {0};

	if (!settings->everyday_paths || path_kind(path) != PATH_LOCAL || path[0] == '{' ||
		strlen(path) >= MAXPGPATH)
		return NULL;
	if (strpbrk(path, "*?") != NULL)
		literal = read_path_as(glob_escape(path, GLOB_SPECIALS), settings, owner_id, user_id);
	if (strpbrk(path, "[{\\") != NULL)
		literal = choose_reading(
			settings, literal,
			read_path_as(glob_escape(path, GLOB_BRACKETS), settings, owner_id, user_id));
	if (literal.matches == NIL)
		return NULL;
	return choose_reading(settings, literal, read_path_as(path, settings, owner_id, user_id))
		.source;
}

FileSource *
file_source_open(const Settings *settings, Oid owner_id, Oid user_id)
{
	FileSource *source = try_member(settings, owner_id, user_id);

	if (source == NULL)
		source = try_literal(settings, owner_id, user_id);
	if (source == NULL)
		source = file_source_try(settings, settings->path, owner_id, user_id);
	if (source == NULL)
		file_source_refuse(settings, owner_id);
	return source;
}
