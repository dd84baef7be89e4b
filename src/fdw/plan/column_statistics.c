/*
 * column_statistics.c
 *		What a sample of pieces says of one column, in the terms of pg_statistic.
 *
 * ANALYZE's own formulas are for rows that are drawn one by one.  Neighbours in a file tend to share
 * their keys, as the lines of an order do, and those formulas would take each such key for a common
 * one.  So what is counted here is a value's visits: rows close together are one.
 */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_statistic.h"
#include "catalog/pg_type_d.h"
#include "common/hashfn.h"
#include "utils/array.h"
#include "utils/datum.h"
#include "utils/rel.h"
#include "utils/sortsupport.h"
#include "utils/typcache.h"

#include "fdw/plan/column_statistics.h"

/* A value that comes again within so many rows is still on the same visit. */
#define VISIT_REACH 32

/* The length of both lists, as ANALYZE makes them by default. */
#define LIST_LENGTH 100

/* How many values are sorted for a histogram.  Those passed by reference are slow to compare. */
#define SORTED_WORDS 1024
#define SORTED_OTHERS 256

#define MAX_LISTED_WIDTH 256

/* So few rows with values of their own are no sign of many more like them. */
#define FEW_ROWS 8

#define SORTED_CORRELATION 0.7

typedef struct DistinctValue
{
	uint32 hash;
	int16 first_row;
	int16 last_row;
	int16 rows;
	int16 visits;
	bool is_common;
} DistinctValue;

typedef struct Census
{
	const RowSample *sample;
	const SampleColumn *column;
	TypeCacheEntry *type;
	double table_rows;
	int rows; /* that are not NULL */
	double bytes;
	DistinctValue values[MAX_SAMPLE_ROWS];
	int value_count;
	int16 value_of[MAX_SAMPLE_ROWS]; /* by row; -1 for NULL */
	double visits_per_row;

	/* The row of pg_statistic */
	Datum fields[Natts_pg_statistic];
	bool nulls[Natts_pg_statistic];
	int slot_count;
} Census;

typedef struct PlacedValue
{
	Datum value;
	int place; /* among those that are sorted, in the order of the files */
} PlacedValue;

/* slots is a hash table of places in census->values, plus one. */
static int
find_value(Census *census, int16 *slots, Datum datum)
{
	const TypeCacheEntry *type = census->type;
	uint32 hash = type->typbyval ? murmurhash32((uint32) (datum ^ (datum >> 32) * 0x9E3779B1))
								 : datum_image_hash(datum, false, type->typlen);
	uint32 slot = hash % (2 * MAX_SAMPLE_ROWS);

	while (slots[slot] != 0 && census->values[slots[slot] - 1].hash != hash)
		slot = (slot + 1) % (2 * MAX_SAMPLE_ROWS);
	if (slots[slot] == 0)
	{
		census->values[census->value_count] = (DistinctValue){.hash = hash, .last_row = -1};
		slots[slot] = (int16) ++census->value_count;
	}
	return slots[slot] - 1;
}

static void
count_values(Census *census)
{
	int16 slots[2 * MAX_SAMPLE_ROWS] = {0};
	int piece_start = 0;
	int inner_rows = 0;
	int inner_visits = 0;
	int visits = 0;

	for (int row = 0; row < census->sample->row_count; row++)
	{
		Datum datum = census->column->values[row];
		DistinctValue *value;
		bool is_inner;
		bool is_visit;

		if (census->sample->starts_piece[row])
			piece_start = row;
		is_inner = row - piece_start >= VISIT_REACH;
		inner_rows += is_inner;
		census->value_of[row] = -1;
		if (census->column->nulls[row])
			continue;

		census->value_of[row] = (int16) find_value(census, slots, datum);
		value = &census->values[census->value_of[row]];
		is_visit = value->last_row < Max(piece_start, row - VISIT_REACH);
		if (value->rows == 0)
			value->first_row = (int16) row;
		value->last_row = (int16) row;
		value->rows++;
		value->visits += is_visit;
		visits += is_visit;
		inner_visits += is_visit && is_inner;
		census->rows++;
		census->bytes +=
			census->type->typlen > 0 ? census->type->typlen : VARSIZE_ANY_EXHDR(datum) + 1;
	}

	/* At a piece's start every value seems new, though its visit may have begun long before. */
	census->visits_per_row = inner_rows >= census->sample->row_count / 4 && inner_rows > 0
								 ? Max(inner_visits, 0.5) / inner_rows
								 : (double) visits / census->sample->row_count;
}

/* Chao and Lin's estimator, over visits: the values seen once and twice tell of those never seen. */
static double
estimate_distinct(const Census *census)
{
	double once = 0;
	double twice = 0;
	double visits = 0;
	int rows_of_once = 0;
	double share;

	for (int i = 0; i < census->value_count; i++)
	{
		const DistinctValue *value = &census->values[i];

		visits += value->visits;
		twice += value->visits == 2;

		/* A value that is on one visit for most of the sample is not a rare one. */
		if (value->visits == 1 &&
			value->last_row - value->first_row < census->sample->row_count / 2)
		{
			once++;
			rows_of_once += value->rows;
		}
	}
	share = visits / (census->visits_per_row * census->table_rows);
	if (census->sample->is_whole || share >= 1 || rows_of_once < FEW_ROWS)
		return census->value_count;
	return census->value_count + once * once / (2 * twice + once * share / (1 - share));
}

/* Integers and dates have no more values than their range holds. */
static double
count_range(const Census *census)
{
	Oid type = census->column->type;
	double least = HUGE_VAL;
	double most = -HUGE_VAL;

	if (type != INT2OID && type != INT4OID && type != INT8OID && type != DATEOID)
		return HUGE_VAL;
	for (int row = 0; row < census->sample->row_count; row++)
	{
		Datum datum = census->column->values[row];
		double value = type == INT8OID ? (double) DatumGetInt64(datum) : DatumGetInt32(datum);

		if (census->column->nulls[row])
			continue;
		least = Min(least, value);
		most = Max(most, value);
	}
	return Max(most - least + 1, census->value_count);
}

/* shares is NULL for a histogram. */
static void
add_slot(Census *census, int16 kind, Oid operator, Oid collation, Datum *values, Datum *shares,
		 int count)
{
	const TypeCacheEntry *type = census->type;
	int slot = census->slot_count++;

	census->fields[Anum_pg_statistic_stakind1 - 1 + slot] = Int16GetDatum(kind);
	census->fields[Anum_pg_statistic_staop1 - 1 + slot] = ObjectIdGetDatum(operator);
	census->fields[Anum_pg_statistic_stacoll1 - 1 + slot] = ObjectIdGetDatum(collation);
	census->fields[Anum_pg_statistic_stavalues1 - 1 + slot] = PointerGetDatum(construct_array(
		values, count, type->type_id, type->typlen, type->typbyval, type->typalign));
	census->nulls[Anum_pg_statistic_stavalues1 - 1 + slot] = false;
	if (shares == NULL)
		return;
	census->fields[Anum_pg_statistic_stanumbers1 - 1 + slot] = PointerGetDatum(
		construct_array(shares, count, FLOAT4OID, sizeof(float4), true, TYPALIGN_INT));
	census->nulls[Anum_pg_statistic_stanumbers1 - 1 + slot] = false;
}

static int
compare_rows_descending(const void *left, const void *right)
{
	const DistinctValue *a = *(DistinctValue *const *) left;
	const DistinctValue *b = *(DistinctValue *const *) right;

	return a->rows != b->rows ? b->rows - a->rows : a->last_row - b->last_row;
}

/* All the values if they are few; else those that come more often than chance explains. */
static void
add_common_values(Census *census, double distinct, Oid collation)
{
	DistinctValue **common = palloc(census->value_count * sizeof(DistinctValue *));
	double usual = census->rows / distinct;
	Datum values[LIST_LENGTH];
	Datum shares[LIST_LENGTH];
	int count = 0;

	for (int i = 0; i < census->value_count; i++)
	{
		DistinctValue *value = &census->values[i];

		if (distinct <= Min(census->value_count + 1, LIST_LENGTH) ||
			(value->visits >= 3 && value->rows > usual + 4 * sqrt(usual) + 2))
			common[count++] = value;
	}
	qsort(common, count, sizeof(DistinctValue *), compare_rows_descending);
	count = Min(count, LIST_LENGTH);
	for (int i = 0; i < count; i++)
	{
		/* A row's worth is left over for the values that the sample has missed. */
		int rows = census->sample->row_count + !census->sample->is_whole;

		common[i]->is_common = true;
		values[i] = census->column->values[common[i]->last_row];
		shares[i] = Float4GetDatum((float4) common[i]->rows / (float4) rows);
	}
	if (count > 0)
		add_slot(census, STATISTIC_KIND_MCV, census->type->eq_opr, collation, values, shares,
				 count);
}

static int
compare_placed(const void *left, const void *right, void *order)
{
	const PlacedValue *a = left;
	const PlacedValue *b = right;
	int result = ApplySortComparator(a->value, false, b->value, false, order);

	return result != 0 ? result : a->place - b->place;
}

/* Evenly spaced ones of the values that are not common, the first and the last among them. */
static PlacedValue *
sort_some_values(const Census *census, Oid collation, int *count)
{
	PlacedValue *values = palloc(census->rows * sizeof(PlacedValue));
	SortSupportData order = {.ssup_cxt = CurrentMemoryContext, .ssup_collation = collation};
	int total = 0;

	for (int row = 0; row < census->sample->row_count; row++)
	{
		if (census->value_of[row] >= 0 && !census->values[census->value_of[row]].is_common)
			values[total++].value = census->column->values[row];
	}
	*count = Min(total, census->type->typbyval ? SORTED_WORDS : SORTED_OTHERS);
	for (int i = 0; i < *count; i++)
		values[i] = (PlacedValue){values[i * (total - 1) / Max(*count - 1, 1)].value, i};
	PrepareSortSupportFromOrderingOp(census->type->lt_opr, &order);
	qsort_arg(values, *count, sizeof(PlacedValue), compare_placed, &order);
	return values;
}

static void
add_histogram(Census *census, Oid collation)
{
	int count;
	PlacedValue *sorted = sort_some_values(census, collation, &count);
	Datum bounds[LIST_LENGTH + 1];
	int bound_count = Min(count, LIST_LENGTH + 1);

	if (count < 2)
		return;
	for (int i = 0; i < bound_count; i++)
		bounds[i] = sorted[i * (count - 1) / (bound_count - 1)].value;
	add_slot(census, STATISTIC_KIND_HISTOGRAM, census->type->lt_opr, collation, bounds, NULL,
			 bound_count);
}

/* By Spearman's correlation of values with places.  A constant column counts as sorted. */
static bool
looks_sorted(const Census *census, Oid collation)
{
	int count;
	PlacedValue *sorted = sort_some_values(census, collation, &count);
	double squares = 0;

	for (int i = 0; i < count; i++)
		squares += pow(sorted[i].place - i, 2);
	return count < 2 || fabs(1 - 6 * squares / (pow(count, 3) - count)) > SORTED_CORRELATION;
}

static HeapTuple
form_row(Datum *fields, bool *nulls)
{
	Relation catalog = table_open(StatisticRelationId, AccessShareLock);
	HeapTuple tuple = heap_form_tuple(RelationGetDescr(catalog), fields, nulls);

	table_close(catalog, AccessShareLock);
	return tuple;
}

static void
empty_slots(bool *nulls)
{
	memset(&nulls[Anum_pg_statistic_stanumbers1 - 1], true, 2 * STATISTIC_NUM_SLOTS);
}

HeapTuple
distinct_count_statistics(double count)
{
	Datum fields[Natts_pg_statistic] = {0};
	bool nulls[Natts_pg_statistic] = {0};

	empty_slots(nulls);
	fields[Anum_pg_statistic_stadistinct - 1] = Float4GetDatum((float4) count);
	return form_row(fields, nulls);
}

HeapTuple
column_statistics(const RowSample *sample, int column, Oid collation, double table_rows)
{
	Census *census = palloc0(sizeof(Census));
	Datum *fields = census->fields;
	HeapTuple tuple;
	double distinct;
	double width;

	census->sample = sample;
	census->column = &sample->columns[column];
	census->type = lookup_type_cache(census->column->type, TYPECACHE_EQ_OPR | TYPECACHE_LT_OPR);
	census->table_rows = table_rows;
	empty_slots(census->nulls);
	count_values(census);
	distinct = estimate_distinct(census);
	width = census->bytes / Max(census->rows, 1);

	/* The head of a sorted column says nothing of the values that follow. */
	if (census->rows > 0 && width <= MAX_LISTED_WIDTH &&
		(sample->is_spread || !looks_sorted(census, collation)))
	{
		distinct = Min(distinct, count_range(census));
		add_common_values(census, distinct, collation);
		add_histogram(census, collation);
	}

	fields[Anum_pg_statistic_stanullfrac - 1] =
		Float4GetDatum((float4) (sample->row_count - census->rows) /
					   (float4) (sample->row_count + !sample->is_whole));
	fields[Anum_pg_statistic_stawidth - 1] = Int32GetDatum((int32) ceil(width));
	fields[Anum_pg_statistic_stadistinct - 1] =
		Float4GetDatum((float4) rint(Min(distinct, table_rows)));
	tuple = form_row(fields, census->nulls);
	pfree(census);
	return tuple;
}
