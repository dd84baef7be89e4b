/*
 * request_error.c
 *		Telling the user why a request failed, and nothing secret.
 *
 * A server's complaint may quote the request, so whatever in it looks like a credential or a value
 * from a query string is masked.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "store/http/request_error.h"
#include "store/http/service.h"

#define MAX_MESSAGE_LENGTH 300

/* Masking less than this would garble a message and hide nothing. */
#define MIN_SECRET_LENGTH 4

/* This much of a secret is masked wherever it stands, even if the rest is cut or spelled anew. */
#define TELLING_LENGTH 12

bool
request_found_nothing(const Request *request)
{
	return request->failure == FAILURE_STATUS &&
		   (request->response.status == HTTP_NOT_FOUND || request->response.status == HTTP_GONE);
}

bool
request_was_forbidden(const Request *request)
{
	return request->failure == FAILURE_STATUS && (request->response.status == HTTP_UNAUTHORIZED ||
												  request->response.status == HTTP_FORBIDDEN);
}

static void
mask_spelling(char *text, const char *secret)
{
	size_t length = strlen(secret);
	size_t window = Min(length, TELLING_LENGTH);
	char *original = pstrdup(text);

	for (size_t i = 0; length >= MIN_SECRET_LENGTH && i + window <= length; i++)
		for (const char *at = original; (at = strchr(at, secret[i])) != NULL; at++)
			if (strncmp(at, secret + i, window) == 0)
				memset(text + (at - original), '*', window);
}

static void
mask(char *text, const char *secret)
{
	StringInfoData other;

	if (!secret)
		return;
	mask_spelling(text, secret);
	initStringInfo(&other);
	url_append_encoded(&other, secret, "");
	mask_spelling(text, other.data);
	strcpy(other.data, secret);
	if (url_decode(other.data, ""))
		mask_spelling(text, other.data);
}

static void
mask_query(char *text, const char *query)
{
	char *rest;

	if (!query)
		return;
	for (char *pair = strtok_r(pstrdup(query), "&", &rest); pair; pair = strtok_r(NULL, "&", &rest))
		mask(text, strchr(pair, '=') ? strchr(pair, '=') + 1 : pair);
}

static void
mask_secrets(char *text, const Request *request)
{
	const Credentials *credentials = &request->store->credentials;

	if (url_is_http(&request->store->url))
		mask_query(text, request->origin.query);
	if (request->redirects > 0 && !request->store->service->describes_by_page)
		mask_query(text, request->target.query);
	mask_query(text, credentials->sas_token);
	mask(text, credentials->session_token);
	mask(text, credentials->bearer_token);
	mask(text, credentials->account_key);
	mask(text, credentials->secret_key);
	mask(text, credentials->access_key);
	if (credentials->user && credentials->password)
	{
		const char *basic = psprintf("%s:%s", credentials->user, credentials->password);

		mask(text, http_base64(basic, (int) strlen(basic)));
	}
	mask(text, credentials->password);
	mask(text, credentials->user);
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
	char *stack_trace = strstr(text, "\\n");

	if (stack_trace)
		*stack_trace = '\0';
	text[Min(strcspn(text, "\r\n"), MAX_MESSAGE_LENGTH + TELLING_LENGTH)] = '\0';
	mask_secrets(text, request);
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
		appendStringInfoString(&detail,
							   store_escape_invalid(request->reason, GetDatabaseEncoding()));
	if (request->strikes > 0 && request->attempts > 1)
		appendStringInfo(&detail, " That was the last of %d attempts.", request->attempts);
	return detail.data;
}

static int
failure_sqlstate(const Request *request)
{
	if (request_found_nothing(request))
		return ERRCODE_UNDEFINED_FILE;
	if (request_was_forbidden(request) || request->failure == FAILURE_OUTSIDE_ROOTS)
		return ERRCODE_INSUFFICIENT_PRIVILEGE;
	return request->failure == FAILURE_NETWORK ? ERRCODE_CONNECTION_FAILURE : ERRCODE_IO_ERROR;
}

static const char *
failure_hint(const Request *request)
{
	if (request_was_forbidden(request))
		return "Credentials come from the user mapping for the table's server, and nowhere else.";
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
