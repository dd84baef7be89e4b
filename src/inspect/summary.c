/*
 * summary.c
 *		csv_spark_summary: counts, extremes and the mean of each column.
 *
 * It runs one query as the caller.  So privileges and row-level security apply as they do to any
 * other, and the aggregates run on vectors wherever they would if the caller had typed them.
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/xact.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "executor/tstoreReceiver.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "parser/parse_func.h"
#include "tcop/tcopprot.h"
#include "utils/acl.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/typcache.h"

#include "compat.h"
#include "errors/subtransaction.h"
#include "scan/table_access.h"

PG_FUNCTION_INFO_V1(csv_spark_summary);

#define FULL_SHARES 16
#define MIN_SHARE_KB 256

static const char readable_kinds[] = {RELKIND_RELATION, RELKIND_PARTITIONED_TABLE, RELKIND_VIEW,
									  RELKIND_MATVIEW,  RELKIND_FOREIGN_TABLE,     '\0'};

/* The query gives a text array of these for each column, since it can have only so many results. */
enum
{
	FIGURE_COUNT,
	FIGURE_DISTINCT,
	FIGURE_MIN,
	FIGURE_MAX,
	FIGURE_MEAN
};

typedef struct Summary
{
	Oid table_id;
	List *columns;
	bool avoids_overflow; /* floats are summed as numerics, which is slow */
	const Datum *results;
} Summary;

/* The attributes that the caller may select, as Form_pg_attribute. */
static List *
visible_columns(Relation relation)
{
	Oid id = RelationGetRelid(relation);
	TupleDesc descriptor = CreateTupleDescCopy(RelationGetDescr(relation));
	bool sees_all = pg_class_aclcheck(id, GetUserId(), ACL_SELECT) == ACLCHECK_OK;
	List *columns = NIL;

	for (int i = 0; i < descriptor->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(descriptor, i);

		if (!column->attisdropped &&
			(sees_all ||
			 pg_attribute_aclcheck(id, column->attnum, GetUserId(), ACL_SELECT) == ACLCHECK_OK))
			columns = lappend(columns, column);
	}
	if (!sees_all && columns == NIL)
		aclcheck_error(ACLCHECK_NO_PRIV, get_relkind_objtype(relation->rd_rel->relkind),
					   RelationGetRelationName(relation));
	return columns;
}

static bool
has_min_and_max(Oid type)
{
	if (get_typtype(type) == TYPTYPE_PSEUDO)
		return false;
	return type == VARCHAROID || type == NAMEOID || type == CIDROID || type_is_enum(type) ||
		   OidIsValid(LookupFuncName(list_make2(makeString("pg_catalog"), makeString("min")), 1,
									 &type, true));
}

/* Two expressions, for the least value and the greatest. */
static char *
extremes_sql(Oid type, const char *column)
{
	if (type == BOOLOID)
		return psprintf("pg_catalog.bool_and(%1$s)::pg_catalog.text, "
						"pg_catalog.bool_or(%1$s)::pg_catalog.text",
						column);
	if (type == UUIDOID)
		column = psprintf("%s::pg_catalog.text COLLATE pg_catalog.\"C\"", column);
	else if (!has_min_and_max(type))
		return "NULL, NULL";
	return psprintf("pg_catalog.min(%1$s)::pg_catalog.text, pg_catalog.max(%1$s)::pg_catalog.text",
					column);
}

static char *
mean_sql(Oid type, const char *column, bool avoids_overflow)
{
	if (type == FLOAT8OID && avoids_overflow)
		return psprintf("pg_catalog.avg(%s::pg_catalog.text::pg_catalog.numeric)::pg_catalog.text",
						column);

	/* avg() of a float also sums squares, and so fails on values that have a mean. */
	if (type == FLOAT4OID || type == FLOAT8OID)
		return psprintf("(pg_catalog.sum(%1$s::pg_catalog.float8) OPERATOR(pg_catalog./) "
						"pg_catalog.count(%1$s)::pg_catalog.float8)::pg_catalog.text",
						column);
	if (type == INT2OID || type == INT4OID || type == INT8OID || type == NUMERICOID)
		return psprintf("pg_catalog.avg(%s)::pg_catalog.text", column);
	return "NULL";
}

static void
append_figures(StringInfo sql, Form_pg_attribute attribute, bool avoids_overflow)
{
	const char *column = quote_identifier(NameStr(attribute->attname));
	Oid type = getBaseType(attribute->atttypid);
	TypeCacheEntry *entry = lookup_type_cache(type, TYPECACHE_LT_OPR | TYPECACHE_HASH_PROC);

	/* DISTINCT needs an order, and one column without a hash would keep all off the vectors. */
	bool can_group = OidIsValid(entry->lt_opr) && OidIsValid(entry->hash_proc);

	appendStringInfo(sql,
					 ", ARRAY[pg_catalog.count(%s)::pg_catalog.text, "
					 "pg_catalog.count(DISTINCT %s%s)::pg_catalog.text, %s, %s]",
					 column, column, can_group ? "" : "::pg_catalog.text",
					 extremes_sql(type, column), mean_sql(type, column, avoids_overflow));
}

static Datum
count_from(Datum figure)
{
	return DirectFunctionCall1(int8in, CStringGetDatum(TextDatumGetCString(figure)));
}

/* Not float8in, which fails for a numeric beyond its range. */
static Datum
mean_from(Datum figure)
{
	return Float8GetDatum(strtod(TextDatumGetCString(figure), NULL));
}

/* Each DISTINCT may take work_mem, so in a wide table each gets less. */
static void
share_work_mem(int column_count)
{
	int64 share = Max((int64) work_mem * FULL_SHARES / Max(column_count, 1), MIN_SHARE_KB);

	if (share < work_mem)
		set_config_option("work_mem", psprintf(INT64_FORMAT, share), PGC_USERSET, PGC_S_SESSION,
						  GUC_ACTION_SAVE, true, 0, false);
}

/* The query's one row.  SPI would quote all of its text in each error and warning about a file. */
static const Datum *
run_query(const char *sql)
{
	Tuplestorestate *rows = tuplestore_begin_heap(false, false, work_mem);
	DestReceiver *receiver = CreateDestReceiver(DestTuplestore);
	List *parsed;
	QueryDesc *query;
	TupleTableSlot *row;

	SetTuplestoreDestReceiverParams(receiver, rows, CurrentMemoryContext, false, NULL, NULL);
	CommandCounterIncrement();
	PushActiveSnapshot(GetTransactionSnapshot());
	parsed = pg_analyze_and_rewrite_fixedparams(linitial(pg_parse_query(sql)), sql, NULL, 0, NULL);
	query = CreateQueryDesc(pg_plan_query(linitial(parsed), sql, CURSOR_OPT_PARALLEL_OK, NULL), sql,
							GetActiveSnapshot(), InvalidSnapshot, receiver, NULL, NULL, 0);
	ExecutorStart(query, 0);
	row = MakeSingleTupleTableSlot(CreateTupleDescCopy(query->tupDesc), &TTSOpsMinimalTuple);
	compat_executor_run(query);
	ExecutorFinish(query);
	ExecutorEnd(query);
	FreeQueryDesc(query);
	PopActiveSnapshot();

	tuplestore_gettupleslot(rows, true, true, row);
	tuplestore_end(rows);
	slot_getallattrs(row);
	return row->tts_values;
}

static void
summarize(void *arg)
{
	Summary *summary = arg;
	int settings_level = NewGUCNestLevel();
	StringInfoData sql;
	ListCell *cell;

	initStringInfo(&sql);
	appendStringInfoString(&sql, "SELECT pg_catalog.count(*)");
	foreach (cell, summary->columns)
		append_figures(&sql, lfirst(cell), summary->avoids_overflow);
	appendStringInfo(&sql, " FROM %s", qualified_table_name(summary->table_id));

	share_work_mem(list_length(summary->columns));
	summary->results = run_query(sql.data);
	AtEOXact_GUC(true, settings_level);
}

static void
return_column(ReturnSetInfo *result, Form_pg_attribute column, int64 rows, Datum array)
{
	Datum *figures;
	bool *is_null;
	int figure_count;

	deconstruct_array(DatumGetArrayTypeP(array), TEXTOID, -1, false, TYPALIGN_INT, &figures,
					  &is_null, &figure_count);

	Datum count = count_from(figures[FIGURE_COUNT]);
	bool nulls[] = {false,
					false,
					false,
					false,
					false,
					is_null[FIGURE_MIN],
					is_null[FIGURE_MAX],
					is_null[FIGURE_MEAN]};
	Datum values[] = {
		CStringGetTextDatum(NameStr(column->attname)),
		CStringGetTextDatum(format_type_with_typemod(column->atttypid, column->atttypmod)),
		count,
		Int64GetDatum(rows - DatumGetInt64(count)),
		count_from(figures[FIGURE_DISTINCT]),
		figures[FIGURE_MIN],
		figures[FIGURE_MAX],
		is_null[FIGURE_MEAN] ? (Datum) 0 : mean_from(figures[FIGURE_MEAN]),
	};

	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

Datum
csv_spark_summary(PG_FUNCTION_ARGS)
{
	Relation relation = open_existing(PG_GETARG_OID(0));
	Summary summary = {RelationGetRelid(relation), visible_columns(relation)};
	ErrorData *error;
	ListCell *cell;

	if (strchr(readable_kinds, relation->rd_rel->relkind) == NULL)
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("cannot summarize relation \"%s\"", RelationGetRelationName(relation)),
				errdetail_relkind_not_supported(relation->rd_rel->relkind));
	relation_close(relation, NoLock);
	InitMaterializedSRF(fcinfo, 0);

	/* Some programs write the greatest float for a missing value, and two of those have no sum. */
	error = run_in_subtransaction(summarize, &summary);
	if (error != NULL && error->sqlerrcode != ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE)
		ReThrowError(error);
	summary.avoids_overflow = error != NULL;
	if (summary.avoids_overflow)
		summarize(&summary);

	foreach (cell, summary.columns)
		return_column((ReturnSetInfo *) fcinfo->resultinfo, lfirst(cell),
					  DatumGetInt64(summary.results[0]),
					  summary.results[foreach_current_index(cell) + 1]);
	return (Datum) 0;
}
