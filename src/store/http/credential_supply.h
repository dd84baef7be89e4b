/*
 * credential_supply.h
 *		The credentials that a server's file or command supplies, kept by each process.
 *
 * Each reading is an edition, with a number above 0 that no other reading has.
 */
#ifndef STORE_HTTP_CREDENTIAL_SUPPLY_H
#define STORE_HTTP_CREDENTIAL_SUPPLY_H

#include "options/setting_types.h"

/* Credentials that are refused this soon after they were read are wrong, not expired. */
#define SUPPLY_FRESH_MS 2000

/* Valid JSON for credentials_from_json, until the next call.  Reads it anew if that is due. */
extern const char *supply_current(const ServerSettings *server, int64 *edition);

extern bool supply_is_current(int64 edition);

/* Has a refused edition read anew when it is next needed.  False if that would be in vain. */
extern bool supply_discard(int64 edition);

/* Notes that a store has taken this edition. */
extern void supply_confirm(int64 edition);

#endif
