/*
 * url.h
 *		Taking URLs apart, and putting text into them.
 */
#ifndef STORE_URL_H
#define STORE_URL_H

#include "lib/stringinfo.h"
#include "nodes/pg_list.h"

#define URL_MAX_LENGTH 16384

typedef struct Url
{
	const char *scheme; /* in lower case */
	const char *user;   /* what stands before an @; NULL if nothing does */
	const char *host;   /* may be empty; an IPv6 address keeps its brackets */
	int port;           /* 0 if there is none, or the one that http(s) implies */
	const char *path;   /* empty, or from its first slash */
	const char *query;  /* without the question mark; NULL if none, and always outside http(s) */
} Url;

/*
 * Returns NULL, or a sentence that says what is wrong and quotes none of the text.  The path and
 * query of an http(s) URL come back fit for a request line; other paths are raw keys.
 */
extern const char *url_parse(const char *text, Url *url);

/* By its scheme alone, whether or not the rest would parse. */
extern bool url_text_is_http(const char *text);

extern bool url_is_http(const Url *url);
extern bool url_same_origin(const Url *a, const Url *b);

/* The text of an http(s) URL. */
extern char *url_format(const Url *url);

/*
 * Does one of the roots (C strings, local folders among them) hold this literal URL, by parsed
 * scheme, host and port, and whole segments?  Never true if the URL could climb out with "..".
 */
extern bool url_roots_hold(const List *roots, const char *url);

/* Percent-encodes every byte but the unreserved ones and those in keep. */
extern void url_append_encoded(StringInfo out, const char *text, const char *keep);

/* Appends what is meant as a path or query already, encoding only what may not stand in one. */
extern void url_append_written(StringInfo out, const char *text, size_t length);

/* Appends name=value, after the separator that the URL so far needs. */
extern void url_append_parameter(StringInfo url, const char *name, const char *value);

/* The byte that a %XX at the start of the text spells; -1 if there is none. */
extern int url_escaped_byte(const char *text);

/* Decodes in place, but for the bytes in leave.  False if that would make a zero byte. */
extern bool url_decode(char *text, const char *leave);

/* The question mark that a signature follows, or NULL.  Outside http(s), others are wildcards. */
extern const char *url_signed_query(const char *text);

#endif
