/*
 * strict.h
 *		Reads a file once more, to hold it to RFC 4180.
 */
#ifndef TOOLS_STRICT_H
#define TOOLS_STRICT_H

#include "files/files.h"

/* The first breach and its line, or NULL.  All memory comes from the current context. */
extern char *first_rfc4180_breach(FileSource *source, const SourceFile *file);

#endif
