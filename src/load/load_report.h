/*
 * load_report.h
 *		What csv_spark_load returns, and what it warns of.
 */
#ifndef LOAD_LOAD_REPORT_H
#define LOAD_LOAD_REPORT_H

#include "nodes/execnodes.h"

#include "load/load_state.h"

extern void report_load(const Load *load, ReturnSetInfo *result);

#endif
