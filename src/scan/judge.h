/*
 * judge.h
 *		Applies the table's mode to the malformed records of a batch.
 */
#ifndef SCAN_JUDGE_H
#define SCAN_JUDGE_H

#include "scan/faults.h"
#include "scan/tally.h"

typedef struct Judge Judge;

/* The columns whose values decide which records are malformed for this request. */
extern Bitmapset *judge_columns_for(const ReaderRequest *request);

extern Judge *judge_create(Columns *columns);

/* Selects the batch's rows, and judges all that must not wait for the query's conditions. */
extern Selection *judge_begin_batch(Judge *judge, const RecordBatch *batch, Tally *tally);

/* Fills the column for the selected rows, unless that is done already. */
extern void judge_column_for_query(Judge *judge, int column);

/* As reader_begin_condition and reader_end_condition. */
extern void judge_begin_condition(Judge *judge, const Bitmapset *columns);
extern void judge_end_condition(Judge *judge);

/* Fills the needed columns, and judges the rest, for the rows that are still selected. */
extern void judge_complete_batch(Judge *judge);

/* Raises the error that the batch holds, or else adds its malformed records to the tally. */
extern void judge_end_batch(Judge *judge, bool may_raise);

#endif
