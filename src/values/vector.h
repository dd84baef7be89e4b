/*
 * vector.h
 *		One column of a batch of rows, and the choice of rows that are still wanted.
 */
#ifndef VALUES_VECTOR_H
#define VALUES_VECTOR_H

#include "csv/splitter.h"

#define MAX_BATCH_ROWS 1024

/* Rows of a batch, ascending. */
typedef struct Selection
{
	int count;
	uint16 rows[MAX_BATCH_ROWS];
} Selection;

extern const Selection first_row_only;

typedef enum VectorKind
{
	VECTOR_INTEGER, /* boolean, the integers, date, time, the timestamps, as the server counts */
	VECTOR_FLOAT,   /* real (widened, which is exact) and double precision */
	VECTOR_DECIMAL, /* numeric: integers[row] / 10^scales[row], shown with that scale */
	VECTOR_TEXT,    /* text, varchar and char(n) with its spaces; valid, and padded as fields are */
	VECTOR_DATUM    /* every other type */
} VectorKind;

#define MAX_DECIMAL_SCALE 18

/* In scales[row]: the value is NaN, infinite or too long, so datums[row] is a Numeric. */
#define SCALE_BOXED 255

#define SCALE_MIXED (-1)

/*
 * Arrays are indexed by row, and defined only for the rows that were chosen for conversion.  Under
 * a NULL, a number is 0 and a text is empty.  What they point to lasts until the next batch.
 */
typedef struct ValueVector
{
	VectorKind kind;
	Oid type;     /* a domain's base type */
	int capacity; /* in rows, as vector_create was asked */
	union
	{
		int64 *integers;
		double *floats;
		CsvField *texts;
		Datum *datums;
	};
	uint8 *scales;
	int common_scale; /* that of every value that is not NULL, none boxed; else SCALE_MIXED */
	bool *nulls;
	bool has_nulls;        /* false only if no converted row is NULL */
	bool is_all_null;      /* set only by vector_of_nulls */
	bool has_stored_scale; /* vector_store has set common_scale since the last reset */
} ValueVector;

extern VectorKind vector_kind_of(Oid base_type);
extern ValueVector *vector_create(Oid base_type, int capacity);

/* The value of a row that is not NULL.  One passed by reference may be newly allocated. */
extern Datum vector_datum(const ValueVector *vector, int row);

/* Sets datums[row] for the chosen rows at once, with one allocation for them all. */
extern void vector_datums(const ValueVector *vector, const Selection *selection, Datum *datums);

/* Stores a value of the vector's type, keeping has_nulls and common_scale true.  Text is copied. */
extern void vector_store(ValueVector *vector, int row, Datum value, bool isnull);

/* From a vector of the same kind.  It leaves has_nulls and common_scale to the caller. */
extern void vector_copy_rows(ValueVector *vector, const ValueVector *source, const Selection *rows);

/* Gives each row the value of from_rows[row].  The other rows are undefined afterwards. */
extern void vector_gather(ValueVector *vector, const ValueVector *source, const uint16 *from_rows,
						  const Selection *rows);

/* Fills the first rows with one row of a vector of the same kind, which may be this one. */
extern void vector_repeat(ValueVector *vector, int count, const ValueVector *from, int row);

extern void vector_store_nulls(ValueVector *vector, const Selection *selection);

/* Prepares a vector for vector_store calls on a new batch. */
extern void vector_reset(ValueVector *vector);

/* What common_scale is for these rows of a numeric vector, found by looking at each. */
extern int vector_common_scale(const ValueVector *vector, const Selection *selection);

/* The Numeric value / 10^scale, shown with that scale. */
extern Datum decimal_to_numeric(int128 value, int scale);

/* The other way round.  False unless it is finite, and has at most 38 digits. */
extern bool numeric_to_wide_decimal(Datum numeric, int128 *value, int *scale);

#endif
