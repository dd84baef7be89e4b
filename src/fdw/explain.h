/*
 * explain.h
 *		What EXPLAIN says of a scan.
 */
#ifndef FDW_EXPLAIN_H
#define FDW_EXPLAIN_H

#include "foreign/fdwapi.h"

#include "commands/explain.h"

#include "query/keyed_rows.h"

extern void scan_explain(ForeignScanState *node, struct ExplainState *es);

/* The keys are given as text.  Says nothing if there are none, nor does the next. */
extern void explain_top_n(List *keys, List *clauses, int bound, struct ExplainState *es);
extern void explain_kept_rows(const KeyedRows *kept, struct ExplainState *es);

#endif
