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

/* Says nothing if there are none. */
extern void explain_kept_rows(const KeyedRows *kept, struct ExplainState *es);

#endif
