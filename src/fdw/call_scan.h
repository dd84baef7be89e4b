/*
 * call_scan.h
 *		The table and the files of a scan that stands for a call of csv_spark_read or csv_spark_parse.
 */
#ifndef FDW_CALL_SCAN_H
#define FDW_CALL_SCAN_H

#include "nodes/execnodes.h"

#include "inspect/read_function.h"

typedef struct CallScan CallScan;

/* The type that the call returns, or else the columns that are listed.  NULL for no row type. */
extern TupleDesc call_row_type(FuncExpr *expr, const RangeTblFunction *columns);

/* The same, blessed, for the columns of a CallInfo.  Fails if the type no longer has them. */
extern TupleDesc planned_row_type(FuncExpr *expr, const RangeTblFunction *columns);

/* Checks the right to execute the function. */
extern CallScan *call_scan_begin(FuncExpr *expr, const RangeTblFunction *columns,
								 PlanState *parent);

/* Has the right columns, but neither a path nor options, which come with the arguments' values. */
extern Table *call_scan_blank_table(const CallScan *call);

/* Evaluates the arguments.  The result is in the current context. */
extern ReadInput call_scan_open(const CallScan *call);

/* At a rescan: may the arguments now have other values? */
extern bool call_scan_is_outdated(const CallScan *call);

/* Equal for calls of the same files and column names.  NIL if those may change within the statement. */
extern List *call_scan_identity(const CallScan *call);

/* For EXPLAIN.  NULL unless the path is a constant. */
extern const char *call_scan_path(const CallScan *call);

/* Fills the column that follows the table's own with all of them as a row. */
extern void call_scan_form_row(const CallScan *call, TupleTableSlot *slot);

#endif
