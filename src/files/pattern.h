/*
 * pattern.h
 *		The text of a path, parsed into the part that is fixed and the steps that need a listing.
 */
#ifndef FILES_PATTERN_H
#define FILES_PATTERN_H

#include "nodes/pg_list.h"

/* Of a glob's segments after its fixed prefix, and of folders below the one that it names. */
#define MAX_FOLDER_DEPTH 64

typedef struct PathStep
{
	const char *glob;    /* NULL if the segment has no wildcard */
	const char *literal; /* the segment up to its first wildcard */
} PathStep;

/* One of the alternatives that a path's braces stand for. */
typedef struct PathPattern
{
	const char *prefix; /* the segments before the first wildcard; no final slash, so "" for "/" */
	PathStep *steps;
	int step_count;
	bool only_folders; /* it ends with a slash */
} PathPattern;

typedef enum PathKind
{
	PATH_LOCAL,
	PATH_HTTP, /* a URL as the web has them: no listing, no wildcards, perhaps a query */
	PATH_REMOTE
} PathKind;

extern PathKind path_kind(const char *path);

/* A file's or folder's own name, without a URL's query. */
extern const char *path_last_segment(const char *path);

/* An option's text as names are spelled in the store: unconverted if local, else UTF-8. */
extern const char *path_in_store_encoding(PathKind kind, const char *text);

/* PathPattern pointers.  Text that is no valid path is an error. */
extern List *pattern_parse(const char *path);

/* An option's value that is a folder and no glob, spelled as a pattern's prefix would be. */
extern const char *pattern_parse_folder(const char *option, const char *folder);

/* The globs without braces that an option's value stands for. */
extern List *pattern_expand(const char *option, const char *glob);

/* The length of the folder, with its slash, that holds all that the patterns can match. */
extern size_t pattern_common_folder(const List *patterns);

/* A value for the path option that names just this listed file or folder. */
extern char *pattern_naming(const char *path);

#endif
