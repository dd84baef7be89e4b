/*
 * service_azure.c
 *		Azure Blob Storage, which also serves Data Lake accounts, for abfs(s) and wasb(s).
 */
#include "postgres.h"

#include "common/base64.h"
#include "common/string.h"
#include "utils/builtins.h"
#include "utils/datetime.h"

#include "store/http/exchange.h"
#include "store/http/service.h"
#include "store/http/signing.h"

#define API_VERSION "2021-08-06"
#define PAGE_ENTRIES "1000" /* its default makes pages of several megabytes */
#define LOWER_CASE_AND_DIGITS "abcdefghijklmnopqrstuvwxyz0123456789"
#define SECONDARY_SUFFIX "-secondary"

/* Without an endpoint, credentials go to the host in the path, so that has to be Microsoft's. */
static const char *const clouds[] = {
	"core.windows.net",  "core.usgovcloudapi.net", "core.chinacloudapi.cn",
	"storage.azure.net", "fabric.microsoft.com",
};

/* A read-only replica signs as the account itself. */
static char *
account_of(const Url *url)
{
	char *account = pnstrdup(url->host, strcspn(url->host, "."));

	if (pg_str_endswith(account, SECONDARY_SUFFIX))
		account[strlen(account) - strlen(SECONDARY_SUFFIX)] = '\0';
	return account;
}

/* The label "dfs" or "blob", with its dots.  Before it may stand a DNS zone or "privatelink". */
static const char *
service_label(const Url *url)
{
	const char *dfs = strstr(url->host, ".dfs.");

	return dfs ? dfs : strstr(url->host, ".blob.");
}

static const char *
cloud_of(const Url *url)
{
	return strchr(service_label(url) + 1, '.') + 1;
}

static const char *
check(const Url *url)
{
	if (!url->user || strchr(".", *url->user) || url->port || strchr(".", *url->host) ||
		url->host[strspn(url->host, LOWER_CASE_AND_DIGITS "-.")] != '\0')
		return "CONTAINER@ACCOUNT.dfs.core.windows.net or a host like it must follow the scheme, in lower case.";
	return NULL;
}

static const char *
check_own_host(const Url *url)
{
	for (size_t i = 0; service_label(url) && i < lengthof(clouds); i++)
		if (strcmp(cloud_of(url), clouds[i]) == 0)
			return NULL;
	return "A host that is not Azure's or OneLake's, as in CONTAINER@ACCOUNT.dfs.core.windows.net, needs the server's option endpoint.";
}

static void
locate_account(const RemoteStore *store, StringInfo url)
{
	const Url *endpoint = store_endpoint(store);
	const char *host = store->url.host;

	if (!endpoint)
		appendStringInfo(url, "https://%.*s.blob.%s", (int) (service_label(&store->url) - host),
						 host, cloud_of(&store->url));
	else if (endpoint->port && *endpoint->path == '\0') /* an emulator, with several accounts */
		appendStringInfo(url, "%s/%s", url_format(endpoint), account_of(&store->url));
	else
		appendStringInfoString(url, url_format(endpoint));
}

/* Parameters are written in the order in which Shared Key signs them. */
static void
locate(const Request *request, StringInfo url)
{
	const char *sas_token = request->credentials->sas_token;

	locate_account(request->store, url);
	appendStringInfoChar(url, '/');
	url_append_encoded(url, request->store->url.user, "$");
	if (request->kind == REQUEST_LIST)
	{
		url_append_parameter(url, "comp", "list");
		if (!request->deep)
			url_append_parameter(url, "delimiter", "/");
		url_append_parameter(url, "include", "metadata");
		if (request->page_token)
			url_append_parameter(url, "marker", request->page_token);
		url_append_parameter(url, "maxresults", PAGE_ENTRIES);
		if (*request->key)
			url_append_parameter(url, "prefix", request->key);
		url_append_parameter(url, "restype", "container");
	}
	else
	{
		appendStringInfoChar(url, '/');
		url_append_encoded(url, request->key, "/");
	}
	if (sas_token)
	{
		sas_token += *sas_token == '?';
		appendStringInfoChar(url, request->kind == REQUEST_LIST ? '&' : '?');
		url_append_written(url, sas_token, strlen(sas_token));
	}
}

/* strftime would use the session's language. */
static char *
current_http_date(void)
{
	pg_time_t now = (pg_time_t) time(NULL);
	const struct pg_tm *tm = pg_gmtime(&now);

	return psprintf("%.3s, %02d %s %d %02d:%02d:%02d GMT", days[tm->tm_wday], tm->tm_mday,
					months[tm->tm_mon], tm->tm_year + 1900, tm->tm_hour, tm->tm_min, tm->tm_sec);
}

static char *
text_to_sign(const Request *request)
{
	const char *if_match = exchange_if_match(request);
	const char *range = exchange_range(request);
	char *query = pstrdup(request->target.query ? request->target.query : "");
	char *rest;
	StringInfoData text;

	initStringInfo(&text);
	appendStringInfo(&text, "GET\n\n\n\n\n\n\n\n%s\n\n\n%s\n", if_match ? if_match : "",
					 range ? range : "");
	signing_append_headers(&text, request, "x-ms-");
	appendStringInfo(&text, "/%s%s", account_of(&request->store->url), request->target.path);
	for (char *pair = strtok_r(query, "&", &rest); pair; pair = strtok_r(NULL, "&", &rest))
	{
		char *equals = strchr(pair, '=');

		if (equals)
			*equals = ':';
		if (url_decode(pair, ""))
			appendStringInfo(&text, "\n%s", pair);
	}
	return text.data;
}

static char *
sign(const char *text, const char *account_key)
{
	int encoded_length = (int) strlen(account_key);
	void *key = palloc(encoded_length);
	int key_length = pg_b64_decode(account_key, encoded_length, key, encoded_length);
	Sha256 digest;

	if (key_length < 0)
		ereport(ERROR, errcode(ERRCODE_FDW_INVALID_ATTRIBUTE_VALUE),
				errmsg("option \"accountKey\" of the user mapping is not valid base64"));
	digest = signing_hmac(key, key_length, text);
	return signing_base64(digest.bytes, sizeof(digest.bytes));
}

static void
authorize(Request *request)
{
	const Credentials *credentials = request->credentials;

	signing_add_header(request, "x-ms-date", current_http_date());
	signing_add_header(request, "x-ms-version", API_VERSION);
	if (credentials->sas_token)
		return;
	if (credentials->account_key)
	{
		request->signature = sign(text_to_sign(request), credentials->account_key);
		signing_add_header(
			request, "Authorization",
			psprintf("SharedKey %s:%s", account_of(&request->store->url), request->signature));
	}
	else if (credentials->bearer_token)
		signing_add_bearer_or_basic(request);
}

const Service azure_service = {
	.lists_deep = true,
	.check = check,
	.check_own_host = check_own_host,
	.locate = locate,
	.authorize = authorize,
	.parse_page = page_parse_azure,
};
