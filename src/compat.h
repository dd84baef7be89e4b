/*
 * compat.h
 *		Every difference that the extension meets from PostgreSQL 15 to 18, in libcurl and in ICU.
 */
#ifndef CSV_SPARK_COMPAT_H
#define CSV_SPARK_COMPAT_H

#include <curl/curlver.h>
#include <unicode/uvernum.h>

#include "fmgr.h"

/*
 * The operators rely on how the server's aggregates compute and how its nodes run, which it keeps
 * private, and a wrong guess gives wrong answers.  So widen this only with the versions in .ci/run.
 */
#if PG_VERSION_NUM < 150000 || PG_VERSION_NUM >= 190000
#error "csv_spark_fdw supports PostgreSQL 15 to 18"
#endif

#if PG_VERSION_NUM >= 160000
#include "nodes/miscnodes.h"
#include "varatt.h"
#endif

/*
 * Calls a type's input function, and returns 0 or the SQLSTATE of its refusal.  Without soft
 * errors, a refusal is thrown.
 */
#define HAVE_SOFT_INPUT_ERRORS (PG_VERSION_NUM >= 160000)

static inline int
compat_call_input(FmgrInfo *function, char *text, Oid io_param, int32 typmod, Datum *result)
{
#if HAVE_SOFT_INPUT_ERRORS
	ErrorSaveContext errors = {.type = T_ErrorSaveContext, .details_wanted = true};

	InputFunctionCallSafe(function, text, io_param, typmod, (Node *) &errors, result);
	return errors.error_occurred ? errors.error_data->sqlerrcode : 0;
#else
	*result = InputFunctionCall(function, text, io_param, typmod);
	return 0;
#endif
}

/*
 * From 16 on, the planner drops redundant keys of GROUP BY, and may count on a sort by the arguments
 * of aggregates too.
 */
#if PG_VERSION_NUM >= 160000
#define compat_group_clauses(root) ((root)->processed_groupClause)
#define compat_has_presorted_aggregates(root)                                                      \
	((root)->numOrderedAggs > 0 &&                                                                 \
	 list_length((root)->group_pathkeys) > (root)->num_groupby_pathkeys)
#else
#define compat_group_clauses(root) ((root)->parse->groupClause)
#define compat_has_presorted_aggregates(root) false
#endif

/*
 * From 16 on, a Var says which outer joins may have made it NULL, and an aggregate whether its plan
 * sorts its input.  The last needs optimizer/prep.h.
 */
#if PG_VERSION_NUM >= 160000
#define compat_note_nulling_join(var, relid) ((var)->varnullingrels = bms_make_singleton(relid))
#define compat_forget_presorting(aggregate) ((aggregate)->aggpresorted = false)
#define compat_relids_in_tree(tree) get_relids_in_jointree(tree, true, false)
#else
#define compat_note_nulling_join(var, relid) ((void) 0)
#define compat_forget_presorting(aggregate) ((void) 0)
#define compat_relids_in_tree(tree) get_relids_in_jointree(tree, false)
#endif

/* For a query whose one table has been copied from another.  Needs parser/parse_relation.h. */
#if PG_VERSION_NUM >= 160000
#define compat_copy_permissions(query, entry, from)                                                \
	((query)->rteperminfos =                                                                       \
		 list_make1(copyObjectImpl(getRTEPermissionInfo((from)->rteperminfos, entry))),            \
	 (entry)->perminfoindex = 1)
#else
#define compat_copy_permissions(query, entry, from) ((void) 0)
#endif

/* A key of GROUP BY, as it is before a grouping set makes it NULL.  Needs rewrite/rewriteManip.h. */
#if PG_VERSION_NUM >= 180000
#define compat_before_grouping(root, key)                                                          \
	((root)->parse->hasGroupRTE                                                                    \
		 ? remove_nulling_relids(key, bms_make_singleton((root)->group_rtindex), NULL)             \
		 : (key))
#else
#define compat_before_grouping(root, key) (key)
#endif

#if PG_VERSION_NUM >= 180000
#define compat_add_disabled_nodes(path, input) ((path)->disabled_nodes += (input)->disabled_nodes)
#define compat_explain_names_tables(es) ((es)->rtable_size > 1 || (es)->verbose)
#else
#define compat_add_disabled_nodes(path, input) ((void) 0)
#define compat_explain_names_tables(es) (list_length((es)->rtable) > 1 || (es)->verbose)
#endif

/* From 17 on, the conditions at which a window stops are kept with its functions, in another form. */
#define HAVE_FUNCTION_RUN_CONDITIONS (PG_VERSION_NUM >= 170000)

/* From 18 on, EXPLAIN fails for a window function that it finds in any node but its WindowAgg. */
#define CAN_EXPLAIN_PASSED_WINDOW_FUNCTIONS (PG_VERSION_NUM < 180000)

/* Is it C, or one that orders as C does?  Needs utils/pg_locale.h, and a valid collation. */
#if PG_VERSION_NUM >= 180000
#define compat_collation_is_c(collation) (pg_newlocale_from_collation(collation)->collate_is_c)
#else
#define compat_collation_is_c(collation) lc_collate_is_c(collation)
#endif

/* Needs utils/acl.h, and catalog/pg_foreign_server.h or catalog/pg_proc.h. */
#if PG_VERSION_NUM >= 160000
#define compat_server_aclcheck(server, role, mode)                                                 \
	object_aclcheck(ForeignServerRelationId, server, role, mode)
#define compat_function_aclcheck(function, role, mode)                                             \
	object_aclcheck(ProcedureRelationId, function, role, mode)
#else
#define compat_function_aclcheck(function, role, mode) pg_proc_aclcheck(function, role, mode)
#define compat_server_aclcheck(server, role, mode) pg_foreign_server_aclcheck(server, role, mode)
#endif

/* A subquery in FROM, and a path without an order.  Need optimizer/planner.h and optimizer/pathnode.h. */
#if PG_VERSION_NUM >= 170000
#define compat_plan_subquery(root, query)                                                          \
	subquery_planner((root)->glob, query, root, false, 0, NULL)
#else
#define compat_plan_subquery(root, query) subquery_planner((root)->glob, query, root, false, 0)
#endif
#if PG_VERSION_NUM >= 160000
#define compat_subquery_path(root, rel, input)                                                     \
	create_subqueryscan_path(root, rel, input, false, NIL, NULL)
#else
#define compat_subquery_path(root, rel, input) create_subqueryscan_path(root, rel, input, NIL, NULL)
#endif

/* Paths without an order or an outer plan.  Needs optimizer/pathnode.h. */
#if PG_VERSION_NUM >= 180000
#define compat_scan_path(root, rel, rows, startup, total, outer)                                   \
	create_foreignscan_path(root, rel, NULL, rows, 0, startup, total, NIL, outer, NULL, NIL, NIL)
#elif PG_VERSION_NUM >= 170000
#define compat_scan_path(root, rel, rows, startup, total, outer)                                   \
	create_foreignscan_path(root, rel, NULL, rows, startup, total, NIL, outer, NULL, NIL, NIL)
#else
#define compat_scan_path(root, rel, rows, startup, total, outer)                                   \
	create_foreignscan_path(root, rel, NULL, rows, startup, total, NIL, outer, NULL, NIL)
#endif

#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#endif

/* Needs commands/vacuum.h. */
#if PG_VERSION_NUM >= 180000
#define compat_analyze_delay_point() vacuum_delay_point(true)
#else
#define compat_analyze_delay_point() vacuum_delay_point()
#endif

/* An executor state without a plan, for the one table that a ParseState has been given. */
#if PG_VERSION_NUM >= 180000
#define compat_init_range_table(estate, parser)                                                    \
	ExecInitRangeTable(estate, (parser)->p_rtable, (parser)->p_rteperminfos, bms_make_singleton(1))
#elif PG_VERSION_NUM >= 160000
#define compat_init_range_table(estate, parser)                                                    \
	ExecInitRangeTable(estate, (parser)->p_rtable, (parser)->p_rteperminfos)
#else
#define compat_init_range_table(estate, parser) ExecInitRangeTable(estate, (parser)->p_rtable)
#endif
#if PG_VERSION_NUM >= 160000
#define compat_updated_columns(item) ((item)->p_perminfo->updatedCols)
#define compat_selected_columns(query, entry)                                                      \
	(getRTEPermissionInfo((query)->rteperminfos, entry)->selectedCols)
#define compat_init_recheck(state, estate) EvalPlanQualInit(state, estate, NULL, NIL, -1, NIL)
#else
#define compat_updated_columns(item) ((item)->p_rte->updatedCols)
#define compat_selected_columns(query, entry) ((entry)->selectedCols)
#define compat_init_recheck(state, estate) EvalPlanQualInit(state, estate, NULL, NIL, -1)
#endif

/* The steps of an INSERT.  Need executor/executor.h and rewrite/rewriteHandler.h. */
#if PG_VERSION_NUM >= 160000
#define compat_root_to_partition_map(result, estate) ExecGetRootToChildMap(result, estate)
#define compat_insert_index_tuples(result, slot, estate)                                           \
	ExecInsertIndexTuples(result, slot, estate, false, false, NULL, NIL, false)
#else
#define compat_root_to_partition_map(result, estate) ((result)->ri_RootToPartitionMap)
#define compat_insert_index_tuples(result, slot, estate)                                           \
	ExecInsertIndexTuples(result, slot, estate, false, false, NULL, NIL)
#endif
#if PG_VERSION_NUM >= 180000
#define compat_key_is_absent(result, slot, estate, found)                                          \
	ExecCheckIndexConstraints(result, slot, estate, found, &(ItemPointerData){0},                  \
							  (result)->ri_onConflictArbiterIndexes)
#define compat_check_is_enforced(check) ((check)->ccenforced)
#define compat_expand_virtual_columns(expr, table) expand_generated_columns_in_expr(expr, table, 1)
#else
#define compat_key_is_absent(result, slot, estate, found)                                          \
	ExecCheckIndexConstraints(result, slot, estate, found, (result)->ri_onConflictArbiterIndexes)
#define compat_check_is_enforced(check) true
#define compat_expand_virtual_columns(expr, table) (expr)
#endif

/* Runs a statement to its end; and what ExecutorRun's hook takes.  Needs executor/executor.h. */
#if PG_VERSION_NUM >= 180000
#define compat_executor_run(query) ExecutorRun(query, ForwardScanDirection, 0)
#define COMPAT_RUN_PARAMETERS QueryDesc *query, ScanDirection direction, uint64 count
#define COMPAT_RUN_ARGUMENTS query, direction, count
#else
#define compat_executor_run(query) ExecutorRun(query, ForwardScanDirection, 0, true)
#define COMPAT_RUN_PARAMETERS QueryDesc *query, ScanDirection direction, uint64 count, bool once
#define COMPAT_RUN_ARGUMENTS query, direction, count, once
#endif

/* A wait event set that its maker frees.  Needs storage/latch.h. */
#if PG_VERSION_NUM >= 170000
#define compat_create_wait_event_set(count) CreateWaitEventSet(NULL, count)
#else
#define compat_create_wait_event_set(count) CreateWaitEventSet(CurrentMemoryContext, count)
#endif

/* The JSON parser, and what its callbacks return.  Needs common/jsonapi.h. */
#if PG_VERSION_NUM >= 170000
#define compat_make_json_lexer(text, length, encoding)                                             \
	makeJsonLexContextCstringLen(NULL, text, length, encoding, true)
#else
#define compat_make_json_lexer(text, length, encoding)                                             \
	makeJsonLexContextCstringLen(text, length, encoding, true)
#endif
#if PG_VERSION_NUM >= 160000
#define JsonActionResult JsonParseErrorType
#define JSON_ACTION_DONE JSON_SUCCESS
#else
#define JsonActionResult void
#define JSON_ACTION_DONE
#endif

/* Sets *bundle to libcurl's own file of authorities, if it can tell.  Needs curl/curl.h. */
#if CURL_AT_LEAST_VERSION(7, 84, 0)
#define compat_curl_get_ca_bundle(handle, bundle) curl_easy_getinfo(handle, CURLINFO_CAINFO, bundle)
#else
#define compat_curl_get_ca_bundle(handle, bundle) ((void) (bundle))
#endif

/* Lets a handle be closed while its name lookup is under way.  Needs curl/curl.h. */
#if CURL_AT_LEAST_VERSION(7, 87, 0)
#define compat_curl_set_quick_exit(handle) curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L)
#else
#define compat_curl_set_quick_exit(handle) ((void) 0)
#endif

/*
 * A zone's main name.  Systems with a recent ICU may lack old names such as Asia/Calcutta, which
 * are its canonical ones.  Needs unicode/ucal.h.
 */
#if U_ICU_VERSION_MAJOR_NUM >= 74
#define compat_icu_zone_name(id, name, capacity, status)                                           \
	ucal_getIanaTimeZoneID(id, -1, name, capacity, status)
#else
#define compat_icu_zone_name(id, name, capacity, status)                                           \
	ucal_getCanonicalTimeZoneID(id, -1, name, capacity, &(UBool){false}, status)
#endif

#endif
