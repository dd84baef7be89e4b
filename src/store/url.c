/*
 * url.c
 *		Taking URLs apart, and putting text into them.
 *
 * Store paths are not URLs in the RFC's sense, since their keys are raw and may be globs, so
 * libcurl cannot parse them.  What libcurl gets is always put together from the parts that were
 * checked here, which leaves it nothing to read differently.
 */
#include "postgres.h"

#include <ctype.h>

#include "utils/formatting.h"
#include "utils/memutils.h"

#include "store/paths.h"
#include "store/url.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define UNRESERVED LETTERS DIGITS "-._~"

/* More layers of percent-encoding than this are never innocent. */
#define MAX_DECODINGS 4

int
url_escaped_byte(const char *text)
{
	if (text[0] != '%' || !isxdigit((unsigned char) text[1]) || !isxdigit((unsigned char) text[2]))
		return -1;

	char digits[] = {text[1], text[2], '\0'};

	return (int) strtol(digits, NULL, 16);
}

static void
append_byte(StringInfo out, char byte, const char *keep)
{
	if (strchr(UNRESERVED, byte) || strchr(keep, byte))
		appendStringInfoChar(out, byte);
	else
		appendStringInfo(out, "%%%02X", (unsigned char) byte);
}

void
url_append_encoded(StringInfo out, const char *text, const char *keep)
{
	for (; *text; text++)
		append_byte(out, *text, keep);
}

void
url_append_written(StringInfo out, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++)
		append_byte(out, text[i], url_escaped_byte(text + i) >= 0 ? "%" : "/?:@!$&'()*+,;=[]");
}

void
url_append_parameter(StringInfo url, const char *name, const char *value)
{
	appendStringInfo(url, "%c%s=", strchr(url->data, '?') ? '&' : '?', name);
	url_append_encoded(url, value, "");
}

bool
url_decode(char *text, const char *leave)
{
	char *out = text;

	while (*text)
	{
		int byte = url_escaped_byte(text);

		if (byte == 0)
			return false;
		if (byte < 0 || strchr(leave, byte))
			*out++ = *text++;
		else
		{
			*out++ = (char) byte;
			text += strlen("%XX");
		}
	}
	*out = '\0';
	return true;
}

bool
url_text_is_http(const char *text)
{
	return pg_strncasecmp(text, "http://", strlen("http://")) == 0 ||
		   pg_strncasecmp(text, "https://", strlen("https://")) == 0;
}

bool
url_is_http(const Url *url)
{
	return strcmp(url->scheme, "http") == 0 || strcmp(url->scheme, "https") == 0;
}

const char *
url_signed_query(const char *text)
{
	const char *query = strchr(text, '?');
	char *lower;
	bool is_signed;

	if (!query)
		return NULL;
	lower = asc_tolower(query, strlen(query));
	is_signed = strstr(lower, "?sig=") || strstr(lower, "&sig=") || strstr(lower, "signature=");
	pfree(lower);
	return is_signed ? query : NULL;
}

static const char *
parse_authority(char *authority, Url *url)
{
	char *at = strchr(authority, '@');
	char *host = at ? at + 1 : authority;
	char *rest = host + strspn(host, LETTERS DIGITS "-._");

	if (at)
	{
		*at = '\0';
		url->user = authority;
		if (strchr(authority, ':') || url_is_http(url))
			return "It holds credentials, which belong in a user mapping.";
	}
	if (*host == '[')
	{
		rest = host + 1 + strspn(host + 1, DIGITS "abcdefABCDEF:.");
		if (*rest++ != ']')
			return "Its IPv6 address is not well formed.";
	}
	if (*rest == ':')
	{
		size_t digits = strspn(rest + 1, DIGITS);
		long port = strtol(rest + 1, NULL, 10);

		if (rest[1 + digits] != '\0' || port < 1 || port > PG_UINT16_MAX)
			return "Its port is not a number from 1 to 65535.";
		url->port = (int) port;
	}
	else if (*rest != '\0')
		return "Its host may have only ASCII letters, digits, hyphens, underscores and dots.";
	*rest = '\0';
	url->host = host;
	return NULL;
}

static char *
written_copy(const char *text, size_t length)
{
	StringInfoData out;

	initStringInfo(&out);
	url_append_written(&out, text, length);
	return out.data;
}

static const char *
parse_http_target(const char *target, Url *url)
{
	size_t path_length = strcspn(target, "?#");
	const char *rest = target + path_length;

	if (*url->host == '\0')
		return "It has no host.";
	if (url->port == (strcmp(url->scheme, "https") == 0 ? 443 : 80))
		url->port = 0;
	url->host = asc_tolower(url->host, strlen(url->host));
	url->path = written_copy(target, path_length);
	if (*rest == '?')
		url->query = written_copy(rest + 1, strcspn(rest + 1, "#"));
	return NULL;
}

const char *
url_parse(const char *text, Url *url)
{
	size_t length = strspn(text, LETTERS DIGITS);
	const char *problem;

	*url = (Url){0};
	if (length == 0 || strncmp(text + length, "://", 3) != 0)
		return "It does not start with a scheme.";
	if (strlen(text) > URL_MAX_LENGTH)
		return "It is longer than " CppAsString2(URL_MAX_LENGTH) " bytes.";
	url->scheme = asc_tolower(text, length);
	text += length + 3;

	length = strcspn(text, url_is_http(url) ? "/?#" : "/");
	problem = parse_authority(pnstrdup(text, length), url);
	if (problem)
		return problem;
	if (url_is_http(url))
		return parse_http_target(text + length, url);
	if (url_signed_query(text))
		return "It holds a signature, which belongs in a user mapping.";
	url->path = pstrdup(text + length);
	return NULL;
}

char *
url_format(const Url *url)
{
	StringInfoData out;

	initStringInfo(&out);
	appendStringInfo(&out, "%s://%s", url->scheme, url->host);
	if (url->port)
		appendStringInfo(&out, ":%d", url->port);
	appendStringInfoString(&out, url->path);
	if (url->query)
		appendStringInfo(&out, "?%s", url->query);
	return out.data;
}

bool
url_same_origin(const Url *a, const Url *b)
{
	return strcmp(a->scheme, b->scheme) == 0 && strcmp(a->host, b->host) == 0 &&
		   a->port == b->port && strcmp(a->user ? a->user : "", b->user ? b->user : "") == 0;
}

/*
 * Could any server take a segment for ".."?  Some decode more than once, some take a backslash for
 * a slash, and some drop what follows a semicolon, or trailing dots and blanks.
 */
static bool
could_climb(const char *path)
{
	char *text = pstrdup(path);
	size_t length;
	int decodings = 0;

	do
	{
		length = strlen(text);
		if (decodings++ > MAX_DECODINGS || !url_decode(text, ""))
			return true;
	} while (strlen(text) < length);

	for (const char *dots = strstr(text, ".."); dots; dots = strstr(dots + 1, ".."))
		if (dots > text && strchr("/\\", dots[-1]) && strchr("/\\;?#", dots[strspn(dots, ". \t")]))
			return true;
	return false;
}

/* The path in a spelling that can be compared.  An encoded slash ends no segment. */
static char *
comparable_path(const Url *url)
{
	char *path = pstrdup(url->path);

	if (url_is_http(url) && !url_decode(path, "/%"))
		return NULL;
	return path;
}

/* Is the URL the root or below it, by whole segments, with no way to climb out? */
static bool
url_is_under(const Url *url, const Url *root)
{
	const char *path = comparable_path(url);
	const char *prefix = comparable_path(root);

	return path && prefix && !root->query && url_same_origin(url, root) &&
		   !could_climb(url->path) && path_is_within(path, prefix);
}

bool
url_roots_hold(const List *roots, const char *url)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "csv_spark_fdw roots", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	Url parsed;
	Url root;
	bool is_valid = url_parse(url, &parsed) == NULL;
	bool is_held = false;

	for (int i = 0; is_valid && !is_held && i < list_length(roots); i++)
		is_held = url_parse(list_nth(roots, i), &root) == NULL && url_is_under(&parsed, &root);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return is_held;
}
