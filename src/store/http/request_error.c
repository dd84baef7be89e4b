/*
 * request_error.c
 *		Telling the user why a request failed, and nothing secret.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "store/http/masking.h"
#include "store/http/request_error.h"
#include "store/http/service.h"

#define MAX_MESSAGE_LENGTH 300

static Refusal
refusal_of(const Request *request)
{
	return request->failure == FAILURE_STATUS ? response_refusal(&request->response)
											  : REFUSAL_OTHER;
}

/* A site may hide a private file from a stranger, and a token that has no host was meant for some. */
static bool
lacks_host(const Request *request)
{
	const RemoteStore *store = request->store;
	const Credentials *mapping = store->mapping;
	bool is_for_a_cloud = mapping->access_key || mapping->account_key || mapping->sas_token;

	return request->failure == FAILURE_STATUS && request->withholds_credentials &&
		   store->endpoints == NIL && store->mapping_hosts == NIL &&
		   (mapping->bearer_token || mapping->password || !is_for_a_cloud);
}

bool
request_found_nothing(const Request *request)
{
	return request->failure == FAILURE_STATUS && !lacks_host(request) &&
		   (request->response.status == HTTP_NOT_FOUND || request->response.status == HTTP_GONE);
}

bool
request_was_forbidden(const Request *request)
{
	return refusal_of(request) == REFUSAL_CREDENTIALS;
}

/* What follows the opening, up to the closing or the end; NULL without an opening. */
static char *
text_between(const char *text, const char *opening, const char *closing)
{
	const char *start = strstr(text, opening);
	const char *end;

	if (!start)
		return NULL;
	start += strlen(opening);
	end = strstr(start, closing);
	return end ? pnstrdup(start, end - start) : pstrdup(start);
}

/* A complaint is often cut short, so it is searched rather than parsed. */
static char *
find_message(const char *complaint)
{
	char *code = text_between(complaint, "<Code>", "<");
	char *message = text_between(complaint, "<Message>", "<");

	if (code)
		return message ? psprintf("%s: %s", code, message) : code;
	if (!message)
		message = text_between(complaint, "\"message\":\"", "\"}");
	if (!message)
		message = text_between(complaint, "<title>", "<");
	complaint += strspn(complaint, " \t\r\n");
	return message ? message : pstrdup(*complaint == '<' ? "" : complaint);
}

/* The first line of a server's words, short, and valid in any encoding. */
static char *
presentable(char *text, const Request *request)
{
	char *stack_trace;

	mask_secrets(text, request);
	if ((stack_trace = strstr(text, "\\n")) != NULL)
		*stack_trace = '\0';
	text[strcspn(text, "\r\n")] = '\0';
	text[strnlen(text, MAX_MESSAGE_LENGTH)] = '\0';
	for (char *at = text; *at; at++)
		if ((unsigned char) *at < ' ' || (unsigned char) *at > '~')
			*at = '?';
	return text;
}

static char *
describe_failure(const Request *request)
{
	const Response *response = &request->response;
	StringInfoData detail;

	initStringInfo(&detail);
	if (request->failure == FAILURE_STATUS)
	{
		const char *phrase = presentable(pstrdup(response->phrase), request);
		const char *message = presentable(find_message(response->complaint), request);

		appendStringInfo(&detail, "The server answered with status %d", response->status);
		if (*phrase)
			appendStringInfo(&detail, " (%s)", phrase);
		if (*message)
			appendStringInfo(&detail, ": \"%s\"", message);
		appendStringInfoChar(&detail, '.');
	}
	else
	{
		char *reason = pstrdup(request->reason);

		/* It may quote where a server redirected to. */
		if (request->failure != FAILURE_NETWORK || request->redirects > 0)
			mask_secrets(reason, request);
		appendStringInfoString(&detail, store_escape_invalid(reason, GetDatabaseEncoding()));
	}
	if (request->strikes > 0 && request->attempts > 1)
		appendStringInfo(&detail, " That was the last of %d attempts.", request->attempts);
	return detail.data;
}

/*
 * A load tells by this whether the fault is one file's, or the store's or the credentials'.  A
 * refusal that we don't know may be another word for an expired key, so it is not the file's.
 */
static int
failure_sqlstate(const Request *request)
{
	Refusal refusal = refusal_of(request);

	if (request_found_nothing(request))
		return ERRCODE_UNDEFINED_FILE;
	if (refusal == REFUSAL_CREDENTIALS || request->failure == FAILURE_OUTSIDE_ROOTS)
		return ERRCODE_INSUFFICIENT_PRIVILEGE;
	if (refusal == REFUSAL_ARCHIVED)
		return ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE;
	if (request->failure == FAILURE_STATUS || request->failure == FAILURE_NETWORK)
		return ERRCODE_CONNECTION_FAILURE;
	return ERRCODE_IO_ERROR;
}

static const char *
credentials_hint(const Request *request)
{
	const RemoteStore *store = request->store;

	/* They would not go to a host that a mapping names. */
	if (store_has_supply(store) && request->edition == 0)
		return "The server's credentialsFile or credentialsCommand was not used. It serves only the host in the option endpoint, or the cloud itself, and no role whose user mapping has credentials or hosts.";
	if (request->withholds_credentials)
		return "No credentials were sent, since neither the server's option endpoint nor the user mapping's option hosts names this host.";
	if (request->edition != 0)
		return "The credentials came from the server's credentialsFile or credentialsCommand, and reading them again did not help.";
	return "Credentials come from the user mapping for the table's server or, if they expire, from the server's credentialsFile or credentialsCommand.";
}

static const char *
failure_hint(const Request *request)
{
	switch (refusal_of(request))
	{
		case REFUSAL_CREDENTIALS:
			return credentials_hint(request);
		case REFUSAL_ARCHIVED:
			return "The object is archived. Restore it in the store, or leave it out with a narrower path, pathGlobFilter or modifiedAfter.";
		case REFUSAL_STANDBY:
			return "This NameNode is on standby. List all of them in the server's option endpoint, with commas between.";
		case REFUSAL_PATH_STYLE:
			return "The store wants the bucket in its host name. Set the server's option pathStyleAccess to 'false'.";
		default:
			break;
	}
	if (lacks_host(request))
		return credentials_hint(request);
	if (request->failure == FAILURE_OUTSIDE_ROOTS)
		return "If the target is to be trusted, add it to the server's option roots.";
	if (request->failure == FAILURE_NETWORK && strstr(request->reason, "certificate"))
		return "The server's option caFile names the certificate authorities to trust.";
	if (request->failure == FAILURE_NETWORK && request->response.status == 0 &&
		!url_is_http(&request->store->url))
		return "The server's options endpoint and proxy say where the store answers.";
	return NULL;
}

void
request_raise(const Request *request)
{
	const char *path = store_display_path(request->entry.path);
	const char *hint = failure_hint(request);

	if (request->failure == FAILURE_CHANGED)
		store_report_changed(request->entry.path, request->reason);
	ereport(ERROR, errcode(failure_sqlstate(request)),
			request->kind == REQUEST_LIST ? errmsg("could not list \"%s\"", path)
										  : errmsg("could not read \"%s\"", path),
			errdetail("%s", describe_failure(request)), hint ? errhint("%s", hint) : 0);
}
