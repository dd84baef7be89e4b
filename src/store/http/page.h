/*
 * page.h
 *		One page of a listing, in each of the forms that stores send it.
 */
#ifndef STORE_HTTP_PAGE_H
#define STORE_HTTP_PAGE_H

#include "store/backend.h"

typedef struct ListingPage
{
	List *items;      /* StoreEntry pointers whose paths are keys, or for WebHDFS names */
	const char *next; /* the token for the next page; NULL on the last */
} ListingPage;

/* These return false if the text is not such a page, or is not all there. */
extern bool page_parse_s3(const char *text, size_t length, ListingPage *page);
extern bool page_parse_azure(const char *text, size_t length, ListingPage *page);
extern bool page_parse_webhdfs(const char *text, size_t length, ListingPage *page);

#endif
