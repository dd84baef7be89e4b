/*
 * conversion.h
 *		What a conversion is given, and what it can answer.
 */
#ifndef VALUES_CONVERSION_H
#define VALUES_CONVERSION_H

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

/* The bytes of a currency's sign. */
typedef uint64 Currency;

#define NO_CURRENCY 0

/* What a converter remembers of its column's numbers. */
typedef struct AmountsSeen
{
	bool any;          /* with a currency, parentheses or groups, for which there is another loop */
	Currency currency; /* the first, unless an option names it.  Another is a fault. */
} AmountsSeen;

typedef enum ConvertStatus
{
	CONVERT_OK,
	CONVERT_MALFORMED,
	CONVERT_NEEDS_SPELLING, /* unsettled, and the value has a mark or a day and month to order */
	CONVERT_AMBIGUOUS,      /* two readings and no evidence: a fault of the whole file */
	CONVERT_CONTRADICTS     /* against the evidence, or in a second currency: the same */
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

	/* What would accept the value.  Each is NULL unless it would. */
	const char *type;   /* another type for the column, as SQL */
	const char *option; /* a column option */
	const char *option_value;
	const char *century_start; /* goes with that option */
	bool guesses_order;        /* of a date's parts, in that option */
	bool guesses_mark;         /* between a decimal point and a comma, likewise */
	const char *null_marker;   /* the exception: the value itself, as a marker such as NA */

	const char *advice; /* a sentence for the hint, where none of those helps; or NULL */
} ConvertProblem;

/* For a column whose values no one setting of this option would read. */
#define MIXED_VALUES_ADVICE                                                                        \
	"Correct the file, or declare the column as text.  With the column option %s, the values "     \
	"that do not follow it are malformed."

typedef struct Converter Converter;

#endif
