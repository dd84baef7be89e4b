/*
 * encoding.h
 *		Which encoding a file is in: the option's name, and byte order marks.
 */
#ifndef STREAM_ENCODING_H
#define STREAM_ENCODING_H

#include "options/settings.h"

/* How much of a file's start encoding_of_file needs, unless the file is shorter. */
#define ENCODING_HEAD_SIZE 64

typedef struct FileEncoding
{
	const char *name;       /* for people */
	const char *iconv_name; /* NULL for UTF-8, which needs no conversion */
	int unit_size;          /* how many bytes to skip where the input is invalid */
	int mark_len;           /* of the byte order mark that the file starts with */
} FileEncoding;

/* For the validator: refuses the name of an encoding that cannot be read. */
extern void encoding_check_name(const char *name);

extern FileEncoding encoding_of_file(const Settings *settings, const char *head, size_t len);

#endif
