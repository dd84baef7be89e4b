/*
 * option_guards.h
 *		Who may touch the options that the option table marks with a guard.
 */
#ifndef OPTIONS_OPTION_GUARDS_H
#define OPTIONS_OPTION_GUARDS_H

#include "nodes/pg_list.h"

/* Fails unless the current user may set each of these options. */
extern void check_may_set_options(List *options);

/* Fails unless the current user may change the options of a server that has these. */
extern void check_may_replace_options(List *old_options);

#endif
