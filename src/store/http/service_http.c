/*
 * service_http.c
 *		Files on a web server, which cannot be listed.
 */
#include "postgres.h"

#include "common/base64.h"

#include "store/http/service.h"

char *
http_base64(const void *bytes, int length)
{
	int text_length = pg_b64_enc_len(length);
	char *text = palloc0(text_length + 1);

	if (pg_b64_encode(bytes, length, text, text_length) < 0)
		elog(ERROR, "could not encode in base64");
	return text;
}

void
http_authorize(Request *request)
{
	const Credentials *credentials = &request->store->credentials;
	HttpTransfer *transfer = &request->transfer;

	if (credentials->bearer_token)
		transfer_add_header(transfer, "Authorization",
							psprintf("Bearer %s", credentials->bearer_token));
	else if (credentials->user && credentials->password)
	{
		curl_easy_setopt(transfer->handle, CURLOPT_USERNAME, credentials->user);
		curl_easy_setopt(transfer->handle, CURLOPT_PASSWORD, credentials->password);
	}
}

static void
locate(const Request *request, StringInfo url)
{
	appendStringInfoString(url, request->entry.path);
}

/* The credentials of a server that has an endpoint are for that host, whatever a path names. */
static void
authorize(Request *request)
{
	const Url *endpoint = &request->store->endpoint;

	if (!endpoint->host || url_same_origin(endpoint, &request->target))
		http_authorize(request);
}

const Service http_service = {
	.locate = locate,
	.authorize = authorize,
};
