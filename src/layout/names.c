/*
 * names.c
 *		Folds names for comparison, by Unicode's rules rather than the database's locale.
 */
#include "postgres.h"

#include <unicode/uchar.h>
#include <unicode/unorm2.h>
#include <unicode/ustring.h>

#include "common/string.h"
#include "mb/pg_wchar.h"

#include "layout/names.h"

/* No character folds to more than this many UTF-16 units for each of its bytes. */
#define MAX_FOLD_GROWTH 6

/* Longer text is no name, and is compared by its start. */
#define MAX_NAME_BYTES 4096

const char *
name_to_utf8(const char *name)
{
	if (GetDatabaseEncoding() == PG_SQL_ASCII)
		return name;
	return pg_server_to_any(name, (int) strlen(name), PG_UTF8);
}

static char *
fold_ascii(const char *name, bool loose)
{
	char *key = palloc(strlen(name) + 1);
	char *end = key;

	for (; *name != '\0'; name++)
	{
		char lower = (char) pg_ascii_tolower((unsigned char) *name);

		if (!loose || (lower >= 'a' && lower <= 'z') || (lower >= '0' && lower <= '9'))
			*end++ = lower;
	}
	*end = '\0';
	return key;
}

/* NFKC_Casefold also unites composed and decomposed accents, and full-width letters. */
static char *
fold_unicode(const char *name, bool loose)
{
	int32_t size = (int32_t) strnlen(name, MAX_NAME_BYTES);
	int32_t capacity = size * MAX_FOLD_GROWTH;
	UChar *wide = palloc(size * sizeof(UChar));
	UChar *folded = palloc(capacity * sizeof(UChar));
	UErrorCode status = U_ZERO_ERROR;
	const UNormalizer2 *folder = unorm2_getNFKCCasefoldInstance(&status);
	int32_t length;
	int32_t key_length = 0;
	char *key;

	u_strFromUTF8WithSub(wide, size, &length, name, size, 0xFFFD, NULL, &status);
	length = unorm2_normalize(folder, wide, length, folded, capacity, &status);
	if (U_FAILURE(status))
		elog(ERROR, "could not fold the case of a name: %s", u_errorName(status));

	key = palloc(length * U8_MAX_LENGTH + 1);
	for (int32_t i = 0; i < length;)
	{
		UChar32 character;

		U16_NEXT(folded, i, length, character);
		if (!loose || (U_GET_GC_MASK(character) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_N_MASK)))
			U8_APPEND_UNSAFE(key, key_length, character);
	}
	key[key_length] = '\0';
	pfree(wide);
	pfree(folded);
	return key;
}

char *
name_fold_case(const char *name)
{
	return pg_is_ascii(name) ? fold_ascii(name, false) : fold_unicode(name, false);
}

char *
name_loose_key(const char *name)
{
	return pg_is_ascii(name) ? fold_ascii(name, true) : fold_unicode(name, true);
}

/* As in "March 4, 2025". */
static bool
starts_with_month_and_day(const char *field)
{
	int length = 0;

	return sscanf(field, "%*9[A-Za-z.] %*2[0-9], %*4[0-9]%n", &length) == 0 && length > 0;
}

/*
 * Digits first and last, but for signs, a dollar, euro or pound symbol, and the endings of times.
 */
bool
is_among_names(const char *text, const char *name, const List *other_names)
{
	char *folded = name_fold_case(text);
	ListCell *cell;

	foreach (cell, other_names)
	{
		if (strcmp(folded, name_fold_case(lfirst(cell))) == 0)
			return true;
	}
	return strcmp(folded, name_fold_case(name)) == 0;
}

bool
looks_like_value(const char *field)
{
	const char *start = field + strspn(field, " +-.($\xE2\x82\xAC\xC2\xA3");
	size_t end = strlen(start);

	if (!isdigit((unsigned char) start[0]))
		return starts_with_month_and_day(field);
	if (end > 2 && (strcmp(start + end - 2, "AM") == 0 || strcmp(start + end - 2, "PM") == 0))
		end -= 2;
	while (strchr(" Z%)", start[end - 1]))
		end--;
	return isdigit((unsigned char) start[end - 1]);
}
