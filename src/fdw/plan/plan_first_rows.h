/*
 * plan_first_rows.h
 *		Paths on vectors for DISTINCT ON, and a limit on row_number or rank.
 */
#ifndef FDW_PLAN_PLAN_FIRST_ROWS_H
#define FDW_PLAN_PLAN_FIRST_ROWS_H

extern void first_rows_paths_install(void);

#endif
