/*
 * columns.h
 *		Fills the column vectors of a batch: from fields, folders, or facts about the file.
 */
#ifndef SCAN_COLUMNS_H
#define SCAN_COLUMNS_H

#include "scan/file_sequence.h"
#include "scan/file_columns.h"
#include "scan/rescued_data.h"
#include "scan/row_expression.h"
#include "scan/tally.h"

typedef struct ColumnFiller
{
	Converter *converter;     /* NULL unless it is a data column */
	bool refuses_null;        /* by NOT NULL, or by its domain */
	bool hides_values;        /* the viewer may not select it, or what it is generated from */
	RowExpression *generator; /* NULL unless it is a generated column */

	/* What holds for the current file. */
	int64 file_serial;
	Spelling spelling;
	int64 rows_converted;
	FileColumn *file_column; /* made when first needed */
	bool is_constant;
	Datum constant;
	bool constant_is_null;
	RescuedFields *rescued;
} ColumnFiller;

typedef struct Columns
{
	const Table *table;
	FileSequence *sequence;
	MemoryContext context;
	MemoryContext constants_context; /* reset for each file */
	int64 constants_serial;
	ColumnFiller *fillers;  /* for each column of the table, as are the vectors */
	ValueVector **vectors;  /* NULL for a column that is never read */
	Converter **converters; /* the fillers', side by side */
	int converting;         /* the column whose converter is running */
	int generating_row;     /* or the row that its expression is run on; -1 for the whole file */
	CsvField *fields;       /* of the column converted last */
	Tally *tally;           /* of the pass that the batch is from */
} Columns;

/* Prepares the sequence's checked columns. */
extern Columns *columns_create(FileSequence *sequence);

/* Does the column take a field of the current file? */
extern bool columns_takes_field(const Columns *columns, int column);

/*
 * Fills any but the corrupt-record column for the chosen rows, and lists those that fail.
 * What it is generated from must have been filled.
 */
extern int columns_fill(Columns *columns, int column, const RecordBatch *batch,
						const Selection *selection, ConvertFailure *failures);

/* The error that made a row of a generated column fail. */
extern ErrorData *columns_generation_error(const Columns *columns, int column, int row);

/* One field of the current batch, of a column that takes one. */
extern CsvField columns_field(const Columns *columns, int column, int row);

#endif
