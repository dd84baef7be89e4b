/*
 * convert.c
 *		Sets up a column's converter, and takes a batch through its two passes.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/lsyscache.h"
#include "utils/pg_locale.h"

#include "values/convert.h"
#include "values/converter.h"
#include "values/invariants.h"
#include "values/text.h"

/* One field in so many. */
#define MANY_NULLS 16

static TypeFamily
family_of(Oid type)
{
	switch (type)
	{
		case INT2OID:
		case INT4OID:
		case INT8OID:
			return FAMILY_INTEGER;
		case FLOAT4OID:
		case FLOAT8OID:
			return FAMILY_FLOAT;
		case NUMERICOID:
			return FAMILY_DECIMAL;
		case MONEYOID:
			return FAMILY_MONEY;
		case BOOLOID:
			return FAMILY_BOOLEAN;
		case DATEOID:
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			return FAMILY_TEMPORAL;
		case TEXTOID:
		case VARCHAROID:
		case BPCHAROID:
			return FAMILY_TEXT;
		case BYTEAOID:
			return FAMILY_BYTEA;
		case UUIDOID:
			return FAMILY_UUID;
		case TIMEOID:
			return FAMILY_TIME;
		default:
			return FAMILY_OTHER;
	}
}

bool
type_has_own_reader(Oid base_type)
{
	TypeFamily family = family_of(base_type);

	return family <= FAMILY_TEMPORAL || family == FAMILY_UUID || family == FAMILY_TIME;
}

/* name and citext are text too, though their input functions read them. */
static bool
is_string_type(const Converter *converter)
{
	char category;
	bool preferred;

	if (converter->family != FAMILY_OTHER)
		return converter->family == FAMILY_TEXT;
	get_type_category_preferred(converter->type, &category, &preferred);
	return category == TYPCATEGORY_STRING;
}

static void
add_marker(Converter *converter, const char *word, NumberKind kind, bool negative)
{
	if (word == NULL || word[0] == '\0')
		return;
	converter->markers[converter->marker_count++] =
		(Marker){padded_field(word, strlen(word)), kind, negative};
	converter->marker_lengths |= UINT64CONST(1) << strlen(word) % 64;
	converter->has_padded_marker |= word[0] == ' ' || word[strlen(word) - 1] == ' ';

	/* A number's loop takes nothing that ends in other than a digit. */
	if (!family_is_number(converter->family) || is_ascii_digit(word[strlen(word) - 1]))
		converter->has_plain_marker = true;
}

static void
set_up_usual_null(Converter *converter)
{
	CsvField word = converter->marker_count > 0 ? converter->markers[0].word : empty_field();
	ShortWord *null = &converter->usual_null;

	null->len = PG_UINT32_MAX;
	if (word.len == 0 || word.len > sizeof(uint64))
		return;
	null->len = word.len;
	null->mask = PG_UINT64_MAX >> (sizeof(uint64) - word.len) * BITS_PER_BYTE;
	null->bytes = load_word(word.text) & null->mask;
}

static void
set_up_markers(Converter *converter, const ValueSettings *settings)
{
	bool java = settings->java_spellings;
	ListCell *cell;

	converter->markers = palloc((list_length(settings->null_values) + 3) * sizeof(Marker));
	foreach (cell, settings->null_values)
		add_marker(converter, lfirst(cell), NUMBER_FINITE, false);
	set_up_usual_null(converter);

	if (converter->family == FAMILY_FLOAT || (converter->family == FAMILY_DECIMAL && !java))
	{
		add_marker(converter, settings->nan_value, NUMBER_NAN, false);
		add_marker(converter, settings->negative_inf ? settings->negative_inf : "-Inf",
				   NUMBER_INFINITE, true);
		add_marker(converter, settings->positive_inf ? settings->positive_inf : "Inf",
				   NUMBER_INFINITE, false);
	}
}

static void
set_up_blanks(Converter *converter, const ValueSettings *settings)
{
	bool everyday_value = !settings->java_spellings && !is_string_type(converter);

	converter->trims = everyday_value && converter->family != FAMILY_BYTEA;
	converter->quoted_empty_is_null = everyday_value || settings->quoted_empty_is_null;
	converter->empty_value =
		settings->empty_value ? padded_field(settings->empty_value, strlen(settings->empty_value))
							  : empty_field();
}

/* The decimal places and the symbol follow lc_monetary, with the input function's fallbacks. */
static void
set_up_money(Converter *converter)
{
	const struct lconv *monetary = PGLC_localeconv();
	const char *symbol = monetary->currency_symbol[0] ? monetary->currency_symbol : "$";
	int scale = (unsigned char) monetary->frac_digits;

	converter->shape.scale = scale > 10 ? 2 : scale;
	if (!converter->java_spellings)
		converter->currency = pstrdup(pg_server_to_any(symbol, (int) strlen(symbol), PG_UTF8));
}

static void
set_up_number(Converter *converter, const ValueSettings *settings)
{
	bool is_exact = (converter->family == FAMILY_DECIMAL || converter->family == FAMILY_MONEY);

	converter->max_integer = converter->type == INT2OID   ? PG_INT16_MAX
							 : converter->type == INT4OID ? PG_INT32_MAX
														  : PG_INT64_MAX;
	if (converter->family == FAMILY_DECIMAL)
		converter->shape = decimal_shape(converter->typmod);
	else if (converter->family == FAMILY_MONEY)
		set_up_money(converter);
	if (settings->currency != NULL)
	{
		CsvField currency =
			text_trim(text_narrow(padded_field(settings->currency, strlen(settings->currency))));

		converter->currency = pnstrdup(currency.text, currency.len);
	}

	/* Spark applies the locale to decimals alone. */
	if (settings->java_spellings)
		converter->has_locale = is_exact && !locale_is_java_default(settings->locale);
	else
		converter->has_locale = (settings->locale != NULL);
	if (converter->has_locale)
		converter->marks = marks_of_locale(settings->locale);
}

Converter *
converter_create(Oid type, int32 typmod, const ValueSettings *settings)
{
	Converter *converter = palloc0(sizeof(Converter));

	converter->declared_type = type;
	converter->typmod = typmod;
	converter->type =
		type < FirstGenbkiObjectId ? type : getBaseTypeAndTypmod(type, &converter->typmod);
	converter->family = family_of(converter->type);
	converter->java_spellings = settings->java_spellings;
	converter->current_row = -1;
	if (converter->type != type)
		converter->domain = domain_check_create(type);
	set_up_markers(converter, settings);
	set_up_blanks(converter, settings);

	if (family_is_number(converter->family))
		set_up_number(converter, settings);
	else if (converter->family == FAMILY_TEMPORAL)
		converter->temporal = temporal_create(converter->type, converter->typmod, settings);
	else if (converter->family == FAMILY_TEXT)
		converter->max_chars = converter->typmod >= VARHDRSZ ? converter->typmod - VARHDRSZ : -1;
	else if (converter->family != FAMILY_BOOLEAN)
		converter->input_function = input_function_create(converter->type, converter->typmod);
	return converter;
}

bool
converter_can_fail(const Converter *converter)
{
	if (converter->domain)
		return true;
	if (converter->family == FAMILY_TEXT)
		return converter->max_chars >= 0 || !server_takes_utf8();
	return !(converter->family == FAMILY_BYTEA && converter->java_spellings);
}

bool
converter_allows_null(Converter *converter)
{
	return converter->domain == NULL ||
		   domain_check_value(converter->domain, (Datum) 0, true, &converter->constraint) == 0;
}

int
converter_current_row(const Converter *converter)
{
	return converter->current_row;
}

AmountsSeen *
converter_amounts(Converter *converter)
{
	return &converter->amounts;
}

Spelling
converter_evidence(Converter *converter, CsvField field)
{
	if (!prepare_field(converter, &field) || field.len == 0)
		return SPELLING_NO_EVIDENCE;
	if (converter->family == FAMILY_TEMPORAL)
		return temporal_evidence(converter->temporal, field);
	if (family_is_number(converter->family))
		return number_evidence(converter, field);
	return SPELLING_NO_EVIDENCE;
}

static ConvertStatus
status_of(Outcome failure)
{
	switch (failure)
	{
		case OUTCOME_NEEDS_SPELLING:
			return CONVERT_NEEDS_SPELLING;
		case OUTCOME_AMBIGUOUS:
			return CONVERT_AMBIGUOUS;
		case OUTCOME_CONTRADICTS:
		case OUTCOME_SECOND_CURRENCY:
			return CONVERT_CONTRADICTS;
		default:
			return CONVERT_MALFORMED;
	}
}

static inline bool
is_blank(CsvField field)
{
	return (field.len | (field.flags & CSV_FIELD_QUOTED)) == 0;
}

/* Blank, or the usual word for NULL.  It does not branch. */
static inline bool
is_plain_null(ShortWord null, CsvField field)
{
	bool is_empty = is_blank(field);
	uint64 bytes = load_word(field.text) & null.mask;

	return is_empty | ((field.len == null.len) & (bytes == null.bytes));
}

/* Reads a row that the plain loop declined. */
static Outcome
convert_declined_row(Converter *converter, const ConvertInput *input, ValueVector *out, int row)
{
	CsvField field = input->fields[row];
	Outcome outcome = OUTCOME_NULL;

	if (!is_blank(field))
		outcome = read_field(converter, field, input->spelling, input->may_be_invalid, out, row);
	out->nulls[row] = (outcome != OUTCOME_VALUE);
	return outcome;
}

/* The second pass, over the declined rows; for a domain, over all of them. */
static int
convert_remaining_rows(Converter *converter, const ConvertInput *input, ValueVector *out,
					   ConvertFailure *failures)
{
	const Selection *selection = input->selection;
	bool has_domain = (converter->domain != NULL);
	uint16 rows[MAX_BATCH_ROWS];
	int count = 0;
	int failure_count = 0;
	int null_count = 0;

	for (int i = 0; i < selection->count; i++)
	{
		rows[count] = selection->rows[i];
		count += out->nulls[selection->rows[i]] | has_domain;
	}
	for (int i = 0; i < count; i++)
	{
		int row = rows[i];
		Outcome outcome =
			out->nulls[row] ? convert_declined_row(converter, input, out, row) : OUTCOME_VALUE;

		null_count += is_plain_null(converter->usual_null, input->fields[row]);
		if (has_domain && outcome <= OUTCOME_NULL &&
			check_domain(converter, out, row) != OUTCOME_VALUE)
			outcome = OUTCOME_CONSTRAINT;
		if (outcome != OUTCOME_VALUE)
			vector_store(out, row, (Datum) 0, true);
		if (outcome > OUTCOME_NULL)
			failures[failure_count++] = (ConvertFailure){row, status_of(outcome)};
		if (outcome == OUTCOME_NEEDS_SPELLING)
			break;
	}
	converter->expects_nulls |= !has_domain && null_count > selection->count / MANY_NULLS;
	return failure_count;
}

static pg_attribute_always_inline int
list_nulls(const ConvertInput *input, const ShortWord *null, uint16 *nulls, uint16 *others)
{
	const uint16 *rows = input->selection->rows;
	const CsvField *fields = input->fields;
	size_t count = 0;

#pragma GCC unroll 2
	for (size_t i = 0, limit = input->selection->count; i < limit; i++)
	{
		uint16 row = rows[i];
		CsvField field = fields[row];

		nulls[count] = others[i - count] = row;
		count += null ? is_plain_null(*null, field) : is_blank(field);
	}
	return (int) count;
}

/* Saves both passes a branch that cannot be guessed. */
static void
split_off_nulls(Converter *converter, const ConvertInput *input, Selection *nulls,
				Selection *others)
{
	const Selection *selection = input->selection;
	ShortWord null = converter->usual_null;
	int count = null.bytes != 0 ? list_nulls(input, &null, nulls->rows, others->rows)
								: list_nulls(input, NULL, nulls->rows, others->rows);

	nulls->count = count;
	others->count = selection->count - count;
	converter->expects_nulls = count > selection->count / MANY_NULLS;
}

/* A file's first number mostly needs its decimal mark, and then a pass over the rest is wasted. */
static bool
starts_with_need_of_spelling(Converter *converter, const ConvertInput *input, ValueVector *out)
{
	return input->spelling == SPELLING_UNSETTLED &&
		   (converter->family == FAMILY_FLOAT || converter->family == FAMILY_DECIMAL) &&
		   convert_declined_row(converter, input, out, input->selection->rows[0]) ==
			   OUTCOME_NEEDS_SPELLING;
}

int
convert_fields(Converter *converter, const ConvertInput *input, ValueVector *out,
			   ConvertFailure *failures)
{
	ConvertInput rest = *input;
	Selection nulls;
	Selection others;
	int failure_count = 0;
	bool declined;

	assert_selection(input->selection, out->capacity);
	assert_padded(input->fields, input->selection);
	vector_reset(out);
	converter->current_row = -1;
	if (input->selection->count == 0)
		return 0;
	if (input->selection->count > 1 && starts_with_need_of_spelling(converter, input, out))
	{
		failures[0] = (ConvertFailure){input->selection->rows[0], CONVERT_NEEDS_SPELLING};
		return 1;
	}
	nulls.count = 0;
	if (converter->expects_nulls)
	{
		split_off_nulls(converter, input, &nulls, &others);
		rest.selection = &others;
	}

	declined = rest.selection->count > 0 && convert_plain_values(converter, &rest, out);
	if (declined || converter->domain)
		failure_count = convert_remaining_rows(converter, &rest, out, failures);
	vector_store_nulls(out, &nulls);
	if (converter->family == FAMILY_DECIMAL)
		out->common_scale = declined || converter->shape.typmod < 0
								? vector_common_scale(out, input->selection)
								: converter->shape.scale;
	return failure_count;
}

ConvertStatus
convert_one(Converter *converter, CsvField field, Spelling spelling, ValueVector *out)
{
	ConvertInput input = {.fields = &field,
						  .selection = &first_row_only,
						  .spelling = spelling,
						  .may_be_invalid = true};
	ConvertFailure failure;

	return convert_fields(converter, &input, out, &failure) > 0 ? failure.status : CONVERT_OK;
}
