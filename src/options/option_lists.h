/*
 * option_lists.h
 *		Lists of DefElems, as the catalogs and a function's arguments give options.
 */
#ifndef OPTIONS_OPTION_LISTS_H
#define OPTIONS_OPTION_LISTS_H

#include "nodes/parsenodes.h"

/* With copies of both texts. */
extern DefElem *make_option(const char *name, const char *value);

/* A new list, which ends with this option, in place of any earlier value of it. */
extern List *options_with(List *options, const char *name, const char *value);

/* The same for the path, which comes first. */
extern List *options_with_path(List *options, const char *path);

#endif
