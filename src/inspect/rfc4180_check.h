/*
 * rfc4180_check.h
 *		Reads a file once more, to hold it to RFC 4180.
 */
#ifndef INSPECT_RFC4180_CHECK_H
#define INSPECT_RFC4180_CHECK_H

#include "files/files.h"
#include "layout/layout.h"

/* The first breach and its line, or NULL.  The layout is the scan's, and may be NULL. */
extern char *first_rfc4180_breach(FileSource *source, const SourceFile *file, const Layout *layout);

#endif
