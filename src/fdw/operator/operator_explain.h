/*
 * operator_explain.h
 *		What EXPLAIN says of an operator.
 */
#ifndef FDW_OPERATOR_OPERATOR_EXPLAIN_H
#define FDW_OPERATOR_OPERATOR_EXPLAIN_H

#include "commands/explain.h"
#include "nodes/execnodes.h"

extern void operator_explain(CustomScanState *node, List *ancestors, struct ExplainState *es);

#endif
