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

extern FilePruner *pruner_create(const Table *table, const ScanPlan *plan, PlanState *parent);

/* Lists the files, but for the folders that no rescan can want. */
extern FileList *pruner_list(FilePruner *pruner, FileSource *source);

/* The same, but NULL if the files are missing or cannot be listed. */
extern FileList *pruner_try_list(FilePruner *pruner, FileSource *source);

/* Chooses by the parameters' present values.  The choice lasts until the next call. */
extern FileChoice pruner_choose(FilePruner *pruner, const FileList *listing);

extern PruneCounts pruner_counts(const FilePruner *pruner);

#endif
