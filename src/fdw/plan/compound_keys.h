/*
 * compound_keys.h
 *		Keeps a join on several columns from being estimated at nothing.
 */
#ifndef FDW_PLAN_COMPOUND_KEYS_H
#define FDW_PLAN_COMPOUND_KEYS_H

#include "nodes/pathnodes.h"

/* For the joins of this table with any other.  All of them must have their sizes. */
extern void compound_keys_declare(PlannerInfo *root, RelOptInfo *rel);

#endif
