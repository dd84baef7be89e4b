/*
 * costs.c
 *		Row counts and reading costs, from the sizes of files.
 *
 * Costs are scaled by measured times, with cpu_tuple_cost standing for the 30 ns or so that the
 * executor spends on a row.  Inflating them would make the planner start workers, and the JIT
 * compiler, for scans that are over before either is ready.
 */
#include "postgres.h"

#include <math.h>

#include "access/table.h"
#include "catalog/pg_type_d.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "fdw/plan/costs.h"
#include "files/pattern.h"
#include "scan/reader.h"
#include "scan/work.h"
#include "stream/stream.h"

#define ASSUMED_COMPRESSION_RATIO 4
#define UNKNOWN_FILE_SIZE (1024 * 1024)

/* In units of seq_page_cost: for a page of text, and for a file. */
#define SPLIT_PAGE_COST 0.25
#define DECOMPRESS_PAGE_COST 3.0
#define OPEN_FILE_COST 4.0

/* In units of parallel_setup_cost: for a millisecond of waiting. */
#define MILLISECOND_COST 0.2

/* A little more than the server expects one worker to take off its leader. */
#define SHARE_OF_A_WORKER 0.45

/* A worker has to connect, and to fetch the head of a file that it shares. */
#define WORKER_FIRST_WAITS 2

typedef struct KnownEstimate
{
	Oid table_id;
	ReadEstimate read;
} KnownEstimate;

/* The statement that was planned last, and its KnownEstimates, which live as long as it does. */
static PlannerGlobal *known_planning = NULL;
static List *known_estimates = NIL;

/* The bytes that a value of this type usually takes in a file, with its separator. */
static int
typical_field_width(Oid type)
{
	switch (getBaseType(type))
	{
		case BOOLOID:
		case INT2OID:
			return 4;
		case INT4OID:
			return 6;
		case INT8OID:
		case FLOAT4OID:
		case FLOAT8OID:
		case NUMERICOID:
			return 8;
		case DATEOID:
			return 11;
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			return 20;
		case UUIDOID:
			return 37;
		default:
			return 14;
	}
}

static int
typical_record_width(TupleDesc desc, const Settings *settings)
{
	int width = 1;

	for (int i = 0; i < desc->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(desc, i);

		if (!attribute->attisdropped &&
			column_role_of(settings, NameStr(attribute->attname)) == COLUMN_DATA)
			width += typical_field_width(attribute->atttypid);
	}
	return width;
}

/*
 * A serial scan asks a remote store far ahead.  The processes of a parallel one don't know their
 * next piece of work, and wait for each; at least two do so at once.
 */
static Cost
remote_sharing_cost(SizeEstimate size, bool compressed)
{
	double claims = compressed || size.files >= MAX_SHARED_FILES
						? Min(size.files, MIN_RUNS)
						: size.bytes / ((double) scan_work_unit_size * REMOTE_UNIT_FACTOR);

	return parallel_setup_cost * MILLISECOND_COST * (size.latency_ms + 1) *
		   (WORKER_FIRST_WAITS + claims / 2);
}

/* Among how many processes the files can be shared.  An archive is taken to have enough members. */
static double
count_pieces(const Settings *settings, SizeEstimate size)
{
	const char *path = size.sample_path ? size.sample_path : settings->path;
	Packing packing = packing_of_path(settings, path);

	if (size.files == 1 && work_may_share_compressed(settings, path))
		return COMPRESSED_FILE_SHARERS;
	if (packing.codec != COMPRESSION_NONE ||
		(packing.container != CONTAINER_NONE && path_kind(settings->path) != PATH_LOCAL))
		return size.files;
	return HUGE_VAL;
}

static ReadEstimate
estimate_from_size(TupleDesc desc, const Settings *settings, SizeEstimate size)
{
	bool compressed =
		stream_is_compressed(settings, size.sample_path ? size.sample_path : settings->path);
	double text_bytes = size.bytes * (compressed ? ASSUMED_COMPRESSION_RATIO : 1);
	double page_cost = SPLIT_PAGE_COST + (compressed ? DECOMPRESS_PAGE_COST : 0);
	ReadEstimate read = {.files = size.files,
						 .bytes = size.bytes,
						 .is_local =
							 size.sample_path != NULL && path_kind(settings->path) == PATH_LOCAL,
						 .sample_path = size.sample_path,
						 .digest = size.digest};

	read.pages = (BlockNumber) Max(1, Min(ceil(size.bytes / BLCKSZ), PG_INT32_MAX));
	read.records = clamp_row_est(text_bytes / typical_record_width(desc, settings));

	read.pieces = count_pieces(settings, size);
	read.startup_cost = seq_page_cost * OPEN_FILE_COST;
	read.cost =
		seq_page_cost * (OPEN_FILE_COST * Max(0, size.files - 1) + page_cost * text_bytes / BLCKSZ);
	if (path_kind(settings->path) != PATH_LOCAL)
		read.sharing_cost = remote_sharing_cost(size, compressed);

	/* Processes that share a compressed file take turns at it, so two save none of that time. */
	else if (read.pieces == COMPRESSED_FILE_SHARERS && size.files == 1)
		read.sharing_cost =
			seq_page_cost * DECOMPRESS_PAGE_COST * text_bytes / BLCKSZ * SHARE_OF_A_WORKER;
	return read;
}

ReadEstimate
estimate_read(Relation relation, Oid user_id)
{
	Form_pg_class statistics = relation->rd_rel;
	const Settings *settings = settings_for_table(RelationGetRelid(relation));
	ReadEstimate read = estimate_from_size(RelationGetDescr(relation), settings,
										   files_estimate(settings, statistics->relowner, user_id));

	/* What ANALYZE found of the rows to a page still holds when files have come or gone. */
	read.is_analyzed = statistics->reltuples > 0 && statistics->relpages > 0;
	if (read.is_analyzed)
		read.records =
			clamp_row_est((double) statistics->reltuples / statistics->relpages * read.pages);
	return read;
}

ReadEstimate
estimate_read_of_call(TupleDesc row_type, const Settings *settings)
{
	Settings *defaults;

	if (settings != NULL)
		return estimate_from_size(row_type, settings,
								  files_estimate(settings, GetUserId(), GetUserId()));
	defaults = settings_from_options(NIL, InvalidOid);
	defaults->path = "/";
	return estimate_from_size(row_type, defaults, (SizeEstimate){1, UNKNOWN_FILE_SIZE});
}

static void
forget_planning(void *planning)
{
	if (known_planning == planning)
		known_planning = NULL;
}

static void
remember_planning(PlannerGlobal *planning)
{
	MemoryContextCallback *callback = palloc(sizeof(MemoryContextCallback));

	*callback = (MemoryContextCallback){.func = forget_planning, .arg = planning};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, callback);
	known_planning = planning;
	known_estimates = NIL;
}

ReadEstimate
estimate_read_once(PlannerGlobal *planning, Oid table_id, Oid user_id)
{
	KnownEstimate *known;
	Relation relation;
	ListCell *cell;

	if (known_planning != planning)
		remember_planning(planning);
	foreach (cell, known_estimates)
	{
		known = lfirst(cell);
		if (known->table_id == table_id)
			return known->read;
	}

	known = palloc(sizeof(KnownEstimate));
	relation = table_open(table_id, NoLock);
	*known = (KnownEstimate){table_id, estimate_read(relation, user_id)};
	table_close(relation, NoLock);
	known_estimates = lappend(known_estimates, known);
	return known->read;
}
