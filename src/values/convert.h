/*
 * convert.h
 *		Fields to typed values, a column at a time, without throwing.
 */
#ifndef VALUES_CONVERT_H
#define VALUES_CONVERT_H

#include "options/settings.h"
#include "values/vector.h"

/* What one file has shown of a column's decimal mark, or of its order of day and month. */
typedef enum Spelling
{
	SPELLING_UNSETTLED, /* nobody has looked yet */
	SPELLING_NO_EVIDENCE,
	SPELLING_POINT_ASSUMED, /* no evidence: 1.250 has a decimal point, 1,250 is ambiguous */
	SPELLING_DECIMAL_POINT,
	SPELLING_DECIMAL_COMMA,
	SPELLING_DAY_FIRST,
	SPELLING_MONTH_FIRST
} Spelling;

typedef enum ConvertStatus
{
	CONVERT_OK,
	CONVERT_MALFORMED,
	CONVERT_NEEDS_SPELLING, /* unsettled, and the value has a mark or a day and month to order */
	CONVERT_AMBIGUOUS,      /* two readings and no evidence: a fault of the whole file */
	CONVERT_CONTRADICTS     /* readable only against the evidence: a fault of the whole file */
} ConvertStatus;

typedef struct ConvertFailure
{
	uint16 row;
	ConvertStatus status;
} ConvertFailure;

/* One column of one batch. */
typedef struct ConvertInput
{
	const CsvField *fields; /* by row */
	const Selection *selection;
	Spelling spelling;
	bool is_ascii;       /* true only if every field is */
	bool may_be_invalid; /* bytes that are not UTF-8, and NULs, are to become U+FFFD */
	CsvSimd simd;        /* the widest instructions to use */
} ConvertInput;

/* Why a value failed, for a message.  No part quotes the value, which the user may not see. */
typedef struct ConvertProblem
{
	int sqlstate;
	const char *reason; /* a lower-case phrase, such as "not a valid integer" */
	const char *option; /* a column option that would accept the value, or NULL */
	const char *option_value;
	bool option_shows_value; /* the exception: option_value holds it, as a marker such as NA */
	const char *advice;      /* a sentence for the hint, where no option helps; or NULL */
} ConvertProblem;

typedef struct Converter Converter;

extern Converter *converter_create(Oid type, int32 typmod, const ValueSettings *settings);

/* False if every field converts, as for plain text, so that judging a record can skip it. */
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

extern ConvertProblem converter_explain(Converter *converter, CsvField field, Spelling spelling);

/* Is this one of the usual markers, such as NA or NULL, whether or not an option names it? */
extern bool looks_like_missing_value(CsvField field);

/* UTF-8 text, perhaps invalid, as a valid C string in the server's encoding.  Never fails. */
extern char *text_for_server(const char *text, size_t len);

#endif
