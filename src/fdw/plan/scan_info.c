/*
 * scan_info.c
 *		What the planner knows of a rel that it reads from files.
 */
#include "postgres.h"

#include "foreign/fdwapi.h"

#include "fdw/plan/scan_info.h"

bool enable_pushdown = true;

/* Each rel has a copy of the callbacks, so it is by one of them that ours are told. */
static GetForeignRelSize_function our_callback = NULL;

void
scan_info_attach(RelOptInfo *rel, ScanInfo *info)
{
	our_callback = rel->fdwroutine->GetForeignRelSize;
	rel->fdw_private = info;
}

ScanInfo *
scan_info_of(const RelOptInfo *rel)
{
	if (rel == NULL || !IS_SIMPLE_REL(rel) || rel->fdwroutine == NULL ||
		rel->fdwroutine->GetForeignRelSize != our_callback)
		return NULL;
	return rel->fdw_private;
}
