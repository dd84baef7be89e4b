/*
 * compare.c
 *		PostgreSQL's comparison operators, over column vectors.
 *
 * Operators are known by their functions, never by their names, which users can redefine.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "common/int.h"
#include "utils/date.h"
#include "utils/float.h"
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"
#include "utils/lsyscache.h"
#include "utils/pg_locale.h"
#include "utils/timestamp.h"
#include "utils/uuid.h"
#include "utils/varlena.h"

#include "compat.h"
#include "query/arithmetic.h"
#include "query/compare.h"
#include "query/text_words.h"
#include "values/number/powers.h"

/* The functions of <, =, <=, >, <> and >=: in this order, each one's outcomes are its place + 1. */
typedef struct OperatorFamily
{
	CompareMethod method;
	Oid functions[6];
} OperatorFamily;

#define FUNCTIONS(start, end)                                                                      \
	{                                                                                              \
		start##LT##end, start##EQ##end, start##LE##end, start##GT##end, start##NE##end,            \
			start##GE##end                                                                         \
	}

#define TEXT_FUNCTIONS                                                                             \
	{                                                                                              \
		F_TEXT_LT, F_TEXTEQ, F_TEXT_LE, F_TEXT_GT, F_TEXTNE, F_TEXT_GE                             \
	}

static const OperatorFamily families[] = {
	{COMPARE_INTEGERS, FUNCTIONS(F_BOOL, )},
	{COMPARE_INTEGERS, FUNCTIONS(F_INT2, )},
	{COMPARE_INTEGERS, FUNCTIONS(F_INT24, )},
	{COMPARE_INTEGERS, FUNCTIONS(F_INT28, )},
	{COMPARE_INTEGERS, FUNCTIONS(F_INT42, )},
	{COMPARE_INTEGERS, FUNCTIONS(F_INT4, )},
	{COMPARE_INTEGERS, FUNCTIONS(F_INT48, )},
	{COMPARE_INTEGERS, FUNCTIONS(F_INT82, )},
	{COMPARE_INTEGERS, FUNCTIONS(F_INT84, )},
	{COMPARE_INTEGERS, FUNCTIONS(F_INT8, )},
	{COMPARE_INTEGERS, FUNCTIONS(F_DATE_, )},
	{COMPARE_INTEGERS, FUNCTIONS(F_TIME_, )},
	{COMPARE_INTEGERS, FUNCTIONS(F_TIMESTAMP_, )},
	{COMPARE_INTEGERS, FUNCTIONS(F_TIMESTAMPTZ_, )},
	{COMPARE_FLOATS, FUNCTIONS(F_FLOAT4, )},
	{COMPARE_FLOATS, FUNCTIONS(F_FLOAT48, )},
	{COMPARE_FLOATS, FUNCTIONS(F_FLOAT84, )},
	{COMPARE_FLOATS, FUNCTIONS(F_FLOAT8, )},
	{COMPARE_DECIMALS, FUNCTIONS(F_NUMERIC_, )},
	{COMPARE_MOMENTS, FUNCTIONS(F_DATE_, _TIMESTAMP)},
	{COMPARE_MOMENTS, FUNCTIONS(F_DATE_, _TIMESTAMPTZ)},
	{COMPARE_MOMENTS, FUNCTIONS(F_TIMESTAMP_, _DATE)},
	{COMPARE_MOMENTS, FUNCTIONS(F_TIMESTAMP_, _TIMESTAMPTZ)},
	{COMPARE_MOMENTS, FUNCTIONS(F_TIMESTAMPTZ_, _DATE)},
	{COMPARE_MOMENTS, FUNCTIONS(F_TIMESTAMPTZ_, _TIMESTAMP)},
	{COMPARE_UUIDS, FUNCTIONS(F_UUID_, )},
	{COMPARE_INTERVALS, FUNCTIONS(F_INTERVAL_, )},
	{COMPARE_COLLATED, TEXT_FUNCTIONS},
};

Oid
comparison_without_fill(Oid function)
{
	static const Oid filled[] = FUNCTIONS(F_BPCHAR, );
	static const Oid plain[] = TEXT_FUNCTIONS;

	for (size_t i = 0; i < lengthof(filled); i++)
		if (filled[i] == function)
			return plain[i];
	return InvalidOid;
}

static bool
settle_text_method(Comparison *comparison)
{
	bool tests_equality = comparison->outcomes == OUTCOME_EQUAL ||
						  comparison->outcomes == (OUTCOME_LESS | OUTCOME_GREATER);

	/* Leave it to the operator to complain that it has no collation. */
	if (!OidIsValid(comparison->collation))
		return false;
	if (tests_equality ? get_collation_isdeterministic(comparison->collation)
					   : compat_collation_is_c(comparison->collation))
		comparison->method = COMPARE_BYTES;
	return true;
}

bool
comparison_for_function(Oid function, Oid collation, Comparison *comparison)
{
	for (const OperatorFamily *family = families; family < families + lengthof(families); family++)
	{
		for (int place = 0; place < (int) lengthof(family->functions); place++)
		{
			if (family->functions[place] != function)
				continue;
			*comparison = (Comparison){
				.method = family->method, .outcomes = place + 1, .collation = collation};
			return family->method != COMPARE_COLLATED || settle_text_method(comparison);
		}
	}
	return false;
}

#define THREE_WAY(left, right) (((left) > (right)) - ((left) < (right)))

static inline int
compare_floats(double left, double right)
{
	if (unlikely(isunordered(left, right)))
		return float8_cmp_internal(left, right);
	return THREE_WAY(left, right);
}

static pg_noinline int
compare_boxed(const ValueVector *lefts, int left_row, const ValueVector *rights, int right_row)
{
	WideDecimal left;
	WideDecimal right;

	if (read_wide(lefts, left_row, &left) && read_wide(rights, right_row, &right) &&
		append_zeros(&left.value, right.scale - left.scale) &&
		append_zeros(&right.value, left.scale - right.scale))
		return THREE_WAY(left.value, right.value);
	return DatumGetInt32(DirectFunctionCall2(numeric_cmp, vector_datum(lefts, left_row),
											 vector_datum(rights, right_row)));
}

static inline int
compare_decimals(const ValueVector *left, int left_row, const ValueVector *right, int right_row)
{
	int left_scale = left->scales[left_row];
	int right_scale = right->scales[right_row];
	int128 left_value;
	int128 right_value;

	if (unlikely(left_scale == SCALE_BOXED || right_scale == SCALE_BOXED))
		return compare_boxed(left, left_row, right, right_row);

	left_value = (int128) left->integers[left_row] * (int64) powers_of_ten[right_scale];
	right_value = (int128) right->integers[right_row] * (int64) powers_of_ten[left_scale];
	return THREE_WAY(left_value, right_value);
}

/* No text holds a zero byte, so one that has ended comes before one that goes on. */
static inline int
compare_bytes(const CsvField *left, const CsvField *right)
{
	for (size_t done = 0;; done += sizeof(uint64))
	{
		uint64 left_word = text_prefix(left->text + done, left->len - done);
		uint64 right_word = text_prefix(right->text + done, right->len - done);

		if (left_word != right_word || left->len - done < sizeof(uint64))
			return THREE_WAY(left_word, right_word);
	}
}

static inline int128
interval_span(Datum datum)
{
	const Interval *interval = DatumGetIntervalP(datum);

	return ((int128) interval->month * DAYS_PER_MONTH + interval->day) * USECS_PER_DAY +
		   interval->time;
}

static int
compare_moments_exactly(Oid left_type, int64 left, Oid right_type, int64 right)
{
	if (right_type == DATEOID || left_type == TIMESTAMPTZOID)
		return -compare_moments_exactly(right_type, right, left_type, left);
	if (left_type == TIMESTAMPOID)
		return timestamp_cmp_timestamptz_internal(left, right);
	return right_type == TIMESTAMPOID ? date_cmp_timestamp_internal((DateADT) left, right)
									  : date_cmp_timestamptz_internal((DateADT) left, right);
}

/* Looking up the time zone is slow, and cannot change the order of moments that are far apart. */
static inline int
compare_moments(Oid left_type, int64 left, Oid right_type, int64 right)
{
	int64 left_day = left_type == DATEOID ? left : left / USECS_PER_DAY;
	int64 right_day = right_type == DATEOID ? right : right / USECS_PER_DAY;

	if (llabs(left_day - right_day) > MAX_ZONE_SHIFT_DAYS && !TIMESTAMP_NOT_FINITE(left) &&
		!TIMESTAMP_NOT_FINITE(right))
		return THREE_WAY(left_day, right_day);
	return compare_moments_exactly(left_type, left, right_type, right);
}

static pg_attribute_always_inline int
compare_by(CompareMethod method, const Comparison *comparison, const ValueVector *left,
		   int left_row, const ValueVector *right, int right_row)
{
	switch (method)
	{
		case COMPARE_INTEGERS:
			return THREE_WAY(left->integers[left_row], right->integers[right_row]);
		case COMPARE_FLOATS:
			return compare_floats(left->floats[left_row], right->floats[right_row]);
		case COMPARE_DECIMALS:
			return compare_decimals(left, left_row, right, right_row);
		case COMPARE_BYTES:
			return compare_bytes(&left->texts[left_row], &right->texts[right_row]);
		case COMPARE_COLLATED:
			return varstr_cmp(left->texts[left_row].text, (int) left->texts[left_row].len,
							  right->texts[right_row].text, (int) right->texts[right_row].len,
							  comparison->collation);
		case COMPARE_UUIDS:
			return memcmp(DatumGetUUIDP(left->datums[left_row]),
						  DatumGetUUIDP(right->datums[right_row]), UUID_LEN);
		case COMPARE_INTERVALS:
			return THREE_WAY(interval_span(left->datums[left_row]),
							 interval_span(right->datums[right_row]));
		case COMPARE_MOMENTS:
			return compare_moments(left->type, left->integers[left_row], right->type,
								   right->integers[right_row]);
		case COMPARE_SORT_SUPPORT:
			return comparison->sort_support->comparator(vector_datum(left, left_row),
														vector_datum(right, right_row),
														comparison->sort_support);
	}
	pg_unreachable();
}

int
compare_values(const Comparison *comparison, const ValueVector *left, int left_row,
			   const ValueVector *right, int right_row)
{
	return compare_by(comparison->method, comparison, left, left_row, right, right_row);
}

/* Inlined for each cheap method, so that its loop has no branch that depends on the data. */
static pg_attribute_always_inline void
select_by(CompareMethod method, const Comparison *comparison, int outcomes, ValueVector left,
		  ValueVector right, int right_row_mask, Selection *rows)
{
	int count = rows->count;
	int kept = 0;

	for (int i = 0; i < count; i++)
	{
		int row = rows->rows[i];
		int order = compare_by(method, comparison, &left, row, &right, row & right_row_mask);

		rows->rows[kept] = row;
		kept += (outcomes >> (THREE_WAY(order, 0) + 1)) & 1;
	}
	rows->count = kept;
}

/* Each test of an integer against a constant asks whether it is inside, or outside, one range. */
static void
select_integers(int outcomes, const int64 *values, int64 constant, Selection *rows)
{
	bool inside = (outcomes & OUTCOME_EQUAL) != 0;
	int range = inside ? outcomes : outcomes ^ OUTCOME_ANY;
	uint64 low = (range & OUTCOME_LESS) ? PG_INT64_MIN : constant;
	uint64 width = ((range & OUTCOME_GREATER) ? PG_INT64_MAX : constant) - low;
	int count = rows->count;
	int kept = 0;

	for (int i = 0; i < count; i++)
	{
		int row = rows->rows[i];

		rows->rows[kept] = row;
		kept += ((uint64) values[row] - low <= width) == inside;
	}
	rows->count = kept;
}

static void
select_equal_texts(bool wanted, const CsvField *texts, CsvField constant, Selection *rows)
{
	static const uint64 all_ones[] = {PG_UINT64_MAX, PG_UINT64_MAX};
	const TextHead head = text_head(constant);
	const TextHead mask =
		text_head((CsvField){.text = (const char *) all_ones, .len = constant.len});
	int count = rows->count;
	int kept = 0;

	for (int i = 0; i < count; i++)
	{
		int row = rows->rows[i];
		uint64 words[2];
		bool is_equal;

		memcpy(words, texts[row].text, sizeof(words));
		is_equal = (((words[0] & mask[0]) ^ head[0]) | ((words[1] & mask[1]) ^ head[1]) |
					(texts[row].len ^ constant.len)) == 0;
		if (constant.len > sizeof(head) && is_equal)
			is_equal = memcmp(texts[row].text, constant.text, constant.len) == 0;
		rows->rows[kept] = row;
		kept += is_equal == wanted;
	}
	rows->count = kept;
}

/* One with more digits, as an average has, is rounded down; what equals that is then less than it. */
static bool
decimal_at_scale(const ValueVector *constant, int scale, int64 *value, int *outcomes)
{
	WideDecimal wide;
	int128 unit = 1;
	int128 floor;

	if (scale == SCALE_MIXED || !read_wide(constant, 0, &wide) ||
		!append_zeros(&wide.value, scale - wide.scale) || !append_zeros(&unit, wide.scale - scale))
		return false;
	floor = wide.value / unit - (wide.value % unit < 0);
	*value = (int64) floor;
	if (*value != floor)
		return false;
	if (wide.value % unit != 0)
		*outcomes = (*outcomes & OUTCOME_LESS ? OUTCOME_LESS | OUTCOME_EQUAL : 0) |
					(*outcomes & OUTCOME_GREATER);
	return true;
}

/* The constant as an integer that compares with those of left as they stand, if there is one. */
static bool
constant_as_integer(CompareMethod method, const ValueVector *left, const ValueVector *constant,
					int64 *value, int *outcomes)
{
	if (method == COMPARE_INTEGERS)
	{
		*value = constant->integers[0];
		return true;
	}
	if (left->type == DATEOID && constant->type == TIMESTAMPOID)
	{
		*value = constant->integers[0] / USECS_PER_DAY;
		return constant->integers[0] % USECS_PER_DAY == 0; /* as it never is for an infinity */
	}
	if (left->type == TIMESTAMPOID && constant->type == DATEOID)
		return !pg_mul_s64_overflow(constant->integers[0], USECS_PER_DAY, value);
	return method == COMPARE_DECIMALS &&
		   decimal_at_scale(constant, left->common_scale, value, outcomes);
}

void
compare_select(const Comparison *comparison, int outcomes, const ValueVector *left,
			   const ValueVector *right, bool right_is_constant, Selection *rows)
{
	CompareMethod method = comparison->method;
	int mask = right_is_constant ? 0 : ~0;
	int64 constant;

	if (right_is_constant && constant_as_integer(method, left, right, &constant, &outcomes))
		select_integers(outcomes, left->integers, constant, rows);
	else if (right_is_constant && method == COMPARE_BYTES &&
			 (outcomes == OUTCOME_EQUAL || outcomes == (OUTCOME_LESS | OUTCOME_GREATER)))
		select_equal_texts(outcomes == OUTCOME_EQUAL, left->texts, right->texts[0], rows);
	else if (method == COMPARE_INTEGERS)
		select_by(COMPARE_INTEGERS, comparison, outcomes, *left, *right, mask, rows);
	else if (method == COMPARE_FLOATS)
		select_by(COMPARE_FLOATS, comparison, outcomes, *left, *right, mask, rows);
	else if (method == COMPARE_DECIMALS)
		select_by(COMPARE_DECIMALS, comparison, outcomes, *left, *right, mask, rows);
	else if (method == COMPARE_MOMENTS)
		select_by(COMPARE_MOMENTS, comparison, outcomes, *left, *right, mask, rows);
	else if (method == COMPARE_BYTES)
		select_by(COMPARE_BYTES, comparison, outcomes, *left, *right, mask, rows);
	else
		select_by(method, comparison, outcomes, *left, *right, mask, rows);
}
