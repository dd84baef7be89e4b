/*
 * digest.h
 *		A digest of a file's text, made from the reads that others do anyway.
 *
 * It covers what a Stream gives, so the same text has the same digest however it is compressed.
 */
#ifndef STREAM_DIGEST_H
#define STREAM_DIGEST_H

#include "files/files.h"

typedef struct Digest
{
	uint8 bytes[16];
} Digest;

typedef struct Digester Digester;

extern Digester *digester_create(void);

/* Starts again, on this file. */
extern void digester_start(Digester *digester, const SourceFile *file);

/* Text of any file, read in any order.  Only what continues the chosen file's is taken. */
extern void digester_offer(Digester *digester, const SourceFile *file, int64 offset,
						   const char *text, size_t len, bool ends_file);

/* False until it has had all the text. */
extern bool digester_result(const Digester *digester, Digest *digest);

extern Digest digest_of_bytes(const char *bytes, size_t len);
extern Digest digest_of_string(const char *string);

#endif
