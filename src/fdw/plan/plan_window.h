/*
 * plan_window.h
 *		Paths on vectors for window functions and DISTINCT ON.
 */
#ifndef FDW_PLAN_PLAN_WINDOW_H
#define FDW_PLAN_PLAN_WINDOW_H

extern void window_paths_install(void);

#endif
