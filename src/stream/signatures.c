/*
 * signatures.c
 *		The first bytes of compressed formats, whether or not we read them.
 */
#include "postgres.h"

#include "stream/signatures.h"

#define BYTES(text) text, sizeof(text) - 1

static const Signature signatures[] = {
	{BYTES("\x1F\x8B"), "gzip", true},
	{BYTES("BZh"), "bzip2", true},
	{BYTES("\x28\xB5\x2F\xFD"), "zstd", true},
	{BYTES("\xFD\x37zXZ"), "xz", true},
	{BYTES("\x04\x22\x4D\x18"), "lz4", true},
	{BYTES("\x02\x21\x4C\x18"), "lz4", true},
	{BYTES("\xFF\x06\0\0sNaP"), "snappy", true},
	{BYTES("\x82SNAPPY"), "snappy", true},
	{BYTES("PK\x03\x04"), "zip", true},
	{BYTES("LZ4Block"), "lz4-java's LZ4Block", false},
	{BYTES("\x1F\x9D"), "compress (.Z)", false},
	{BYTES("\x89LZO"), "lzop", false},
	{BYTES("LZIP"), "lzip", false},
	{BYTES("\x5D\0\0"), "lzma", false},
	{BYTES("7z\xBC\xAF"), "7z", false},
	{BYTES("Rar!"), "rar", false},
};

const Signature *
signature_find(const char head[SIGNATURE_SIZE])
{
	for (size_t i = 0; i < lengthof(signatures); i++)
	{
		if (memcmp(head, signatures[i].bytes, signatures[i].len) == 0)
			return &signatures[i];
	}
	return NULL;
}
