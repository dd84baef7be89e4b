/*
 * text_casts.c
 *		Kernels for the casts between numbers and text.
 *
 * Each is listed under the type's output or input function, and declines a direct call of that,
 * which deals in cstrings.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"

#include "query/function_kernels.h"
#include "values/number/plain.h"
#include "values/text.h"

static bool
integers_to_texts(KernelCall *call, const Selection *rows, ValueVector *out)
{
	char *end;

	if (out->kind != VECTOR_TEXT)
		return false;
	end = allocate_padded((size_t) rows->count * (MAXINT8LEN + 1));
	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		int len = pg_lltoa(call->args[0]->integers[row], end);

		out->texts[row] = (CsvField){.text = end, .len = len};
		end += len;
	}
	return true;
}

static inline bool
store_number(PlainNumber number, ValueVector *out, int row)
{
	if (out->kind == VECTOR_FLOAT)
	{
		double magnitude = 0;

		number.valid &= nearest_double(number.magnitude, -(int64) number.scale, &magnitude);
		out->floats[row] = number.negative ? -magnitude : magnitude;
		return number.valid;
	}
	out->integers[row] = with_sign(number.magnitude, number.negative);
	if (out->kind == VECTOR_DECIMAL)
		out->scales[row] = number.scale;
	return number.valid && number.scale <= (out->kind == VECTOR_DECIMAL ? MAX_DECIMAL_SCALE : 0) &&
		   number.magnitude <= (out->type == INT4OID ? PG_INT32_MAX : PG_INT64_MAX);
}

static bool
texts_to_numbers(KernelCall *call, const Selection *rows, ValueVector *out)
{
	if (call->args[0]->kind != VECTOR_TEXT)
		return false;
	for (int i = 0, count = rows->count; i < count; i++)
	{
		CsvField text = call->args[0]->texts[rows->rows[i]];

		if (text.len == 0 ||
			!store_number(read_plain_number(text.text, text.len, '.'), out, rows->rows[i]))
			return false;
	}
	out->common_scale = SCALE_MIXED;
	return true;
}

const KernelEntry text_cast_kernels[] = {
	{integers_to_texts, {F_INT2OUT, F_INT4OUT, F_INT8OUT}},
	{texts_to_numbers, {F_INT4IN, F_INT8IN, F_FLOAT8IN, F_NUMERIC_IN}},
	{NULL},
};
