/*
 * service_webhdfs.c
 *		HDFS through its REST interface, for hdfs://, webhdfs:// and swebhdfs://.
 */
#include "postgres.h"

#include "store/http/service.h"
#include "store/http/signing.h"

#define NAME_NODE_HTTP_PORT 9870
#define NAME_NODE_HTTPS_PORT 9871

static const char *
check(const Url *url)
{
	return url->user ? "It names a user, who belongs in a user mapping." : NULL;
}

static void
locate_name_node(const RemoteStore *store, StringInfo url)
{
	/* The port of an hdfs:// URL is for Hadoop's own protocol. */
	bool has_port = store->url.port && strcmp(store->url.scheme, "hdfs") != 0;
	bool is_secure = strcmp(store->url.scheme, "swebhdfs") == 0;
	int usual_port = is_secure ? NAME_NODE_HTTPS_PORT : NAME_NODE_HTTP_PORT;

	if (store_endpoint(store))
		appendStringInfoString(url, url_format(store_endpoint(store)));
	else if (*store->url.host)
		appendStringInfo(url, "%s://%s:%d", is_secure ? "https" : "http", store->url.host,
						 has_port ? store->url.port : usual_port);
	else
		ereport(ERROR, errcode(ERRCODE_FDW_OPTION_NAME_NOT_FOUND),
				errmsg("the path names no NameNode"),
				errhint("Give its host in the path, or its URL in the server's option endpoint."));
}

static void
locate(const Request *request, StringInfo url)
{
	const Credentials *credentials = request->credentials;
	int64 offset = request_frontier(request);

	/* A byte beyond the listed end shows that the file is still being written. */
	int64 end = request->end + (request->end == request->entry.size);

	locate_name_node(request->store, url);
	appendStringInfoString(url, "/webhdfs/v1/");
	url_append_encoded(url, request->key, "/");
	if (request->kind == REQUEST_READ)
		appendStringInfo(url, "?op=OPEN&offset=" INT64_FORMAT "&length=" INT64_FORMAT, offset,
						 end - offset);
	else
		appendStringInfo(url, "?op=%s",
						 request->kind == REQUEST_LIST ? "LISTSTATUS" : "GETFILESTATUS");
	if (credentials->delegation_token)
		url_append_parameter(url, "delegation", credentials->delegation_token);
	else if (credentials->user)
		url_append_parameter(url, "user.name", credentials->user);
}

/*
 * Some DataNodes decode a path twice, and would serve "a b" for "a%20b".  So a percent sign is
 * first sent encoded twice, which on the others names a file that nobody has, and then once.
 */
static bool
encodes_twice(const Request *request)
{
	return request->kind == REQUEST_READ && !request->encodes_once && strchr(request->key, '%');
}

static bool
expects_redirect(Request *request)
{
	StringInfoData path;

	if (request->kind != REQUEST_READ || request->redirects > 0)
		return false;
	if (encodes_twice(request))
	{
		initStringInfo(&path);
		for (const char *at = request->target.path; *at; at++)
			if (strncmp(at, "%25", 3) == 0)
				appendStringInfoString(&path, "%25");
			else
				appendStringInfoChar(&path, *at);
		request->target.path = path.data;
	}
	return true;
}

static bool
correct(Request *request)
{
	if (!encodes_twice(request) || request->redirects == 0 ||
		request->response.status != HTTP_NOT_FOUND)
		return false;
	request->encodes_once = true;
	return true;
}

const Service webhdfs_service = {
	.check = check,
	.locate = locate,
	.authorize = signing_add_bearer_or_basic,
	.correct = correct,
	.expects_redirect = expects_redirect,
	.parse_page = page_parse_webhdfs,
	.describes_by_page = true,
};
