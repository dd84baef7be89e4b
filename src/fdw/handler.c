/*
 * handler.c
 *		The library's entry points: its settings, and the wrapper's callbacks.
 */
#include "postgres.h"

#include "fmgr.h"
#include "foreign/fdwapi.h"
#include "utils/guc.h"

#include "fdw/analyze.h"
#include "fdw/bulk_statements.h"
#include "fdw/executor.h"
#include "fdw/explain.h"
#include "fdw/import.h"
#include "fdw/operator/operator_node.h"
#include "fdw/plan/function_support.h"
#include "fdw/plan/jit.h"
#include "fdw/plan/parallel_safety.h"
#include "fdw/plan/plan.h"
#include "fdw/plan/plan_first_rows.h"
#include "fdw/plan/plan_grouping.h"
#include "fdw/plan/plan_join.h"
#include "fdw/plan/plan_lookup.h"
#include "fdw/plan/plan_rescans.h"
#include "fdw/plan/plan_set_operation.h"
#include "fdw/plan/plan_sort.h"
#include "fdw/plan/plan_window.h"
#include "fdw/plan/plan_with.h"
#include "fdw/plan/planner.h"
#include "fdw/plan/statistics.h"
#include "fdw/server_guard.h"
#include "fdw/subquery/join_tree.h"
#include "store/http/remote.h"

PG_MODULE_MAGIC;

/* A process holds a whole unit in memory. */
#define MAX_WORK_UNIT_SIZE (4 * 1024 * 1024)

PGDLLEXPORT void _PG_init(void);

PG_FUNCTION_INFO_V1(csv_spark_fdw_handler);

static const struct config_enum_entry simd_choices[] = {
	{"auto", CSV_SIMD_AUTO, false}, {"avx512", CSV_SIMD_AVX512, false},
	{"avx2", CSV_SIMD_AVX2, false}, {"baseline", CSV_SIMD_BASELINE, false},
	{"off", CSV_SIMD_OFF, false},   {NULL, 0, false},
};

void
_PG_init(void)
{
	DefineCustomEnumVariable(
		"csv_spark_fdw.simd", "Sets the widest vector instructions used to split records.", NULL,
		&scan_simd, CSV_SIMD_AUTO, simd_choices, PGC_USERSET, 0, NULL, NULL, NULL);
	DefineCustomBoolVariable("csv_spark_fdw.enable_pushdown",
							 "Enables filters, joins, aggregates and top-N on vectors.", NULL,
							 &enable_pushdown, true, PGC_USERSET, GUC_EXPLAIN, NULL, NULL, NULL);
	DefineCustomIntVariable("csv_spark_fdw.work_unit_size",
							"Sets how much of a file a parallel process takes at a time.", NULL,
							&scan_work_unit_size, DEFAULT_WORK_UNIT_SIZE, 1, MAX_WORK_UNIT_SIZE,
							PGC_USERSET, GUC_UNIT_BYTE, NULL, NULL, NULL);
	DefineCustomIntVariable("csv_spark_fdw.remote_timeout",
							"Sets how long a remote server may stay silent.", NULL,
							&remote_timeout_ms, REMOTE_DEFAULT_TIMEOUT_MS, 1, PG_INT32_MAX,
							PGC_USERSET, GUC_UNIT_MS, NULL, NULL, NULL);
	MarkGUCPrefixReserved("csv_spark_fdw");
	scan_info_install(scan_estimate_size);
	jit_discount_install();
	bulk_statements_install();
	statistics_install();
	subquery_joins_install();
	with_paths_install();
	plan_rescans_install();
	lookup_paths_install();
	function_support_install();
	operator_nodes_register();
	grouping_paths_install();
	join_paths_install();
	sort_paths_install();
	window_paths_install();
	set_operation_paths_install();

	/* This builds on the paths that the others give a rel, so it comes after them. */
	first_rows_paths_install();
	server_guard_install();
}

Datum
csv_spark_fdw_handler(PG_FUNCTION_ARGS)
{
	FdwRoutine *routine = makeNode(FdwRoutine);

	routine->IsForeignScanParallelSafe = scan_is_parallel_safe;
	routine->GetForeignRelSize = scan_estimate_size;
	routine->GetForeignPaths = scan_add_paths;
	routine->GetForeignPlan = scan_plan_create;

	routine->BeginForeignScan = scan_begin;
	routine->IterateForeignScan = scan_iterate;
	routine->RecheckForeignScan = scan_recheck;
	routine->ReScanForeignScan = scan_rescan;
	routine->ShutdownForeignScan = scan_shutdown;
	routine->EndForeignScan = scan_end;

	routine->EstimateDSMForeignScan = scan_estimate_shared;
	routine->InitializeDSMForeignScan = scan_share;
	routine->ReInitializeDSMForeignScan = scan_share;
	routine->InitializeWorkerForeignScan = scan_attach;

	routine->ExplainForeignScan = scan_explain;
	routine->AnalyzeForeignTable = analyze_foreign_table;
	routine->ImportForeignSchema = import_foreign_schema;

	PG_RETURN_POINTER(routine);
}
