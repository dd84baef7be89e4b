/*
 * unpacker.h
 *		Goes through an archive from front to back, entry by entry.
 *
 * An Unpacker belongs to the memory context that was current when it was made.
 */
#ifndef STREAM_UNPACKER_H
#define STREAM_UNPACKER_H

#include "files/packing.h"
#include "stream/stream_fault.h"
#include "stream/unpacked_copies.h"

typedef struct Unpacker Unpacker;

typedef enum EntryKind
{
	ENTRY_FILE,
	ENTRY_LINK,
	ENTRY_OTHER /* a folder, a pipe or a device */
} EntryKind;

typedef struct ArchiveEntry
{
	const char *name; /* as the archive has it, in UTF-8 if that says so; lasts until the next */
	EntryKind kind;
	int64 size; /* may be SIZE_UNKNOWN */
} ArchiveEntry;

/*
 * *fault, whose sqlstate is 0 until then, is set when the archive can be read no further.  Reading
 * the file may set it too, if that is itself a member.
 */
extern Unpacker *unpacker_create(StoreFile *file, int64 size, Packing packing, StreamFault *fault);

/* Before the first entry.  The copies are given all that is decompressed. */
extern void unpacker_copy_to(Unpacker *unpacker, UnpackedCopies *copies);

/* Moves to the next entry.  False at the archive's end, or at a fault. */
extern bool unpacker_next(Unpacker *unpacker, ArchiveEntry *entry);

/* Reads on in that entry.  Returns less than size only at its end, or having set *fault. */
extern size_t unpacker_read(Unpacker *unpacker, char *buffer, size_t size, StreamFault *fault);

/* False after a fault of the whole archive, or an error. */
extern bool unpacker_can_go_on(const Unpacker *unpacker);

#endif
