/*
 * service_s3.c
 *		S3 and its compatibles, among them Google Cloud Storage through its XML API.
 *
 * Requests get Signature Version 4 here.  libcurl can sign too, but before 7.86 leaves out the
 * session token and other headers, which S3 refuses.  A URL is written in the form that is signed:
 * fully encoded, with its parameters in order.
 */
#include "postgres.h"

#include "pgtime.h"

#include "store/http/service.h"
#include "store/http/signing.h"

#define HOST_LABEL_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-"
#define EMPTY_BODY_SHA256 "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

static bool
is_google(const RemoteStore *store)
{
	return strcmp(store->url.scheme, "gs") == 0;
}

/* A region becomes part of a host name, and any owner of a server may set it. */
bool
s3_is_region(const char *text)
{
	size_t length = strspn(text, HOST_LABEL_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ_");

	return length > 0 && length < REGION_SIZE && text[length] == '\0';
}

static const char *
region_of(const RemoteStore *store)
{
	if (*store->region)
		return store->region;
	return is_google(store) ? "auto" : "us-east-1";
}

static const char *
check(const Url *url)
{
	if (url->user || url->port || strchr(".[", *url->host))
		return "Only a bucket's name may follow the scheme; the server's option endpoint names the host.";
	return NULL;
}

static void
locate_bucket(const RemoteStore *store, StringInfo url)
{
	const char *bucket = store->url.host;
	const char *region = region_of(store);
	const char *domain = strncmp(region, "cn-", 3) == 0 ? "amazonaws.com.cn" : "amazonaws.com";
	const Url *endpoint = store_endpoint(store);

	if (endpoint && store->has_bucket_in_host)
	{
		Url virtual_host = *endpoint;

		virtual_host.host = psprintf("%s.%s", bucket, endpoint->host);
		appendStringInfoString(url, url_format(&virtual_host));
	}
	else if (endpoint)
		appendStringInfo(url, "%s/%s", url_format(endpoint), bucket);
	else if (is_google(store))
		appendStringInfo(url, "https://storage.googleapis.com/%s", bucket);
	else if (bucket[strspn(bucket, HOST_LABEL_CHARACTERS)] == '\0' &&
			 store->server.path_style != CHOICE_TRUE)
		appendStringInfo(url, "https://%s.s3.%s.%s", bucket, region, domain);
	else /* the certificate covers no such host name */
		appendStringInfo(url, "https://s3.%s.%s/%s", region, domain, bucket);
}

static void
locate(const Request *request, StringInfo url)
{
	locate_bucket(request->store, url);
	appendStringInfoChar(url, '/');
	if (request->kind != REQUEST_LIST)
	{
		url_append_encoded(url, request->key, "/");
		return;
	}
	if (request->page_token)
		url_append_parameter(url, "continuation-token", request->page_token);
	if (!request->deep)
		url_append_parameter(url, "delimiter", "/");
	url_append_parameter(url, "encoding-type", "url");
	url_append_parameter(url, "list-type", "2");
	url_append_parameter(url, "prefix", request->key);
}

/* Also gives the names of the headers that are signed. */
static char *
canonical_request(const Request *request, char **names)
{
	const Url *url = &request->target;
	StringInfoData text;

	initStringInfo(&text);
	appendStringInfo(&text, "GET\n%s\n%s\nhost:%s", *url->path ? url->path : "/",
					 url->query ? url->query : "", url->host);
	if (url->port)
		appendStringInfo(&text, ":%d", url->port);
	appendStringInfoChar(&text, '\n');

	/* A gateway may take its own headers out, so only those of the stores are signed. */
	*names = psprintf("host%s", signing_append_headers(&text, request, "x-amz-"));
	*names = psprintf("%s%s", *names, signing_append_headers(&text, request, "x-goog-"));
	appendStringInfo(&text, "\n%s\n" EMPTY_BODY_SHA256, *names);
	return text.data;
}

/* The key is narrowed by each part of the scope in turn. */
static char *
sign(const char *text, const char *secret_key, const char *scope)
{
	const char *first_key = psprintf("AWS4%s", secret_key);
	char *rest;
	Sha256 key = signing_hmac(first_key, strlen(first_key), strtok_r(pstrdup(scope), "/", &rest));

	for (const char *part; (part = strtok_r(NULL, "/", &rest)) != NULL;)
		key = signing_hmac(key.bytes, sizeof(key.bytes), part);
	return signing_hex(signing_hmac(key.bytes, sizeof(key.bytes), text));
}

static void
authorize(Request *request)
{
	const Credentials *credentials = request->credentials;
	pg_time_t now = (pg_time_t) time(NULL);
	char date[sizeof("20000101T000000Z")];
	char *scope;
	char *names;
	char *text;

	if (!credentials->access_key)
	{
		if (is_google(request->store) && credentials->bearer_token)
			signing_add_bearer_or_basic(request);
		return;
	}
	pg_strftime(date, sizeof(date), "%Y%m%dT%H%M%SZ", pg_gmtime(&now));
	signing_add_header(request, "x-amz-date", date);
	signing_add_header(request, "x-amz-content-sha256", EMPTY_BODY_SHA256);
	if (credentials->session_token)
		signing_add_header(request, "x-amz-security-token", credentials->session_token);

	scope = psprintf("%.8s/%s/s3/aws4_request", date, region_of(request->store));
	text = psprintf("AWS4-HMAC-SHA256\n%s\n%s\n%s", date, scope,
					signing_hex(signing_sha256(canonical_request(request, &names))));
	request->signature = sign(text, credentials->secret_key, scope);
	signing_add_header(request, "Authorization",
					   psprintf("AWS4-HMAC-SHA256 Credential=%s/%s, SignedHeaders=%s, Signature=%s",
								credentials->access_key, scope, names, request->signature));
}

static const char *
region_told(const Response *response)
{
	const char *element = strstr(response->complaint, "<Region>");

	if (*response->region || !element)
		return response->region;
	element += strlen("<Region>");
	return pnstrdup(element, strcspn(element, "<"));
}

/* A store tells a request that went to the wrong region the right one, or to use a virtual host. */
static bool
correct(Request *request)
{
	RemoteStore *store = request->store;
	const char *region = region_told(&request->response);

	if (request->redirects > 0)
		return false;
	if (response_refusal(&request->response) == REFUSAL_PATH_STYLE && !store->has_bucket_in_host &&
		store->server.path_style == CHOICE_UNSET)
		store->has_bucket_in_host = true;
	else if (!store->server.region && request->response.status <= HTTP_BAD_REQUEST &&
			 s3_is_region(region) && strcmp(region, region_of(store)) != 0)
		strlcpy(store->region, region, sizeof(store->region));
	else
		return false;
	store->route++;
	return true;
}

const Service s3_service = {
	.lists_deep = true,
	.accepts_gzip = true,
	.check = check,
	.locate = locate,
	.authorize = authorize,
	.correct = correct,
	.parse_page = page_parse_s3,
};
