/*
 * secret_lists.h
 *		Names and values from a text that no error may quote.  Both come as DefElems.
 */
#ifndef OPTIONS_SECRET_LISTS_H
#define OPTIONS_SECRET_LISTS_H

#include "nodes/pg_list.h"

/* The members of a JSON object that are not null, as text.  False if it is no such object. */
extern bool secret_members(const char *json, List **members);

/* Reads the option headers.  Returns NULL, or a hint that says what is wrong. */
extern const char *headers_parse(const char *text, List **headers);

extern bool headers_have(const List *headers, const char *name);

#endif
