/*
 * plan_with.h
 *		Reads the files of a WITH query again, where that is quicker than to keep its rows.
 */
#ifndef FDW_PLAN_PLAN_WITH_H
#define FDW_PLAN_PLAN_WITH_H

extern void with_paths_install(void);

#endif
