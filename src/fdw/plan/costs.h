/*
 * costs.h
 *		What it takes to read a table's files, whatever the query.
 */
#ifndef FDW_PLAN_COSTS_H
#define FDW_PLAN_COSTS_H

#include "nodes/pathnodes.h"
#include "storage/block.h"
#include "utils/relcache.h"

#include "options/settings.h"

typedef struct ReadEstimate
{
	double files;
	double bytes;      /* on disk */
	BlockNumber pages; /* the same, as pg_class.relpages counts it */
	double records;
	double pieces; /* among how many processes the files can be shared */
	Cost cost;     /* of fetching, decompressing and splitting everything */
	Cost startup_cost;
	Cost sharing_cost; /* what a parallel scan takes on top */
	bool is_analyzed;
	bool is_local;
	const char *sample_path; /* NULL if the store has shown no file, and all this is a guess */
	uint64 digest;           /* as in SizeEstimate */
	struct TableStatistics *statistics; /* from a sample; NULL if none was taken */
} ReadEstimate;

/* Opens no file, and guesses rather than fails if there are none.  user_id gives credentials. */
extern ReadEstimate estimate_read(Relation relation, Oid user_id);

/* The same for the current user's call of a function.  settings is NULL if they are not known. */
extern ReadEstimate estimate_read_of_call(TupleDesc row_type, const Settings *settings);

/*
 * As estimate_read, remembered while one statement is planned.  That can size a table several times, as for
 * min and max, and each time could mean a request to a remote store.
 */
extern ReadEstimate estimate_read_once(PlannerGlobal *planning, Oid table_id, Oid user_id);

#endif
