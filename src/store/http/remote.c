/*
 * remote.c
 *		The stores that are reached by URL: which service a scheme means, and what may be sent.
 */
#include "postgres.h"

#include "store/http/remote.h"
#include "store/http/remote_file.h"
#include "store/http/remote_list.h"
#include "store/http/service.h"

static const struct
{
	const char *scheme;
	const Service *service;
} schemes[] = {
	{"http", &http_service},    {"https", &http_service},      {"s3", &s3_service},
	{"s3a", &s3_service},       {"gs", &s3_service},           {"abfs", &azure_service},
	{"abfss", &azure_service},  {"wasb", &azure_service},      {"wasbs", &azure_service},
	{"hdfs", &webhdfs_service}, {"webhdfs", &webhdfs_service},
};

static const Service *
parse_store_url(const char *text, Url *url)
{
	const char *problem = url_parse(text, url);
	const Service *service = NULL;

	for (size_t i = 0; !problem && i < lengthof(schemes); i++)
		if (strcmp(url->scheme, schemes[i].scheme) == 0)
			service = schemes[i].service;
	if (!problem && !service)
		problem = "The schemes are file, http(s), s3, s3a, gs, abfs(s), wasb(s), hdfs and webhdfs.";
	if (!problem && service->check)
		problem = service->check(url);
	if (problem)
		ereport(ERROR, errcode(ERRCODE_FDW_INVALID_ATTRIBUTE_VALUE),
				errmsg("invalid URL \"%s\"", store_display_path(text)), errdetail("%s", problem));
	return service;
}

void
remote_check_url(const char *url)
{
	Url parsed;

	parse_store_url(url, &parsed);
}

static void
report_bad_option(const char *name, const char *detail)
{
	ereport(ERROR, errcode(ERRCODE_FDW_INVALID_ATTRIBUTE_VALUE),
			errmsg("invalid value for option \"%s\"", name), errdetail("%s", detail));
}

static void
parse_endpoint(const char *text, Url *endpoint)
{
	const char *problem = url_parse(text, endpoint);
	size_t length;

	if (problem)
		report_bad_option("endpoint", problem);
	if (!url_is_http(endpoint))
		report_bad_option("endpoint", "It must be an http or https URL.");
	length = strlen(endpoint->path);
	while (length > 0 && endpoint->path[length - 1] == '/')
		length--;
	endpoint->path = pnstrdup(endpoint->path, length);
}

void
remote_check_server(const ServerSettings *server)
{
	Url endpoint;

	if (server->endpoint)
		parse_endpoint(server->endpoint, &endpoint);
	if (server->region && !s3_is_region(server->region))
		report_bad_option("region", "It must be a short name of letters, digits and hyphens.");
}

static void
check_credentials(const Credentials *credentials)
{
	if (!credentials->access_key != !credentials->secret_key)
		ereport(ERROR, errcode(ERRCODE_FDW_OPTION_NAME_NOT_FOUND),
				errmsg("the user mapping needs both \"accessKey\" and \"secretKey\", or neither"));
}

Store *
remote_store_create(const char *url, const ServerSettings *server, const Credentials *credentials,
					const List *roots)
{
	RemoteStore *store = palloc0(sizeof(RemoteStore));
	StoreOps *ops = palloc(sizeof(StoreOps));

	store->service = parse_store_url(url, &store->url);
	remote_check_server(server);
	check_credentials(credentials);
	*ops = (StoreOps){
		.is_remote = true,
		.lists_deep = store->service->lists_deep,
		.describe = remote_describe,
		.list = store->service->parse_page ? remote_list : NULL,
		.prefetch = remote_prefetch,
		.open = remote_open,
		.read = remote_read,
		.close = remote_close,
	};
	store->base.ops = ops;
	store->server = *server;
	store->credentials = *credentials;
	store->roots = roots;
	store->context = CurrentMemoryContext;
	if (server->endpoint)
		parse_endpoint(server->endpoint, &store->endpoint);
	if (server->region)
		strlcpy(store->region, server->region, sizeof(store->region));
	network_retain();
	return &store->base;
}
