/*
 * evidence_filter.h
 *		Passes quickly over fields that cannot show a decimal mark, or an order of day and month.
 */
#ifndef VALUES_EVIDENCE_FILTER_H
#define VALUES_EVIDENCE_FILTER_H

#include "values/convert.h"

/* Can any value of the converter's type be evidence? */
extern bool converter_takes_evidence(const Converter *converter);

/*
 * The first place in the selection, from this one on, whose field is worth giving to
 * converter_evidence; else the selection's count.  Numbers such as 1.250 are, if wants_point.
 */
extern int next_possible_evidence(const Converter *converter, const CsvField *fields,
								  const Selection *selection, int from, bool wants_point);

#endif
