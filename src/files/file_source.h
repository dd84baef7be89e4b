/*
 * file_source.h
 *		A FileSource from the inside.
 */
#ifndef FILES_FILE_SOURCE_H
#define FILES_FILE_SOURCE_H

#include "files/files.h"

/* As file_source_open, for any path, but returns NULL if the owner may not read it. */
extern FileSource *file_source_try(const Settings *settings, const char *path, Oid owner_id,
								   Oid user_id);

/* The error for a role that may not read settings->path. */
extern void file_source_refuse(const Settings *settings, Oid role_id) __attribute__((noreturn));

#endif
