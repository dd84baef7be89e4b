/*
 * type.h
 *		A column's type, as far as the values seen so far show it.
 *
 * Values are checked by the converters that a scan would use, a batch at a time.
 */
#ifndef INFER_TYPE_H
#define INFER_TYPE_H

#include "scan/records.h"

/* In the order in which they are tried. */
typedef enum InferredKind
{
	INFERRED_INTEGER,
	INFERRED_BIGINT,
	INFERRED_WHOLE,  /* numeric(precision, 0) */
	INFERRED_DOUBLE, /* becomes numeric at the end, unless some value is spelled as a float */
	INFERRED_NUMERIC,
	INFERRED_DATE,
	INFERRED_TIMESTAMP,
	INFERRED_TIMESTAMPTZ,
	INFERRED_BOOLEAN,
	INFERRED_TIME,
	INFERRED_UUID,
	INFERRED_TEXT
} InferredKind;

/* As in Spark's decimal types. */
#define INTEGER_PRECISION 10
#define BIGINT_PRECISION 20
#define MAX_WHOLE_PRECISION 38

/* What the inference of all columns shares. */
typedef struct TypeInference
{
	MemoryContext context;
	ValueSettings settings;
	bool lossless;
	bool for_folders;
	Converter *converters[INFERRED_TEXT]; /* made when first needed, as are the vectors */
	ValueVector *vectors[INFERRED_TEXT];
	ConvertFailure failures[MAX_BATCH_ROWS];
} TypeInference;

/* One column of one batch, or the value of one key=value folder. */
typedef struct Sample
{
	ConvertInput input;
	const SourceFile *file;
	RecordScan *scan; /* NULL for a folder */
	int field;
	char separator; /* 0 unless it is a single byte */
} Sample;

/* A format that one file has settled, and that is to become an option of the column. */
typedef struct Pin
{
	const char *option; /* NULL if there is none */
	const char *value;
	Converter *converter;
	bool refused; /* no one format reads all the values */
} Pin;

/* All zeros is the state before any value. */
typedef struct InferredType
{
	InferredKind kind;
	bool has_values;
	int precision;
	char *reason; /* the value that forced the kind, and its place */

	/* The rest is for lossless inference. */
	bool unproven; /* changed since some values were seen: all must be shown again */
	const SourceFile *file;
	Spelling spelling; /* in that file */
	int64 rows_seen;   /* there, without a need for the spelling */
	Pin pin;
	char *ambiguity;       /* a value with two readings, and its place */
	List *markers;         /* CsvFields such as NA, which were set aside */
	char *first_marker;    /* and its place */
	bool has_more_than_no; /* which alone is also a country and a language */
	bool has_answers;      /* yes or no, not true or false */

	/* What a column's numbers have shown. */
	bool exceeds_double;
	bool has_float_spelling; /* an exponent, NaN, or all the digits of a double */
	bool has_fraction;
	bool lacks_plus;  /* some whole number does, as no dialling code would */
	bool lacks_cents; /* some number has other than two decimal places */
	bool has_unbracketed;
	bool has_uneven_groups; /* as in 1,204,500, which is unlikely to be a list */
	AmountsSeen amounts;
	char *grouping; /* a number whose digits are grouped, and its place */
	char *pair;     /* one whose decimal comma may part the items of a list */
	char *hundreds; /* a whole one of three digits, where all points could be grouping marks */
	char *doubt;    /* another that may be no number at all */
} InferredType;

extern TypeInference *type_inference_create(const Settings *settings, bool for_folders);

/* Takes in more values.  Scratch memory comes from the current context. */
extern void inferred_type_add(TypeInference *inference, InferredType *inferred,
							  const Sample *sample);

/* For the two sets of rules. */
extern void inferred_type_add_spark(TypeInference *inference, InferredType *inferred,
									const Sample *sample);
extern void inferred_type_add_lossless(TypeInference *inference, InferredType *inferred,
									   const Sample *sample);
extern bool inferred_type_is_pinned_to(const InferredType *inferred, const char *value);
extern Oid type_of_kind(InferredKind kind);
extern Converter *type_inference_converter(TypeInference *inference, InferredKind kind);
extern char *type_inference_cite(TypeInference *inference, const Sample *sample, int row);

#endif
