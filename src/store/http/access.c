/*
 * access.c
 *		Which credentials a request gets, and whether fresh ones might mend its refusal.
 *
 * Whoever may create a table chooses its path.  So a path alone never decides where a secret goes,
 * not even under the server's roots, which say what may be read and not whom to trust.
 */
#include "postgres.h"

#include "options/credentials.h"
#include "store/http/access.h"
#include "store/http/credential_supply.h"
#include "store/http/service.h"

/* Even fresh credentials may have expired by the time that an idle cursor sends its request. */
#define MAX_RENEWALS 5

static bool
has_secret(const Credentials *credentials)
{
	return credentials->access_key || credentials->secret_key || credentials->account_key ||
		   credentials->sas_token || credentials->bearer_token || credentials->password ||
		   credentials->delegation_token;
}

/* Anyone with USAGE may write a mapping, whose hosts must not get the server's credentials. */
static bool
uses_supply(const RemoteStore *store)
{
	return store_has_supply(store) && !has_secret(store->mapping) && store->mapping_hosts == NIL;
}

static bool
is_among(const Url *origin, const List *sites)
{
	ListCell *cell;

	foreach (cell, sites)
		if (url_same_origin(origin, lfirst(cell)))
			return true;
	return false;
}

static bool
is_named(const RemoteStore *store, const Url *origin)
{
	if (is_among(origin, store->mapping_hosts))
		return true;
	if (url_is_http(&store->url))
		return is_among(origin, store->endpoints);

	/* Other URLs are made from the endpoint or, for an object store, lead to the cloud itself. */
	return store->endpoints != NIL || (store->service->lists_deep && store->mapping_hosts == NIL);
}

static void
name_origin(void *arg)
{
	Url origin = *(const Url *) arg;

	origin.path = "";
	origin.query = NULL;
	errcontext("credentials for \"%s\"", url_format(&origin));
}

static void
take_supply(Request *request)
{
	RemoteStore *store = request->store;
	ErrorContextCallback context = {error_context_stack, name_origin, &request->origin};
	MemoryContext caller;
	Credentials *credentials;
	const char *json;

	error_context_stack = &context;
	json = supply_current(&store->server, &request->edition);
	error_context_stack = context.previous;
	if (request->edition == store->supplied_edition)
		return;

	caller = MemoryContextSwitchTo(store->context);
	credentials = credentials_from_json(json, NULL);
	credentials->headers = headers_merge(credentials->headers, store->mapping->headers);
	if (!credentials->user)
		credentials->user = store->mapping->user;
	MemoryContextSwitchTo(caller);
	store->supplied = credentials;
	store->supplied_edition = request->edition;
}

bool
access_grant(Request *request)
{
	const RemoteStore *store = request->store;
	bool has_any =
		uses_supply(store) || has_secret(store->mapping) || store->mapping->headers != NIL;

	request->edition = 0;
	request->withholds_credentials = has_any && !is_named(store, &request->origin);
	if (!has_any || request->withholds_credentials)
		return false;
	if (uses_supply(store))
		take_supply(request);
	request->credentials = request->edition ? store->supplied : store->mapping;
	if (!request->credentials->access_key != !request->credentials->secret_key)
		ereport(ERROR, errcode(ERRCODE_FDW_OPTION_NAME_NOT_FOUND),
				errmsg("the credentials need both \"accessKey\" and \"secretKey\", or neither"));
	return true;
}

bool
access_renew(Request *request)
{
	int64 now = network_clock();

	if (request->edition == 0)
		return false;

	/* Requests that ran side by side are refused together, and one reading serves them all. */
	if (!supply_is_current(request->edition))
		return true;

	/* Fresh credentials that work for other files are simply not good for this one. */
	if (request->renewals > 0 && now < request->renewed_at + SUPPLY_FRESH_MS &&
		request->response.status == HTTP_FORBIDDEN)
		return false;
	if (request->renewals >= MAX_RENEWALS || !supply_discard(request->edition))
		return false;
	request->renewals++;
	request->renewed_at = now;
	return true;
}

void
access_confirm(const Request *request)
{
	if (request->edition != 0 && request->is_accepted)
		supply_confirm(request->edition);
}
