/*
 * plan_set_operation.h
 *		Paths on vectors for UNION, INTERSECT and EXCEPT.
 */
#ifndef FDW_PLAN_PLAN_SET_OPERATION_H
#define FDW_PLAN_PLAN_SET_OPERATION_H

extern void set_operation_paths_install(void);

#endif
