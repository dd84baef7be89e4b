/*
 * generate.c
 *		Seeded shapes and files.
 */
#include "csv/recognize.h"
#include "support/generate.h"

static uint64_t random_state;

void
seed_random(uint64_t seed)
{
	random_state = seed;
}

/* A linear congruential generator's high bits. */
int
random_below(int bound)
{
	random_state = random_state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return (int) ((random_state >> 33) % bound);
}

CsvShape
spark_shape(int width)
{
	return (CsvShape){
		.dialect =
			{
				.sep = mark(","),
				.quote = mark("\""),
				.escape = mark("\\"),
				.lines = LINES_CUT_IN_QUOTES,
				.stray_quotes = STRAY_STOP_AT_DELIMITER,
				.controls_are_blank = true,
				.max_columns = 20480,
				.max_chars_per_column = -1,
				.max_record_size = 64 << 20,
			},
		.width = width,
	};
}

CsvShape
safe_shape(int width)
{
	CsvShape shape = spark_shape(width);

	shape.dialect.recognize_escape = true;
	shape.dialect.lines = LINES_KEEP_IN_QUOTES;
	shape.dialect.stray_quotes = STRAY_IS_MALFORMED;
	shape.dialect.unclosed_is_malformed = true;
	shape.dialect.controls_are_blank = false;
	shape.max_width = width;
	shape.mark_fillers = true;
	return shape;
}

static void
vary_marks(Dialect *dialect)
{
	if (one_in(2))
		dialect->sep = mark(PICK(";", "\t", " ", "|", "||", "||", ", ", "~|", "|~|", "aab", "§",
								 "\\", "<------>", "<------->"));
	if (one_in(8))
		dialect->quote = mark(PICK("'", NULL, "þ", "\x01"));
	if (one_in(3))
	{
		dialect->recognize_escape = false;
		dialect->escape = one_in(2) ? dialect->quote : mark(PICK("\\", "^", NULL, "¬"));
	}
	if (one_in(16))
		dialect->escape_escape = mark(PICK("#", "\\", "\""));
	if (one_in(6))
		dialect->comment = mark(PICK("#", "--", "\""));
	if (one_in(6))
		dialect->line_sep = mark(PICK("\n", "\r\n", "\r", "!", "!~", "!!", "¶", "<eol>"));
}

static void
vary_limits(Dialect *dialect)
{
	if (one_in(20))
		dialect->max_columns = 1 + random_below(6);
	if (one_in(20))
		dialect->max_chars_per_column = random_below(30);
	if (one_in(20))
		dialect->max_record_size = 1 + random_below(150);
}

CsvShape
random_shape(void)
{
	int width = one_in(20) ? random_below(40) : 1 + random_below(5);
	bool is_safe = one_in(2);
	CsvShape shape = is_safe ? safe_shape(width) : spark_shape(width);
	Dialect *dialect = &shape.dialect;

	vary_marks(dialect);
	vary_limits(dialect);
	if (one_in(is_safe ? 6 : 2))
		dialect->lines = is_safe ? LINES_CUT_IN_QUOTES : LINES_FIRST_ENDING;
	if (one_in(4))
		dialect->stray_quotes = STRAY_STOP_AT_DELIMITER + random_below(5);
	dialect->trim_leading = one_in(5);
	dialect->trim_trailing = one_in(5);
	shape.escape = random_below(4);
	if (is_safe && one_in(4))
	{
		shape.min_width = random_below(width + 1);
		shape.max_width = width + random_below(3);
	}
	if (is_safe)
	{
		shape.quotes_fields =
			one_in(2) && dialect->quote.len == 1 && dialect->stray_quotes == STRAY_IS_MALFORMED;
		dialect->unwraps_formulas = true;
		dialect->sep_runs = dialect->sep.text[0] == ' ' && one_in(2);
	}
	if (is_safe && one_in(10))
	{
		dialect->backslash_escapes = true;
		dialect->recognize_escape = false;
		dialect->escape = mark("\\");
		dialect->escape_escape.len = 0;
	}
	if (is_safe && one_in(2))
		shape.header_line = mark(PICK("a", "a,b", "\"a\",\"b\",longer", "\"a\nb\",c"));
	return shape;
}

void
finish_shape(CsvShape *shape, const char *file, size_t len)
{
	shape->first_ending = csv_first_ending(file, len, true);
}

void
random_value(Text *value, bool has_line_breaks)
{
	int pieces = one_in(16) ? random_below(60) : random_below(4);

	value->len = 0;
	text_add(value, "", 0);
	while (pieces-- > 0)
	{
		if (!one_in(3))
			text_add_mark(value,
						  mark(PICK("a", "b", "17", "word", "two words", "é", "東京", "🙂")));
		else if (has_line_breaks && one_in(3))
			text_add_mark(value, mark(PICK("\n", "\n", "\r\n", "\r")));
		else
			text_add_mark(value, mark(PICK("\"", "\"", "\\", "\\", ",", ";", "|", "\t", " ", "#")));
	}
}

static bool
holds(const Text *value, Mark piece)
{
	return piece.len > 0 && memchr(value->data, piece.text[0], value->len) != NULL;
}

static bool
needs_quotes(const Style *style, const Text *value)
{
	return style->quotes_all || holds(value, style->sep) || holds(value, style->quote) ||
		   strpbrk(value->data, "\r\n") != NULL;
}

static bool
is_at(const char *at, Mark piece)
{
	return piece.len > 0 && strncmp(at, piece.text, piece.len) == 0;
}

void
write_value(Text *file, const Style *style, const Text *value)
{
	if (!needs_quotes(style, value))
	{
		text_add(file, value->data, value->len);
		return;
	}
	text_add_mark(file, style->quote);
	for (const char *at = value->data; *at != '\0'; at++)
	{
		if (is_at(at, style->quote) || is_at(at, style->escape))
			text_add_mark(file, style->escape);
		text_add(file, at, 1);
	}
	text_add_mark(file, style->quote);
}

void
write_record(Text *file, const Style *style, int width, bool has_line_breaks, Text *expected)
{
	Text value = {0};

	for (int i = 0; i < width; i++)
	{
		/* Never a blank line or a row of separators, which are no data. */
		random_value(&value, has_line_breaks);
		text_repeat(&value, "z", i == 0 && strspn(value.data, " \t") == value.len);
		text_add(file, style->sep.text, i > 0 ? style->sep.len : 0);
		write_value(file, style, &value);
		if (expected == NULL)
			continue;
		text_repeat(expected, "|", i > 0);
		text_repeat(expected, "<", needs_quotes(style, &value));
		text_add(expected, value.data, value.len);
		text_repeat(expected, ">", needs_quotes(style, &value));
	}
	text_add_mark(file, style->ending);
	if (expected != NULL)
		text_add_mark(expected, mark(";"));
	text_free(&value);
}

static Mark
random_damage(const CsvShape *shape)
{
	const Dialect *dialect = &shape->dialect;
	Mark marks[] = {dialect->sep,      dialect->sep,    dialect->quote,         dialect->quote,
					dialect->quote,    dialect->escape, dialect->escape_escape, dialect->comment,
					dialect->line_sep, {"", 1}};

	if (one_in(2))
		return marks[random_below(sizeof(marks) / sizeof(Mark))];
	return mark(PICK("\n", "\r", "\r\n", " ", " ", "  \t", "\\", "\\\\", "!", "|", "a", "\xFF",
					 "\xE6\x9D"));
}

/* Adds or removes something from start on, often next to a quote. */
static void
damage(Text *file, size_t start, const CsvShape *shape)
{
	size_t at = start + random_below((int) (file->len - start) + 1);
	const char *quote = memchr(file->data + at, '"', file->len - at);
	Text rest = {0};

	if (quote != NULL && one_in(2))
		at = quote - file->data + random_below(2);
	text_add(&rest, file->data + at, file->len - at);
	file->len = at;
	if (rest.len > 0 && one_in(4))
		text_add(file, rest.data + 1, rest.len - 1);
	else
	{
		Mark added = random_damage(shape);

		for (int times = one_in(30) ? 70 + random_below(2) : 1; times > 0; times--)
			text_add_mark(file, added);
		text_add(file, rest.data, rest.len);
	}
	text_free(&rest);
}

static void
write_filler(Text *file, const CsvShape *shape, const Style *style)
{
	switch (random_below(4))
	{
		case 0:
			text_add_mark(file, mark(PICK("", " ", "\t")));
			break;
		case 1:
			for (int i = 1; i < shape->width; i++)
				text_add_mark(file, style->sep);
			break;
		case 2:
			text_repeat(file, "\xEF\xBB\xBF", one_in(2));
			text_add_mark(file, shape->header_line);
			break;
		default:
			text_add_mark(file, shape->dialect.comment);
			write_record(file, style, shape->width, false, NULL);
			return;
	}
	text_add_mark(file, style->ending);
}

Text
dirty_file(const CsvShape *shape, int records)
{
	const Dialect *dialect = &shape->dialect;
	Style style = {dialect->sep, dialect->quote, dialect->escape, dialect->line_sep, one_in(3)};
	int damage_odds = 1 + random_below(12);
	bool has_line_breaks = one_in(2);
	Text file = {0};

	if (dialect->recognize_escape && shape->escape != CSV_ESCAPE_BACKSLASH && !one_in(3))
		style.escape = dialect->quote;
	if (style.ending.len == 0)
		style.ending = mark(PICK("\n", "\n", "\r\n", "\r\n", "\r"));
	text_add(&file, "", 0);
	while (records-- > 0)
	{
		size_t start = file.len;

		if (one_in(2 * damage_odds))
			write_filler(&file, shape, &style);
		else
			write_record(&file, &style, shape->width, has_line_breaks, NULL);
		while (one_in(damage_odds + 1))
			damage(&file, start, shape);
	}
	if (one_in(4) && file.len > 0)
		file.len -= 1 + random_below(file.len < 4 ? 1 : 4);
	return file;
}
