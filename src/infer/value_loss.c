/*
 * value_loss.c
 *		Finds the values that a type reads, but would change or mistake.
 *
 * Most values pass a test in quick_fit.h, and only the others are taken apart.  What cannot be
 * judged by one value alone is noted in the column, for inferred_type_finish.
 */
#include "postgres.h"

#include <float.h>

#include "infer/number_text.h"
#include "infer/quick_fit.h"
#include "infer/value_loss.h"
#include "values/datetime/moment.h"
#include "values/datetime/temporal.h"
#include "values/number/amount.h"
#include "values/text.h"

/* With this many digits, what follows a plus is taken for a telephone number. */
#define MIN_TELEPHONE_DIGITS 7

/* A long number with no more decimal places than this is a large sum, not a printed double. */
#define MAX_MONEY_SCALE 4

/* As in 10.100.200.100. */
#define ADDRESS_POINTS 3

#define CENT_DIGITS 2

static CsvField
field_of(const Fitting *fitting, int row)
{
	return fitting->sample->input.fields[row];
}

static void
cite_first(const Fitting *fitting, int row, char **citation)
{
	if (*citation == NULL)
		*citation = type_inference_cite(fitting->inference, fitting->sample, row);
}

/* Would the number lose a part that its reader needs? */
static bool
is_code(const NumberText *number)
{
	return number->has_leading_zero || (number->has_plus && number->points + number->commas == 0 &&
										number->precision >= MIN_TELEPHONE_DIGITS);
}

static bool
whole_number_fits(const Fitting *fitting, int row)
{
	InferredType *inferred = fitting->inferred;
	NumberText number = number_text(field_of(fitting, row));

	if (is_code(&number) || number.has_exponent || number.precision > MAX_WHOLE_PRECISION)
		return false;

	/* Only a locale makes marks certain, and 12.0 stands for a number that may have a fraction. */
	if (number.points + number.commas + number.other_marks > 0 &&
		(inferred->kind == INFERRED_WHOLE || fitting->inference->settings.locale == NULL ||
		 amount_of(text_trim(field_of(fitting, row)), NULL).has_trappings ||
		 number.precision != integer_digits(fitting->vector->integers[row])))
		return false;

	if (inferred->kind == INFERRED_WHOLE)
	{
		bool is_bigint =
			number.precision > INTEGER_PRECISION && number.precision <= MAX_DECIMAL_SCALE;

		inferred->precision =
			Max(inferred->precision, is_bigint ? BIGINT_PRECISION : number.precision);
		inferred->exceeds_double |= number.significant > DBL_DIG;
	}
	else if (!inferred->exceeds_double)
		inferred->exceeds_double =
			!number_round_trips(&number, (double) fitting->vector->integers[row]);
	return true;
}

/* Converters take any letter case, but Nan is a name and INF an abbreviation. */
static bool
names_special_number(const ValueSettings *settings, CsvField field)
{
	static const char *const names[] = {"NaN", "nan", "Inf", "inf", "Infinity"};

	if (settings->nan_value || settings->positive_inf || settings->negative_inf)
		return true;
	for (size_t i = 0; i < lengthof(names); i++)
	{
		size_t len = strlen(names[i]);

		if (field.len >= len && memcmp(field.text + field.len - len, names[i], len) == 0)
			return true;
	}
	return false;
}

static bool
has_decimal_comma(const InferredType *inferred)
{
	return inferred->spelling == SPELLING_DECIMAL_COMMA ||
		   inferred_type_is_pinned_to(inferred, COMMA_LOCALE);
}

/* Notes what is a number only among fractions or amounts: 12E10 is also a code, 1990- a span. */
static void
note_doubts(const Fitting *fitting, int row, const Amount *amount, const NumberText *number)
{
	InferredType *inferred = fitting->inferred;
	bool may_be_year = amount->number.len == YEAR_DIGITS && number->commas == 0;
	bool has_millions =
		number->commas > 1 || (number->points > 1 && number->points != ADDRESS_POINTS &&
							   fitting->sample->separator != ',');

	if (number->has_exponent ||
		((amount->minus_is_implied || amount->minus_trails) && may_be_year &&
		 (amount->number.text[0] == '1' || amount->number.text[0] == '2')))
		cite_first(fitting, row, &inferred->doubt);
	inferred->has_uneven_groups |= has_millions && number->precision % GROUP_DIGITS != 0;
	inferred->has_unbracketed |= !amount->minus_is_implied;
}

/* Between commas, "1,5" and "2,2" are as likely to be lists.  Not so "12,5", "-1,5", "1,05" or "0,25". */
static bool
is_ascending_pair(CsvField field)
{
	const char *comma = memchr(field.text, ',', field.len);
	uint32 len = comma != NULL ? comma - field.text : 0;
	PlainNumber first = read_plain_number(field.text, len, NO_MARK);
	PlainNumber second;

	if (comma == NULL || !first.valid || first.negative || comma[1] == '0')
		return false;
	second = read_plain_number(comma + 1, field.len - len - 1, NO_MARK);
	return second.valid && first.magnitude <= second.magnitude &&
		   (first.magnitude > 0 || second.magnitude < 10);
}

static bool
fraction_fits(const Fitting *fitting, int row)
{
	InferredType *inferred = fitting->inferred;
	const ValueSettings *settings = &fitting->inference->settings;
	Amount amount = amount_of(text_trim(field_of(fitting, row)), NULL);
	NumberText number = number_text(amount.number);
	bool by_comma = has_decimal_comma(inferred);
	int decimal_marks = by_comma ? number.commas : number.points;

	if (!number.has_digits)
	{
		inferred->has_unbracketed = inferred->has_float_spelling = true;
		return names_special_number(settings, amount.number);
	}
	if (is_code(&number) || (amount.has_trappings && fitting->inference->for_folders))
		return false;

	if (by_comma && fitting->sample->separator == ',' &&
		is_ascending_pair(text_trim(field_of(fitting, row))))
		cite_first(fitting, row, &inferred->pair);
	else
		inferred->has_fraction |=
			decimal_marks > 0 || number.has_exponent_sign || settings->locale != NULL;
	inferred->lacks_cents |= decimal_marks == 0 || number.last_run != CENT_DIGITS;
	inferred->has_float_spelling |=
		number.has_exponent || (decimal_marks > 0 && number.significant > DBL_DIG &&
								number.last_run > MAX_MONEY_SCALE && !amount.has_trappings);
	if (number.points + number.commas + number.other_marks > decimal_marks)
		cite_first(fitting, row, &inferred->grouping);
	note_doubts(fitting, row, &amount, &number);
	return inferred->kind == INFERRED_NUMERIC ||
		   number_round_trips(&number, fitting->vector->floats[row]);
}

bool
has_full_year(CsvField field)
{
	uint32 run = 0;

	for (uint32 i = 0; i < field.len; i++)
	{
		if (is_ascii_digit(field.text[i]))
			run++;
		else if (run == YEAR_DIGITS || (run > YEAR_DIGITS && field.text[i] == 'T'))
			return true;
		else
			run = 0;
	}
	return run == YEAR_DIGITS && field.len > YEAR_DIGITS;
}

/* The other spellings, such as 1, y and off, are too often something else. */
static bool
boolean_fits(const Fitting *fitting, CsvField field)
{
	fitting->inferred->has_answers |= field.len < strlen("true");
	if (text_equals_any_case(field, "no"))
		return true;
	fitting->inferred->has_more_than_no = true;
	return field.len >= strlen("true") || text_equals_any_case(field, "yes");
}

/* 3:45 is as likely to be minutes or a ratio, and 12:34.5 is no hour and minute. */
static bool
time_fits(CsvField field)
{
	uint32 hour_len = field.text[1] == ':' ? 1 : 2;
	const char *rest = field.text + hour_len + strlen(":00");
	const char *end = field.text + field.len;

	if (rest > end || field.text[hour_len] != ':' || !is_ascii_digit(rest[-1]))
		return false;
	if (rest == end)
		return hour_len == 2;
	if (*rest == ':')
		return end - rest >= (int) strlen(":00") && rest[1] < '6' && is_ascii_digit(rest[2]);
	return *rest != '.' && is_ascii_letter(end[-1]);
}

/* The server's times end at the microsecond, so nanoseconds would be rounded, and might merge. */
static bool
is_finer_than_microseconds(CsvField field)
{
	int places = -1; /* outside a fraction */

	for (uint32 i = 0; i < field.len; i++)
	{
		char byte = field.text[i];

		if (!is_ascii_digit(byte))
			places = byte == '.' || byte == ',' ? 0 : -1;
		else if (places >= 0 && ++places > MICROSECOND_DIGITS && byte != '0')
			return true;
	}
	return false;
}

bool
spelling_suits(const TypeInference *inference, InferredKind kind, CsvField field)
{
	unsigned char bytes[LANES];

	field = text_trim(field);
	switch (kind)
	{
		case INFERRED_DATE:
		case INFERRED_TIMESTAMP:
		case INFERRED_TIMESTAMPTZ:
			return temporal_given_pattern(type_of_kind(kind), &inference->settings) != NULL ||
				   (has_full_year(field) && !is_finer_than_microseconds(field));
		case INFERRED_TIME:
			return time_fits(field) && !is_finer_than_microseconds(field);
		case INFERRED_UUID:
			/* Without its hyphens it is as likely to be a hash. */
			return read_plain_uuid(field.text, field.len, bytes);
		default:
			return true;
	}
}

/* Would the inferred type lose anything of a value that its converter has read? */
static bool
value_fits(const Fitting *fitting, int row)
{
	CsvField field = field_of(fitting, row);
	InferredKind kind = fitting->inferred->kind;

	if (kind <= INFERRED_WHOLE)
		return whole_number_fits(fitting, row);
	if (kind <= INFERRED_NUMERIC)
		return fraction_fits(fitting, row);
	if (kind == INFERRED_BOOLEAN)
		return boolean_fits(fitting, text_trim(field));

	/* A date may be spelled with midnight, but the next value of such a column need not be. */
	return spelling_suits(fitting->inference, kind, field) &&
		   (kind != INFERRED_DATE || !temporal_has_time(field));
}

static uint32
longest_without_news(const InferredType *inferred)
{
	if (inferred->kind == INFERRED_BOOLEAN)
		return inferred->has_more_than_no ? PG_UINT32_MAX : 0;
	if (inferred->kind == INFERRED_WHOLE)
		return inferred->exceeds_double && inferred->precision >= BIGINT_PRECISION
				   ? inferred->precision
				   : 0;
	if (!inferred->has_unbracketed ||
		!(inferred->has_fraction || inferred->amounts.currency != NO_CURRENCY))
		return 0;
	return inferred->has_float_spelling || inferred->kind == INFERRED_NUMERIC ? PG_UINT32_MAX
																			  : DBL_DIG + 1;
}

static Plainness
plainness_of(const Fitting *fitting)
{
	const InferredType *inferred = fitting->inferred;
	Currency currency = inferred->amounts.currency;
	bool by_comma = has_decimal_comma(inferred);

	int mark = by_comma ? ',' : '.';

	/* The first grouping needs a look. */
	int grouping = inferred->grouping == NULL ? NO_MARK : by_comma ? '.' : ',';

	return (Plainness){
		.max_len = longest_without_news(inferred),
		.max_integer = inferred->exceeds_double ? PG_UINT64_MAX : MAX_EXACT_DOUBLE,
		.has_exponents = inferred->has_float_spelling,
		.has_amounts = inferred->amounts.any,
		.style =
			amount_style(currency != NO_CURRENCY ? currency_sign(currency) : NULL, mark, grouping),
	};
}

/* The kind is a constant, which stands for all that share its quick test. */
static pg_attribute_always_inline int
first_loss_as(InferredKind kind, const Fitting *fitting)
{
	const Selection *rows = fitting->sample->input.selection;
	const CsvField *fields = fitting->sample->input.fields;
	const ValueVector vector = *fitting->vector;
	Plainness plain = plainness_of(fitting);
	int row_count = rows->count;

	for (int i = 0; i < row_count; i++)
	{
		int row = rows->rows[i];

		if (likely(is_plain(kind, fields[row], &vector, row, &plain)) || vector.nulls[row])
			continue;
		if (is_plain(kind, text_trim_ascii_spaces(fields[row]), &vector, row, &plain))
			continue;
		if (!value_fits(fitting, row))
			return row;
		plain.max_len = longest_without_news(fitting->inferred);
	}
	return ALL_FIT;
}

/* For a value that is a timestamp.  Any sign or letter after the minutes but AM and PM is a zone's. */
static bool
lacks_zone(CsvField field)
{
	const char *colon = memchr(field.text, ':', field.len);

	if (colon == NULL)
		return !temporal_has_time(field);
	for (const char *at = field.text + field.len - 1; at > colon; at--)
	{
		if (*at == '+' || *at == '-' || (is_ascii_letter(*at) && !strchr("AaPpMm", *at)))
			return false;
	}
	return true;
}

/* Among instants, a time without a zone would get that of whichever session reads it. */
static int
first_without_zone(const Fitting *fitting)
{
	const Selection *rows = fitting->sample->input.selection;

	for (int i = 0; i < rows->count; i++)
	{
		int row = rows->rows[i];

		if (!fitting->vector->nulls[row] && lacks_zone(field_of(fitting, row)))
			return row;
	}
	return ALL_FIT;
}

int
first_loss(const Fitting *fitting)
{
	InferredKind kind = fitting->inferred->kind;
	int row;

	if (temporal_given_pattern(type_of_kind(kind), &fitting->inference->settings) != NULL)
		return ALL_FIT;
	if (kind == INFERRED_TIMESTAMPTZ && fitting->inference->settings.time_zone == NULL &&
		(row = first_without_zone(fitting)) != ALL_FIT)
		return row;

	switch (kind)
	{
		case INFERRED_INTEGER:
		case INFERRED_BIGINT:
			return first_loss_as(INFERRED_INTEGER, fitting);
		case INFERRED_WHOLE:
			return first_loss_as(INFERRED_WHOLE, fitting);
		case INFERRED_DOUBLE:
		case INFERRED_NUMERIC:
			return first_loss_as(INFERRED_DOUBLE, fitting);
		case INFERRED_DATE:
			return first_loss_as(INFERRED_DATE, fitting);
		case INFERRED_BOOLEAN:
			return first_loss_as(INFERRED_BOOLEAN, fitting);
		case INFERRED_TIME:
			return first_loss_as(INFERRED_TIME, fitting);
		case INFERRED_UUID:
			return first_loss_as(INFERRED_UUID, fitting);
		default:
			return first_loss_as(INFERRED_TIMESTAMP, fitting);
	}
}
