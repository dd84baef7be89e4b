/*
 * target_checks.h
 *		Tries a row against a table's NOT NULL and CHECK constraints, without raising an error.
 */
#ifndef LOAD_TARGET_CHECKS_H
#define LOAD_TARGET_CHECKS_H

#include "nodes/execnodes.h"

#include "scan/reader_request.h"

typedef struct TargetChecks TargetChecks;

extern TargetChecks *target_checks_create(ResultRelInfo *result, EState *estate);

/* Says why, if the table would refuse the row.  with_bounds adds a partition's own constraint. */
extern bool target_checks_refuse(const TargetChecks *checks, TupleTableSlot *row, bool with_bounds,
								 RecordRefusal *refusal);

#endif
