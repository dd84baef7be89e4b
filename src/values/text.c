/*
 * text.c
 *		Trims, repairs and re-encodes the UTF-8 text of fields.
 */
#include "postgres.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include "catalog/namespace.h"
#include "catalog/objectaddress.h"
#include "fmgr.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/fmgroids.h"
#include "utils/memutils.h"

#include "values/text.h"

#define REPLACEMENT "\xEF\xBF\xBD"
#define REPLACEMENT_LEN 3
#define LONG_TEXT 65536

#define FULL_WIDTH_OFFSET 0xFEE0
#define FULL_WIDTH_LEAD_BYTE 0xEF

CsvField
empty_field(void)
{
	static const char padding[2 * CSV_PADDING];

	return (CsvField){.text = padding + CSV_PADDING};
}

char *
allocate_padded(size_t len)
{
	char *memory = palloc_extended(len + (size_t) 2 * CSV_PADDING, MCXT_ALLOC_HUGE);

	return memory + CSV_PADDING;
}

CsvField
padded_field(const char *text, size_t len)
{
	return (CsvField){.text = memcpy(allocate_padded(len), text, len), .len = len};
}

static inline bool
is_space(UChar32 code)
{
	if (code < 0x80)
		return code == ' ' || (code >= '\t' && code <= '\r');
	return u_isUWhiteSpace(code);
}

CsvField
text_trim(CsvField field)
{
	const uint8 *text = (const uint8 *) field.text;
	int32 start = 0;
	int32 end = (int32) field.len;
	UChar32 code;

	if (end == 0 || ((int8) text[0] > ' ' && (int8) text[end - 1] > ' '))
		return field;
	for (int32 next = start; start < end; start = next)
	{
		U8_NEXT(text, next, end, code);
		if (!is_space(code))
			break;
	}
	for (int32 previous = end; start < end; end = previous)
	{
		U8_PREV(text, start, previous, code);
		if (!is_space(code))
			break;
	}
	field.text += start;
	field.len = end - start;
	return field;
}

bool
text_is_ascii(CsvField field)
{
	uint8 bits = 0;

	for (uint32 i = 0; i < field.len; i++)
		bits |= field.text[i];
	return !IS_HIGHBIT_SET(bits);
}

CsvField
text_narrow(CsvField field)
{
	const uint8 *text = (const uint8 *) field.text;
	int32 end = (int32) field.len;
	char *out;

	if (memchr(text, FULL_WIDTH_LEAD_BYTE, end) == NULL)
		return field;
	field.text = out = allocate_padded(end);
	for (int32 next = 0; next < end;)
	{
		int32 start = next;
		UChar32 code;

		U8_NEXT(text, next, end, code);
		if (code >= '!' + FULL_WIDTH_OFFSET && code <= '~' + FULL_WIDTH_OFFSET)
			*out++ = (char) (code - FULL_WIDTH_OFFSET);
		else
			while (start < next)
				*out++ = (char) text[start++];
	}
	field.len = out - field.text;
	return field;
}

static int
valid_utf8_length(const char *text, const char *end)
{
	return pg_encoding_verifymbstr(PG_UTF8, text, (int) (end - text));
}

/*
 * How many bytes one U+FFFD stands for, as in Java: the longest start of a valid sequence, except
 * that an encoded surrogate counts as one.
 */
static int
invalid_length(const char *text, const char *end)
{
	const uint8 *bytes = (const uint8 *) text;
	int32 available = (int32) (end - text);
	int32 len = 0;

	if (bytes[0] == 0xED && available > 1 && U8_IS_TRAIL(bytes[1]))
		return available > 2 && U8_IS_TRAIL(bytes[2]) ? 3 : 2;
	U8_FWD_1(bytes, len, available);
	return len;
}

/* Returns the repaired text's length, and writes it unless out is NULL. */
static size_t
write_repaired(const char *text, const char *end, char *out)
{
	size_t len = 0;

	while (text < end)
	{
		int valid = valid_utf8_length(text, end);

		/* Short texts are also repaired while an error is being reported. */
		if (end - text > LONG_TEXT)
			CHECK_FOR_INTERRUPTS();
		if (out)
			memcpy(out + len, valid > 0 ? text : REPLACEMENT, valid > 0 ? valid : REPLACEMENT_LEN);
		len += valid > 0 ? valid : REPLACEMENT_LEN;
		text += valid > 0 ? valid : invalid_length(text, end);
	}
	return len;
}

CsvField
text_repair(CsvField field)
{
	const char *end = field.text + field.len;
	size_t len;
	char *repaired;

	if (valid_utf8_length(field.text, end) == (int) field.len)
		return field;
	len = write_repaired(field.text, end, NULL);
	if (len > MaxAllocSize - VARHDRSZ)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("value would exceed 1 GB once its invalid bytes are replaced"));
	repaired = allocate_padded(len);
	field.len = write_repaired(field.text, end, repaired);
	field.text = repaired;
	return field;
}

bool
server_takes_utf8(void)
{
	return GetDatabaseEncoding() == PG_UTF8 || GetDatabaseEncoding() == PG_SQL_ASCII;
}

/*
 * Converts up to the first character that the server's encoding lacks, and returns the number of
 * bytes taken.  out needs MAX_CONVERSION_GROWTH times the room, and gets a terminator.
 */
static int
convert_prefix(const char *text, int len, char *out)
{
	static FmgrInfo conversion;

	if (!OidIsValid(conversion.fn_oid))
	{
		Oid function = FindDefaultConversionProc(PG_UTF8, GetDatabaseEncoding());

		if (!OidIsValid(function))
			ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("cannot convert text from UTF8 to %s", GetDatabaseEncodingName()));
		fmgr_info_cxt(function, &conversion, TopMemoryContext);
	}
	return DatumGetInt32(FunctionCall6(
		&conversion, Int32GetDatum(PG_UTF8), Int32GetDatum(GetDatabaseEncoding()),
		CStringGetDatum(text), CStringGetDatum(out), Int32GetDatum(len), BoolGetDatum(true)));
}

bool
text_to_server(CsvField *field)
{
	char *converted;

	if (server_takes_utf8() || text_is_ascii(*field))
		return true;
	converted = allocate_padded((size_t) field->len * MAX_CONVERSION_GROWTH);
	if (convert_prefix(field->text, (int) field->len, converted) != (int) field->len)
		return false;
	field->text = converted;
	field->len = strlen(converted);
	return true;
}

/* A character that the server's encoding lacks becomes a question mark. */
char *
text_for_server(const char *text, size_t len)
{
	CsvField field = text_repair((CsvField){.text = text, .len = len});
	const char *next = field.text;
	const char *end = field.text + field.len;
	char *result;
	char *out;

	if (server_takes_utf8() || text_is_ascii(field))
		return pnstrdup(field.text, field.len);

	result = out = palloc_extended((size_t) field.len * MAX_CONVERSION_GROWTH + 1, MCXT_ALLOC_HUGE);
	while (next < end)
	{
		next += convert_prefix(next, (int) (end - next), out);
		out += strlen(out);
		if (next < end)
		{
			next += pg_utf_mblen((const unsigned char *) next);
			*out++ = '?';
		}
	}
	*out = '\0';
	return result;
}

bool
text_fit(CsvField *field, int max_chars)
{
	uint32 kept;

	if (field->len <= (uint32) max_chars)
		return true;
	kept = pg_mbcharcliplen(field->text, (int) field->len, max_chars);
	for (uint32 i = kept; i < field->len; i++)
		if (field->text[i] != ' ')
			return false;
	field->len = kept;
	return true;
}

CsvField
text_fill(CsvField field, int chars)
{
	int missing = chars - pg_mbstrlen_with_len(field.text, (int) field.len);
	char *filled;

	if (missing <= 0)
		return field;
	filled = memcpy(allocate_padded(field.len + missing), field.text, field.len);
	memset(filled + field.len, ' ', missing);
	return (CsvField){.text = filled, .len = field.len + missing};
}

char *
text_array_literal(List *strings)
{
	return OidOutputFunctionCall(F_ARRAY_OUT, PointerGetDatum(strlist_to_textarray(strings)));
}
