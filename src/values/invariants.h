/*
 * invariants.h
 *		Asserts what vector.h promises of selections and vectors.  Free in an ordinary build.
 */
#ifndef VALUES_INVARIANTS_H
#define VALUES_INVARIANTS_H

#include "mb/pg_wchar.h"

#include "values/vector.h"

static inline void
assert_selection(const Selection *selection, int row_count)
{
#ifdef USE_ASSERT_CHECKING
	Assert(row_count <= MAX_BATCH_ROWS);
	Assert(selection->count >= 0 && selection->count <= row_count);
	for (int i = 0; i < selection->count; i++)
	{
		Assert(selection->rows[i] < row_count);
		Assert(i == 0 || selection->rows[i] > selection->rows[i - 1]);
	}
#endif
}

/* Padding has no mark, so this reads its far ends, which AddressSanitizer can then object to. */
static inline void
assert_padded(const CsvField *fields, const Selection *selection)
{
#if defined(USE_ASSERT_CHECKING) || defined(__SANITIZE_ADDRESS__)
	for (int i = 0; i < selection->count; i++)
	{
		CsvField field = fields[selection->rows[i]];
		const volatile char *text = field.text;

		(void) text[-CSV_PADDING];
		(void) text[field.len + CSV_PADDING - 1];
	}
#endif
}

static inline void
assert_value(const ValueVector *vector, int row)
{
#ifdef USE_ASSERT_CHECKING
	if (vector->nulls[row])
	{
		Assert(vector->has_nulls);
		Assert(vector->kind == VECTOR_TEXT ? vector->texts[row].len == 0
										   : vector->integers[row] == 0);
	}
	else if (vector->kind == VECTOR_TEXT)
		Assert(pg_verifymbstr(vector->texts[row].text, (int) vector->texts[row].len, true));
	else if (vector->kind == VECTOR_DECIMAL)
	{
		Assert(vector->scales[row] <= MAX_DECIMAL_SCALE || vector->scales[row] == SCALE_BOXED);
		Assert(vector->common_scale == SCALE_MIXED || vector->common_scale == vector->scales[row]);
		Assert(vector->common_scale != SCALE_BOXED);
	}
#endif
}

/* The vector must have been filled for the selected rows. */
static inline void
assert_vector(const ValueVector *vector, const Selection *selection)
{
	assert_selection(selection, vector->capacity);
	for (int i = 0; i < selection->count; i++)
		assert_value(vector, selection->rows[i]);
	if (vector->kind == VECTOR_TEXT)
		assert_padded(vector->texts, selection);
}

#endif
