/*
 * signatures.h
 *		Which compressed format a file's first bytes show, for saying why it could not be read.
 */
#ifndef STREAM_SIGNATURES_H
#define STREAM_SIGNATURES_H

#define SIGNATURE_SIZE 8

typedef struct Signature
{
	const char *bytes;
	size_t len;
	const char *format; /* where it is supported, as its codec and the option compression name it */
	bool is_supported;
} Signature;

/* NULL if they show none, as zlib's and Hadoop's formats do not. */
extern const Signature *signature_find(const char head[SIGNATURE_SIZE]);

#endif
