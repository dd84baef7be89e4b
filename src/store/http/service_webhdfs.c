/*
 * service_webhdfs.c
 *		HDFS through its REST interface, for hdfs:// and webhdfs://.
 */
#include "postgres.h"

#include "store/http/service.h"

#define NAME_NODE_HTTP_PORT 9870

static const char *
check(const Url *url)
{
	return url->user ? "It names a user, who belongs in a user mapping." : NULL;
}

static void
locate_name_node(const RemoteStore *store, StringInfo url)
{
	/* The port of an hdfs:// URL is for Hadoop's own protocol. */
	bool has_port = store->url.port && strcmp(store->url.scheme, "webhdfs") == 0;

	if (store->endpoint.host)
		appendStringInfoString(url, url_format(&store->endpoint));
	else if (*store->url.host)
		appendStringInfo(url, "http://%s:%d", store->url.host,
						 has_port ? store->url.port : NAME_NODE_HTTP_PORT);
	else
		ereport(ERROR, errcode(ERRCODE_FDW_OPTION_NAME_NOT_FOUND),
				errmsg("the path names no NameNode"),
				errhint("Give its host in the path, or its URL in the server's option endpoint."));
}

static void
locate(const Request *request, StringInfo url)
{
	const char *user = request->store->credentials.user;
	int64 offset = request_frontier(request);

	locate_name_node(request->store, url);
	appendStringInfoString(url, "/webhdfs/v1/");
	url_append_encoded(url, request->key, "/");
	if (request->kind == REQUEST_READ)
		appendStringInfo(url, "?op=OPEN&offset=" INT64_FORMAT "&length=" INT64_FORMAT, offset,
						 request->end - offset);
	else
		appendStringInfo(url, "?op=%s",
						 request->kind == REQUEST_LIST ? "LISTSTATUS" : "GETFILESTATUS");
	if (user)
		url_append_parameter(url, "user.name", user);
}

/*
 * Some DataNodes decode a path twice, and would serve "a b" for "a%20b".  So a percent sign is
 * first sent encoded twice, which on the others names a file that nobody has, and then once.
 */
static bool
encodes_twice(const Request *request)
{
	return request->kind == REQUEST_READ && !request->is_corrected && strchr(request->key, '%');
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
	return encodes_twice(request) && request->redirects > 0 &&
		   request->response.status == HTTP_NOT_FOUND;
}

const Service webhdfs_service = {
	.check = check,
	.locate = locate,
	.authorize = http_authorize,
	.correct = correct,
	.expects_redirect = expects_redirect,
	.parse_page = page_parse_webhdfs,
	.describes_by_page = true,
};
