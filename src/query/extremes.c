/*
 * extremes.c
 *		Accumulators whose state is one value of the argument's type: min, max and their like.
 *
 * Of equal values (0 and -0, 1.0 and 1.00) the server's min and max keep the last, and so do these.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/float.h"
#include "utils/varlena.h"

#include "compat.h"
#include "query/accumulators.h"
#include "query/arithmetic.h"
#include "query/text_words.h"

/* A value as a vector holds it. */
typedef struct KeptNumber
{
	union
	{
		int64 integer;
		double real;
		Datum boxed;
	};
	uint8 scale;
	bool has_value;
} KeptNumber;

typedef struct KeptText
{
	char *text; /* NULL until there is a value */
	uint64 prefix;
	uint32 len;
	uint32 capacity;
} KeptText;

typedef struct KeptDatum
{
	Datum value;
	bool has_value;
	bool has_row;
} KeptDatum;

static Datum
copy_for_state(const Accumulator *accumulator, Datum value)
{
	MemoryContext caller = MemoryContextSwitchTo(accumulator->context);

	value = datumCopy(value, accumulator->by_value, accumulator->type_length);
	MemoryContextSwitchTo(caller);
	return value;
}

static pg_attribute_always_inline void
keep_integer(KeptNumber *kept, int64 value, bool greatest)
{
	int64 rival = kept->has_value ? kept->integer : value;

	kept->integer = greatest ? Max(rival, value) : Min(rival, value);
	kept->has_value = true;
}

static inline void
integer_min_step(Accumulator *accumulator, void *state, const ValueVector *values, int row)
{
	keep_integer(state, values->integers[row], false);
}

static inline void
integer_max_step(Accumulator *accumulator, void *state, const ValueVector *values, int row)
{
	keep_integer(state, values->integers[row], true);
}

static inline void
float_min_step(Accumulator *accumulator, void *state, const ValueVector *values, int row)
{
	KeptNumber *kept = state;

	if (unlikely(!kept->has_value || !float8_lt(kept->real, values->floats[row])))
		*kept = (KeptNumber){.real = values->floats[row], .has_value = true};
}

static inline void
float_max_step(Accumulator *accumulator, void *state, const ValueVector *values, int row)
{
	KeptNumber *kept = state;

	if (unlikely(!kept->has_value || !float8_gt(kept->real, values->floats[row])))
		*kept = (KeptNumber){.real = values->floats[row], .has_value = true};
}

static Datum
number_datum(Oid type, KeptNumber number)
{
	ValueVector one_value = {.kind = vector_kind_of(type),
							 .type = type,
							 .integers = &number.integer,
							 .scales = &number.scale};

	return vector_datum(&one_value, 0);
}

/* The winner of two numerics, of which one or both are boxed. */
static pg_noinline KeptNumber
choose_boxed(Accumulator *accumulator, KeptNumber kept, KeptNumber value)
{
	if (kept.has_value)
	{
		Datum before = number_datum(accumulator->type, kept);

		if (FunctionCall2(&accumulator->transition, before,
						  number_datum(accumulator->type, value)) == before)
			return kept;
		if (kept.scale == SCALE_BOXED)
			pfree(DatumGetPointer(kept.boxed));
	}
	if (value.scale == SCALE_BOXED)
		value.boxed = copy_for_state(accumulator, value.boxed);
	return value;
}

static pg_attribute_always_inline void
keep_decimal(Accumulator *accumulator, KeptNumber *kept, const ValueVector *values, int row,
			 bool greatest)
{
	KeptNumber value = {
		.integer = values->integers[row], .scale = values->scales[row], .has_value = true};

	if (unlikely((kept->scale | value.scale) == SCALE_BOXED))
		*kept = choose_boxed(accumulator, *kept, value);
	else
	{
		int128 lead = (int128) kept->integer * ten_to_the(value.scale) -
					  (int128) value.integer * ten_to_the(kept->scale);

		if (unlikely(!kept->has_value || (greatest ? lead <= 0 : lead >= 0)))
			*kept = value;
	}
}

static inline void
numeric_min_step(Accumulator *accumulator, void *state, const ValueVector *values, int row)
{
	keep_decimal(accumulator, state, values, row, false);
}

static inline void
numeric_max_step(Accumulator *accumulator, void *state, const ValueVector *values, int row)
{
	keep_decimal(accumulator, state, values, row, true);
}

static Datum
number_emit(const Accumulator *accumulator, const void *state, bool *isnull)
{
	const KeptNumber *kept = state;

	*isnull = !kept->has_value;
	return *isnull ? (Datum) 0 : number_datum(accumulator->type, *kept);
}

/* Compares in full, and keeps the value if it wins. */
static pg_noinline void
challenge_text(Accumulator *accumulator, KeptText *kept, CsvField value, bool greatest)
{
	if (kept->text)
	{
		int order;

		if (value.len == kept->len && memcmp(value.text, kept->text, value.len) == 0)
			return;
		order = varstr_cmp(kept->text, (int) kept->len, value.text, (int) value.len,
						   accumulator->collation);
		if (greatest ? order > 0 : order < 0)
			return;
	}
	if (kept->text == NULL || value.len > kept->capacity)
	{
		if (kept->text)
			pfree(kept->text);
		kept->capacity = MAXALIGN(value.len);
		kept->text = MemoryContextAlloc(accumulator->context, kept->capacity);
	}
	memcpy(kept->text, value.text, value.len);
	kept->len = value.len;
	kept->prefix = text_prefix(value.text, value.len);
}

/* Under the C collation, the first eight bytes dismiss nearly every value. */
static pg_attribute_always_inline void
keep_text(Accumulator *accumulator, KeptText *kept, CsvField value, bool greatest)
{
	uint64 prefix = text_prefix(value.text, value.len);

	if (likely(kept->text != NULL))
	{
		bool loses = accumulator->orders_by_bytes &
					 (greatest ? prefix < kept->prefix : prefix > kept->prefix);
		bool repeats =
			(prefix == kept->prefix) & (value.len == kept->len) & (value.len <= sizeof(prefix));

		if (likely(loses | repeats))
			return;
	}
	challenge_text(accumulator, kept, value, greatest);
}

static inline void
text_min_step(Accumulator *accumulator, void *state, const ValueVector *values, int row)
{
	keep_text(accumulator, state, values->texts[row], false);
}

static inline void
text_max_step(Accumulator *accumulator, void *state, const ValueVector *values, int row)
{
	keep_text(accumulator, state, values->texts[row], true);
}

/*
 * Leaves out most of the rows whose text comes again later in their group.  Finding them takes a
 * small part of the time that a collation takes to compare them.
 */
static void
drop_repeated_texts(const AccumulatorInput *input, Selection *remaining)
{
	const CsvField *texts = input->values.texts;
	uint16 seen[MAX_BATCH_ROWS] = {0}; /* by hash, a row plus one */
	int first = MAX_BATCH_ROWS;

	for (int i = input->rows->count - 1; i >= 0; i--)
	{
		int row = input->rows->rows[i];
		CsvField value = texts[row];
		uint64 sample = load_text_word(value.text, value.len) + value.len +
						(input->states ? (uintptr_t) input->states[row] : 0);
		uint16 *slot = &seen[murmurhash32((uint32) (sample ^ sample >> 29)) % lengthof(seen)];
		int other = *slot - 1;

		if (other >= 0 && texts[other].len == value.len &&
			(input->states == NULL || input->states[other] == input->states[row]) &&
			memcmp(texts[other].text, value.text, value.len) == 0)
			continue;
		*slot = row + 1;
		remaining->rows[--first] = row;
	}
	remaining->count = MAX_BATCH_ROWS - first;
	memmove(remaining->rows, remaining->rows + first, remaining->count * sizeof(uint16));
}

static pg_attribute_always_inline void
add_texts(Accumulator *accumulator, AccumulatorInput input, AccumulatorStep step)
{
	Selection remaining;

	if (!accumulator->orders_by_bytes)
	{
		drop_repeated_texts(&input, &remaining);
		input.rows = &remaining;
	}
	accumulate(accumulator, &input, sizeof(KeptText), step);
}

static void
text_min_add(Accumulator *accumulator, const AccumulatorInput *input)
{
	add_texts(accumulator, *input, text_min_step);
}

static void
text_max_add(Accumulator *accumulator, const AccumulatorInput *input)
{
	add_texts(accumulator, *input, text_max_step);
}

static Datum
text_emit(const Accumulator *accumulator, const void *state, bool *isnull)
{
	const KeptText *kept = state;

	*isnull = kept->text == NULL;
	return *isnull ? (Datum) 0
				   : PointerGetDatum(cstring_to_text_with_len(kept->text, (int) kept->len));
}

/* Calls the aggregate's own strict transition function, starting from the first value. */
static inline void
reduce_step(Accumulator *accumulator, void *state, const ValueVector *values, int row)
{
	KeptDatum *kept = state;
	Datum value = vector_datum(values, row);
	Datum before = kept->value;

	if (kept->has_value)
	{
		value = FunctionCall2Coll(&accumulator->transition, accumulator->collation, before, value);
		if (value == before)
			return;
	}
	kept->value = copy_for_state(accumulator, value);
	if (kept->has_value && !accumulator->by_value)
		pfree(DatumGetPointer(before));
	kept->has_value = true;
}

static inline void
first_step(Accumulator *accumulator, void *state, const ValueVector *values, int row)
{
	KeptDatum *kept = state;

	if (likely(kept->has_row))
		return;
	kept->has_row = true;
	kept->has_value = !(values->has_nulls && values->nulls[row]);
	if (kept->has_value)
		kept->value = copy_for_state(accumulator, vector_datum(values, row));
}

static Datum
datum_emit(const Accumulator *accumulator, const void *state, bool *isnull)
{
	const KeptDatum *kept = state;

	*isnull = !kept->has_value;
	return kept->value;
}

DEFINE_ACCUMULATOR(integer_min_methods, KeptNumber, integer_min_step, number_emit);
DEFINE_ACCUMULATOR(integer_max_methods, KeptNumber, integer_max_step, number_emit);
DEFINE_ACCUMULATOR(float_min_methods, KeptNumber, float_min_step, number_emit);
DEFINE_ACCUMULATOR(float_max_methods, KeptNumber, float_max_step, number_emit);
DEFINE_ACCUMULATOR(numeric_min_methods, KeptNumber, numeric_min_step, number_emit);
DEFINE_ACCUMULATOR(numeric_max_methods, KeptNumber, numeric_max_step, number_emit);
const AccumulatorMethods text_min_methods = {sizeof(KeptText), text_min_add, text_emit};
const AccumulatorMethods text_max_methods = {sizeof(KeptText), text_max_add, text_emit};
DEFINE_ACCUMULATOR(reduce_methods, KeptDatum, reduce_step, datum_emit);
DEFINE_ACCUMULATOR(first_methods, KeptDatum, first_step, datum_emit);
