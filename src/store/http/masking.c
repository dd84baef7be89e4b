/*
 * masking.c
 *		Hiding a request's secrets in what a server says, which may quote the request.
 *
 * A server may cut a secret short, change its case, or escape its punctuation for a URL, XML or
 * JSON.  So only letters and digits are compared, and a stretch of a secret is enough.
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "miscadmin.h"

#include "store/http/masking.h"
#include "store/http/service.h"

/* Masking less than this would garble a message and hide nothing. */
#define MIN_SECRET_LENGTH 4

/* This many of a secret's letters and digits are masked wherever they stand. */
#define TELLING_LENGTH 8

#define HEX_DIGITS "0123456789abcdefABCDEF"
#define LETTERS_AND_DIGITS "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* A text's letters and digits outside its escapes, in lower case, and where each stands. */
typedef struct Skeleton
{
	char *text;
	char *letters;
	size_t *places;
	size_t count;
} Skeleton;

static size_t
escape_length(const char *text)
{
	if (url_escaped_byte(text) >= 0)
		return strlen("%XX");
	if (text[0] == '\\' && text[1] == 'u' && strspn(text + 2, HEX_DIGITS) >= 4)
		return strlen("\\uXXXX");
	if (text[0] == '&')
	{
		size_t end = 1 + strspn(text + 1, LETTERS_AND_DIGITS "#");

		return text[end] == ';' && end < strlen("&#x0000;") ? end + 1 : 0;
	}
	return 0;
}

static Skeleton
skeleton_of(char *text, bool skips_escapes)
{
	size_t length = strlen(text);
	Skeleton skeleton = {text, palloc(length + 1), palloc((length + 1) * sizeof(size_t)), 0};

	for (size_t i = 0; i < length; i++)
	{
		size_t escape = skips_escapes ? escape_length(text + i) : 0;

		if (escape > 0)
			i += escape - 1;
		else if (strchr(LETTERS_AND_DIGITS, text[i]))
		{
			skeleton.places[skeleton.count] = i;
			skeleton.letters[skeleton.count++] = (char) pg_ascii_tolower(text[i]);
		}
	}
	return skeleton;
}

static void
mask_stretches(const Skeleton *shown, Skeleton secret)
{
	size_t window = Min(secret.count, TELLING_LENGTH);

	for (size_t i = 0; window >= MIN_SECRET_LENGTH && i + window <= shown->count; i++)
	{
		size_t start = shown->places[i];

		CHECK_FOR_INTERRUPTS();
		if (memmem(secret.letters, secret.count, shown->letters + i, window))
			memset(shown->text + start, '*', shown->places[i + window - 1] + 1 - start);
	}
}

static void
mask(const Skeleton *shown, const char *secret)
{
	size_t length = secret ? strlen(secret) : 0;

	if (length < MIN_SECRET_LENGTH)
		return;

	/* It may have few letters, or none. */
	for (char *at = shown->text; (at = strstr(at, secret)) != NULL; at += length)
		memset(at, '*', length);

	/* What looks like an escape in it may be one, or be escaped in turn. */
	mask_stretches(shown, skeleton_of(pstrdup(secret), true));
	mask_stretches(shown, skeleton_of(pstrdup(secret), false));
}

static void
mask_query(const Skeleton *shown, const char *query)
{
	char *rest;

	if (!query)
		return;
	for (char *pair = strtok_r(pstrdup(query), "&", &rest); pair; pair = strtok_r(NULL, "&", &rest))
		mask(shown, strchr(pair, '=') ? strchr(pair, '=') + 1 : pair);
}

static void
mask_credentials(const Skeleton *shown, const Credentials *credentials)
{
	ListCell *cell;

	mask_query(shown, credentials->sas_token);
	mask(shown, credentials->session_token);
	mask(shown, credentials->bearer_token);
	mask(shown, credentials->delegation_token);
	mask(shown, credentials->account_key);
	mask(shown, credentials->secret_key);
	mask(shown, credentials->access_key);
	mask(shown, credentials->password);
	mask(shown, credentials->user);
	foreach (cell, credentials->headers)
		mask(shown, defGetString(lfirst(cell)));
}

void
mask_secrets(char *text, const Request *request)
{
	const RemoteStore *store = request->store;
	Skeleton shown = skeleton_of(text, true);
	ListCell *cell;

	if (url_is_http(&store->url))
		mask_query(&shown, request->origin.query);
	if (request->redirects > 0 && !store->service->describes_by_page)
		mask_query(&shown, request->target.query);

	/* A cookie's value is the last of its fields. */
	foreach (cell, request->cookies)
		mask(&shown, strrchr(lfirst(cell), '\t'));
	mask(&shown, request->signature);
	mask_credentials(&shown, request->edition != 0 ? request->credentials : store->mapping);
}
