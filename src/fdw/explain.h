/*
 * explain.h
 *		What EXPLAIN says of a scan.
 */
#ifndef FDW_EXPLAIN_H
#define FDW_EXPLAIN_H

#include "foreign/fdwapi.h"

#include "query/keyed_rows.h"

extern void scan_explain(ForeignScanState *node, struct ExplainState *es);

/* The keys are given as text.  Says nothing if there are none. */
extern void explain_sort_keys(const char *label, List *keys, List *clauses,
							  struct ExplainState *es);
extern void explain_top_n(List *keys, List *clauses, int bound, struct ExplainState *es);

/* A node's memory and temporary files, with those of the rows that it keeps, unless that is NULL. */
extern void explain_usage(WorkspaceUsage usage, const KeyedRows *kept, struct ExplainState *es);

#endif
