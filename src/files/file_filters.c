/*
 * file_filters.c
 *		The options that leave files out: by name, by time and by shard.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/string.h"
#include "miscadmin.h"
#include "pgtime.h"
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"
#include "utils/timestamp.h"

#include "files/glob.h"
#include "files/pattern.h"
#include "files/file_filters.h"
#include "values/datetime/zones.h"

#define COPYING_SUFFIX "._COPYING_"

static TimestampTz
parse_time(const Settings *settings, const char *option, const char *text)
{
	pg_tz *session_zone = session_timezone;
	Datum time;

	/* With the year first, the meaning cannot depend on DateStyle or on the day of the query. */
	if (strspn(text, "0123456789") != 4 || text[4] != '-')
		ereport(ERROR, errcode(ERRCODE_FDW_INVALID_ATTRIBUTE_VALUE),
				errmsg("invalid value for option \"%s\": \"%s\"", option, text),
				errhint("Write a time as 2025-03-04T12:00:00."));

	session_timezone = zone_rules(zone_of_settings(&settings->values));
	PG_TRY();
	{
		time = option_call_input(option, F_TIMESTAMPTZ_IN, text, TIMESTAMPTZOID);
	}
	PG_FINALLY();
	{
		session_timezone = session_zone;
	}
	PG_END_TRY();
	return DatumGetTimestampTz(time);
}

FileSelection *
selection_create(const Settings *settings)
{
	FileSelection *selection = palloc(sizeof(FileSelection));
	PathKind kind = settings->path == NULL ? PATH_LOCAL : path_kind(settings->path);

	*selection = (FileSelection){settings, NIL, NULL, DT_NOBEGIN, DT_NOEND};
	if (settings->path_glob_filter != NULL)
		selection->name_globs = pattern_expand(
			"pathGlobFilter", path_in_store_encoding(kind, settings->path_glob_filter));
	if (settings->require_marker != NULL)
		selection->marker = path_in_store_encoding(kind, settings->require_marker);
	if (settings->modified_after != NULL)
		selection->after = parse_time(settings, "modifiedAfter", settings->modified_after);
	if (settings->modified_before != NULL)
		selection->before = parse_time(settings, "modifiedBefore", settings->modified_before);
	if (settings->min_file_age != NULL)
	{
		Datum youngest =
			DirectFunctionCall2(timestamptz_mi_interval, TimestampTzGetDatum(GetCurrentTimestamp()),
								IntervalPGetDatum(settings->min_file_age));

		selection->before = Min(selection->before, DatumGetTimestampTz(youngest));
	}
	return selection;
}

bool
name_is_hidden(const char *name)
{
	/* Only root may open lost+found, which any folder that is a mount point has. */
	return name[0] == '.' || strcmp(name, "lost+found") == 0 ||
		   (name[0] == '_' && strchr(name, '=') == NULL) || pg_str_endswith(name, COPYING_SUFFIX);
}

bool
selection_takes_name(const FileSelection *selection, const char *name)
{
	ListCell *cell;

	if (selection->marker != NULL && strcmp(name, selection->marker) == 0)
		return false;
	foreach (cell, selection->name_globs)
	{
		CHECK_FOR_INTERRUPTS();
		if (glob_matches(lfirst(cell), name))
			return true;
	}
	return selection->name_globs == NIL;
}

bool
selection_takes_time(const FileSelection *selection, const StoreEntry *entry)
{
	if (selection->after == DT_NOBEGIN && selection->before == DT_NOEND)
		return true;
	if (entry->modified == DT_NOBEGIN)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("the modification time of \"%s\" is unknown", store_display_path(entry->path)),
			errdetail("The options modifiedBefore, modifiedAfter and minFileAge need it."));
	return entry->modified > selection->after && entry->modified < selection->before;
}

/*
 * 64-bit FNV-1a, folded so that the low bits depend on all the others.  Nodes that run different
 * releases must agree on it, so it can never change.
 */
static uint32
stable_hash(const char *text)
{
	uint64 hash = UINT64CONST(0xcbf29ce484222325);

	for (; *text != '\0'; text++)
		hash = (hash ^ (unsigned char) *text) * UINT64CONST(0x100000001b3);
	return ((hash ^ (hash >> 32)) * UINT64CONST(0x9e3779b97f4a7c15)) >> 32;
}

bool
selection_takes_share(const FileSelection *selection, const char *relative_path)
{
	const Settings *settings = selection->settings;

	return settings->shard_count == 0 ||
		   (int) (stable_hash(relative_path) % settings->shard_count) == settings->shard_number - 1;
}
