/*
 * walk.h
 *		Follows a source's patterns through its store, and then the folders that they match.
 */
#ifndef FILES_WALK_H
#define FILES_WALK_H

#include "files/partitions.h"
#include "files/file_filters.h"

/* Where a file was found. */
typedef struct Place
{
	Partitions partitions;
	int implied;   /* how many outer ones Spark would not take as partitions */
	int depth;     /* below the folder that the path matched: 0 directly in it */
	double weight; /* in a sample, how many places this one stands for */
} Place;

typedef struct FoundFile
{
	const StoreEntry *entry;
	const Place *place;
} FoundFile;

typedef struct WalkResult
{
	List *files;  /* FoundFile pointers, in any order, perhaps repeated */
	List *pruned; /* the Places that the filter ruled out */
	bool exists;  /* the path matched something, if only an empty folder */
} WalkResult;

/*
 * Finds the visible files that pass pathGlobFilter and requireMarker.  Which of those in subfolders belong to the
 * table is for the caller to say.
 */
extern WalkResult walk_files(FileSource *source, const FileSelection *selection,
							 FolderFilter filter, void *filter_arg);

/* A folder is taken to hold this many times the names of a sample that stopped before its end. */
#define PARTIAL_SAMPLE_WEIGHT 4

/* As walk_files, for a few folders of each level, and with few sizes. */
extern WalkResult walk_sample(FileSource *source, const FileSelection *selection);

/* StoreEntry pointers: the files and folders that the path itself names or matches. */
extern List *walk_matches(FileSource *source);

#endif
