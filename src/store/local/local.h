/*
 * local.h
 *		The server's own file system as a store.
 */
#ifndef STORE_LOCAL_LOCAL_H
#define STORE_LOCAL_LOCAL_H

#include "store/backend.h"

/* Ends the hint of an error about a path that the server cannot reach. */
#define LOCAL_FILES_ADVICE                                                                         \
	"The database server reads files on its own machine, as its own system user. Give an absolute path there, and let that user read the file and enter each folder above it."

/*
 * A store that reaches nothing outside these files and folders, whatever links it meets.  They are
 * C strings that local_path_resolve gave.
 */
extern Store *local_store_create(const List *bounds);

#endif
