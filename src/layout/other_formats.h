/*
 * other_formats.h
 *		Tells other kinds of file from CSV.
 */
#ifndef LAYOUT_OTHER_FORMATS_H
#define LAYOUT_OTHER_FORMATS_H

#include "csv/splitter.h"
#include "files/files.h"

/* Fails if the head is that of a workbook, a web page, an archive or the like. */
extern void refuse_other_formats(const Settings *settings, const SourceFile *file, CsvInput head);

/* Did that function raise this error? */
extern bool is_other_format_error(const ErrorData *error);

/* The codec whose files start like this, or COMPRESSION_NONE.  The head need not be padded. */
extern Compression compression_by_signature(CsvInput head);

#endif
