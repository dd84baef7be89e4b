/*
 * kernel.c
 *		What the kernels need that is the same on every instruction set.
 */
#include "csv/kernel.h"

/* A copy of a fixed size needs no call. */
#define SHORT_COPY 16

static Mask
switch_mask(bool is_on)
{
	return is_on ? ALL_BITS : 0;
}

/* Whether no byte has two roles, which would make masks overlap. */
static bool
has_distinct_bytes(const KernelRules *rules)
{
	char bytes[4] = {rules->lf};
	int count = 1;

	if (rules->has_cr)
		bytes[count++] = rules->cr;
	if (rules->has_quote)
		bytes[count++] = rules->quote;
	if (rules->has_escape)
		bytes[count++] = rules->escape;
	for (int i = 0; i < count; i++)
	{
		if (memchr(bytes, bytes[i], i) != NULL ||
			memchr(rules->sep, bytes[i], rules->sep_len) != NULL)
			return false;
	}
	return true;
}

static void
prepare_line_rules(KernelRules *rules, const Syntax *syntax)
{
	const Dialect *dialect = &syntax->shape.dialect;
	Mark bytes = dialect->line_sep.len > 0 ? dialect->line_sep : CSV_MARK("\r\n");
	bool cr_becomes_lf = syntax->one_kind_of_ending && marks_equal(syntax->ending, CSV_MARK("\r"));

	rules->cr = bytes.text[0];
	rules->lf = bytes.text[bytes.len - 1];
	rules->has_cr = switch_mask(bytes.len > 1);
	rules->crlf_becomes_lf = switch_mask(syntax->one_kind_of_ending && syntax->ending.len == 2);

	/* The kernels would count half of a two-byte lineSep as a line. */
	rules->break_is_trouble = switch_mask(dialect->lines == LINES_CUT_IN_QUOTES || cr_becomes_lf ||
										  dialect->line_sep.len == 2);
}

static void
prepare_quote_rules(KernelRules *rules, const Syntax *syntax)
{
	const CsvShape *shape = &syntax->shape;
	const Quoting *quoting = &syntax->quoting;
	bool is_unsettled = !syntax->is_settled;

	if (shape->dialect.quote.len == 0)
		return;
	rules->has_quote = switch_mask(true);
	rules->quote = shape->dialect.quote.text[0];
	rules->bare_quote_is_trouble = switch_mask(shape->quotes_fields);
	rules->formula_is_trouble = switch_mask(shape->dialect.unwraps_formulas);
	rules->doubles = switch_mask(quoting->doubles && !is_unsettled);
	rules->escape_is_trouble = switch_mask(is_unsettled);
	rules->has_escape = is_unsettled || (!quoting->doubles && quoting->escape.len > 0);
	if (rules->has_escape)
		rules->escape = *(is_unsettled ? "\\" : quoting->escape.text);
}

bool
csv_prepare_rules(KernelRules *rules, const Syntax *syntax)
{
	const Dialect *dialect = &syntax->shape.dialect;
	const Quoting *quoting = &syntax->quoting;
	bool trims = dialect->trim_leading || dialect->trim_trailing;

	if (dialect->sep.len == 0 || dialect->sep_runs || dialect->sep.len > KERNEL_MAX_SEP ||
		dialect->quote.len > 1 || quoting->escape.len > 1 || dialect->line_sep.len > 2 ||
		(quoting->escape_escape.len > 0 && !marks_equal(quoting->escape_escape, quoting->escape)) ||
		(quoting->escape_escape.len == 0 && quoting->escape.len > 0 && !quoting->doubles))
		return false;

	/* The scalar splitter takes no spaces after a closing quote there. */
	if (dialect->backslash_escapes && (trims || dialect->lines == LINES_FIRST_ENDING))
		return false;

	*rules = (KernelRules){
		.is_plain = dialect->sep.len == 1 && dialect->quote.len == 1 &&
					dialect->line_sep.len != 1 && !trims,
		.sep_len = (int) dialect->sep.len,
		.trim_leading = dialect->trim_leading,
		.trim_trailing = dialect->trim_trailing,
	};
	memcpy(rules->sep, dialect->sep.text, dialect->sep.len);
	prepare_line_rules(rules, syntax);
	prepare_quote_rules(rules, syntax);
	if (dialect->backslash_escapes)
	{
		rules->has_escape = true;
		rules->escape = '\\';
		rules->doubles = 0;
		rules->escape_is_trouble = rules->bare_escape_is_trouble = ALL_BITS;
	}
	if (syntax->lf_ends_at_edges && rules->lf != '\n')
		return false;
	return has_distinct_bytes(rules) && !(trims && rules->has_quote && is_space_byte(rules->quote));
}

CsvField
csv_stored_field(const Index *index, int record, int field)
{
	Span span;

	if (field >= ~index->records.cursor_fields[record])
		return (CsvField){index->text, 0, CSV_FIELD_ABSENT};
	span = ((const Span *) index->store.spans.data)[index->records.cursors[record] + field];
	return (CsvField){span_text(&index->store, index->text, span), span.len,
					  span.flags & ~SPAN_COPIED};
}

char *
csv_shadow_of(Index *index, CsvField field)
{
	char *shadow = buffer_reserve(&index->shadow, &index->store.allocator,
								  index->shadow_size + 2 * CSV_PADDING);

	return shadow + CSV_PADDING + (field.text - index->text);
}

CsvField
csv_unescape_field(Index *index, CsvField field)
{
	uint32_t start = field.text - index->text;
	uint32_t end = start + field.len;
	uint32_t copied = start;
	char *copy = NULL;
	uint32_t len = 0;

	for (uint32_t offset = start; offset < end; offset += WINDOW_BITS)
	{
		Mask window = bitmap_window(index->escaped, offset);

		window &= end - offset < WINDOW_BITS ? ((Mask) 1 << (end - offset)) - 1 : WINDOW_MASK;
		for (; window != 0; window &= window - 1)
		{
			uint32_t dropped = offset + __builtin_ctzll(window) - 1;

			if (copy == NULL)
				copy = csv_shadow_of(index, field);
			if (dropped - copied <= SHORT_COPY && copied + SHORT_COPY <= end)
				memcpy(copy + len, index->text + copied, SHORT_COPY);
			else
				memcpy(copy + len, index->text + copied, dropped - copied);
			len += dropped - copied;
			copied = dropped + 1;
		}
	}
	if (copy == NULL)
		return field;
	memcpy(copy + len, index->text + copied, end - copied);
	return (CsvField){copy, len + end - copied, field.flags};
}

/* The length of the character of several bytes that starts here; 0 if it is invalid. */
static size_t
character_length(const uint8_t *bytes, size_t room)
{
	uint8_t lead = bytes[0];
	size_t len = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
	uint8_t least = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
	uint8_t most = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;

	if (lead < 0xC2 || lead > 0xF4 || len > room || bytes[1] < least || bytes[1] > most)
		return 0;
	for (size_t i = 2; i < len; i++)
	{
		if ((bytes[i] & 0xC0) != 0x80)
			return 0;
	}
	return len;
}

size_t
csv_find_invalid(const Kernel *kernel, const char *text, size_t len, bool *is_ascii)
{
	const uint8_t *bytes = (const uint8_t *) text;
	size_t offset;

	*is_ascii = true;
	offset = kernel != NULL ? kernel->skip_valid(text, len, is_ascii) : 0;
	while (offset < len)
	{
		size_t step = 1;

		if (bytes[offset] == 0 || bytes[offset] >= 0x80)
		{
			*is_ascii = false;
			step = character_length(bytes + offset, len - offset);
			if (step == 0)
				break;
		}
		offset += step;
	}
	return offset;
}
