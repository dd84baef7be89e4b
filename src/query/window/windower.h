/*
 * windower.h
 *		The operator for the functions of one window.
 */
#ifndef QUERY_WINDOW_WINDOWER_H
#define QUERY_WINDOW_WINDOWER_H

#include "nodes/parsenodes.h"

#include "query/records/workspace.h"
#include "query/source.h"

/* The input's first columns are those of PARTITION BY, and the next are those of ORDER BY. */
typedef struct WindowPlan
{
	const WindowClause *clause;
	List *operators;  /* a hashable equality for each of those columns */
	List *collations; /* likewise */
	List *outputs;    /* Vars of the input, and WindowFuncs over it that window_call.h supports */
} WindowPlan;

/* The rows of each partition must come together, and in the window's order.  They stay in it. */
extern Source *windower_create(Source *input, const WindowPlan *plan, Workspace *workspace,
							   ExprScope *scope);

#endif
