/*
 * display_path.c
 *		Paths as users may see them.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"

#include "store/display_path.h"
#include "store/url_secrets.h"

char *
store_escape_invalid(const char *text, int encoding)
{
	int len = strlen(text);
	StringInfoData escaped;

	if (pg_encoding_verifymbstr(encoding, text, len) == len)
		return pstrdup(text);

	initStringInfo(&escaped);
	while (len > 0)
	{
		int valid = pg_encoding_verifymbstr(encoding, text, len);

		appendBinaryStringInfo(&escaped, text, valid);
		if (valid < len)
			appendStringInfo(&escaped, "%%%02X", (unsigned char) text[valid++]);
		text += valid;
		len -= valid;
	}
	return escaped.data;
}

/* URLs are UTF-8, which another encoding would garble. */
static char *
escape_non_ascii(const char *url)
{
	StringInfoData escaped;

	initStringInfo(&escaped);
	for (; *url != '\0'; url++)
		appendStringInfo(&escaped, IS_HIGHBIT_SET(*url) ? "%%%02X" : "%c", (unsigned char) *url);
	return escaped.data;
}

char *
store_display_path(const char *path)
{
	int encoding = GetDatabaseEncoding();

	/* SQL_ASCII holds any bytes, but a client is sent only what is valid in its own encoding. */
	if (encoding == PG_SQL_ASCII)
		encoding = PG_UTF8;
	if (path[0] == '/')
		return store_escape_invalid(path, encoding);
	if (encoding == PG_UTF8)
		return store_escape_invalid(url_strip_secrets(path), encoding);
	return escape_non_ascii(url_strip_secrets(path));
}
