/*
 * partitions.h
 *		key=value folders.
 */
#ifndef FILES_PARTITIONS_H
#define FILES_PARTITIONS_H

#include "files/files.h"

/* The key=value folders on the way to a file, outermost first. */
typedef struct Partitions
{
	PartitionValue *values;
	int count;
} Partitions;

extern bool name_is_partition(const char *name);

/* The outer ones, and then this folder's if it is key=value. */
extern Partitions partitions_extend(Partitions outer, const char *name, bool escapes_are_utf8);

/* All but the outermost few. */
extern Partitions partitions_skip(Partitions partitions, int count);

/* Do the keys of whole start with those of start, in any letter case? */
extern bool partitions_start_with(Partitions whole, Partitions start);

extern bool partitions_have_same_keys(Partitions a, Partitions b);
extern bool partitions_repeat_key(Partitions partitions);

#endif
