/*
 * sort_key.c
 *		One column of a sort: its values as words that never contradict its order, and in full.
 */
#include "postgres.h"

#include "utils/fmgrprotos.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "query/arithmetic.h"
#include "query/compare.h"
#include "query/selection.h"
#include "query/sort/ordinal.h"
#include "query/sort/sort_key.h"
#include "query/text_words.h"

/* Decimals are cut to this scale. */
#define WORD_SCALE 6

struct SortKey
{
	bool has_words;
	SortSupportData support;
	Comparison comparison;
	ValueVector *values; /* room for those of records */
	MemoryContext scratch;
};

static bool
find_comparison(Oid base_type, Oid collation, const SortGroupClause *order, Comparison *comparison)
{
	return OidIsValid(order->sortop) && vector_kind_of(base_type) != VECTOR_DATUM &&
		   comparison_for_function(get_opcode(order->sortop), collation, comparison);
}

bool
sort_key_has_words(Oid base_type, Oid collation, const SortGroupClause *order)
{
	Comparison comparison;

	return find_comparison(base_type, collation, order, &comparison) &&
		   comparison.method != COMPARE_COLLATED;
}

SortKey *
sort_key_create(Oid base_type, Oid collation, const SortGroupClause *order)
{
	SortKey *key = palloc0(sizeof(SortKey));

	key->has_words = sort_key_has_words(base_type, collation, order);
	key->support = (SortSupportData){.ssup_cxt = CurrentMemoryContext,
									 .ssup_collation = collation,
									 .ssup_nulls_first = order->nulls_first};
	PrepareSortSupportFromOrderingOp(order->sortop, &key->support);
	if (!find_comparison(base_type, collation, order, &key->comparison))
		key->comparison =
			(Comparison){.method = COMPARE_SORT_SUPPORT, .sort_support = &key->support};
	key->values = vector_create(base_type, MAX_BATCH_ROWS);
	key->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "CSV sort key", ALLOCSET_SMALL_SIZES);
	return key;
}

/* Cut towards zero, and held within the range of an int64, at whose top NaN then is. */
static pg_noinline int64
boxed_to_word_scale(Datum numeric)
{
	Datum limit = decimal_to_numeric(PG_INT64_MAX, WORD_SCALE);
	Datum scaled;

	numeric = DirectFunctionCall2(numeric_smaller, numeric, limit);
	numeric =
		DirectFunctionCall2(numeric_larger, numeric, DirectFunctionCall1(numeric_uminus, limit));
	scaled =
		DirectFunctionCall2(numeric_mul, numeric, decimal_to_numeric(ten_to_the(WORD_SCALE), 0));
	return DatumGetInt64(DirectFunctionCall1(
		numeric_int8, DirectFunctionCall2(numeric_trunc, scaled, Int32GetDatum(0))));
}

static inline int64
decimal_to_word_scale(const ValueVector *values, int row, bool *is_exact)
{
	int64 value = values->integers[row];
	int scale = values->scales[row];
	int64 scaled;

	if (likely(scale <= WORD_SCALE) &&
		likely(!pg_mul_s64_overflow(value, ten_to_the(WORD_SCALE - scale), &scaled)))
		return scaled;
	*is_exact = false;
	if (scale == SCALE_BOXED)
		return boxed_to_word_scale(values->datums[row]);
	if (scale > WORD_SCALE)
		return value / ten_to_the(scale - WORD_SCALE);
	return value > 0 ? PG_INT64_MAX : -PG_INT64_MAX;
}

static inline uint64
ordinal_of_value(const ValueVector *values, int row, bool *is_exact)
{
	if (values->kind == VECTOR_INTEGER)
		return ordinal_of_integer(values->integers[row]);
	if (values->kind == VECTOR_DECIMAL)
		return ordinal_of_integer(decimal_to_word_scale(values, row, is_exact));

	/* Adding zero turns -0 into 0. */
	if (values->kind == VECTOR_FLOAT)
		return ordinal_of_float(values->floats[row] + 0.0);
	*is_exact &= values->texts[row].len <= sizeof(uint64);
	return text_prefix(values->texts[row].text, values->texts[row].len);
}

bool
sort_key_words(const SortKey *key, const ValueVector *values, const Selection *rows, uint64 *words)
{
	const ValueVector fixed = *values;
	uint64 flip = -(uint64) key->support.ssup_reverse;
	uint64 null_word = key->support.ssup_nulls_first ? 0 : PG_UINT64_MAX;
	bool is_exact = key->has_words;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];

		if (!key->has_words || fixed.nulls[row])
			words[row] = null_word;
		else
		{
			words[row] = ordinal_of_value(&fixed, row, &is_exact) ^ flip;
			is_exact &= words[row] != null_word;
		}
	}
	return is_exact;
}

bool
sort_key_has_deep_words(const SortKey *key)
{
	return key->has_words && key->values->kind == VECTOR_TEXT;
}

bool
sort_key_words_of_records(SortKey *key, const RecordLayout *layout, int column,
						  char *const *records, int count, int depth, uint64 *words)
{
	MemoryContext caller = MemoryContextSwitchTo(key->scratch);
	Selection rows;
	bool is_exact;

	records_read(layout, column, records, select_first_rows(&rows, count), key->values);
	for (int row = 0; depth > 0 && row < count; row++)
	{
		CsvField *text = &key->values->texts[row];
		uint32 passed = Min(text->len, depth * sizeof(uint64));

		*text = (CsvField){text->text + passed, text->len - passed};
	}
	is_exact = sort_key_words(key, key->values, &rows, words);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(key->scratch);
	return is_exact;
}

int
sort_key_compare(SortKey *key, const RecordLayout *layout, int column, char *first, char *second)
{
	static const Selection both = {2, {0, 1}};
	const ValueVector *values = key->values;
	MemoryContext caller;
	int order;

	records_read(layout, column, (char *[]){first, second}, &both, key->values);
	if (values->has_nulls)
		return (values->nulls[0] - values->nulls[1]) * (key->support.ssup_nulls_first ? -1 : 1);

	caller = MemoryContextSwitchTo(key->scratch);
	order = compare_values(&key->comparison, values, key->support.ssup_reverse, values,
						   !key->support.ssup_reverse);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(key->scratch);
	return order;
}
