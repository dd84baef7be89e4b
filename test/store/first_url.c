/*
 * first_url.c
 *		A module for test_default_hosts.py, which tells where a request would go and sends none.
 */
#include "postgres.h"

#include "fmgr.h"
#include "utils/builtins.h"

#include "store/http/remote.h"
#include "store/http/service.h"

PG_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(first_url);

/* first_url(folder text, region text, path_style boolean), for the file a.csv and no endpoint */
Datum
first_url(PG_FUNCTION_ARGS)
{
	static const Credentials none;
	const char *folder = text_to_cstring(PG_GETARG_TEXT_PP(0));
	ServerSettings server = {
		.region = PG_ARGISNULL(1) ? NULL : text_to_cstring(PG_GETARG_TEXT_PP(1)),
		.path_style = PG_GETARG_BOOL(2) ? CHOICE_TRUE : CHOICE_UNSET,
	};
	Request request = {.kind = REQUEST_DESCRIBE, .key = "a.csv", .credentials = &none};
	StringInfoData url;

	request.store = (RemoteStore *) remote_store_create(folder, &server, &none, NIL);
	initStringInfo(&url);
	request.store->service->locate(&request, &url);
	PG_RETURN_TEXT_P(cstring_to_text(url.data));
}
