/*
 * entry.h
 *		What a store says of one file or folder.
 */
#ifndef STORE_ENTRY_H
#define STORE_ENTRY_H

#include "datatype/timestamp.h"

#define SIZE_UNKNOWN (-1)

/* One version of a file, or a folder. */
typedef struct StoreEntry
{
	const char *path; /* absolute, or a URL; may hold a signed query, so see store_display_path */
	int64 size;       /* may be SIZE_UNKNOWN */
	TimestampTz modified; /* DT_NOBEGIN if unknown */
	const char *version;  /* ETag, or inode and exact times; opaque; "" if there is none */
	bool is_folder;
	bool is_one_piece; /* its server has no ranges, and may make it anew for each request */
} StoreEntry;

#endif
