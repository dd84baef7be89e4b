/*
 * percentiles.c
 *		The measures that find a percentile, without sorting and in bounded memory.
 *
 * Until all rows of a group have met, its values are only gathered.  They are given on as one row: the
 * first value, and in a second column all the others, so that a key is spooled and looked up once.
 *
 * Then the first pass over the rows counts each group's values, and finds their range.  If the values in
 * the range fit the group's share of memory, the next pass collects them, and the one sought is
 * selected.  If not, that pass makes a histogram, whose right bar is the new range.
 */
#include "postgres.h"

#include "common/pg_prng.h"
#include "port/pg_bitutils.h"

#include "compat.h"
#include "query/group/measure.h"
#include "query/sort/ordinal.h"

/* Every group is promised room for this many values or bars. */
#define MIN_WORDS 1024
#define MAX_BARS 16384
#define ALLOCATION_OVERHEAD 32

/* What a group has gathered is copied twice on its way to a file, so it should stay small. */
#define MIN_GATHERED_WORDS 4
#define MAX_GATHERED_WORDS 16384

typedef enum SearchPass
{
	PASS_COUNT, /* and while values are gathered */
	PASS_HISTOGRAM,
	PASS_COLLECT,
	PASS_DONE
} SearchPass;

/*
 * Values are ordinals.  While they are gathered, low is the first, and words is a bytea with the others
 * from its second word on.  When it is done, low and above are the value at the rank, and the next.
 */
typedef struct Percentile
{
	uint64 low; /* the range, with both its ends */
	uint64 high;
	uint64 above;  /* the least value beyond it, as the last pass finds */
	int64 count;   /* of all values */
	int64 rank;    /* of the one sought, from 0 and within the range */
	int64 filled;  /* words */
	uint64 *words; /* bars or values; NULL to collect in a range of one value */
	int shift;     /* from a value's distance from low to its bar */
	SearchPass pass;
} Percentile;

static pg_noinline uint64 *
make_room(Measure *measure, uint64 *words, int64 count)
{
	if (count >= MAX_GATHERED_WORDS)
		measure->promised_size = MEASURE_IS_FULL;
	if (words == NULL)
		return MemoryContextAlloc(measure->context, MIN_GATHERED_WORDS * sizeof(uint64));
	return count < MIN_GATHERED_WORDS ? words : repalloc(words, 2 * count * sizeof(uint64));
}

static inline void
gather_value(Measure *measure, Percentile *search, uint64 value)
{
	int64 place = search->count++;

	if (place == 0)
	{
		search->low = value;
		return;
	}
	if (unlikely((place & (place - 1)) == 0))
		search->words = make_room(measure, search->words, place);
	search->words[place] = value;
}

static pg_attribute_always_inline void
search_value(Measure *measure, Percentile *search, uint64 value)
{
	bool is_inside = value - search->low <= search->high - search->low;

	if (search->pass == PASS_COUNT)
	{
		search->low = search->count == 0 ? value : Min(search->low, value);
		search->high = Max(search->high, value);
		if (search->count < MIN_WORDS)
			measure->promised_size += sizeof(uint64) + (search->count == 0) * ALLOCATION_OVERHEAD;
		search->count++;
		measure->value_count++;
	}
	else if (search->pass == PASS_HISTOGRAM && is_inside)
		search->words[(value - search->low) >> search->shift]++;
	else if (search->pass == PASS_COLLECT)
	{
		search->above = Min(search->above, value > search->high ? value : PG_UINT64_MAX);
		if (is_inside && search->words != NULL)
			search->words[search->filled] = value;
		search->filled += is_inside;
	}
}

/* It works on copies, which stay in registers. */
static pg_noinline Percentile
search_gathered(Measure *measure, Percentile search, Datum gathered)
{
	const uint64 *words = (const uint64 *) DatumGetPointer(gathered);
	Measure tally = {.value_count = measure->value_count, .promised_size = measure->promised_size};

	for (Size i = 1, count = VARSIZE(words) / sizeof(uint64); i < count; i++)
		search_value(&tally, &search, words[i]);
	measure->value_count = tally.value_count;
	measure->promised_size = tally.promised_size;
	return search;
}

static inline void
percentile_step(Measure *measure, void *state, const ValueVector *values, int row)
{
	Percentile *search = state;
	uint64 value = (values->kind == VECTOR_FLOAT ? ordinal_of_float(values->floats[row])
												 : ordinal_of_integer(values->integers[row])) ^
				   -(uint64) measure->is_descending;

	if (!measure->has_all_rows)
	{
		Assert(values[1].nulls[row]);
		gather_value(measure, search, value);
		return;
	}
	search_value(measure, search, value);
	if (!values[1].nulls[row])
		*search = search_gathered(measure, *search, values[1].datums[row]);
}

/* Moves the values up to a bound to the front, without a branch.  Returns how many they are. */
static int64
partition_values(uint64 *values, int64 count, uint64 bound)
{
	int64 front = 0;

	for (int64 i = 0; i < count; i++)
	{
		uint64 value = values[i];

		values[i] = values[front];
		values[front] = value;
		front += value <= bound;
	}
	return front;
}

/* Sets low to the value at the rank, and above to the next, if that is among them too. */
static void
select_values(Percentile *search)
{
	uint64 *values = search->words;
	int64 count = search->filled;
	int64 rank = search->rank;

	for (;;)
	{
		uint64 pivot = values[pg_prng_uint64_range(&pg_global_prng_state, 0, count - 1)];
		int64 up_to = partition_values(values, count, pivot);
		int64 below;

		if (rank >= up_to)
		{
			values += up_to;
			count -= up_to;
			rank -= up_to;
			continue;
		}
		below = pivot == 0 ? 0 : partition_values(values, up_to, pivot - 1);
		if (rank < below)
		{
			search->above = pivot;
			count = below;
			continue;
		}
		search->low = pivot;
		if (rank + 1 < up_to)
			search->above = pivot;
		for (int64 i = up_to; i < count; i++)
			search->above = Min(search->above, values[i]);
		return;
	}
}

/* Narrows the range to the bar with the rank.  Returns how many values it has. */
static int64
choose_bar(Percentile *search)
{
	uint64 bar = 0;

	for (; (uint64) search->rank >= search->words[bar]; bar++)
		search->rank -= (int64) search->words[bar];
	search->low += bar << search->shift;
	search->high =
		search->low + Min(search->high - search->low, (UINT64CONST(1) << search->shift) - 1);
	return (int64) search->words[bar];
}

static void
start_pass(Measure *measure, Percentile *search, int64 inside, Size memory)
{
	double share = (double) search->count / (double) measure->value_count;
	int64 room = Max((int64) (share * (double) memory / sizeof(uint64)), MIN_WORDS);
	uint64 span = search->high - search->low;

	if (span == 0 || inside <= room)
	{
		search->pass = PASS_COLLECT;
		search->above = PG_UINT64_MAX;
		if (span > 0)
			search->words = MemoryContextAllocHuge(measure->context, inside * sizeof(uint64));
		return;
	}
	search->pass = PASS_HISTOGRAM;
	search->shift =
		Max(pg_leftmost_one_pos64(span) + 1 - pg_leftmost_one_pos64(Min(room, MAX_BARS)), 0);
	search->words =
		MemoryContextAllocZero(measure->context, ((span >> search->shift) + 1) * sizeof(uint64));
}

static double
continuous_rank(const Measure *measure, int64 count)
{
	return measure->fraction * (double) (count - 1);
}

static bool
end_pass(Measure *measure, void *state, Size memory)
{
	Percentile *search = state;
	int64 inside = search->count;

	if (search->count == 0 || search->pass == PASS_DONE)
		return false;
	if (search->pass == PASS_COUNT)
		search->rank = measure->methods == &continuous_percentile_measure
						   ? (int64) floor(continuous_rank(measure, search->count))
						   : Max((int64) ceil(measure->fraction * (double) search->count) - 1, 0);
	else if (search->pass == PASS_HISTOGRAM)
		inside = choose_bar(search);
	else if (search->words != NULL)
		select_values(search);
	else if (search->rank + 1 < search->filled)
		search->above = search->low;

	if (search->words != NULL)
		pfree(search->words);
	search->words = NULL;
	if (search->pass == PASS_COLLECT)
		search->pass = PASS_DONE;
	else
		start_pass(measure, search, inside, memory);
	return search->pass != PASS_DONE;
}

static inline void
percentile_emit_step(const Measure *measure, const void *state, ValueVector *const *out, int row)
{
	const Percentile *search = state;
	uint64 flip = -(uint64) measure->is_descending;
	double rank = continuous_rank(measure, search->count);
	double value = float_of_ordinal(search->low ^ flip);

	if (search->words != NULL)
		SET_VARSIZE(search->words, search->count * sizeof(uint64));
	vector_store(out[1], row, PointerGetDatum(search->words), search->words == NULL);
	if (search->count == 0)
		emit_word(*out, row, false, 0);
	else if ((*out)->kind != VECTOR_FLOAT)
		emit_word(*out, row, true, integer_of_ordinal(search->low ^ flip));
	else if (search->pass != PASS_DONE || measure->methods == &discrete_percentile_measure ||
			 rank == floor(rank))
		emit_float(*out, row, true, value);
	else
		emit_float(*out, row, true,
				   value + (rank - floor(rank)) * (float_of_ordinal(search->above ^ flip) - value));
}

DEFINE_ADD(add_values, Percentile, 2, percentile_step)
DEFINE_EMIT(emit_percentiles, percentile_emit_step)

const MeasureMethods continuous_percentile_measure = {sizeof(Percentile), 2, add_values,
													  emit_percentiles, end_pass};
const MeasureMethods discrete_percentile_measure = {sizeof(Percentile), 2, add_values,
													emit_percentiles, end_pass};
