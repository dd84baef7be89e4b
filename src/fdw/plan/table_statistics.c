/*
 * table_statistics.c
 *		Statistics from a sample of a table's files, kept for as long as those and the table stay.
 *
 * The same files give the same sample, and a caller gets only the columns that it asks for.  So
 * what is kept saves time, and changes no plan.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_statistic.h"
#include "commands/defrem.h"
#include "common/hashfn.h"
#include "optimizer/optimizer.h"
#include "utils/datum.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "errors/catch.h"
#include "fdw/plan/column_statistics.h"
#include "fdw/plan/table_statistics.h"
#include "files/file_source.h"
#include "stream/members.h"

#define MAX_KEPT_TABLES 128

/* About so many rows are kept, to try conditions on, of the columns whose values are no wider. */
#define KEPT_ROWS 1024
#define MAX_KEPT_WIDTH 128

/* A query may prune a larger tree to a few files, so only some folders of each level are listed. */
#define MAX_UNTHINNED_FILES 2000
#define LISTED_FOLDERS 8
#define MAX_THINNED_DEPTH 16

/* A plan does not wait for more than this to be fetched or decompressed, to find members. */
#define MAX_UNPACKED_BYTES (4 * 1024 * 1024)

/* Of a remote table with no more columns, all are sampled at once, to spare later requests. */
#define FEW_COLUMNS 64

typedef struct KeptStatistics
{
	Oid table_id;      /* whose row type the columns are; InvalidOid for a list of them */
	uint64 definition; /* a digest, which tells calls of csv_spark_read apart */
	Oid user_id;
	uint64 files_digest;
	bool is_stale;
	MemoryContext context;
	Bitmapset *sampled;
	SampleColumn *rows;
	TableStatistics statistics;
} KeptStatistics;

typedef struct SampleListing
{
	FileSource *source;
	bool is_thinned;
	int folders_seen[MAX_THINNED_DEPTH];
	FileList *stored;
	FileList *files; /* with members in place of archives */
} SampleListing;

/* KeptStatistics, the latest last. */
static List *kept_tables = NIL;

/* Only marks them, since an invalidation can arrive while one is in use. */
static void
forget_table(Datum arg, Oid table_id)
{
	ListCell *cell;

	foreach (cell, kept_tables)
	{
		KeptStatistics *kept = lfirst(cell);

		kept->is_stale |= !OidIsValid(table_id) || kept->table_id == table_id;
	}
}

static void
forget_all(Datum arg, int cache, uint32 hash)
{
	forget_table(arg, InvalidOid);
}

static void
watch_catalogs(void)
{
	static bool is_watching = false;

	if (is_watching)
		return;
	CacheRegisterRelcacheCallback(forget_table, (Datum) 0);
	CacheRegisterSyscacheCallback(FOREIGNSERVEROID, forget_all, (Datum) 0);
	CacheRegisterSyscacheCallback(USERMAPPINGOID, forget_all, (Datum) 0);
	is_watching = true;
}

static bool
takes_folder(void *arg, const PartitionValue *partitions, int count)
{
	SampleListing *listing = arg;

	return count == 0 ||
		   listing->folders_seen[Min(count, MAX_THINNED_DEPTH) - 1]++ < LISTED_FOLDERS;
}

static void
list_for_sample(void *arg)
{
	SampleListing *listing = arg;

	listing->stored =
		files_list_stored(listing->source, listing->is_thinned ? takes_folder : NULL, listing);
}

static void
list_members(void *arg)
{
	SampleListing *listing = arg;

	listing->files = members_expand(listing->source, listing->stored);
}

static uint64
digest_text(uint64 digest, const char *text)
{
	return hash_bytes_extended((const unsigned char *) text, (int) strlen(text) + 1, digest);
}

static uint64
digest_files(const FileList *files)
{
	uint64 digest = 0;

	for (int i = 0; i < files->count; i++)
		digest = files_digest_entry(digest, &files->files[i].entry);
	return digest;
}

static uint64
digest_definition(const Table *table)
{
	uint64 digest = table->settings->server_id;
	ListCell *cell;

	foreach (cell, table->settings->given)
		digest = digest_text(digest_text(digest, lfirst_node(DefElem, cell)->defname),
							 defGetString(lfirst(cell)));
	for (int i = 0; i < table->column_count; i++)
	{
		Form_pg_attribute column = TupleDescAttr(table->descriptor, i);
		Oid type[] = {column->atttypid, (Oid) column->atttypmod, column->attcollation};

		digest = hash_bytes_extended((const unsigned char *) type, sizeof(type),
									 digest_text(digest, NameStr(column->attname)));
	}
	return digest;
}

/* An empty entry if there is none for these files. */
static KeptStatistics *
find_kept(const Table *table, Oid user_id, uint64 files_digest)
{
	Oid table_id = get_typ_typrelid(table->descriptor->tdtypeid);
	uint64 definition = digest_definition(table);
	KeptStatistics *found = NULL;
	MemoryContext context;
	MemoryContext caller;
	ListCell *cell;

	watch_catalogs();
	foreach (cell, kept_tables)
	{
		KeptStatistics *kept = lfirst(cell);
		bool is_same = kept->table_id == table_id && kept->definition == definition &&
					   kept->user_id == user_id;

		if (is_same && !kept->is_stale && kept->files_digest == files_digest)
			found = kept;
		else if (is_same || kept->is_stale || list_length(kept_tables) > MAX_KEPT_TABLES)
		{
			kept_tables = foreach_delete_current(kept_tables, cell);
			MemoryContextDelete(kept->context);
		}
	}
	if (found != NULL)
		return found;

	context =
		AllocSetContextCreate(CacheMemoryContext, "csv_spark_fdw statistics", ALLOCSET_SMALL_SIZES);
	found = MemoryContextAlloc(context, sizeof(KeptStatistics));
	*found = (KeptStatistics){table_id, definition, user_id, files_digest, false, context};
	found->statistics.columns =
		MemoryContextAllocZero(context, table->column_count * sizeof(HeapTuple));
	found->statistics.rows = found->rows =
		MemoryContextAllocZero(context, table->column_count * sizeof(SampleColumn));
	caller = MemoryContextSwitchTo(CacheMemoryContext);
	kept_tables = lappend(kept_tables, found);
	MemoryContextSwitchTo(caller);
	return found;
}

static double
count_records(const RowSample *sample, const SampleListing *listing, const ReadEstimate *read)
{
	double bytes = (double) listing->files->total_size;

	if (bytes == 0)
		bytes = read->bytes;
	else if (listing->is_thinned)
		bytes *= read->bytes / (double) Max(listing->stored->total_size, 1);
	else if (sample->is_whole)
		return sample->row_count;
	return Max(sample->records_per_byte * bytes, sample->row_count);
}

/* Chosen by a hash, since every fourth might all be even. */
static List *
choose_rows(const RowSample *sample)
{
	List *chosen = NIL;

	for (int row = 0; row < sample->row_count; row++)
	{
		if (murmurhash32((uint32) row) % (uint32) sample->row_count < KEPT_ROWS)
			chosen = lappend_int(chosen, row);
	}
	return chosen;
}

static SampleColumn
copy_rows(const SampleColumn *column, List *chosen)
{
	SampleColumn copy = {column->type, palloc0(list_length(chosen) * sizeof(Datum)),
						 palloc(list_length(chosen) * sizeof(bool))};
	int16 length;
	bool by_value;
	ListCell *cell;

	get_typlenbyval(column->type, &length, &by_value);
	foreach (cell, chosen)
	{
		copy.nulls[foreach_current_index(cell)] = column->nulls[lfirst_int(cell)];
		if (!column->nulls[lfirst_int(cell)])
			copy.values[foreach_current_index(cell)] =
				datumCopy(column->values[lfirst_int(cell)], by_value, length);
	}
	return copy;
}

static void
sample_columns(KeptStatistics *kept, const Table *table, const SampleListing *listing,
			   const Bitmapset *columns, const ReadEstimate *read)
{
	RowSample *sample = sample_rows_of(table, listing->source, listing->files, columns);
	MemoryContext caller = CurrentMemoryContext;
	List *chosen = choose_rows(sample);

	/* If a file has failed this time or last, the rows would not line up with those that are kept. */
	if (sample->row_count == 0 ||
		(kept->sampled != NULL && list_length(chosen) != kept->statistics.row_count))
		return;
	kept->statistics.row_count = list_length(chosen);
	sample->is_whole &= !listing->is_thinned;
	sample->is_spread &= !listing->is_thinned;
	kept->statistics.is_spread = sample->is_spread;
	kept->statistics.records = clamp_row_est(count_records(sample, listing, read));
	for (int i = -1; (i = bms_next_member(columns, i)) >= 0;)
	{
		Oid collation = TupleDescAttr(table->descriptor, i)->attcollation;
		HeapTuple tuple = sample->columns[i].values == NULL
							  ? NULL
							  : column_statistics(sample, i, collation, kept->statistics.records);

		MemoryContextSwitchTo(kept->context);
		kept->statistics.columns[i] = heap_copytuple(tuple);
		if (tuple != NULL && ((Form_pg_statistic) GETSTRUCT(tuple))->stawidth <= MAX_KEPT_WIDTH)
			kept->rows[i] = copy_rows(&sample->columns[i], chosen);
		kept->sampled = bms_add_member(kept->sampled, i);
		MemoryContextSwitchTo(caller);
	}
}

static bool
has_columns(const KeptStatistics *kept, const Bitmapset *wanted)
{
	return kept->statistics.records > 0 && bms_is_subset(wanted, kept->sampled);
}

static KeptStatistics *
look_at_files(const Table *table, Oid user_id, const Bitmapset *wanted, const ReadEstimate *read)
{
	Oid owner_id = table->relation != NULL ? table->relation->rd_rel->relowner : user_id;
	SampleListing listing = {
		file_source_try(table->settings, table->settings->path, owner_id, user_id),
		read->files > MAX_UNTHINNED_FILES};
	KeptStatistics *kept = read->digest != 0 ? find_kept(table, user_id, read->digest) : NULL;

	if (listing.source == NULL)
		return NULL;
	if (kept != NULL && has_columns(kept, wanted))
		return kept;
	if (!try_ahead(list_for_sample, &listing) ||
		members_listing_bytes(listing.source, listing.stored) > MAX_UNPACKED_BYTES)
		return NULL;

	if (kept == NULL)
		kept = find_kept(table, user_id, digest_files(listing.stored));
	if (has_columns(kept, wanted))
		return kept;
	if (store_is_remote(listing.source->store) && table->column_count <= FEW_COLUMNS)
		wanted = bms_add_range(NULL, 0, table->column_count - 1);
	if (try_ahead(list_members, &listing))
		sample_columns(kept, table, &listing, bms_difference(wanted, kept->sampled), read);
	return has_columns(kept, wanted) ? kept : NULL;
}

TableStatistics *
table_statistics(const Table *table, Oid user_id, const Bitmapset *wanted, const ReadEstimate *read)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "csv_spark_fdw sample", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	KeptStatistics *kept = look_at_files(table, user_id, wanted, read);
	int column_count = table->column_count;
	TableStatistics *copy;

	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	if (kept == NULL)
		return NULL;

	copy = palloc(sizeof(TableStatistics));
	*copy = kept->statistics;
	copy->column_count = column_count;
	copy->columns = palloc0(column_count * sizeof(HeapTuple));
	for (int i = -1; (i = bms_next_member(wanted, i)) >= 0;)
		copy->columns[i] = heap_copytuple(kept->statistics.columns[i]);
	return copy;
}
