/*
 * convert.h
 *		Fields to typed values, a column at a time, without throwing.
 */
#ifndef VALUES_CONVERT_H
#define VALUES_CONVERT_H

#include "options/settings.h"
#include "values/conversion.h"
#include "values/text.h"

extern Converter *converter_create(Oid type, int32 typmod, const ValueSettings *settings);

/* Numbers, booleans, dates, times and UUIDs: types that never throw, and take few words. */
extern bool type_has_own_reader(Oid base_type);

/* False if every field converts, as for plain text, so that checking a record can skip it. */
extern bool converter_can_fail(const Converter *converter);

/* False for a domain that refuses NULL, whose failed rows must therefore not be returned. */
extern bool converter_allows_null(Converter *converter);

/*
 * Converts the chosen rows into the vector, allocating in the current memory context.  A row that
 * fails becomes NULL and is listed in failures, in row order; returns their number.  At the first
 * CONVERT_NEEDS_SPELLING it returns at once, with that failure last: settle it and call again.
 */
extern int convert_fields(Converter *converter, const ConvertInput *input, ValueVector *out,
						  ConvertFailure *failures);

/* As convert_fields, for a lone field that may hold any bytes.  The value is row 0. */
extern ConvertStatus convert_one(Converter *converter, CsvField field, Spelling spelling,
								 ValueVector *out);

/* The row that a type's input function is reading, for the context of what it throws; else -1. */
extern int converter_current_row(const Converter *converter);

/*
 * What one field shows: a settled spelling, SPELLING_POINT_ASSUMED for a number such as 1.250, or
 * SPELLING_NO_EVIDENCE.
 */
extern Spelling converter_evidence(Converter *converter, CsvField field);

/* Whoever shares a column among converters, or a converter among columns, must pass this on. */
extern AmountsSeen *converter_amounts(Converter *converter);

extern ConvertProblem converter_explain(Converter *converter, CsvField field, Spelling spelling);

/* Is this one of the usual markers, such as NA or NULL, whether or not an option names it? */
extern bool looks_like_missing_value(CsvField field);

#endif
