/*
 * request_state.h
 *		A request: its question, its answer so far, and the exchange under way.
 */
#ifndef STORE_HTTP_REQUEST_STATE_H
#define STORE_HTTP_REQUEST_STATE_H

#include "lib/ilist.h"

#include "store/backend.h"
#include "store/http/network.h"
#include "store/http/response.h"
#include "store/url.h"

#define TO_THE_END PG_INT64_MAX

typedef struct RemoteStore RemoteStore;

typedef enum RequestKind
{
	REQUEST_DESCRIBE,
	REQUEST_LIST,
	REQUEST_READ
} RequestKind;

typedef enum RequestState
{
	REQUEST_PENDING, /* to be sent at due_at */
	REQUEST_RUNNING,
	REQUEST_DONE,
	REQUEST_FAILED
} RequestState;

typedef enum Failure
{
	FAILURE_NONE,
	FAILURE_STATUS,   /* see the response */
	FAILURE_NETWORK,  /* this and the following have a reason */
	FAILURE_PROTOCOL, /* the answer makes no sense */
	FAILURE_OUTSIDE_ROOTS,
	FAILURE_CHANGED,
	FAILURE_MISLEADING /* and asking in another way will mend that */
} Failure;

typedef struct Request
{
	/* The question */
	RemoteStore *store;
	RequestKind kind;
	StoreEntry entry; /* the path; for a read, the version too */
	const char *key;  /* the path after its authority and slash, or for a listing its prefix */
	bool is_sample;   /* no retry, and a short wait */
	bool deep;        /* for a listing, as is the next */
	const char *page_token;
	int64 end;         /* for a read, or TO_THE_END */
	bool takes_whole;  /* if the server ignores the range, read on to the file's end */
	bool accepts_gzip; /* so that an object that is stored so comes as it is */
	bool omits_range;  /* for a description, once the answer to a range has told nothing */

	/* The answer */
	RequestState state;
	Response response;
	Failure failure;
	const char *reason; /* a sentence */
	bool has_content;   /* some attempt's headers were accepted */
	Compression content_encoding;
	char *buffer;
	size_t capacity;
	size_t length;
	int64 offset;                 /* of the buffer's first byte */
	struct Request *confirmation; /* where only a later description tells the version read */

	/* The attempt */
	HttpTransfer transfer;
	Url origin; /* where it was first sent */
	Url target; /* where it is sent now */
	int redirects;
	List *cookies;                  /* that its redirects have set, as libcurl spells them */
	const Credentials *credentials; /* those that its origin may be sent */
	bool withholds_credentials;     /* there are some, but not for this origin */
	int64 edition;                  /* of credentials from a file or a command; else 0 */
	List *headers;                  /* DefElems, for the origin alone */
	const char *signature;
	int route;       /* the store's, when it was sent */
	int corrections; /* attempts that were made again at once, differently */
	int renewals;    /* of credentials, which it has caused */
	int64 renewed_at;
	bool encodes_once; /* see service_webhdfs.c */
	bool asks_range;
	bool is_accepted; /* its body is the content asked for */
	int64 latency_ms; /* until its headers came, if it is accepted */
	bool is_paused;
	bool is_cut_short; /* by us, having all that was wanted */
	int64 position;    /* of the body's next byte */
	int64 resumed_at;
	uint32 checksum;         /* for a file without a version: of the body so far */
	uint32 resumed_checksum; /* and what it has to be at resumed_at */
	int64 due_at;
	int64 sent_at;
	int64 heard_at;
	int attempts; /* since the last progress */
	int strikes;
	char curl_error[CURL_ERROR_SIZE];

	MemoryContext context;
	MemoryContextCallback cleanup;
	dlist_node link;
} Request;

static inline bool
request_has_ended(const Request *request)
{
	return request->state == REQUEST_DONE || request->state == REQUEST_FAILED;
}

/* Ends the request, and records why.  The reason must last as long as the request. */
static inline void
request_fail(Request *request, Failure failure, const char *reason)
{
	transfer_close(&request->transfer);
	request->state = REQUEST_FAILED;
	request->failure = failure;
	request->reason = reason;
}

/* The offset of the first byte that has not arrived. */
static inline int64
request_frontier(const Request *request)
{
	return request->offset + (int64) request->length;
}

#endif
