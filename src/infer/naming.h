/*
 * naming.h
 *		Names for inferred columns and imported tables.  All text is UTF-8.
 */
#ifndef INFER_NAMING_H
#define INFER_NAMING_H

#include "utils/hsearch.h"

/* The text, with a stand-in for each character that the database's encoding lacks. */
extern char *name_storable(const char *text);

/* lower_snake_case and safe unquoted, but of any length.  Empty if there is no letter or digit. */
extern char *name_snake_case(const char *text);

extern HTAB *name_set_create(void);

/* Takes the name, if it is free and short enough. */
extern bool name_take(HTAB *taken, const char *name);

/* Takes the name, or else one made of it by clipping and by adding _2, _3 and so on. */
extern char *name_take_nearest(HTAB *taken, const char *name);

#endif
