/*
 * estimate.h
 *		What it takes to read a table's files, whatever the query.
 */
#ifndef FDW_ESTIMATE_H
#define FDW_ESTIMATE_H

#include "nodes/pathnodes.h"
#include "storage/block.h"
#include "utils/relcache.h"

typedef struct ReadEstimate
{
	double files;
	double bytes;      /* on disk */
	BlockNumber pages; /* the same, as pg_class.relpages counts it */
	double records;
	double pieces; /* how many processes could work at once */
	Cost cost;     /* of fetching, decompressing and splitting everything */
	Cost startup_cost;
} ReadEstimate;

/* Opens no file, and guesses rather than fails if there are none.  user_id gives credentials. */
extern ReadEstimate estimate_read(Relation relation, Oid user_id);

#endif
