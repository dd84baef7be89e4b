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
	{"hdfs", &webhdfs_service}, {"webhdfs", &webhdfs_service}, {"swebhdfs", &webhdfs_service},
};

/* The server is NULL where it is not known. */
static const Service *
parse_store_url(const char *text, const ServerSettings *server, Url *url)
{
	const char *problem = url_parse(text, url);
	const Service *service = NULL;

	for (size_t i = 0; !problem && i < lengthof(schemes); i++)
		if (strcmp(url->scheme, schemes[i].scheme) == 0)
			service = schemes[i].service;
	if (!problem && !service)
		problem =
			"The schemes are file, http(s), s3, s3a, gs, abfs(s), wasb(s), hdfs and (s)webhdfs.";
	if (!problem && service->check)
		problem = service->check(url);
	if (!problem && service->check_own_host && server && !server->endpoint)
		problem = service->check_own_host(url);
	if (problem)
		ereport(ERROR, errcode(ERRCODE_FDW_INVALID_ATTRIBUTE_VALUE),
				errmsg("invalid URL \"%s\"", store_display_path(text)), errdetail("%s", problem));
	return service;
}

void
remote_check_url(const char *url, const ServerSettings *server)
{
	Url parsed;

	parse_store_url(url, server, &parsed);
}

bool
remote_has_keys(const char *url)
{
	Url parsed;

	return parse_store_url(url, NULL, &parsed)->lists_deep;
}

static void
report_bad_option(const char *name, const char *detail)
{
	ereport(ERROR, errcode(ERRCODE_FDW_INVALID_ATTRIBUTE_VALUE),
			errmsg("invalid value for option \"%s\"", name), errdetail("%s", detail));
}

static Url *
parse_site(const char *option, const char *text)
{
	Url *site = palloc(sizeof(Url));
	const char *problem = url_parse(text, site);
	size_t length;

	if (problem)
		report_bad_option(option, problem);
	if (!url_is_http(site))
		report_bad_option(option, "It must be an http or https URL.");
	length = strlen(site->path);
	while (length > 0 && site->path[length - 1] == '/')
		length--;
	site->path = pnstrdup(site->path, length);
	return site;
}

/* A comma starts another endpoint only if a URL follows it. */
static List *
parse_endpoints(const char *text)
{
	List *endpoints = NIL;

	while (text)
	{
		const char *comma = strchr(text, ',');

		while (comma && !url_text_is_http(comma + strspn(comma, ", ")))
			comma = strchr(comma + 1, ',');
		endpoints =
			lappend(endpoints, parse_site("endpoint", comma ? pnstrdup(text, comma - text) : text));
		text = comma ? comma + strspn(comma, ", ") : NULL;
	}
	return endpoints;
}

static List *
parse_hosts(const List *texts)
{
	List *hosts = NIL;
	ListCell *cell;

	foreach (cell, texts)
	{
		const char *text = lfirst(cell);
		Url *host = parse_site("hosts", strstr(text, "://") ? text : psprintf("https://%s", text));

		/* It would seem to limit what it does not. */
		if (*host->path || host->query)
			report_bad_option("hosts", "It must name hosts, without a path.");
		hosts = lappend(hosts, host);
	}
	return hosts;
}

void
remote_check_server(const ServerSettings *server)
{
	parse_endpoints(server->endpoint);
	if (server->region && !s3_is_region(server->region))
		report_bad_option("region", "It must be a short name of letters, digits and hyphens.");
	if (server->credentials_file && server->credentials_command)
		report_bad_option("credentialsCommand", "The server has credentialsFile too.");
}

Store *
remote_store_create(const char *url, const ServerSettings *server, const Credentials *credentials,
					const List *roots)
{
	RemoteStore *store = palloc0(sizeof(RemoteStore));
	StoreOps *ops = palloc(sizeof(StoreOps));

	store->service = parse_store_url(url, server, &store->url);
	remote_check_server(server);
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
	store->mapping = credentials;
	store->anonymous.user = credentials->password ? NULL : credentials->user;
	store->mapping_hosts = parse_hosts(credentials->hosts);
	store->has_bucket_in_host = server->path_style == CHOICE_FALSE;
	store->roots = roots;
	store->context = CurrentMemoryContext;
	store->endpoints = parse_endpoints(server->endpoint);
	if (server->region)
		strlcpy(store->region, server->region, sizeof(store->region));
	network_retain();
	return &store->base;
}
