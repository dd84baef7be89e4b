/*
 * scan_info.c
 *		What the planner knows of a rel that it reads from files.
 */
#include "postgres.h"

#include "fdw/plan/scan_info.h"

bool enable_pushdown = true;

static GetForeignRelSize_function our_callback = NULL;

void
scan_info_install(GetForeignRelSize_function callback)
{
	our_callback = callback;
}

bool
is_our_rel(const RelOptInfo *rel)
{
	return rel != NULL && IS_SIMPLE_REL(rel) && rel->fdwroutine != NULL &&
		   rel->fdwroutine->GetForeignRelSize == our_callback;
}

ScanInfo *
scan_info_of(const RelOptInfo *rel)
{
	return is_our_rel(rel) ? rel->fdw_private : NULL;
}
