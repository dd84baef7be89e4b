/*
 * alterations.h
 *		The statements that give a table the columns of its trial.
 */
#ifndef INSPECT_ALTERATIONS_H
#define INSPECT_ALTERATIONS_H

#include "nodes/execnodes.h"

#include "inspect/trial_table.h"

/* Puts a row for each into a materialized result, and warns of those that the server would refuse. */
extern void alterations_return(ReturnSetInfo *result, const Table *table, const TrialTable *trial);

#endif
