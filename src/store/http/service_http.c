/*
 * service_http.c
 *		Files on a web server, which cannot be listed.
 */
#include "postgres.h"

#include "store/http/service.h"
#include "store/http/signing.h"

static void
locate(const Request *request, StringInfo url)
{
	appendStringInfoString(url, request->entry.path);
}

const Service http_service = {
	.locate = locate,
	.authorize = signing_add_bearer_or_basic,
};
