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

#endif
