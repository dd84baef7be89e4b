/*
 * credentials.h
 *		Credentials as JSON, and the option headers.  No error from here quotes what it was given.
 */
#ifndef OPTIONS_CREDENTIALS_H
#define OPTIONS_CREDENTIALS_H

#include "datatype/timestamp.h"

#include "options/setting_types.h"

/*
 * From an object with a user mapping's option names, or with those of AWS's credential_process.
 * Unless expiration is NULL, sets it: to DT_NOEND if none is given.
 */
extern Credentials *credentials_from_json(const char *json, TimestampTz *expiration);

/* Adds to a list of headers those of the second whose names it lacks. */
extern List *headers_merge(List *headers, const List *more);

#endif
