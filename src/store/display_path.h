/*
 * display_path.h
 *		Paths as users may see them.
 */
#ifndef STORE_DISPLAY_PATH_H
#define STORE_DISPLAY_PATH_H

/* A copy of a name, with %XX for each byte that is not valid in the encoding. */
extern char *store_escape_invalid(const char *text, int encoding);

/* The path as errors, plans and columns show it: no secrets, valid in the server's encoding. */
extern char *store_display_path(const char *path);

#endif
