/*
 * type.h
 *		A column's type, as far as the values seen so far show it.
 *
 * Values are judged by the converters that a scan would use, a batch at a time.
 */
#ifndef INFER_TYPE_H
#define INFER_TYPE_H

#include "scan/records.h"

/* In the order in which they are tried. */
typedef enum GuessKind
{
	GUESS_INTEGER,
	GUESS_BIGINT,
	GUESS_WHOLE, /* numeric(precision, 0) */
	GUESS_DOUBLE,
	GUESS_NUMERIC,
	GUESS_DATE,
	GUESS_TIMESTAMP,
	GUESS_TIMESTAMPTZ,
	GUESS_BOOLEAN,
	GUESS_TEXT
} GuessKind;

/* As in Spark's decimal types. */
#define INTEGER_PRECISION 10
#define BIGINT_PRECISION 20
#define MAX_WHOLE_PRECISION 38

/* What the guesses of all columns share. */
typedef struct Guesser
{
	MemoryContext context;
	ValueSettings settings;
	bool lossless;
	bool for_folders;
	Converter *converters[GUESS_TEXT]; /* made when first needed, as are the vectors */
	ValueVector *vectors[GUESS_TEXT];
	ConvertFailure failures[MAX_BATCH_ROWS];
} Guesser;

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

/* All zeros is the guess before any value. */
typedef struct Guess
{
	GuessKind kind;
	bool has_values;
	int precision;
	char *reason; /* the value that forced the kind, and its place */

	/* The rest is for lossless inference. */
	bool unproven; /* changed since some values were seen: all must be shown again */
	const SourceFile *file;
	Spelling spelling; /* in that file */
	int64 rows_seen;   /* there, without a need for the spelling */
	Pin pin;
	char *ambiguity; /* a value with two readings, and its place */
	bool exceeds_double;
	bool has_fraction;
	char *grouping; /* a number whose digits are grouped, and its place */
} Guess;

extern Guesser *guesser_create(const Settings *settings, bool for_folders);

/* Takes in more values.  Scratch memory comes from the current context. */
extern void guess_add(Guesser *guesser, Guess *guess, const Sample *sample);

/* After the last value: the type as SQL.  Leaves reason and pin fitting that type. */
extern char *guess_finish(Guess *guess);

/* For the two sets of rules. */
extern void guess_add_spark(Guesser *guesser, Guess *guess, const Sample *sample);
extern void guess_add_lossless(Guesser *guesser, Guess *guess, const Sample *sample);
extern Oid guess_type(GuessKind kind);
extern Converter *guesser_converter(Guesser *guesser, GuessKind kind);
extern char *guesser_cite(Guesser *guesser, const Sample *sample, int row);

#endif
