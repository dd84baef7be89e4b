/*
 * response.h
 *		What a server says besides the content: its status, some headers, and any complaint.
 *
 * These functions run inside libcurl's callbacks, so they neither allocate nor raise errors.
 */
#ifndef STORE_HTTP_RESPONSE_H
#define STORE_HTTP_RESPONSE_H

#include "store/backend.h"

#define REGION_SIZE 64

typedef enum HttpStatus
{
	HTTP_OK = 200,
	HTTP_PARTIAL_CONTENT = 206,
	HTTP_BAD_REQUEST = 400,
	HTTP_UNAUTHORIZED = 401,
	HTTP_FORBIDDEN = 403,
	HTTP_NOT_FOUND = 404,
	HTTP_REQUEST_TIMEOUT = 408,
	HTTP_GONE = 410,
	HTTP_PRECONDITION_FAILED = 412,
	HTTP_RANGE_NOT_SATISFIABLE = 416,
	HTTP_TOO_MANY_REQUESTS = 429,
	HTTP_SERVER_ERROR = 500,
	HTTP_NOT_IMPLEMENTED = 501
} HttpStatus;

/* What a refusal means.  Stores say that in their complaint, since their statuses do not agree. */
typedef enum Refusal
{
	REFUSAL_OTHER,
	REFUSAL_PASSING, /* the same request may well succeed later */
	REFUSAL_CREDENTIALS,
	REFUSAL_ARCHIVED,
	REFUSAL_STANDBY,   /* another NameNode is the active one */
	REFUSAL_PATH_STYLE /* the bucket must be in the host name */
} Refusal;

typedef struct Response
{
	int status; /* 0 until a status line has come */
	char phrase[64];
	char etag[512];
	char region[REGION_SIZE];
	TimestampTz modified; /* DT_NOBEGIN if not given */
	int64 first_byte;     /* where the body starts in the file; -1 if that is not clear */
	int64 total_size;     /* of the file; may be SIZE_UNKNOWN */
	bool has_range;       /* a Content-Range, which some proxies send with status 200 */
	int64 retry_after_ms;
	Compression content_encoding;
	bool has_unknown_encoding;
	bool is_stored_as_gzip;
	char complaint[4096]; /* the start of a body that is not the content */
	size_t complaint_length;
} Response;

extern void response_reset(Response *response);

/* Takes one line of the head.  True if it was the blank line that ends a final response's. */
extern bool response_take_line(Response *response, const char *text, size_t length);

/* False once there is no room for more. */
extern bool response_take_complaint(Response *response, const char *text, size_t length);

/* Does it claim to hold the whole file, whatever range was asked for? */
static inline bool
response_is_whole(const Response *response)
{
	return response->status == HTTP_OK && !response->has_range;
}

extern Refusal response_refusal(const Response *response);

/* From an HTTP date or from ISO 8601 in UTC; DT_NOBEGIN for anything else. */
extern TimestampTz response_parse_time(const char *text);

/* A size in decimal digits that ends at the terminator; SIZE_UNKNOWN for anything else. */
extern int64 response_parse_size(const char *text, char terminator);

#endif
