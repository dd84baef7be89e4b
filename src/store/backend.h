/*
 * backend.h
 *		What each kind of store implements, and the listing half of the interface, for files/.
 *
 * Paths here are literal, never globs.  A remote one is spelled as the user spells it, with scheme
 * and authority, and its keys are raw bytes: percent-encoding them is the store's job.  An http(s)
 * URL is sent as it is written.
 */
#ifndef STORE_BACKEND_H
#define STORE_BACKEND_H

#include "options/settings.h"
#include "store/display_path.h"
#include "store/entry.h"

typedef struct Store Store;
typedef struct StoreFile StoreFile;

/* A request for the content of one folder, and its answer. */
typedef struct StoreListing
{
	const char *folder;      /* ends with a slash */
	const char *name_prefix; /* only names that start with this; may be empty */
	bool deep;               /* the files at every depth, and no folders: see StoreOps.lists_deep */
	bool is_sample; /* for the planner: one page, no retry; some sizes may be SIZE_UNKNOWN */

	/* Spares a store the work of describing a name that would be discarded.  It need not ask. */
	bool (*wants)(const struct StoreListing *listing, const char *name, bool is_file);
	void *arg;

	/*
	 * StoreEntry pointers, in any order, without folder markers.  Each path is the folder's and
	 * then a name, with no final slash.  A doubled slash in a key makes a folder whose name is empty.
	 * NIL if the folder is empty, missing or a file.
	 */
	List *entries;
	bool is_partial; /* a sample stopped before the end */
	bool has_marker; /* an object store's marker shows that the folder exists, even if empty */
} StoreListing;

/* Answers are allocated in the current memory context.  Failures are raised as errors. */
typedef struct StoreOps
{
	bool is_remote;
	bool lists_deep; /* a deep listing costs no more than a shallow one of as many entries */

	/*
	 * For each path, the file or folder there, or NULL if there is none.  A store that lists deep
	 * looks only for a file; its folders are found by listing them.  With is_sample, there is one
	 * path, and no retry.  The requests may run side by side.
	 */
	void (*describe)(Store *store, const char *const *paths, int count, bool is_sample,
					 StoreEntry **entries);

	/* Answers all the listings, side by side if it can.  NULL for http(s). */
	void (*list)(Store *store, StoreListing *listings, int count);

	/* These are as in store.h.  prefetch may be NULL. */
	bool (*prefetch)(Store *store, const StoreEntry *entry);
	StoreFile *(*open)(Store *store, const StoreEntry *entry, bool missing_ok);
	size_t (*read)(StoreFile *file, int64 offset, char *buffer, size_t size, int64 read_ahead_end);
	void (*close)(StoreFile *file); /* frees the file too */
} StoreOps;

/* The first member of each kind's own struct, as is the next. */
struct Store
{
	const StoreOps *ops;
	int64 latency_ms; /* the shortest wait for an answer so far; 0 before the first, or if local */
};

struct StoreFile
{
	const StoreOps *ops;
	bool can_seek;
	Compression content_encoding; /* as the server declares it; else COMPRESSION_BY_EXTENSION */
};

/* For every store: the file is not the version that was listed.  The detail is a sentence. */
extern void store_report_changed(const char *path, const char *detail) __attribute__((noreturn));

#endif
