/*
 * error_mode.h
 *		Applies the table's mode to the malformed records of a batch.
 */
#ifndef SCAN_ERROR_MODE_H
#define SCAN_ERROR_MODE_H

#include "scan/faults.h"
#include "scan/tally.h"

typedef struct ErrorMode ErrorMode;

/* The columns whose values decide which records are malformed for this request. */
extern Bitmapset *error_mode_columns_for(const ReaderRequest *request);

extern ErrorMode *error_mode_create(Columns *columns);

/* Selects the batch's rows, and checks all that must not wait for the query's conditions. */
extern Selection *error_mode_begin_batch(ErrorMode *error_mode, const RecordBatch *batch,
										 Tally *tally);

/* Fills the column for the selected rows, unless that is done already. */
extern void error_mode_column_for_query(ErrorMode *error_mode, int column);

/* As reader_begin_condition and reader_end_condition. */
extern void error_mode_begin_condition(ErrorMode *error_mode, const Bitmapset *columns);
extern void error_mode_end_condition(ErrorMode *error_mode);

/* Fills the needed columns, and checks the rest, for the rows that are still selected. */
extern void error_mode_complete_batch(ErrorMode *error_mode);

/* As reader_refuse_row. */
extern void error_mode_refuse_row(ErrorMode *error_mode, int row, const RecordRefusal *refusal);

/* Raises the error that the batch holds, or else adds its malformed records to the tally. */
extern void error_mode_end_batch(ErrorMode *error_mode, bool may_raise);

#endif
