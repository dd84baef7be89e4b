/*
 * markers.h
 *		The option requireMarker: files count only under a folder in which the marker stands.
 *
 * A folder's marker must be looked for before the folder is listed.  Otherwise a job could finish
 * in between, and part of its files would pass for all of them.
 */
#ifndef FILES_MARKERS_H
#define FILES_MARKERS_H

#include "files/files.h"
#include "files/subtree.h"

typedef struct Markers Markers;

/* Refuses a value of the option that is no file name. */
extern void markers_check_option(const Settings *settings);

/* For one listing.  NULL if the option is unset. */
extern Markers *markers_create(const FileSource *source);

/* The path of the marker in a file's own folder. */
extern char *marker_beside(const Settings *settings, const char *file);

/*
 * Notes that the marker is to be looked for in each folder above the path, from the one that its
 * first top_len bytes name.  A subtree, if not NULL, answers for the store.
 */
extern void markers_want(Markers *markers, const char *path, size_t top_len,
						 const Subtree *subtree);

/* Asks the store about all those, side by side. */
extern void markers_fetch(Markers *markers);

/* Has one been found above the file? */
extern bool markers_cover(Markers *markers, const char *file);

#endif
