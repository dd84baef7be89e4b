/*
 * signals.h
 *		Bits that any process of an operator may set for all of them, until the end of the run.
 *
 * What a process has set before it finishes a spool, all see once they have finished that spool.
 */
#ifndef QUERY_RECORDS_SIGNALS_H
#define QUERY_RECORDS_SIGNALS_H

#include "query/records/workspace.h"

typedef struct Signals
{
	Workspace *workspace;
	int meeting; /* whose count of claims holds them, in a parallel plan */
	uint32 own;  /* those of this process; zero it for a new run */
} Signals;

static inline Signals
signals_create(Workspace *workspace)
{
	return (Signals){workspace, workspace->meeting_count++};
}

static inline void
signals_set(Signals *signals, uint32 bits)
{
	if ((bits & ~signals->own) != 0 && signals->workspace->shared != NULL)
		pg_atomic_fetch_or_u32(&workspace_meeting(signals->workspace, signals->meeting)->claims,
							   bits);
	signals->own |= bits;
}

static inline uint32
signals_get(const Signals *signals)
{
	if (signals->workspace->shared == NULL)
		return signals->own;
	return pg_atomic_read_u32(&workspace_meeting(signals->workspace, signals->meeting)->claims);
}

#endif
