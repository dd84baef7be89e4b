/*
 * url_secrets.c
 *		A URL as it may be shown.
 *
 * What is shown also names a file in the ledger.  So a parameter that only grants access is left
 * out, since a file signed anew is the same file, while one that may choose the file is kept: as a
 * digest, if it might be a secret too.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "utils/formatting.h"

#include "store/url.h"
#include "store/url_secrets.h"

/* A value this long is more likely a key than a word. */
#define OPAQUE_LENGTH 16

static const char *const access_names[] = {
	"sig",           "signature", "token",  "access_token", "auth",
	"api_key",       "api-key",   "apikey", "password",     "secret",
	"client_secret", "hmac",      "jwt",    "delegation",   NULL};

/* The rest of a signed URL's parameters, for S3, CloudFront, Google and Azure. */
static const char *const signing_names[] = {"expires",
											"policy",
											"key-pair-id",
											"awsaccesskeyid",
											"googleaccessid",
											"sv",
											"ss",
											"srt",
											"sr",
											"sp",
											"se",
											"st",
											"si",
											"sip",
											"spr",
											"sdd",
											"ses",
											"skoid",
											"sktid",
											"skt",
											"ske",
											"sks",
											"skv",
											"saoid",
											"suoid",
											"scid",
											NULL};

static const char *const suspect_words[] = {"sig",  "token", "key",  "secret", "pass",    "pw",
											"auth", "cred",  "code", "hash",   "session", NULL};

static bool
is_listed(const char *name, const char *const *names)
{
	while (*names && strcmp(name, *names) != 0)
		names++;
	return *names != NULL;
}

static bool
only_grants_access(const char *name, bool is_signed)
{
	return is_listed(name, access_names) || (is_signed && is_listed(name, signing_names)) ||
		   strncmp(name, "x-amz-", 6) == 0 || strncmp(name, "x-goog-", 7) == 0;
}

static bool
might_be_secret(const char *name, const char *value)
{
	for (const char *const *word = suspect_words; *word; word++)
		if (strstr(name, *word))
			return true;
	return strlen(value) >= OPAQUE_LENGTH;
}

static void
append_query(StringInfo out, const char *query)
{
	bool is_signed = url_signed_query(query) != NULL;
	char separator = '?';
	char *rest;

	for (char *pair = strtok_r(pnstrdup(query + 1, strcspn(query + 1, "#")), "&", &rest); pair;
		 pair = strtok_r(NULL, "&", &rest))
	{
		const char *equals = strchr(pair, '=');
		const char *value = equals ? equals + 1 : pair;
		const char *name = asc_tolower(pair, equals ? equals - pair : 0);

		if (only_grants_access(name, is_signed))
			continue;
		appendStringInfo(out, "%c%.*s", separator, (int) (value - pair), pair);
		separator = '&';
		if (might_be_secret(name, value))
			appendStringInfo(
				out, "~%012llx",
				(unsigned long long) (hash_bytes_extended((const unsigned char *) value,
														  (int) strlen(value), 0) >>
									  16));
		else
			appendStringInfoString(out, value);
	}
}

/* A password may have slashes in it, so only a port shows that a colon does not start one. */
static const char *
skip_credentials(const char *authority, bool is_http)
{
	size_t length = strcspn(authority, "/?#");
	const char *colon = *authority == '[' ? NULL : memchr(authority, ':', length);
	const char *at = strrchr(authority, '@');

	if (at && colon && colon + 1 + strspn(colon + 1, "0123456789") != authority + length)
		return at + 1;
	while (is_http && (at = memchr(authority, '@', strcspn(authority, "/?#"))) != NULL)
		authority = at + 1;
	return authority;
}

char *
url_strip_secrets(const char *url)
{
	const char *mark = strstr(url, "://");
	const char *authority = mark ? mark + 3 : url;
	bool is_http = url_text_is_http(url);
	const char *rest = skip_credentials(authority, is_http);
	const char *query = is_http ? strpbrk(authority, "?#") : url_signed_query(authority);
	StringInfoData out;

	initStringInfo(&out);
	appendBinaryStringInfo(&out, url, (int) (authority - url));
	if (!query)
		appendStringInfoString(&out, rest);
	else if (query >= rest)
	{
		appendBinaryStringInfo(&out, rest, (int) (query - rest));
		if (is_http && *query == '?')
			append_query(&out, query);
	}
	return out.data;
}
