/*
 * extremes.c
 *		The measures whose state is one value of the argument's type: min, max and their like.
 *
 * Of equal values (0 and -0, 1.0 and 1.00) the server's min and max keep the last, and so do these.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "utils/datum.h"
#include "utils/float.h"
#include "utils/varlena.h"

#include "compat.h"
#include "query/group/measure.h"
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
} KeptDatum;

static Datum
copy_for_state(const Measure *measure, Datum value)
{
	MemoryContext caller = MemoryContextSwitchTo(measure->context);

	value = datumCopy(value, measure->by_value, measure->type_length);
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
integer_min_step(Measure *measure, void *state, const ValueVector *values, int row)
{
	keep_integer(state, values->integers[row], false);
}

static inline void
integer_max_step(Measure *measure, void *state, const ValueVector *values, int row)
{
	keep_integer(state, values->integers[row], true);
}

/* Two running results, since each comparison has to wait for the one before it. */
static pg_attribute_always_inline int64
extreme_integer(const int64 *values, const Selection *rows, bool greatest)
{
	int64 even = values[rows->rows[0]];
	int64 odd = even;

#pragma GCC unroll 2
	for (size_t i = rows->count % 2, count = rows->count; i < count; i += 2)
	{
		int64 first = values[rows->rows[i]];
		int64 second = values[rows->rows[i + 1]];

		even = greatest ? Max(even, first) : Min(even, first);
		odd = greatest ? Max(odd, second) : Min(odd, second);
	}
	return greatest ? Max(even, odd) : Min(even, odd);
}

/* For one group, numbers of one scale are ordered as integers, and only their extreme takes a step. */
static pg_attribute_always_inline void
add_exact_numbers(Measure *measure, const MeasureInput *input, bool greatest, MeasureStep step)
{
	const ValueVector *values = input->columns[0];

	if (input->groups || (values->kind == VECTOR_DECIMAL && values->common_scale == SCALE_MIXED))
		add_by_steps(measure, input, sizeof(KeptNumber), 1, step);
	else
	{
		int64 extreme = extreme_integer(values->integers, input->rows, greatest);
		uint8 scale = (uint8) values->common_scale;

		step(measure, input->only_group + measure->offset,
			 &(ValueVector){.integers = &extreme, .scales = &scale}, 0);
	}
}

static void
integer_min_add(Measure *measure, const MeasureInput *input)
{
	add_exact_numbers(measure, input, false, integer_min_step);
}

static void
integer_max_add(Measure *measure, const MeasureInput *input)
{
	add_exact_numbers(measure, input, true, integer_max_step);
}

static inline void
float_min_step(Measure *measure, void *state, const ValueVector *values, int row)
{
	KeptNumber *kept = state;

	if (unlikely(!kept->has_value || !float8_lt(kept->real, values->floats[row])))
		*kept = (KeptNumber){.real = values->floats[row], .has_value = true};
}

static inline void
float_max_step(Measure *measure, void *state, const ValueVector *values, int row)
{
	KeptNumber *kept = state;

	if (unlikely(!kept->has_value || !float8_gt(kept->real, values->floats[row])))
		*kept = (KeptNumber){.real = values->floats[row], .has_value = true};
}

static Datum
numeric_of(KeptNumber number)
{
	ValueVector one_value = {
		.kind = VECTOR_DECIMAL, .integers = &number.integer, .scales = &number.scale};

	return vector_datum(&one_value, 0);
}

/* The winner of two numerics, of which one or both are boxed. */
static pg_noinline KeptNumber
choose_boxed(Measure *measure, KeptNumber kept, KeptNumber value)
{
	if (kept.has_value)
	{
		Datum before = numeric_of(kept);

		if (FunctionCall2(&measure->transition, before, numeric_of(value)) == before)
			return kept;
		if (kept.scale == SCALE_BOXED)
			measure_free(measure, DatumGetPointer(kept.boxed));
	}
	if (value.scale == SCALE_BOXED)
		value.boxed = copy_for_state(measure, value.boxed);
	return value;
}

static pg_attribute_always_inline void
keep_decimal(Measure *measure, KeptNumber *kept, const ValueVector *values, int row, bool greatest)
{
	KeptNumber value = {
		.integer = values->integers[row], .scale = values->scales[row], .has_value = true};

	if (unlikely((kept->scale | value.scale) == SCALE_BOXED))
		*kept = choose_boxed(measure, *kept, value);
	else
	{
		int128 lead = (int128) kept->integer * ten_to_the(value.scale) -
					  (int128) value.integer * ten_to_the(kept->scale);

		if (unlikely(!kept->has_value || (greatest ? lead <= 0 : lead >= 0)))
			*kept = value;
	}
}

static inline void
decimal_min_step(Measure *measure, void *state, const ValueVector *values, int row)
{
	keep_decimal(measure, state, values, row, false);
}

static inline void
decimal_max_step(Measure *measure, void *state, const ValueVector *values, int row)
{
	keep_decimal(measure, state, values, row, true);
}

static void
decimal_min_add(Measure *measure, const MeasureInput *input)
{
	add_exact_numbers(measure, input, false, decimal_min_step);
}

static void
decimal_max_add(Measure *measure, const MeasureInput *input)
{
	add_exact_numbers(measure, input, true, decimal_max_step);
}

static inline void
number_emit_step(const Measure *measure, const void *state, ValueVector *const *out, int row)
{
	const KeptNumber *kept = state;

	emit_word(*out, row, kept->has_value, kept->integer);
	if ((*out)->kind == VECTOR_DECIMAL)
		(*out)->scales[row] = kept->scale;
}

/* Compares in full, and keeps the value if it wins. */
static pg_noinline void
challenge_text(Measure *measure, KeptText *kept, CsvField value, bool greatest)
{
	if (kept->text)
	{
		int order;

		if (value.len == kept->len && memcmp(value.text, kept->text, value.len) == 0)
			return;
		order = varstr_cmp(kept->text, (int) kept->len, value.text, (int) value.len,
						   measure->collation);
		if (greatest ? order > 0 : order < 0)
			return;
	}
	if (kept->text == NULL || value.len > kept->capacity || measure->is_running)
	{
		if (kept->text)
			measure_free(measure, kept->text);
		kept->capacity = MAXALIGN(value.len);
		kept->text = MemoryContextAlloc(measure->context, kept->capacity);
	}
	memcpy(kept->text, value.text, value.len);
	kept->len = value.len;
	kept->prefix = text_prefix(value.text, value.len);
}

/* Under the C collation, the first eight bytes dismiss nearly every value.  It does not branch. */
static pg_attribute_always_inline bool
cannot_win(KeptText kept, CsvField value, bool orders_by_bytes, bool greatest)
{
	uint64 prefix = text_prefix(value.text, value.len);
	bool is_whole = (value.len == kept.len) & (kept.len <= sizeof(prefix));

	return (is_whole & (prefix == kept.prefix)) |
		   (orders_by_bytes & (greatest ? prefix < kept.prefix : prefix > kept.prefix));
}

static pg_attribute_always_inline void
keep_text(Measure *measure, KeptText *kept, CsvField value, bool greatest)
{
	if (unlikely(kept->text == NULL ||
				 !cannot_win(*kept, value, measure->orders_by_bytes, greatest)))
		challenge_text(measure, kept, value, greatest);
}

static inline void
text_min_step(Measure *measure, void *state, const ValueVector *values, int row)
{
	keep_text(measure, state, values->texts[row], false);
}

static inline void
text_max_step(Measure *measure, void *state, const ValueVector *values, int row)
{
	keep_text(measure, state, values->texts[row], true);
}

/*
 * Leaves out most of the rows whose text comes again later in their group.  Finding them takes a
 * small part of the time that a collation takes to compare them.
 */
static void
drop_repeated_texts(const MeasureInput *input, Selection *remaining)
{
	const CsvField *texts = input->columns[0]->texts;
	uint16 seen[MAX_BATCH_ROWS] = {0}; /* by hash, a row plus one */
	int first = MAX_BATCH_ROWS;

	for (int i = input->rows->count - 1; i >= 0; i--)
	{
		int row = input->rows->rows[i];
		CsvField value = texts[row];
		uint64 sample = load_text_word(value.text, value.len) + value.len +
						(input->groups ? (uintptr_t) input->groups[row] : 0);
		uint16 *slot = &seen[murmurhash32((uint32) (sample ^ sample >> 29)) % lengthof(seen)];
		int other = *slot - 1;

		if (other >= 0 && texts[other].len == value.len &&
			(input->groups == NULL || input->groups[other] == input->groups[row]) &&
			memcmp(texts[other].text, value.text, value.len) == 0)
			continue;
		*slot = row + 1;
		remaining->rows[--first] = row;
	}
	remaining->count = MAX_BATCH_ROWS - first;
	memmove(remaining->rows, remaining->rows + first, remaining->count * sizeof(uint16));
}

/* Where few values recur, a branch on each row would often be guessed wrong. */
static pg_attribute_always_inline void
drop_losing_texts(const MeasureInput *input, KeptText kept, bool greatest, Selection *remaining)
{
	const CsvField *texts = input->columns[0]->texts;
	const uint16 *rows = input->rows->rows;
	size_t left = 0;

#pragma GCC unroll 2
	for (size_t i = 0, count = input->rows->count; i < count; i++)
	{
		uint16 row = rows[i];

		remaining->rows[left] = row;
		left += !cannot_win(kept, texts[row], true, greatest);
	}
	remaining->count = (int) left;
}

static pg_attribute_always_inline void
add_texts(Measure *measure, MeasureInput input, bool greatest, MeasureStep step)
{
	const KeptText *only = input.groups ? NULL : (KeptText *) (input.only_group + measure->offset);
	Selection remaining;

	if (!measure->orders_by_bytes && !measure->is_running)
	{
		drop_repeated_texts(&input, &remaining);
		input.rows = &remaining;
	}
	else if (only && only->text)
	{
		drop_losing_texts(&input, *only, greatest, &remaining);
		input.rows = &remaining;
	}
	add_by_steps(measure, &input, sizeof(KeptText), 1, step);
}

static void
text_min_add(Measure *measure, const MeasureInput *input)
{
	add_texts(measure, *input, false, text_min_step);
}

static void
text_max_add(Measure *measure, const MeasureInput *input)
{
	add_texts(measure, *input, true, text_max_step);
}

static inline void
text_emit_step(const Measure *measure, const void *state, ValueVector *const *out, int row)
{
	const KeptText *kept = state;

	(*out)->texts[row] = kept->text ? padded_field(kept->text, kept->len) : empty_field();
	(*out)->nulls[row] = kept->text == NULL;
	(*out)->has_nulls |= kept->text == NULL;
}

/* Calls the aggregate's own strict transition function, starting from the first value. */
static inline void
fold_step(Measure *measure, void *state, const ValueVector *values, int row)
{
	KeptDatum *kept = state;
	Datum value = vector_datum(values, row);
	Datum before = kept->value;

	if (kept->has_value)
	{
		value = FunctionCall2Coll(&measure->transition, measure->collation, before, value);
		if (value == before)
			return;
	}
	kept->value = copy_for_state(measure, value);
	if (kept->has_value && !measure->by_value)
		measure_free(measure, DatumGetPointer(before));
	kept->has_value = true;
}

static inline void
datum_emit_step(const Measure *measure, const void *state, ValueVector *const *out, int row)
{
	const KeptDatum *kept = state;

	vector_store(*out, row, kept->value, !kept->has_value);
}

DEFINE_ADD(float_min_add, KeptNumber, 1, float_min_step)
DEFINE_ADD(float_max_add, KeptNumber, 1, float_max_step)
DEFINE_ADD(fold_add, KeptDatum, 1, fold_step)
DEFINE_EMIT(emit_numbers, number_emit_step)
DEFINE_EMIT(emit_texts, text_emit_step)
DEFINE_EMIT(emit_datums, datum_emit_step)

const MeasureMethods integer_min_measure = {sizeof(KeptNumber), 1, integer_min_add, emit_numbers};
const MeasureMethods integer_max_measure = {sizeof(KeptNumber), 1, integer_max_add, emit_numbers};
const MeasureMethods float_min_measure = {sizeof(KeptNumber), 1, float_min_add, emit_numbers};
const MeasureMethods float_max_measure = {sizeof(KeptNumber), 1, float_max_add, emit_numbers};
const MeasureMethods decimal_min_measure = {sizeof(KeptNumber), 1, decimal_min_add, emit_numbers};
const MeasureMethods decimal_max_measure = {sizeof(KeptNumber), 1, decimal_max_add, emit_numbers};
const MeasureMethods text_min_measure = {sizeof(KeptText), 1, text_min_add, emit_texts};
const MeasureMethods text_max_measure = {sizeof(KeptText), 1, text_max_add, emit_texts};
const MeasureMethods fold_measure = {sizeof(KeptDatum), 1, fold_add, emit_datums};
