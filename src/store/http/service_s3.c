/*
 * service_s3.c
 *		S3 and its compatibles, among them Google Cloud Storage through its XML API.
 *
 * libcurl does the signing.  Older versions sign the URL as they get it, so it is written here in
 * canonical form: fully encoded, with its parameters in order.
 */
#include "postgres.h"

#include "store/http/service.h"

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

	if (store->endpoint.host)
		appendStringInfo(url, "%s/%s", url_format(&store->endpoint), bucket);
	else if (is_google(store))
		appendStringInfo(url, "https://storage.googleapis.com/%s", bucket);
	else if (bucket[strspn(bucket, HOST_LABEL_CHARACTERS)] == '\0')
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

static void
authorize(Request *request)
{
	const RemoteStore *store = request->store;
	const Credentials *credentials = &store->credentials;
	HttpTransfer *transfer = &request->transfer;

	/* Otherwise Google decompresses such an object, and ignores the range. */
	if (is_google(store) && request->kind != REQUEST_LIST)
		curl_easy_setopt(transfer->handle, CURLOPT_ACCEPT_ENCODING, "gzip");

	if (!credentials->access_key)
	{
		if (is_google(store) && credentials->bearer_token)
			http_authorize(request);
		return;
	}
	curl_easy_setopt(transfer->handle, CURLOPT_AWS_SIGV4,
					 psprintf("aws:amz:%s:s3", region_of(store)));
	curl_easy_setopt(transfer->handle, CURLOPT_USERNAME, credentials->access_key);
	curl_easy_setopt(transfer->handle, CURLOPT_PASSWORD, credentials->secret_key);
	transfer_add_header(transfer, "x-amz-content-sha256", EMPTY_BODY_SHA256);
	if (credentials->session_token)
		transfer_add_header(transfer, "x-amz-security-token", credentials->session_token);
}

/* A request that went to the wrong region is told the right one. */
static bool
correct(Request *request)
{
	RemoteStore *store = request->store;
	const char *region = request->response.region;

	if (store->server.region || request->redirects > 0 || !s3_is_region(region) ||
		request->response.status > HTTP_BAD_REQUEST)
		return false;
	strlcpy(store->region, region, sizeof(store->region));
	return true;
}

const Service s3_service = {
	.lists_deep = true,
	.check = check,
	.locate = locate,
	.authorize = authorize,
	.correct = correct,
	.parse_page = page_parse_s3,
};
