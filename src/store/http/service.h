/*
 * service.h
 *		What differs between plain HTTP, S3, Azure and WebHDFS.
 */
#ifndef STORE_HTTP_SERVICE_H
#define STORE_HTTP_SERVICE_H

#include "store/http/page.h"
#include "store/http/request_state.h"

typedef struct Service
{
	bool lists_deep;   /* an object store, whose keys are not paths */
	bool accepts_gzip; /* its servers decompress for those who do not */

	/* Returns NULL, or a sentence that says why this cannot be one of its URLs.  Optional. */
	const char *(*check)(const Url *url);

	/* The same, for what only a server without an endpoint refuses.  Optional. */
	const char *(*check_own_host)(const Url *url);

	/* Appends the http(s) URL for a new attempt. */
	void (*locate)(const Request *request, StringInfo url);

	/* Adds credentials to the request's headers.  Not called once a redirect has left the origin. */
	void (*authorize)(Request *request);

	/* Given a refused request, says whether a second one would be made differently.  Optional. */
	bool (*correct)(Request *request);

	/* Says whether a redirect is part of the protocol, and may adjust its target.  Optional. */
	bool (*expects_redirect)(Request *request);

	/* NULL where there are no listings.  False if the text is not a listing. */
	bool (*parse_page)(const char *text, size_t length, ListingPage *page);

	/*
	 * Set where a response's headers say nothing about a file.  A description is then a page with
	 * one item, a read names its range in the URL, and its version is confirmed afterwards.
	 */
	bool describes_by_page;
} Service;

/* What has been seen of the way to a store, which decides how far ahead to ask. */
typedef struct LinkSpeed
{
	bool has_answered;
	int64 awaited_bytes; /* those of a body that came while its reader waited for them */
	int64 awaited_us;
	int files_opened;
	bool reads_through; /* the last file that took several ranges was read to its end */
	bool is_strained;   /* some request has had to be retried */
} LinkSpeed;

struct RemoteStore
{
	Store base;
	const Service *service;
	Url url;         /* only its scheme and authority matter */
	List *endpoints; /* Url pointers, without final slashes */
	int endpoint_index;
	int route;               /* counts the changes of endpoint, region and addressing */
	bool has_bucket_in_host; /* with an endpoint */
	ServerSettings server;
	const Credentials *mapping;
	Credentials anonymous;       /* what any host may be told */
	List *mapping_hosts;         /* Url pointers */
	const Credentials *supplied; /* by the server's file or command, last */
	int64 supplied_edition;
	const List *roots;
	char region[REGION_SIZE]; /* empty until it is set or learnt */
	LinkSpeed link;
	List *prefetched; /* reads of the starts of files, in the order in which they will be opened */
	MemoryContext context;
};

/* The endpoint in use; NULL if the server sets none. */
static inline const Url *
store_endpoint(const RemoteStore *store)
{
	return store->endpoints == NIL ? NULL : list_nth(store->endpoints, store->endpoint_index);
}

static inline bool
store_has_supply(const RemoteStore *store)
{
	return store->server.credentials_file || store->server.credentials_command;
}

extern const Service http_service;
extern const Service s3_service;
extern const Service azure_service;
extern const Service webhdfs_service;

extern bool s3_is_region(const char *text);

#endif
