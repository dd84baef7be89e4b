/*
 * files.h
 *		From a table's path to the files that it names.
 */
#ifndef FILES_FILES_H
#define FILES_FILES_H

#include "store/store.h"

/* A key=value folder, decoded to UTF-8. */
typedef struct PartitionValue
{
	const char *key;
	const char *value; /* NULL for __HIVE_DEFAULT_PARTITION__ */
} PartitionValue;

typedef struct SourceFile
{
	StoreEntry entry;
	PartitionValue *partitions; /* outermost first; FileList.partition_count of them */

	/* Of an archive's member, whose entry names nothing in the store; see stream/members.h. */
	const struct SourceFile *archive; /* NULL for any other file */
	int member_number;                /* among all the entries of that, from 0 */
	bool is_beside_csv;               /* other members are named .csv, and this one is not */
} SourceFile;

/* An archive may hold archives, but those may not. */
#define MAX_ARCHIVE_DEPTH 2

#define MAX_LISTED_FILES 5000000

/* The file in the store that is, or holds, this one. */
static inline const SourceFile *
stored_file_of(const SourceFile *file)
{
	while (file->archive != NULL)
		file = file->archive;
	return file;
}

/* Files in path order, all with the same partition keys. */
typedef struct FileList
{
	SourceFile *files;
	int count;
	int partition_count;
	int64 total_size; /* of the files whose size is known */
} FileList;

/* A path that its owner has been found to be allowed to read, and its store. */
typedef struct FileSource
{
	const Settings *settings;
	Store *store;
	List *patterns; /* the path, parsed; for files/ only */
	const char
		*member; /* NULL unless the path goes on into an archive: then the rest, from its slash */

	struct UnpackedCopies *unpacked; /* see stream/unpacked_copies.h */
	bool is_only_listed;             /* so none are kept */

	/* A load sets these. */
	bool may_be_empty;         /* a glob or a prefix that matches nothing is no error */
	struct Digester *digester; /* is offered all text that is read; see stream/digest.h */
} FileSource;

/* May a folder with these partition values, the outer ones of its files', hold a wanted row? */
typedef bool (*FolderFilter)(void *arg, const PartitionValue *partitions, int count);

/*
 * Checks that owner_id may read settings->path, and prepares the store with user_id's credentials.
 * Sends no request and reads no file, but looks up the local path.
 */
extern FileSource *file_source_open(const Settings *settings, Oid owner_id, Oid user_id);

/*
 * For the validator: refuses a bad path, basePath, root, glob or time filter by its text alone.
 * Any of them may be unset.
 */
extern void files_check_options(const Settings *settings);

/* For DDL: refuses a path that, by its text alone, this role may not read. */
extern void files_check_permission(const Settings *settings, Oid role_id);

/*
 * Lists afresh.  The filter, which may be NULL, spares the listing of folders that it rules out;
 * the list may still hold files from them, where the tree is irregular.  An archive is one file
 * here, so readers take their list from files_list, in stream/members.h.
 */
extern FileList *files_list_stored(FileSource *source, FolderFilter filter, void *filter_arg);

/* For a listing that passes a limit. */
extern void refuse_too_many(const Settings *settings, const char *what, int limit)
	__attribute__((noreturn));

/* Something that could be a table of its own. */
typedef struct PathChild
{
	const char *name; /* its last segment, valid in the server's encoding */
	const char *path; /* a value for the path option that names just this, with globs escaped */
	bool is_folder;
} PathChild;

/*
 * PathChild pointers, in path order: the files and folders directly in the folder that the path
 * names, or else those that it matches.  Hidden names, and files that a filter rules out, are not
 * among them.
 */
extern List *files_list_children(FileSource *source);

/* For the planner.  Cheap, at most one request, and a guess rather than an error. */
typedef struct SizeEstimate
{
	double files;
	double bytes;            /* on disk */
	const char *sample_path; /* one of the files, for its extension; NULL if none was seen */
	double latency_ms;       /* how long a remote store took to answer */
	uint64 digest;           /* of a remote path's files, if that one request showed all; else 0 */
} SizeEstimate;

/* Adds a file's path and version to a digest, which starts at 0. */
extern uint64 files_digest_entry(uint64 digest, const StoreEntry *entry);

extern SizeEstimate files_estimate(const Settings *settings, Oid owner_id, Oid user_id);

/* A pointer-free copy for parallel workers.  The restored list points into the copy. */
extern Size file_list_flat_size(const FileList *list);
extern void file_list_flatten(const FileList *list, char *flat);
extern FileList *file_list_restore(const char *flat);

/* A compact copy, in the current memory context. */
extern FileList *file_list_copy(const FileList *list);

#endif
