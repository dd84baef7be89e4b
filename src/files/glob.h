/*
 * glob.h
 *		Hadoop's globs: *, ?, [a-c], [^a], [!a], \ and nestable {a,b}.
 */
#ifndef FILES_GLOB_H
#define FILES_GLOB_H

#include "nodes/pg_list.h"

#define MAX_GLOB_LENGTH 131072
#define MAX_GLOB_ALTERNATIVES 10000

/*
 * The globs without braces that a glob stands for, as C strings.  If the glob is not valid or past
 * a limit, returns NIL and sets *problem to a sentence.  With only_lists, nothing but a pair of
 * braces is special.
 */
extern List *glob_expand(const char *glob, bool only_lists, const char **problem);

/* Does a name match one segment of an expanded glob?  Takes at most quadratic time. */
extern bool glob_matches(const char *glob, const char *name);

/* The text, unescaped, that comes before an expanded glob's first wildcard, if it has one. */
extern char *glob_literal_prefix(const char *glob, bool *has_wildcard);

/* The text with a backslash before each of these characters. */
extern char *glob_escape(const char *text, const char *characters);

#define GLOB_BRACKETS "\\[]{}"
#define GLOB_SPECIALS GLOB_BRACKETS "*?"

#endif
