/*
 * format_evidence.h
 *		Looks for a file's first evidence of a column's decimal mark, or order of day and month.
 */
#ifndef SCAN_FORMAT_EVIDENCE_H
#define SCAN_FORMAT_EVIDENCE_H

#include "scan/cursor.h"
#include "values/convert.h"

/* The columns that may come to ask.  Those without a converter, or with a field below 0, will not. */
typedef struct EvidenceColumns
{
	int count;
	const int *fields;
	Converter *const *converters;
} EvidenceColumns;

typedef struct FormatEvidence FormatEvidence;

/* For the files that this cursor reads, which it leaves as it is.  Lives in the given context. */
extern FormatEvidence *format_evidence_create(const Cursor *cursor, MemoryContext context);

/* Must be called when the cursor leaves a file. */
extern void format_evidence_forget(FormatEvidence *evidence);

/*
 * If none_before, the blocks before the cursor's hold no evidence for this field.  Without columns,
 * any field may come to be asked about with this converter.
 */
extern Spelling format_evidence_find(FormatEvidence *evidence, int field, Converter *converter,
									 bool none_before, const EvidenceColumns *columns);

#endif
