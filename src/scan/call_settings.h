/*
 * call_settings.h
 *		From the arguments of a function that reads files to settings.
 */
#ifndef SCAN_CALL_SETTINGS_H
#define SCAN_CALL_SETTINGS_H

#include "fmgr.h"
#include "utils/jsonb.h"

#include "options/call.h"
#include "options/settings.h"

/* A DefElem for each member of an object.  An array becomes the literal of a text array. */
extern List *options_from_json(Jsonb *json);

/*
 * The settings for the arguments path, options and server, whose hints repeat the call.  The current
 * user must have USAGE on the server.  The path must not be null; the others may.
 */
extern Settings *settings_of_call(const char *function, const NullableDatum *arguments);

#endif
