/*
 * temporal.h
 *		Reads date, timestamp and timestamptz values.
 */
#ifndef VALUES_DATETIME_TEMPORAL_H
#define VALUES_DATETIME_TEMPORAL_H

#include "options/settings.h"
#include "values/conversion.h"

typedef struct TemporalReader TemporalReader;

/* Compiles the type's pattern, if it has one.  Fails on a bad pattern, locale or zone. */
extern TemporalReader *temporal_create(Oid type, int32 typmod, const ValueSettings *settings);

/* The text is padded as a field is, is no NULL marker, and is not empty. */
extern ConvertStatus temporal_read(TemporalReader *reader, const char *text, uint32 len,
								   Spelling spelling, int64 *result);

/*
 * Reads the chosen fields as temporal_read does, but takes empty ones too.  Sets declined[row] to
 * whether the row is still to be dealt with.  Returns true only if none is.
 */
extern bool temporal_read_rows(TemporalReader *reader, const ConvertInput *input, int64 *results,
							   bool *declined);

/* As converter_evidence and converter_explain. */
extern Spelling temporal_evidence(TemporalReader *reader, CsvField field);
extern ConvertProblem temporal_explain(TemporalReader *reader, CsvField field, Spelling spelling);

/* The name of the option that holds a type's pattern. */
extern const char *temporal_pattern_option(Oid type);

/* The pattern that an option gives for the type; NULL if none does, or the type takes none. */
extern const char *temporal_given_pattern(Oid type, const ValueSettings *settings);

/* A pattern for a value whose day and month stand in this order; NULL if it is no such value. */
extern char *temporal_pattern_of(CsvField field, Spelling spelling);

/* Does this everyday spelling have a time of day, even midnight? */
extern bool temporal_has_time(CsvField field);

#endif
