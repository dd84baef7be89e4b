/*
 * paths.h
 *		Compares paths.
 */
#ifndef STORE_PATHS_H
#define STORE_PATHS_H

/* Is the path the folder, or under it by whole segments? */
static inline bool
path_is_within(const char *path, const char *folder)
{
	size_t len = strlen(folder);

	while (len > 0 && folder[len - 1] == '/')
		len--;
	return strncmp(path, folder, len) == 0 && (path[len] == '\0' || path[len] == '/');
}

#endif
