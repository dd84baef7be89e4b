/*
 * credential_supply.c
 *		The credentials that a server's file or command supplies, kept until they near expiry.
 *
 * A cloud's tool takes a second or so to start, so they outlast the query.  No message here may
 * quote what was read.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "access/xact.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "errors/catch.h"
#include "options/credentials.h"
#include "store/http/credential_supply.h"
#include "store/http/secret_reader.h"

#define RENEWAL_MARGIN (5 * USECS_PER_MINUTE)

typedef struct Supply
{
	char *source;
	bool is_command;
	char *json;
	int64 edition; /* 0 until it has been read, and once that has been discarded */
	TimestampTz read_at;
	TimestampTz due_at;
	bool has_changed; /* since the last edition */

	/* Statements, by their starts */
	TimestampTz refused_in; /* the last edition; 0 once a store has taken this one */
	TimestampTz taken_in;   /* any edition */
} Supply;

static List *supplies = NIL;
static int64 last_edition = 0;

static Supply *
supply_of(const ServerSettings *server)
{
	bool is_command = server->credentials_command != NULL;
	const char *source = is_command ? server->credentials_command : server->credentials_file;
	MemoryContext caller;
	Supply *supply;
	ListCell *cell;

	foreach (cell, supplies)
	{
		supply = lfirst(cell);
		if (supply->is_command == is_command && strcmp(supply->source, source) == 0)
			return supply;
	}
	caller = MemoryContextSwitchTo(TopMemoryContext);
	supply = palloc(sizeof(Supply));
	*supply = (Supply){.source = pstrdup(source), .is_command = is_command};
	supplies = lappend(supplies, supply);
	MemoryContextSwitchTo(caller);
	return supply;
}

typedef struct Reading
{
	const char *json;
	TimestampTz expiration;
} Reading;

static void
check_reading(void *arg)
{
	Reading *reading = arg;

	credentials_from_json(reading->json, &reading->expiration);
}

/* A tool may hand out the same token until its last minutes, so short lives are cut in half. */
static TimestampTz
renewal_time(TimestampTz now, TimestampTz expiration)
{
	/* If they seem to have expired already, only the store can tell whose clock is right. */
	if (expiration == DT_NOEND || expiration <= now)
		return DT_NOEND;
	return expiration - Min(RENEWAL_MARGIN, (expiration - now) / 2);
}

static void
read_anew(Supply *supply)
{
	Reading reading = {supply->is_command ? secret_from_command(supply->source)
										  : secret_from_file(supply->source)};
	ErrorData *error = catch_error(check_reading, &reading);
	char *json;

	if (error)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_AUTHORIZATION_SPECIFICATION),
			errmsg("the server's %s gave no valid credentials",
				   supply->is_command ? "credentialsCommand" : "credentialsFile"),
			errdetail("What it gave is not shown: %s.", error->message),
			errhint(
				"It must be a JSON object with a user mapping's option names, or in the form of AWS's credential_process."));
	json = MemoryContextStrdup(TopMemoryContext, reading.json);
	supply->has_changed = supply->json && strcmp(supply->json, json) != 0;
	if (supply->json)
		pfree(supply->json);
	supply->json = json;
	supply->edition = ++last_edition;
	supply->read_at = GetCurrentTimestamp();
	supply->due_at = renewal_time(supply->read_at, reading.expiration);
}

const char *
supply_current(const ServerSettings *server, int64 *edition)
{
	Supply *supply = supply_of(server);

	if (supply->edition == 0 || GetCurrentTimestamp() >= supply->due_at)
		read_anew(supply);
	*edition = supply->edition;
	return supply->json;
}

static Supply *
supply_at(int64 edition)
{
	ListCell *cell;

	foreach (cell, supplies)
		if (((Supply *) lfirst(cell))->edition == edition)
			return lfirst(cell);
	return NULL;
}

bool
supply_is_current(int64 edition)
{
	return supply_at(edition) != NULL;
}

bool
supply_discard(int64 edition)
{
	Supply *supply = supply_at(edition);
	TimestampTz statement = GetCurrentStatementStartTimestamp();
	bool is_fresh =
		!TimestampDifferenceExceeds(supply->read_at, GetCurrentTimestamp(), SUPPLY_FRESH_MS);
	bool have_worked = supply->taken_in == statement || IsParallelWorker(); /* for its leader */

	/* Where keys have worked and keep changing, these were just replaced before they could be used. */
	if (supply->refused_in == statement && is_fresh && !(supply->has_changed && have_worked))
		return false;
	supply->edition = 0;
	supply->refused_in = statement;
	return true;
}

void
supply_confirm(int64 edition)
{
	Supply *supply = supply_at(edition);

	if (supply)
	{
		supply->refused_in = 0;
		supply->taken_in = GetCurrentStatementStartTimestamp();
	}
}
