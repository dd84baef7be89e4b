/*
 * file_filters.h
 *		The options that leave files out: by name, by time and by shard.
 */
#ifndef FILES_FILE_FILTERS_H
#define FILES_FILE_FILTERS_H

#include "files/files.h"

typedef struct FileSelection
{
	const Settings *settings;
	List *name_globs;   /* pathGlobFilter's alternatives; NIL if it is unset */
	const char *marker; /* requireMarker, as the store spells it; NULL if it is unset */
	TimestampTz after;  /* both ends are excluded; infinite if unset */
	TimestampTz before;
} FileSelection;

/* An invalid glob or time is an error. */
extern FileSelection *selection_create(const Settings *settings);

/* Markers, checksums and files that are still being written. */
extern bool name_is_hidden(const char *name);

extern bool selection_takes_name(const FileSelection *selection, const char *name);
extern bool selection_takes_time(const FileSelection *selection, const StoreEntry *entry);
extern bool selection_takes_share(const FileSelection *selection, const char *relative_path);

#endif
