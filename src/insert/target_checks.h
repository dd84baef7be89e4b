/*
 * target_checks.h
 *		Tries a row against a table's NOT NULL and CHECK constraints, without raising an error.
 */
#ifndef INSERT_TARGET_CHECKS_H
#define INSERT_TARGET_CHECKS_H

#include "nodes/execnodes.h"

#include "scan/reader_request.h"

typedef struct TargetChecks TargetChecks;

/* For a partitioned table, leaves out those of generated columns, which only partitions compute. */
extern TargetChecks *target_checks_create(ResultRelInfo *result, EState *estate);

/* NULL if the table would take the row.  with_bounds adds a partition's own constraint. */
extern const RecordRefusal *target_checks_try(const TargetChecks *checks, TupleTableSlot *row,
											  bool with_bounds);

#endif
