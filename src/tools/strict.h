/*
 * strict.h
 *		Reads a file once more, to hold it to RFC 4180.
 */
#ifndef TOOLS_STRICT_H
#define TOOLS_STRICT_H

#include "files/files.h"
#include "scan/layout.h"

/* The first breach and its line, or NULL.  The layout is the scan's, and may be NULL. */
extern char *first_rfc4180_breach(FileSource *source, const SourceFile *file, const Layout *layout);

#endif
