/*
 * converter.h
 *		What the files behind convert.h share.
 *
 * A batch is converted in two passes.  First loops made for the type (plain_*.c) take the
 * values that are spelled plainly.  Then each row that they declined goes through read_field
 * (field.c), which alone defines the rules, and which diagnose.c asks again about a failure.
 */
#ifndef VALUES_CONVERTER_H
#define VALUES_CONVERTER_H

#include "values/conversion.h"
#include "values/datetime/temporal.h"
#include "values/input_function.h"
#include "values/number/number.h"

typedef enum TypeFamily
{
	FAMILY_INTEGER,
	FAMILY_FLOAT,
	FAMILY_DECIMAL,
	FAMILY_MONEY,
	FAMILY_BOOLEAN,
	FAMILY_TEMPORAL,
	FAMILY_TEXT,
	FAMILY_BYTEA,
	FAMILY_UUID,
	FAMILY_TIME,
	FAMILY_OTHER
} TypeFamily;

/* What became of a field.  All but the first two are failures. */
typedef enum Outcome
{
	OUTCOME_VALUE,
	OUTCOME_NULL,
	OUTCOME_INVALID,
	OUTCOME_OUT_OF_RANGE,
	OUTCOME_FRACTION,
	OUTCOME_EXPONENT,
	OUTCOME_TOO_LONG,
	OUTCOME_NOT_JUST_TIME,
	OUTCOME_UNTRANSLATABLE,
	OUTCOME_REFUSED,    /* by the input function */
	OUTCOME_CONSTRAINT, /* of the domain */
	OUTCOME_NEEDS_SPELLING,
	OUTCOME_AMBIGUOUS,
	OUTCOME_CONTRADICTS,
	OUTCOME_SECOND_CURRENCY
} Outcome;

/* A word that stands for NULL, or for a number that is not finite. */
typedef struct Marker
{
	CsvField word;
	NumberKind kind; /* NUMBER_FINITE for NULL */
	bool negative;
} Marker;

/* A word of up to eight bytes, to be compared in one step. */
typedef struct ShortWord
{
	uint64 bytes;
	uint64 mask;
	uint32 len;
} ShortWord;

struct Converter
{
	Oid declared_type;
	Oid type; /* a domain's base type */
	int32 typmod;
	TypeFamily family;
	bool java_spellings;

	bool trims;                /* surrounding spaces are ignored */
	CsvField empty_value;      /* what "" stands for */
	bool quoted_empty_is_null; /* if that is empty too */
	Marker *markers;           /* those for NULL first */
	int marker_count;
	uint64 marker_lengths; /* a bit for each, modulo 64 */
	bool has_plain_marker; /* one that the type's loop might take for a value */
	bool has_padded_marker;
	ShortWord usual_null; /* the first marker for NULL; if that is not short, it matches nothing */

	int64 max_integer;
	DecimalShape shape;   /* numeric's, or money's scale */
	const char *currency; /* the option, or money's symbol in the server, as UTF-8; or NULL */
	AmountsSeen amounts;
	bool has_locale; /* one that applies to this type: marks are its marks */
	NumberMarks marks;
	int max_chars; /* of a varchar(n) or char(n); otherwise -1 */
	TemporalReader *temporal;
	InputFunction *input_function;
	DomainCheck *domain; /* NULL if there is nothing to check */

	bool expects_nulls; /* the last batch had many fields that are empty, or the usual NULL */
	int current_row;
	int refusal;            /* the SQLSTATE of the last OUTCOME_REFUSED or OUTCOME_CONSTRAINT */
	const char *constraint; /* the name that goes with the latter */
};

static inline bool
family_is_number(TypeFamily family)
{
	return family <= FAMILY_MONEY;
}

/* What a loop over plain values works on. */
typedef struct FieldBatch
{
	const CsvField *fields;
	const uint16 *rows;
	int count;
	bool *declined;
} FieldBatch;

/*
 * plain_groups.h: each takes the short numbers of a batch, and cuts the batch down to the rows that
 * are worth another look, which it lists in left.  False if it declined any.
 */
extern bool take_numbers_with_avx2(const Converter *converter, FieldBatch *batch, int mark,
								   ValueVector *out, uint16 *left);
extern bool take_numbers_with_avx512(const Converter *converter, FieldBatch *batch, int mark,
									 ValueVector *out, uint16 *left);

/* plain_loops.c: sets nulls[row] for the rows that it declines; false if there are none. */
extern bool convert_plain_values(Converter *converter, const ConvertInput *input, ValueVector *out);

/* field.c */
extern const Marker *find_marker(const Converter *converter, CsvField field);

/* Leaves what the type's reader is to see of a field; false if that is NULL. */
extern bool prepare_field(const Converter *converter, CsvField *field);

/* Only an OUTCOME_VALUE leaves anything of use in the row, and none touches nulls. */
extern Outcome read_field(Converter *converter, CsvField field, Spelling spelling,
						  bool may_be_invalid, ValueVector *out, int row);

extern Outcome check_domain(Converter *converter, const ValueVector *vector, int row);

/* number_field.c: both take a prepared field. */
extern Outcome read_number(Converter *converter, CsvField field, Spelling spelling,
						   ValueVector *out, int row);
extern Spelling number_evidence(const Converter *converter, CsvField field);

#endif
