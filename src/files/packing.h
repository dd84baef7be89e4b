/*
 * packing.h
 *		How a file is packed, by its name and the option compression.
 */
#ifndef FILES_PACKING_H
#define FILES_PACKING_H

#include "files/files.h"

typedef enum Container
{
	CONTAINER_NONE,
	CONTAINER_ZIP,
	CONTAINER_TAR
} Container;

typedef struct Packing
{
	Container container;
	Compression codec; /* around all of it */
} Packing;

/* By its extension alone. */
extern Packing packing_of_name(const char *name);

/* Of a file in a store. */
extern Packing packing_of_path(const Settings *settings, const char *path);

/* The same, but a member goes by its name alone, and a file without bytes is not packed. */
extern Packing packing_of_file(const Settings *settings, const SourceFile *file);

static inline bool
is_archive(const Settings *settings, const SourceFile *file)
{
	return packing_of_file(settings, file).container != CONTAINER_NONE;
}

/* Of an archive in a store: can a member be reached without fetching or decompressing the others? */
static inline bool
can_jump_to_members(const FileSource *source, const SourceFile *archive)
{
	return !store_is_remote(source->store) &&
		   packing_of_file(source->settings, archive).codec == COMPRESSION_NONE;
}

#endif
