/*
 * explain.h
 *		What EXPLAIN says of a scan.
 */
#ifndef FDW_EXPLAIN_H
#define FDW_EXPLAIN_H

#include "foreign/fdwapi.h"

extern void scan_explain(ForeignScanState *node, struct ExplainState *es);

#endif
