/*
 * naming.c
 *		Names for inferred columns and imported tables.
 */
#include "postgres.h"

#include <unicode/uchar.h>

#include "common/keywords.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"

#include "infer/naming.h"
#include "values/convert.h"
#include "values/text.h"

char *
name_storable(const char *text)
{
	char *stored = text_for_server(text, strlen(text));

	return pg_server_to_any(stored, (int) strlen(stored), PG_UTF8);
}

static bool
is_word_character(UChar32 c)
{
	return (U_GET_GC_MASK(c) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_N_MASK)) != 0;
}

/* As in orderId and HTTPStatus, but not in IDs. */
static bool
starts_camel_word(const pg_wchar *at)
{
	if (!u_isupper((UChar32) at[0]))
		return false;
	if (u_islower((UChar32) at[-1]))
		return true;
	return u_isalnum((UChar32) at[-1]) && u_islower((UChar32) at[1]) && u_islower((UChar32) at[2]);
}

static void
append_words(StringInfo name, const char *text)
{
	int len = (int) strlen(text);
	pg_wchar *characters = palloc((len + 1) * sizeof(pg_wchar));
	int count = pg_encoding_mb2wchar_with_len(PG_UTF8, text, characters, len);

	for (int i = 0; i < count; i++)
	{
		unsigned char lower[MAX_MULTIBYTE_CHAR_LEN];

		if (!is_word_character((UChar32) characters[i]))
			continue;
		if (name->len > 0 &&
			(!is_word_character((UChar32) characters[i - 1]) || starts_camel_word(&characters[i])))
			appendStringInfoChar(name, '_');
		unicode_to_utf8(u_tolower((UChar32) characters[i]), lower);
		appendBinaryStringInfo(name, (char *) lower, pg_utf_mblen(lower));
	}
}

static bool
is_reserved_word(const char *name)
{
	int keyword = ScanKeywordLookup(name, &ScanKeywords);

	return keyword >= 0 && (ScanKeywordCategories[keyword] == RESERVED_KEYWORD ||
							ScanKeywordCategories[keyword] == TYPE_FUNC_NAME_KEYWORD);
}

char *
name_snake_case(const char *text)
{
	StringInfoData name;

	initStringInfo(&name);
	if (text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_")] == '\0')
		appendStringInfoString(&name, text);
	else
		append_words(&name, name_storable(text));

	if (is_ascii_digit(name.data[0]))
		return psprintf("_%s", name.data);
	if (is_reserved_word(name.data))
		appendStringInfoChar(&name, '_');
	return name_storable(name.data);
}

typedef struct TakenName
{
	char name[NAMEDATALEN];
	int last_number; /* of the suffixes that have been tried on it */
} TakenName;

HTAB *
name_set_create(void)
{
	HASHCTL control = {
		.keysize = NAMEDATALEN, .entrysize = sizeof(TakenName), .hcxt = CurrentMemoryContext};

	return hash_create("csv_spark_fdw names", 64, &control,
					   HASH_ELEM | HASH_STRINGS | HASH_CONTEXT);
}

static bool
is_short_enough(const char *name)
{
	size_t len = strlen(name);

	return len < NAMEDATALEN && strlen(text_for_server(name, len)) < NAMEDATALEN;
}

bool
name_take(HTAB *taken, const char *name)
{
	if (!is_short_enough(name) || hash_search(taken, name, HASH_FIND, NULL) != NULL)
		return false;
	((TakenName *) hash_search(taken, name, HASH_ENTER, NULL))->last_number = 1;
	return true;
}

static char *
clipped_with_suffix(const char *name, const char *suffix)
{
	int len = (int) strnlen(name, NAMEDATALEN);

	for (int limit = NAMEDATALEN - 1 - (int) strlen(suffix);; limit--)
	{
		char *clipped =
			psprintf("%.*s%s", pg_encoding_mbcliplen(PG_UTF8, name, len, limit), name, suffix);

		if (is_short_enough(clipped))
			return clipped;
		pfree(clipped);
	}
}

char *
name_take_nearest(HTAB *taken, const char *name)
{
	char *candidate = clipped_with_suffix(name, "");
	TakenName *first = hash_search(taken, candidate, HASH_FIND, NULL);
	const char *joint = name[strlen(name) - 1] == '_' ? "" : "_";

	while (!name_take(taken, candidate))
		candidate = clipped_with_suffix(name, psprintf("%s%d", joint, ++first->last_number));
	return candidate;
}
