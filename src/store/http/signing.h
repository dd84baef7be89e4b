/*
 * signing.h
 *		The headers that carry credentials, and what the stores' signatures are made with.
 */
#ifndef STORE_HTTP_SIGNING_H
#define STORE_HTTP_SIGNING_H

#include "common/sha2.h"

#include "store/http/request_state.h"

typedef struct Sha256
{
	uint8 bytes[PG_SHA256_DIGEST_LENGTH];
} Sha256;

/* Adds a header for the origin, unless the user mapping has given it. */
extern void signing_add_header(Request *request, const char *name, const char *value);

/* Adds the bearer token, else the user and password. */
extern void signing_add_bearer_or_basic(Request *request);

/*
 * Appends a line "name:value" for each of the request's headers whose name has this start, in the
 * form and order in which both S3 and Azure sign them.  Returns their names, each after a semicolon.
 */
extern char *signing_append_headers(StringInfo text, const Request *request, const char *start);

extern Sha256 signing_sha256(const char *text);
extern Sha256 signing_hmac(const void *key, size_t key_length, const char *text);
extern char *signing_hex(Sha256 digest);
extern char *signing_base64(const void *bytes, size_t length);

#endif
