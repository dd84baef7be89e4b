/*
 * rejects_table.c
 *		The table to which a load sends malformed records.
 *
 * It takes those columns of csv_spark_rejects that it has, by an INSERT for each file.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "layout/messages.h"
#include "scan/faults.h"
#include "scan/table_access.h"
#include "load/rejects_table.h"

#define RECORDS_NAME "csv_spark_malformed"

static const struct
{
	const char *name;
	Oid type;
} reject_columns[] = {{REJECT_PATH_COLUMN, TEXTOID},
					  {"line", INT8OID},
					  {"column_name", TEXTOID},
					  {"reason", TEXTOID},
					  {"record", TEXTOID}};

static void
check_table(Oid table_id, const Table *source, Relation target, bool has_any_column)
{
	if (table_id == RelationGetRelid(target))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the target cannot also be the table of rejects"));
	if (!has_any_column)
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
			errmsg("\"%s\" has none of the columns of a table of rejects", get_rel_name(table_id)),
			errhint("Give it any of: file_path text, line bigint, column_name text, reason "
					"text, record text."));

	/* A record can hold more than the source shows. */
	if (get_attnum(table_id, "record") > 0 &&
		!may_see_records(source->settings->table_id, GetUserId()))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("only the owner of %s may keep its raw records", source->label),
				errhint("Load as that role, or use a table of rejects without the column "
						"\"record\"."));
}

RejectsTable *
rejects_table_open(Oid table_id, const Table *source, Relation target)
{
	RejectsTable *rejects = palloc0(sizeof(RejectsTable));
	TupleDesc descriptor = CreateTemplateTupleDesc(lengthof(reject_columns));
	StringInfoData columns;

	table_close(open_target(table_id), NoLock);
	initStringInfo(&columns);
	for (size_t i = 0; i < lengthof(reject_columns); i++)
	{
		const char *name = reject_columns[i].name;

		TupleDescInitEntry(descriptor, (AttrNumber) (i + 1), name, reject_columns[i].type, -1, 0);
		if (get_attnum(table_id, name) > 0)
			appendStringInfo(&columns, "%s%s", columns.len > 0 ? ", " : "", name);
	}
	check_table(table_id, source, target, columns.len > 0);

	rejects->table_id = table_id;
	rejects->has_paths = get_attnum(table_id, REJECT_PATH_COLUMN) > 0;
	rejects->records.md = (EphemeralNamedRelationMetadataData){.name = RECORDS_NAME,
															   .tupdesc = descriptor,
															   .enrtype = ENR_NAMED_TUPLESTORE,
															   .enrtuples = -1};
	SPI_register_relation(&rejects->records);
	rejects->plan =
		SPI_prepare(psprintf("INSERT INTO %s (%s) SELECT %s FROM " RECORDS_NAME " ORDER BY line",
							 qualified_table_name(table_id), columns.data, columns.data),
					0, NULL);
	return rejects;
}

/* The records of a file that failed have gone with its subtransaction. */
void
rejects_table_begin_file(RejectsTable *rejects)
{
	rejects->records.reldata = NULL;
	rejects->file_context = CurrentMemoryContext;
}

void
rejects_table_add(void *arg, const MalformedRecord *record)
{
	RejectsTable *rejects = arg;

	if (rejects->records.reldata == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(rejects->file_context);

		rejects->records.reldata = tuplestore_begin_heap(false, false, work_mem);
		MemoryContextSwitchTo(caller);
	}
	malformed_record_put(record, rejects->records.reldata, rejects->records.md.tupdesc);
}

void
rejects_table_end_file(RejectsTable *rejects)
{
	if (rejects->records.reldata == NULL)
		return;
	SPI_execute_plan(rejects->plan, NULL, NULL, false, 0);
	tuplestore_end(rejects->records.reldata);
}
