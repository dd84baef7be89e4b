/*
 * service_azure.c
 *		Azure Blob Storage, which also serves Data Lake accounts, for abfs(s) and wasb(s).
 */
#include "postgres.h"

#include "common/base64.h"
#include "common/hmac.h"
#include "common/sha2.h"
#include "utils/builtins.h"
#include "utils/datetime.h"

#include "store/http/exchange.h"
#include "store/http/service.h"

#define API_VERSION "2021-08-06"
#define PAGE_ENTRIES "1000" /* its default makes pages of several megabytes */
#define LOWER_CASE_AND_DIGITS "abcdefghijklmnopqrstuvwxyz0123456789"

/* Credentials go to the host in the path, so that has to be one of Azure's. */
static const char *const clouds[] = {
	"core.windows.net",
	"core.usgovcloudapi.net",
	"core.chinacloudapi.cn",
};

static char *
account_of(const Url *url)
{
	return pnstrdup(url->host, strspn(url->host, LOWER_CASE_AND_DIGITS));
}

/* NULL unless the host is ACCOUNT.dfs.CLOUD or ACCOUNT.blob.CLOUD. */
static const char *
cloud_of(const Url *url)
{
	const char *rest = url->host + strspn(url->host, LOWER_CASE_AND_DIGITS);

	if (rest == url->host || (strncmp(rest, ".dfs.", 5) != 0 && strncmp(rest, ".blob.", 6) != 0))
		return NULL;
	for (size_t i = 0; i < lengthof(clouds); i++)
		if (strcmp(strchr(rest + 1, '.') + 1, clouds[i]) == 0)
			return clouds[i];
	return NULL;
}

static const char *
check(const Url *url)
{
	if (!url->user || *url->user == '\0' || url->port || !cloud_of(url) ||
		url->user[strspn(url->user, LOWER_CASE_AND_DIGITS "-$")] != '\0')
		return "CONTAINER@ACCOUNT.dfs.core.windows.net or CONTAINER@ACCOUNT.blob.core.windows.net must follow the scheme, in lower case.";
	return NULL;
}

static void
locate_account(const RemoteStore *store, StringInfo url)
{
	const Url *endpoint = &store->endpoint;

	if (!endpoint->host)
		appendStringInfo(url, "https://%s.blob.%s", account_of(&store->url), cloud_of(&store->url));
	else if (endpoint->port && *endpoint->path == '\0') /* an emulator, with several accounts */
		appendStringInfo(url, "%s/%s", url_format(endpoint), account_of(&store->url));
	else
		appendStringInfoString(url, url_format(endpoint));
}

/* Parameters are written in the order in which Shared Key signs them. */
static void
locate(const Request *request, StringInfo url)
{
	const char *sas_token = request->store->credentials.sas_token;

	locate_account(request->store, url);
	appendStringInfo(url, "/%s", request->store->url.user);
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
text_to_sign(const Request *request, const char *date)
{
	const char *if_match = exchange_if_match(request);
	const char *range = exchange_range(request);
	char *query = pstrdup(request->target.query ? request->target.query : "");
	char *rest;
	StringInfoData text;

	initStringInfo(&text);
	appendStringInfo(&text, "GET\n\n\n\n\n\n\n\n%s\n\n\n%s\n", if_match ? if_match : "",
					 range ? range : "");
	appendStringInfo(&text, "x-ms-date:%s\nx-ms-version:" API_VERSION "\n/%s%s", date,
					 account_of(&request->store->url), request->target.path);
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
	uint8 digest[PG_SHA256_DIGEST_LENGTH];
	pg_hmac_ctx *hmac;

	if (key_length < 0)
		ereport(ERROR, errcode(ERRCODE_FDW_INVALID_ATTRIBUTE_VALUE),
				errmsg("option \"accountKey\" of the user mapping is not valid base64"));
	hmac = pg_hmac_create(PG_SHA256);
	if (pg_hmac_init(hmac, key, key_length) < 0 ||
		pg_hmac_update(hmac, (const uint8 *) text, strlen(text)) < 0 ||
		pg_hmac_final(hmac, digest, sizeof(digest)) < 0)
		elog(ERROR, "could not sign a request: %s", pg_hmac_error(hmac));
	pg_hmac_free(hmac);
	return http_base64(digest, sizeof(digest));
}

static void
authorize(Request *request)
{
	const Credentials *credentials = &request->store->credentials;
	HttpTransfer *transfer = &request->transfer;
	const char *date = current_http_date();

	transfer_add_header(transfer, "x-ms-date", date);
	transfer_add_header(transfer, "x-ms-version", API_VERSION);
	if (credentials->sas_token)
		return;
	if (credentials->account_key)
		transfer_add_header(transfer, "Authorization",
							psprintf("SharedKey %s:%s", account_of(&request->store->url),
									 sign(text_to_sign(request, date), credentials->account_key)));
	else if (credentials->bearer_token)
		http_authorize(request);
}

const Service azure_service = {
	.lists_deep = true,
	.check = check,
	.locate = locate,
	.authorize = authorize,
	.parse_page = page_parse_azure,
};
