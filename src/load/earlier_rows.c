/*
 * earlier_rows.c
 *		What earlier versions of files have left in the target and among the rejects.
 *
 * Without an index on the paths, each DELETE reads the whole table.  So one serves all the files.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/rls.h"

#include "scan/table_access.h"
#include "load/earlier_rows.h"

/* The column's own collation may have an index, but may also take two paths for one. */
#define FROM_PATHS                                                                                 \
	"FROM %1$s WHERE %2$s::pg_catalog.text OPERATOR(pg_catalog.=) ANY ($1) AND "                   \
	"%2$s::pg_catalog.text COLLATE pg_catalog.\"C\" OPERATOR(pg_catalog.=) ANY ($1)"

#define FIND_BY_PATHS "SELECT %2$s " FROM_PATHS " LIMIT 1"

#define DELETE_BY_PATHS "DELETE " FROM_PATHS

#define DELETE_AND_COUNT                                                                           \
	"WITH deleted AS (" DELETE_BY_PATHS                                                            \
	" RETURNING %2$s::pg_catalog.text COLLATE pg_catalog.\"C\" AS path) "                          \
	"SELECT path, pg_catalog.count(*) FROM deleted GROUP BY path"

static void
run_for_paths(const char *sql, List *files)
{
	ArrayBuildState *paths = NULL;
	Oid array_type = TEXTARRAYOID;
	ListCell *cell;
	Datum array;

	foreach (cell, files)
	{
		const NewFile *file = lfirst(cell);
		const LedgerEntry *entry = file->earlier != NULL ? file->earlier : &file->entry;

		paths = accumArrayResult(paths, CStringGetTextDatum(entry->file_path), false, TEXTOID,
								 CurrentMemoryContext);
	}
	array = makeArrayResult(paths, CurrentMemoryContext);
	SPI_execute_with_args(sql, 1, &array_type, &array, NULL, false, 0);
}

/* Returns the number of rows for each of the ledger's entries. */
static int64 *
delete_from_target(const Load *load, List *files)
{
	const Ledger *ledger = load->ledger;
	const char *target = qualified_table_name(ledger->target_id);
	int64 *counts = palloc0(ledger->count * sizeof(int64));
	ListCell *cell;

	/* A rule can forbid both WITH and RETURNING. */
	if (load->transfer->target->rd_rules != NULL || list_length(files) == 1)
	{
		foreach (cell, files)
		{
			run_for_paths(psprintf(DELETE_BY_PATHS, target, PATH_COLUMN), list_make1(lfirst(cell)));
			counts[((NewFile *) lfirst(cell))->earlier - ledger->entries] += (int64) SPI_processed;
		}
		return counts;
	}

	run_for_paths(psprintf(DELETE_AND_COUNT, target, PATH_COLUMN), files);
	for (uint64 i = 0; i < SPI_processed; i++)
	{
		HeapTuple row = SPI_tuptable->vals[i];
		bool isnull;

		counts[ledger_find(ledger, SPI_getvalue(row, SPI_tuptable->tupdesc, 1)) - ledger->entries] =
			DatumGetInt64(SPI_getbinval(row, SPI_tuptable->tupdesc, 2, &isnull));
	}
	SPI_freetuptable(SPI_tuptable);
	return counts;
}

/* Earlier rows may be missing because the user deleted them, but not because they are hidden. */
static void
refuse_hidden_rows(const Load *load, const char *path)
{
	const char *target = RelationGetRelationName(load->transfer->target);
	bool by_policy = check_enable_rls(load->ledger->target_id, InvalidOid, true) == RLS_ENABLED;

	/* With a key, later lines and files take rows over, and none can be doubled. */
	if (!by_policy && load->transfer->key != NIL)
		return;
	if (!by_policy)
		SPI_execute(psprintf("SELECT FROM %s WHERE " PATH_COLUMN " IS NULL",
							 qualified_table_name(load->ledger->target_id)),
					false, 1);
	if (by_policy || SPI_processed > 0)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("cannot find all the earlier rows of file \"%s\"", path),
				by_policy
					? errdetail("Row-level security on \"%s\" may be hiding some.", target)
					: errdetail("They may be the rows of \"%s\" whose _file_path is NULL.", target),
				errhint("Make sure that the earlier rows are deleted, and use %s",
						ledger_forget_command(load->ledger, path)));
}

static void
replace_rows(Load *load, List *files)
{
	int64 *counts = delete_from_target(load, files);
	const char *short_of_rows = NULL;
	ListCell *cell;

	foreach (cell, files)
	{
		NewFile *file = lfirst(cell);
		const LedgerEntry *earlier = file->earlier;

		/* By forgetting a file, the user has vouched for the rows that cannot be found. */
		file->deleted = counts[earlier - load->ledger->entries];
		if (file->deleted < earlier->rows && !earlier->truncated && !earlier->forgotten)
			short_of_rows = earlier->file_path;
	}
	if (short_of_rows != NULL)
		refuse_hidden_rows(load, short_of_rows);
	pfree(counts);
}

void
delete_earlier_rows(Load *load, List *files)
{
	List *with_rows = NIL;
	List *with_rejects = NIL;
	ListCell *cell;

	foreach (cell, files)
	{
		NewFile *file = lfirst(cell);

		file->has_deleted = true;
		if (file->earlier->rows > 0 && load->transfer->tags_rows)
			with_rows = lappend(with_rows, file);
		if (file->earlier->rejected > 0 && load->rejects != NULL && load->rejects->has_paths)
			with_rejects = lappend(with_rejects, file);
	}
	if (with_rows != NIL)
		replace_rows(load, with_rows);
	if (with_rejects != NIL)
		run_for_paths(psprintf(DELETE_BY_PATHS, qualified_table_name(load->rejects->table_id),
							   REJECT_PATH_COLUMN),
					  with_rejects);
}

static bool
may_read_paths(Oid target_id)
{
	return pg_class_aclcheck(target_id, GetUserId(), ACL_SELECT) == ACLCHECK_OK ||
		   pg_attribute_aclcheck(target_id, get_attnum(target_id, PATH_COLUMN), GetUserId(),
								 ACL_SELECT) == ACLCHECK_OK;
}

bool
target_has_rows_of(const Load *load, const LedgerEntry *entry)
{
	Oid target_id = load->ledger->target_id;
	MemoryContext caller = CurrentMemoryContext;
	NewFile file = {.entry = *entry};

	if (!load->transfer->tags_rows || !may_read_paths(target_id))
		return false;
	run_for_paths(psprintf(FIND_BY_PATHS, qualified_table_name(target_id), PATH_COLUMN),
				  list_make1(&file));
	SPI_freetuptable(SPI_tuptable);
	MemoryContextSwitchTo(caller);
	return SPI_processed > 0;
}

/* This reads the whole target, so only its first load does it. */
void
refuse_unrecorded_rows(const Load *load)
{
	Oid target_id = load->ledger->target_id;

	if (load->ledger->count > 0 || !load->transfer->tags_rows ||
		load->on_duplicate == ON_DUPLICATE_LOAD || !may_read_paths(target_id))
		return;
	run_for_paths(psprintf(FIND_BY_PATHS, qualified_table_name(target_id), PATH_COLUMN),
				  load->files);
	if (SPI_processed > 0)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("\"%s\" has rows of file \"%s\", but no entries in the ledger",
				   get_rel_name(target_id),
				   SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1)),
			errdetail("It may have been copied or replicated without csv_spark_ledger."),
			errhint("Copy those entries too. Or, to have the next load replace such rows, use %s",
					ledger_forget_command(load->ledger, NULL)));
}
