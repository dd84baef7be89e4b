/*
 * load.c
 *		csv_spark_load: copies each file into a table exactly once.
 *
 * A file's rows and its ledger entry are written in one transaction, so they commit or vanish
 * together.  The ledger's lock is taken before the files are listed and held until that transaction
 * ends, so each load sees all that the one before it did.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/pg_inherits.h"
#include "executor/spi.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/rls.h"
#include "utils/timestamp.h"

#include "scan/table_access.h"
#include "errors/subtransaction.h"
#include "load/ledger.h"
#include "load/transfer.h"
#include "load/ledger_triggers.h"
#include "values/convert.h"

PG_FUNCTION_INFO_V1(csv_spark_load);

/*
 * Under skip_bad, small files are tried in groups, since a subtransaction and a statement cost as
 * much as reading one.  The files of a group that fails are then tried singly.
 */
#define MAX_GROUP_FILES 32
#define MAX_GROUP_BYTES 1048576

/* A listed file that the target does not hold as it is now. */
typedef struct NewFile
{
	LedgerEntry entry;
	LedgerEntry *earlier; /* NULL unless the target has had it before */
} NewFile;

typedef struct Load
{
	Ledger *ledger;
	Transfer *transfer;
	FileSource *source;
	const FileList *listing;
	NewFile *files;
	int *indexes;         /* of each of those, in the listing */
	ReaderCounts *counts; /* likewise */
	int count;

	/* The files that the next statement takes. */
	int first;
	int end;
} Load;

/* The target and its partitions, all locked so that none can be truncated during the load. */
static List *
tables_of_target(Relation target)
{
	List *ids = target->rd_rel->relkind == RELKIND_PARTITIONED_TABLE
					? find_all_inheritors(RelationGetRelid(target), AccessShareLock, NULL)
					: list_make1_oid(RelationGetRelid(target));
	ListCell *cell;

	foreach (cell, ids)
	{
		Oid id = lfirst_oid(cell);
		const char *kind = NULL;

		if (get_rel_relkind(id) == RELKIND_FOREIGN_TABLE)
			kind = "foreign";
		else if (get_rel_persistence(id) != RELPERSISTENCE_PERMANENT)
			kind = get_rel_persistence(id) == RELPERSISTENCE_TEMP ? "temporary" : "unlogged";
		if (kind != NULL)
			ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
					errmsg("cannot load into %s table \"%s\"", kind, get_rel_name(id)),
					errdetail("A crash would part its rows from their entries in the ledger."),
					errhint("Load into a logged table, or use INSERT ... SELECT."));
	}
	return ids;
}

/* A local file's version holds its inode, which a restore or a remount would change. */
static FileIdentity
identity_of(const FileSource *source, const StoreEntry *entry)
{
	bool has_etag = store_is_remote(source->store) && entry->version[0] != '\0';

	return (FileIdentity){entry->size, entry->modified,
						  has_etag ? text_for_server(entry->version, strlen(entry->version))
								   : NULL};
}

static bool
is_same_version(const FileIdentity *a, const FileIdentity *b)
{
	if (a->etag != NULL && b->etag != NULL)
		return a->size == b->size && strcmp(a->etag, b->etag) == 0;
	return a->size == b->size && a->modified == b->modified;
}

static void
find_new_files(Load *load)
{
	const FileList *listing = load->listing;

	load->files = palloc_extended(listing->count * sizeof(NewFile), MCXT_ALLOC_HUGE);
	load->indexes = palloc_extended(listing->count * sizeof(int), MCXT_ALLOC_HUGE);
	load->counts = palloc_extended(listing->count * sizeof(ReaderCounts), MCXT_ALLOC_HUGE);
	for (int i = 0; i < listing->count; i++)
	{
		const StoreEntry *listed = &listing->files[i].entry;
		NewFile file = {.entry = {.file_path = store_display_path(listed->path),
								  .identity = identity_of(load->source, listed),
								  .tagged = load->transfer->tags_rows}};

		CHECK_FOR_INTERRUPTS();
		file.earlier = ledger_find(load->ledger, file.entry.file_path);
		if (file.earlier != NULL && !file.earlier->truncated &&
			is_same_version(&file.earlier->identity, &file.entry.identity))
			continue;
		load->files[load->count] = file;
		load->counts[load->count] = (ReaderCounts){0};
		load->indexes[load->count++] = i;
	}
}

/* Fails unless the file can be loaded now, and recognised later, without a row lost or doubled. */
static void
check_loadable(const Load *load, const NewFile *file)
{
	const char *path = file->entry.file_path;
	const char *target = RelationGetRelationName(load->transfer->target);
	const LedgerEntry *earlier = file->earlier;

	if (file->entry.identity.etag == NULL && TIMESTAMP_IS_NOBEGIN(file->entry.identity.modified))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot tell the versions of file \"%s\" apart", path),
				errdetail("Its server gives neither an ETag nor a modification time."),
				errhint("Use INSERT ... SELECT instead."));
	if (earlier == NULL)
		return;

	if (is_same_version(&earlier->identity, &file->entry.identity))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("file \"%s\" was loaded before \"%s\" was truncated", path, target),
				errdetail("The table, or a partition of it, may have lost the file's rows."),
				errhint("To load every file again, make sure that the table is empty, and use %s  "
						"To do without these files, move them out of the source's path.",
						ledger_forget_command(load->ledger, NULL)));
	if (earlier->rows > 0 && !(earlier->tagged && load->transfer->tags_rows))
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("file \"%s\" has changed since it was loaded into \"%s\"", path, target),
			errdetail("Its earlier rows can be replaced only if they were loaded with a "
					  "_file_path column."),
			errhint("Delete those rows, and use %s", ledger_forget_command(load->ledger, path)));
	ledger_require_visible(load->ledger, earlier);
}

/* Earlier rows may be missing because the user deleted them, but not because they are hidden. */
static void
refuse_hidden_rows(const Load *load, List *paths)
{
	const char *target = RelationGetRelationName(load->transfer->target);
	bool by_policy = check_enable_rls(load->ledger->target_id, InvalidOid, true) == RLS_ENABLED;

	if (!by_policy && !transfer_has_untagged_rows(load->transfer))
		return;
	ereport(
		ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		list_length(paths) == 1
			? errmsg("cannot find all the earlier rows of file \"%s\"", (char *) linitial(paths))
			: errmsg("cannot find all the earlier rows of %d changed files", list_length(paths)),
		by_policy ? errdetail("Row-level security on \"%s\" may be hiding some.", target)
				  : errdetail("They may be the rows of \"%s\" whose _file_path is NULL.", target),
		errhint("Make sure that the earlier rows are deleted, and use %s",
				ledger_forget_command(load->ledger, linitial(paths))));
}

static void
remove_earlier_versions(Load *load)
{
	List *entries = NIL;
	List *paths = NIL;
	uint64 expected = 0;

	for (int i = load->first; i < load->end; i++)
	{
		LedgerEntry *earlier = load->files[i].earlier;

		if (earlier == NULL)
			continue;
		entries = lappend(entries, earlier);
		if (earlier->rows > 0)
			paths = lappend(paths, unconstify(char *, earlier->file_path));
		expected += earlier->truncated ? 0 : earlier->rows;
	}

	ledger_remove(load->ledger, entries);
	if (paths != NIL && transfer_delete(load->transfer, paths) < expected)
		refuse_hidden_rows(load, paths);
}

static LedgerEntry *
entry_for_file(Load *load, NewFile *file, const ReaderCounts *counts)
{
	const Table *source = load->transfer->source;

	/* ignoreMissingFiles lets a scan pass over a file. */
	if (counts->files == 0)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_FILE),
				errmsg("file \"%s\" was listed but not read", file->entry.file_path));
	if (counts->malformed > 0 && load->transfer->hides_damage)
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("file \"%s\" has malformed records", file->entry.file_path),
				errdetail("\"%s\" has no column \"%s\" to keep them in.",
						  RelationGetRelationName(load->transfer->target),
						  source->settings->corrupt_column),
				errhint("Add that column, or leave them out with %s",
						settings_alter_command(source->settings, NULL, "mode", "DROPMALFORMED")));

	file->entry.rows = counts->records - (source->mode == MODE_PERMISSIVE ? 0 : counts->malformed);
	return &file->entry;
}

static void
load_files(void *arg)
{
	Load *load = arg;
	List *entries = NIL;
	FileGroup group = {.source = load->source,
					   .listing = load->listing,
					   .indexes = &load->indexes[load->first],
					   .counts = &load->counts[load->first],
					   .count = load->end - load->first};

	for (int i = load->first; i < load->end; i++)
		check_loadable(load, &load->files[i]);
	remove_earlier_versions(load);
	transfer_insert(load->transfer, &group);
	for (int i = load->first; i < load->end; i++)
		entries = lappend(entries, entry_for_file(load, &load->files[i], &load->counts[i]));
	ledger_add(load->ledger, entries);
}

static void
return_files(const Load *load, const char *problem, ReturnSetInfo *result)
{
	for (int i = load->first; i < load->end; i++)
	{
		bool nulls[] = {false, false, problem != NULL, problem == NULL};
		Datum values[] = {
			CStringGetTextDatum(load->files[i].entry.file_path),
			Int64GetDatum(problem != NULL ? 0 : load->files[i].entry.rows),
			Int64GetDatum(load->counts[i].malformed),
			problem != NULL ? CStringGetTextDatum(problem) : (Datum) 0,
		};

		tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
	}
}

/* Where the statement that starts at load->first ends. */
static int
end_of_group(const Load *load, bool skip_bad)
{
	int64 bytes = 0;
	int end = load->first;

	if (!skip_bad)
		return load->count;

	while (end < load->count && load->files[end].entry.identity.size != SIZE_UNKNOWN &&
		   end - load->first < MAX_GROUP_FILES &&
		   (bytes += load->files[end].entry.identity.size) <= MAX_GROUP_BYTES)
		end++;
	return Max(end, load->first + 1);
}

static void
load_new_files(Load *load, bool skip_bad, ReturnSetInfo *result)
{
	int suspect_end = 0; /* the files before this belong to a group that has failed */

	while (load->first < load->count)
	{
		char *problem = NULL;

		CHECK_FOR_INTERRUPTS();
		load->end = load->first < suspect_end ? load->first + 1 : end_of_group(load, skip_bad);
		if (skip_bad)
			problem = try_in_subtransaction(load_files, load);
		else
			load_files(load);

		if (problem != NULL && load->end > load->first + 1)
			suspect_end = load->end;
		else
		{
			return_files(load, problem, result);
			load->first = load->end;
		}
	}
}

Datum
csv_spark_load(PG_FUNCTION_ARGS)
{
	Oid ledger_id = ledger_id_for(fcinfo);
	Load load = {0};
	Relation target;
	Table *source;
	List *target_tables;

	PreventCommandIfReadOnly("csv_spark_load()");
	InitMaterializedSRF(fcinfo, 0);
	SPI_connect();

	source = open_source(PG_GETARG_OID(0));
	target = open_target(PG_GETARG_OID(1));
	target_tables = tables_of_target(target);
	load.transfer = transfer_create(source, target);
	load.source = open_files_of(source, true);

	load.ledger = open_reconciled_ledger(ledger_id, target, target_tables);
	load.listing = files_list(load.source, NULL, NULL);
	find_new_files(&load);
	if (load.count > 0)
	{
		watch_for_truncation(target_tables, ledger_id);
		transfer_prepare(load.transfer);
		load_new_files(&load, PG_GETARG_BOOL(2), (ReturnSetInfo *) fcinfo->resultinfo);
		note_whether_loaded(load.ledger);
		purge_dropped_targets(ledger_id);
	}

	ledger_close(load.ledger);
	table_close(target, NoLock);
	table_close(source->relation, NoLock);
	SPI_finish();
	return (Datum) 0;
}
