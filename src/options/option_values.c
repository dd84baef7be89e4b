/*
 * option_values.c
 *		Reads the text of an option as its type, or says what is wrong with it.
 */
#include "postgres.h"

#include <limits.h>

#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "parser/scansup.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/guc.h"
#include "utils/timestamp.h"

#include "options/option_table.h"
#include "options/secret_lists.h"
#include "options/settings.h"

StaticAssertDecl(offsetof(Settings, shard_count) == offsetof(Settings, shard_number) + sizeof(int),
				 "TYPE_SHARD fills two neighbouring fields");

/* Text is NULL where it may hold a secret. */
static void
refuse(const OptionSpec *spec, const char *text, const char *hint)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			text ? errmsg("invalid value for option \"%s\": \"%s\"", spec->name, text)
				 : errmsg("invalid value for option \"%s\"", spec->name),
			errhint("%s", hint));
}

static const char *
not_empty(const OptionSpec *spec, const char *text)
{
	if (text[0] == '\0')
		refuse(spec, text, "Give it a value, or leave the option out.");
	return text;
}

static char *
to_utf8(const char *text)
{
	return pg_server_to_any(text, (int) strlen(text), PG_UTF8);
}

static Mark
to_mark(const char *utf8)
{
	return (Mark){utf8, strlen(utf8)};
}

static int
read_keyword(const OptionSpec *spec, const OptionKeyword *keywords, const char *text)
{
	const char *closest = NULL;
	int least = INT_MAX;
	StringInfoData hint;

	for (const OptionKeyword *keyword = keywords; keyword->name; keyword++)
		if (pg_strcasecmp(keyword->name, text) == 0)
			return keyword->value;

	initStringInfo(&hint);
	for (const OptionKeyword *keyword = keywords; keyword->name; keyword++)
	{
		int distance = spelling_distance(text, keyword->name);
		const char *joint = keyword[1].name ? ", " : " and ";

		appendStringInfo(&hint, "%s'%s'", keyword == keywords ? "Valid values are " : joint,
						 keyword->name);
		if (distance < least)
		{
			closest = keyword->name;
			least = distance;
		}
	}
	refuse(spec, text,
		   closest ? psprintf("Perhaps you meant '%s'. %s.", closest, hint.data)
				   : psprintf("%s.", hint.data));
	pg_unreachable();
}

/* Spark's two words, or any of PostgreSQL's. */
static bool
read_boolean(const OptionSpec *spec, const char *text)
{
	static const OptionKeyword words[] = {{"true", true}, {"false", false}, {NULL}};
	bool value;

	return parse_bool(text, &value) ? value : read_keyword(spec, words, text);
}

static int64
read_integer(const OptionSpec *spec, const char *text, int64 maximum)
{
	char *end;

	errno = 0;
	long long value = strtoll(text, &end, 10);

	if (end == text || *end != '\0' || errno != 0 || value < spec->minimum || value > maximum)
		refuse(spec, text,
			   psprintf("Use a whole number from %d to " INT64_FORMAT ".", spec->minimum, maximum));
	return value;
}

static RejectLimit
read_limit(const OptionSpec *spec, const char *text)
{
	const char *sign = strchr(text, '%');
	double percent = 0;

	if (sign == NULL)
		return (RejectLimit){read_integer(spec, text, PG_INT64_MAX), -1};
	if (sign[1] != '\0' || !parse_real(pnstrdup(text, sign - text), &percent, 0, NULL) ||
		percent < 0 || percent > 100)
		refuse(spec, text,
			   "Use a number of records, or a percentage from 0 to 100, such as '0.5%'.");
	return (RejectLimit){-1, percent};
}

static int64
read_size(const OptionSpec *spec, const char *text)
{
	int bytes = 0;

	if (!parse_int(text, &bytes, GUC_UNIT_BYTE, NULL) || bytes < 1 || bytes > MAX_RECORD_SIZE_LIMIT)
		refuse(spec, text,
			   psprintf("Use a size in B, kB or MB, such as '64MB', of at most %dMB.",
						MAX_RECORD_SIZE_LIMIT / (1024 * 1024)));
	return bytes;
}

/* As in Spark, a ratio above 1 means everything. */
static double
read_ratio(const OptionSpec *spec, const char *text)
{
	double ratio = 0;

	if (!parse_real(text, &ratio, 0, NULL) || ratio <= 0)
		refuse(spec, text, "Use a fraction above 0, such as '0.1'.");
	return Min(ratio, 1.0);
}

static void
name_option_in_context(void *name)
{
	errcontext("option \"%s\"", (const char *) name);
}

Datum
option_call_input(const char *name, Oid function, const char *text, Oid parameter)
{
	ErrorContextCallback context = {error_context_stack, name_option_in_context,
									unconstify(char *, name)};

	error_context_stack = &context;
	Datum value = OidInputFunctionCall(function, unconstify(char *, text), parameter, -1);

	error_context_stack = context.previous;
	return value;
}

static Interval *
read_interval(const OptionSpec *spec, const char *text)
{
	Interval zero = {0};
	Datum interval = option_call_input(spec->name, F_INTERVAL_IN, text, INTERVALOID);

	if (DatumGetBool(DirectFunctionCall2(interval_lt, interval, IntervalPGetDatum(&zero))))
		refuse(spec, text, "Use an interval that is not negative, such as '5 minutes'.");
	return DatumGetIntervalP(interval);
}

static void
read_shard(const OptionSpec *spec, const char *text, int *number, int *count)
{
	char *end;
	long first = strtol(text, &end, 10);
	long second = *end == '/' ? strtol(end + 1, &end, 10) : 0;

	if (*end != '\0' || first < 1 || first > second || second > INT_MAX)
		refuse(spec, text, "Use a share and the number of shares, such as '2/4', counting from 1.");
	*number = (int) first;
	*count = (int) second;
}

/* The word NULL is a marker like any other here, so it must not become a null element. */
static ArrayType *
read_array_without_nulls(const OptionSpec *spec, const char *text)
{
	bool array_nulls = Array_nulls;
	ArrayType *volatile array;

	Array_nulls = false;
	PG_TRY();
	{
		array = DatumGetArrayTypeP(option_call_input(spec->name, F_ARRAY_IN, text, TEXTOID));
	}
	PG_FINALLY();
	{
		Array_nulls = array_nulls;
	}
	PG_END_TRY();
	return array;
}

static List *
read_text_array(const OptionSpec *spec, const char *text)
{
	List *items = NIL;
	Datum *elements;
	int count;

	if (strchr(text, '{') == NULL)
		refuse(spec, text, "Use an array, such as '{NA,N/A,-}'.");

	/* An array would quietly read \N as N. */
	for (const char *p = strchr(text, '\\'); p; p = strchr(p + 2, '\\'))
		if (p[1] == '\0' || strchr("\\\",{} ", p[1]) == NULL)
			refuse(spec, text, "Write each backslash in an array twice, as in '{NA,\\\\N}'.");

	deconstruct_array(read_array_without_nulls(spec, text), TEXTOID, -1, false, TYPALIGN_INT,
					  &elements, NULL, &count);
	for (int i = 0; i < count; i++)
		items = lappend(items, to_utf8(OidOutputFunctionCall(F_TEXTOUT, elements[i])));
	return items;
}

static List *
read_name_list(const OptionSpec *spec, const char *text)
{
	List *names = NIL;

	for (const char *start = text;;)
	{
		const char *comma = start + strcspn(start, ",");
		const char *end = comma;

		while (start < end && scanner_isspace(*start))
			start++;
		while (start < end && scanner_isspace(end[-1]))
			end--;
		if (start == end)
			refuse(spec, NULL, "Use a list with commas between its entries, none of them empty.");
		names = lappend(names, pnstrdup(start, end - start));
		if (*comma == '\0')
			return names;
		start = comma + 1;
	}
}

static Mark
read_character(const OptionSpec *spec, const char *text)
{
	Mark mark = to_mark(to_utf8(text));

	if (mark.len > 0 && mark.len != (size_t) pg_utf_mblen((const unsigned char *) mark.text))
		refuse(spec, text,
			   strcmp(text, "\\\\") == 0 ? "A backslash is written once in SQL: '\\'."
										 : "Use one character, or '' for none.");
	return mark;
}

/* Appends the character that the text after a backslash spells.  Returns its length, or 0. */
static int
append_spelled_character(StringInfo out, const char *text)
{
	static const char letters[] = "trbf\"'\\";
	static const char meanings[] = "\t\r\b\f\"'\\";
	const char *letter = text[0] ? strchr(letters, text[0]) : NULL;

	if (letter)
	{
		appendStringInfoChar(out, meanings[letter - letters]);
		return 1;
	}
	if (text[0] == 'u' && strspn(text + 1, "0123456789abcdefABCDEF") >= 4)
	{
		pg_wchar code = (pg_wchar) strtoul(pnstrdup(text + 1, 4), NULL, 16);
		unsigned char utf8[MAX_MULTIBYTE_CHAR_LEN + 1] = {0};

		if (code == 0 || is_utf16_surrogate_first(code) || is_utf16_surrogate_second(code))
			return 0;
		appendStringInfoString(out, (char *) unicode_to_utf8(code, utf8));
		return 5;
	}
	return 0;
}

static Mark
read_separator(const OptionSpec *spec, const char *text)
{
	const char *utf8 = to_utf8(not_empty(spec, text));
	StringInfoData sep;

	if (strchr(utf8, '\\') == NULL)
		return to_mark(utf8);

	initStringInfo(&sep);
	for (const char *p = utf8; *p; p++)
	{
		if (*p != '\\')
		{
			appendStringInfoChar(&sep, *p);
			continue;
		}

		int spelling_len = append_spelled_character(&sep, p + 1);

		if (spelling_len == 0)
			refuse(spec, text,
				   "A backslash starts one of \\t, \\r, \\b, \\f, \\\", \\' and \\u0001; "
				   "write \\\\ for the backslash itself.");
		p += spelling_len;
	}
	return to_mark(sep.data);
}

static const char *
read_word(const OptionSpec *spec, const char *text)
{
	for (const char *p = not_empty(spec, text); *p; p++)
		if (IS_HIGHBIT_SET(*p) || !(isalnum((unsigned char) *p) || *p == '-' || *p == '_'))
			refuse(spec, text, "Use only letters, digits, hyphens and underscores.");
	return text;
}

/* A control character could start a new header in a request. */
static const char *
read_secret(const OptionSpec *spec, const char *text)
{
	for (const char *p = text; *p; p++)
		if ((unsigned char) *p < ' ' || *p == '\x7f')
			refuse(spec, NULL, "Remove the line break or other control character from it.");
	return text;
}

static List *
read_headers(const OptionSpec *spec, const char *text)
{
	List *headers;
	const char *problem = headers_parse(text, &headers);

	if (problem)
		refuse(spec, NULL, problem);
	return headers;
}

static const char *
read_url(const OptionSpec *spec, const char *text)
{
	const char *scheme_end = strstr(read_secret(spec, text), "://");

	if (strpbrk(text, "@?#"))
		refuse(spec, NULL,
			   "Use a URL without a user name, password or query: every role can read a server's "
			   "options.");
	if (scheme_end == NULL || scheme_end == text || scheme_end[3] == '\0')
		refuse(spec, text, "Use a URL with its scheme, such as 'https://host:9000'.");
	return text;
}

static const char *
read_file_name(const OptionSpec *spec, const char *text)
{
	if (!is_absolute_path(text))
		refuse(spec, text, "Use an absolute path.");
	return text;
}

void
option_store(const OptionSpec *spec, const char *text, void *home)
{
	void *field = (char *) home + spec->offset;

	switch (spec->type)
	{
		case TYPE_BOOLEAN:
			*(bool *) field = read_boolean(spec, text);
			break;
		case TYPE_CHOICE:
			*(Choice *) field = read_boolean(spec, text) ? CHOICE_TRUE : CHOICE_FALSE;
			break;
		case TYPE_KEYWORD:
			*(int *) field = read_keyword(spec, spec->keywords, text);
			break;
		case TYPE_INTEGER:
			*(int *) field = (int) read_integer(spec, text, INT_MAX);
			break;
		case TYPE_COUNT:
			*(int64 *) field = read_integer(spec, text, PG_INT64_MAX);
			break;
		case TYPE_LIMIT:
			*(RejectLimit *) field = read_limit(spec, text);
			break;
		case TYPE_SIZE:
			*(int64 *) field = read_size(spec, text);
			break;
		case TYPE_RATIO:
			*(double *) field = read_ratio(spec, text);
			break;
		case TYPE_INTERVAL:
			*(Interval **) field = read_interval(spec, text);
			break;
		case TYPE_SHARD:
			read_shard(spec, text, field, (int *) field + 1);
			break;
		case TYPE_NAME:
			*(const char **) field = not_empty(spec, text);
			break;
		case TYPE_TEXT:
			*(const char **) field = to_utf8(text);
			break;
		case TYPE_PATTERN:
			*(const char **) field = to_utf8(not_empty(spec, text));
			break;
		case TYPE_TEXT_ARRAY:
			*(List **) field = read_text_array(spec, text);
			break;
		case TYPE_NAME_LIST:
			*(List **) field = read_name_list(spec, text);
			break;
		case TYPE_CHARACTER:
			*(Mark *) field = read_character(spec, text);
			break;
		case TYPE_PREFIX:
			*(Mark *) field = to_mark(to_utf8(text));
			break;
		case TYPE_TERMINATOR:
			*(Mark *) field = to_mark(to_utf8(not_empty(spec, text)));
			break;
		case TYPE_SEPARATOR:
			*(Mark *) field = read_separator(spec, text);
			break;
		case TYPE_WORD:
			*(const char **) field = read_word(spec, text);
			break;
		case TYPE_URL:
			*(const char **) field = read_url(spec, text);
			break;
		case TYPE_FILE:
			*(const char **) field = read_file_name(spec, text);
			break;
		case TYPE_SECRET:
			*(const char **) field = read_secret(spec, text);
			break;
		case TYPE_HEADERS:
			*(List **) field = read_headers(spec, text);
			break;
		case TYPE_IGNORED:
			read_integer(spec, text, INT_MAX);
			break;
	}
}
