/*
 * faults.h
 *		What is wrong with a record, and how to tell the user.
 */
#ifndef SCAN_FAULTS_H
#define SCAN_FAULTS_H

#include "utils/tuplestore.h"

#include "scan/columns.h"
#include "scan/constraints.h"

typedef enum FaultKind
{
	FAULT_NONE,
	FAULT_SHAPE, /* the field count or the quoting */
	FAULT_VALUE,
	FAULT_SPELLING,  /* a value that is ambiguous, or contradicts the file: no mode hides it */
	FAULT_GENERATED, /* the column's expression fails */
	FAULT_REFUSED,   /* by the reader's caller: a value, or the row if the column is -1 */
	FAULT_NULL,
	FAULT_CHECK
} FaultKind;

typedef struct Fault
{
	FaultKind kind;
	int column; /* for a value, a spelling, an expression or a NULL */
	union
	{
		const RecordFault *shape;
		const RecordRefusal *refusal;
		const CheckConstraint *check;
	};
} Fault;

/*
 * Both take a row of the current batch.  over_limit says that it is one too many for rejectLimit.
 */
extern MalformedRecord fault_describe(const Columns *columns, int row, Fault fault);
extern void fault_raise(const Columns *columns, int row, Fault fault, bool over_limit)
	__attribute__((noreturn));

/* Adds the record as a row of csv_spark_rejects: file, line, column, reason and text. */
extern void malformed_record_put(const MalformedRecord *record, Tuplestorestate *rows,
								 TupleDesc row_type);

#endif
