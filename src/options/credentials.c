/*
 * credentials.c
 *		Credentials as a server's file or command gives them.
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "utils/fmgrprotos.h"
#include "utils/timestamp.h"

#include "errors/catch.h"
#include "options/credentials.h"
#include "options/option_table.h"
#include "options/secret_lists.h"

static const struct
{
	const char *theirs;
	const char *ours;
} aws_names[] = {
	{"AccessKeyId", "accessKey"},
	{"SecretAccessKey", "secretKey"},
	{"Token", "sessionToken"},
};

/* Tools add members of their own, which are passed over.  So is hosts: the server names those. */
static const OptionSpec *
option_for(const char *name)
{
	const OptionSpec *spec;

	for (size_t i = 0; i < lengthof(aws_names); i++)
		if (strcmp(name, aws_names[i].theirs) == 0)
			name = aws_names[i].ours;
	spec = option_find(name);
	return spec && (spec->type == TYPE_SECRET || spec->type == TYPE_HEADERS) ? spec : NULL;
}

typedef struct Expiry
{
	const char *text;
	TimestampTz time;
} Expiry;

static void
parse_expiry(void *arg)
{
	Expiry *expiry = arg;
	char *end;
	double seconds = strtod(expiry->text, &end);

	expiry->time = DatumGetTimestampTz(
		*end == '\0' ? DirectFunctionCall1(float8_timestamptz, Float8GetDatum(seconds))
					 : DirectFunctionCall3(timestamptz_in, CStringGetDatum(expiry->text),
										   ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1)));
}

static void
refuse(const char *problem)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("%s", problem));
}

Credentials *
credentials_from_json(const char *json, TimestampTz *expiration)
{
	Credentials *credentials = palloc0(sizeof(Credentials));
	Expiry expiry = {.time = DT_NOEND};
	bool has_any = false;
	List *members;
	ListCell *cell;

	if (!secret_members(json, &members))
		refuse("it is not a JSON object");
	foreach (cell, members)
	{
		DefElem *member = lfirst(cell);
		const OptionSpec *spec = option_for(member->defname);

		/* That is what a shell makes of a tool that has failed. */
		if (*defGetString(member) == '\0')
			continue;
		if (spec)
			option_store(spec, defGetString(member), credentials);
		else if (pg_strcasecmp(member->defname, "expiration") == 0)
			expiry.text = defGetString(member);
		has_any |= spec != NULL;
	}
	if (!has_any)
		refuse("it has no credentials");
	if (expiry.text && catch_error(parse_expiry, &expiry))
		refuse("its expiration is neither a time nor a number of seconds since 1970");
	if (expiration)
		*expiration = expiry.time;
	return credentials;
}

List *
headers_merge(List *headers, const List *more)
{
	ListCell *cell;

	foreach (cell, more)
		if (!headers_have(headers, lfirst_node(DefElem, cell)->defname))
			headers = lappend(headers, lfirst(cell));
	return headers;
}
