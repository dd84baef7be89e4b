/*
 * local_path.h
 *		Local paths: resolving links, and opening a folder without following any.
 */
#ifndef STORE_LOCAL_LOCAL_PATH_H
#define STORE_LOCAL_LOCAL_PATH_H

/*
 * An absolute path without ".", ".." or repeated slashes, and with its links resolved if asked.
 * Whatever is missing or unreadable is taken as it is spelled, so that the answer does not tell
 * whether a file exists.
 */
extern char *local_path_resolve(const char *path, bool follow_links);

/*
 * Opens a folder whose path holds no link and no "..", so that what is opened is what the text says
 * whatever others do meanwhile.  The descriptor serves only to look up names.  Otherwise returns -1
 * and sets errno.
 */
extern int local_folder_open(const char *path);

#endif
