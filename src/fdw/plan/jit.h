/*
 * jit.h
 *		Keeps the cost of reading files from setting off the JIT compiler.
 */
#ifndef FDW_PLAN_JIT_H
#define FDW_PLAN_JIT_H

extern void jit_discount_install(void);

#endif
