/*
 * format_evidence.h
 *		Looks for a file's first evidence of a column's decimal mark, or order of day and month.
 */
#ifndef SCAN_FORMAT_EVIDENCE_H
#define SCAN_FORMAT_EVIDENCE_H

#include "scan/cursor.h"
#include "values/convert.h"

/*
 * Leaves the cursor as it is.  The probe is a spare cursor, closed or on the same file, and may be
 * left open for the next column.  If none_before, the blocks before the cursor's hold no evidence.
 */
extern Spelling format_evidence_find(const Cursor *cursor, Cursor *probe, int field,
									 Converter *converter, bool none_before);

#endif
