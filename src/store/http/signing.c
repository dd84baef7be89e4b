/*
 * signing.c
 *		The headers that carry credentials, and what the stores' signatures are made with.
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "common/base64.h"
#include "common/cryptohash.h"
#include "common/hmac.h"
#include "utils/builtins.h"
#include "utils/formatting.h"

#include "options/secret_lists.h"
#include "options/option_lists.h"
#include "store/http/signing.h"

void
signing_add_header(Request *request, const char *name, const char *value)
{
	if (!headers_have(request->headers, name))
		request->headers = lappend(request->headers, make_option(name, value));
}

void
signing_add_bearer_or_basic(Request *request)
{
	const Credentials *credentials = request->credentials;

	if (credentials->bearer_token)
		signing_add_header(request, "Authorization",
						   psprintf("Bearer %s", credentials->bearer_token));
	else if (credentials->user && credentials->password)
	{
		const char *pair = psprintf("%s:%s", credentials->user, credentials->password);

		request->signature = signing_base64(pair, strlen(pair));
		signing_add_header(request, "Authorization", psprintf("Basic %s", request->signature));
	}
}

static int
compare_names(const ListCell *a, const ListCell *b)
{
	return pg_strcasecmp(lfirst_node(DefElem, a)->defname, lfirst_node(DefElem, b)->defname);
}

char *
signing_append_headers(StringInfo text, const Request *request, const char *start)
{
	List *headers = list_copy(request->headers);
	char *names = pstrdup("");
	ListCell *cell;

	list_sort(headers, compare_names);
	foreach (cell, headers)
	{
		DefElem *header = lfirst(cell);
		const char *name = asc_tolower(header->defname, strlen(header->defname));

		if (strncmp(name, start, strlen(start)) != 0)
			continue;
		names = psprintf("%s;%s", names, name);
		appendStringInfo(text, "%s:", name);
		for (const char *at = defGetString(header); *at; at++)
			if (at[0] != ' ' || at[1] != ' ')
				appendStringInfoChar(text, *at);
		appendStringInfoChar(text, '\n');
	}
	return names;
}

Sha256
signing_sha256(const char *text)
{
	pg_cryptohash_ctx *hash = pg_cryptohash_create(PG_SHA256);
	Sha256 digest;

	if (pg_cryptohash_init(hash) < 0 ||
		pg_cryptohash_update(hash, (const uint8 *) text, strlen(text)) < 0 ||
		pg_cryptohash_final(hash, digest.bytes, sizeof(digest.bytes)) < 0)
		elog(ERROR, "could not sign a request: %s", pg_cryptohash_error(hash));
	pg_cryptohash_free(hash);
	return digest;
}

Sha256
signing_hmac(const void *key, size_t key_length, const char *text)
{
	pg_hmac_ctx *hmac = pg_hmac_create(PG_SHA256);
	Sha256 digest;

	if (pg_hmac_init(hmac, key, key_length) < 0 ||
		pg_hmac_update(hmac, (const uint8 *) text, strlen(text)) < 0 ||
		pg_hmac_final(hmac, digest.bytes, sizeof(digest.bytes)) < 0)
		elog(ERROR, "could not sign a request: %s", pg_hmac_error(hmac));
	pg_hmac_free(hmac);
	return digest;
}

char *
signing_hex(Sha256 digest)
{
	char *text = palloc0(2 * sizeof(digest.bytes) + 1);

	hex_encode((const char *) digest.bytes, sizeof(digest.bytes), text);
	return text;
}

char *
signing_base64(const void *bytes, size_t length)
{
	int text_length = pg_b64_enc_len((int) length);
	char *text = palloc0(text_length + 1);

	if (pg_b64_encode(bytes, (int) length, text, text_length) < 0)
		elog(ERROR, "could not encode in base64");
	return text;
}
