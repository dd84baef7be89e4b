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
	FAILURE_CHANGED
} Failure;

typedef struct Request
{
	/* The question */
	RemoteStore *store;
	RequestKind kind;
	StoreEntry entry; /* the path; for a read, the version too */
	const char *key;  /* the path after its authority and slash, or for a listing its prefix */
	bool is_sample;   /* one attempt, a short wait, and no redirect */
	bool deep;        /* for a listing, as is the next */
	const char *page_token;
	int64 end;        /* for a read, or TO_THE_END */
	bool takes_whole; /* if the server ignores the range, read on to the file's end */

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
	bool is_corrected; /* the service has had its one chance to mend a refused request */
	bool is_accepted;  /* its body is the content asked for */
	bool was_prompt;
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

/* The offset of the first byte that has not arrived. */
static inline int64
request_frontier(const Request *request)
{
	return request->offset + (int64) request->length;
}

#endif
