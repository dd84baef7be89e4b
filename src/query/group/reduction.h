/*
 * reduction.h
 *		Reduces the rows of each key, for any number of keys and in parallel.
 *
 * What a key's rows are reduced to is up to a Reducer, which works in memory.  The reduction sees to
 * it that they all meet in one process, and that no more keys are in memory than it has room for.
 */
#ifndef QUERY_GROUP_REDUCTION_H
#define QUERY_GROUP_REDUCTION_H

#include "query/records/group_table.h"
#include "query/records/spool.h"

/* What can be done with some of a key's rows, before the others are known. */
typedef enum EarlyWork
{
	EARLY_MERGE, /* the reducer's results can stand in for them */
	EARLY_SCREEN /* it can rule some out; and it gives rows of the input, not new ones */
} EarlyWork;

typedef struct Reducer Reducer;

struct Reducer
{
	Source results; /* has the same columns as the input */
	Keys *keys;
	const RecordLayout *layout; /* of a group: the keys and a state */
	EarlyWork early_work;

	/* Takes rows.  Under EARLY_SCREEN, removes those that it rules out. */
	void (*add)(Reducer *reducer, const ValueVector *const *columns, const uint64 *hashes,
				Selection *rows);

	/* Optional.  After all rows: must they be added again?  It may take so much more memory. */
	bool (*end_pass)(Reducer *reducer, Size memory);

	/* Set by the reduction */
	MemoryContext memory; /* of the table, and for what its states point to */
	GroupTable *table; /* NULL before the first rows.  When it is made anew, results are reset. */
	bool
		has_all_rows; /* of its keys: they come from the spool, as all do if there is an end_pass */
	Source *rows;     /* under EARLY_SCREEN, the rows once more, for the results */

	Size promised_size; /* memory that the reducer has yet to take */
};

typedef struct Reduction Reduction;

extern Reduction *reduction_create(Reducer *reducer, Workspace *workspace, double expected_keys);

/* As for a spool: enter, add rows unless that returns false, and finish. */
extern bool reduction_enter(Reduction *reduction);
extern void reduction_add(Reduction *reduction, const ValueVector *const *columns,
						  const Selection *rows);
extern void reduction_finish(Reduction *reduction);

/* Then, this process's share of the results.  To reset this source resets the reduction. */
extern Source *reduction_results(Reduction *reduction);

#endif
