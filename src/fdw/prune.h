/*
 * prune.h
 *		Rules out folders and files by the conditions on partition and _file_* columns.
 */
#ifndef FDW_PRUNE_H
#define FDW_PRUNE_H

#include "nodes/execnodes.h"

#include "fdw/plan/plan.h"
#include "scan/reader.h"

typedef struct FilePruner FilePruner;

/* Files of a listing, as reader_start takes them. */
typedef struct FileChoice
{
	const int *indexes; /* NULL for all */
	int count;
	int64 bytes; /* of those whose size is known */
} FileChoice;

typedef struct PruneCounts
{
	int64 folders; /* never listed, so their files are not among the next */
	int64 files;
} PruneCounts;

/* In the query's own context, since the executor keeps pointers to what the pruner compiles. */
extern FilePruner *pruner_create(const ScanPlan *plan, PlanState *parent);

/* Before each listing.  What belongs to the table or its files goes into the current context. */
extern void pruner_set_table(FilePruner *pruner, const Table *table);

/* Lists the files, but for the folders that no rescan can want. */
extern FileList *pruner_list(FilePruner *pruner, FileSource *source);

/* The same, but NULL if the files are missing or cannot be listed. */
extern FileList *pruner_try_list(FilePruner *pruner, FileSource *source);

/* Chooses by the parameters' present values.  The choice lasts until the next call. */
extern FileChoice pruner_choose(FilePruner *pruner, const FileList *listing);

/* The same, but by the conditions that are the same in every rescan. */
extern FileChoice pruner_choose_for_all_runs(FilePruner *pruner, const FileList *listing);

extern PruneCounts pruner_counts(const FilePruner *pruner);

#endif
