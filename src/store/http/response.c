/*
 * response.c
 *		What a server says besides the content: its status, some headers, and any complaint.
 */
#include "postgres.h"

#include <curl/curl.h>

#include "utils/timestamp.h"

#include "store/http/response.h"

#define MAX_SIZE_DIGITS 18
#define MAX_RETRY_AFTER_SECONDS 3600

static const struct
{
	const char *code;
	Refusal refusal;
} refusal_codes[] = {
	{"<Code>RequestTimeout<", REFUSAL_PASSING},
	{"<Code>RequestTimeTooSkewed<", REFUSAL_PASSING}, /* signed before a cursor lay idle */
	{"\"RetriableException\"", REFUSAL_PASSING},
	{"<Code>ExpiredToken<", REFUSAL_CREDENTIALS},
	{"<Code>InvalidToken<", REFUSAL_CREDENTIALS},
	{"<Code>InvalidTokenId<", REFUSAL_CREDENTIALS},
	{"<Code>TokenRefreshRequired<", REFUSAL_CREDENTIALS},
	{"<Code>AuthorizationHeaderMalformed<", REFUSAL_CREDENTIALS},
	{"<Code>InvalidAuthenticationInfo<", REFUSAL_CREDENTIALS},
	{"<Code>InvalidObjectState<", REFUSAL_ARCHIVED},
	{"<Code>BlobArchived<", REFUSAL_ARCHIVED},
	{"<Code>BlobBeingRehydrated<", REFUSAL_ARCHIVED},
	{"StandbyException", REFUSAL_STANDBY},
	{"<Code>SecondLevelDomainForbidden<", REFUSAL_PATH_STYLE}, /* Alibaba */
	{"<Code>PathStyleDomainForbidden<", REFUSAL_PATH_STYLE},   /* Tencent */
	{"<Code>VirtualHostDomainRequired<", REFUSAL_PATH_STYLE},  /* Huawei */
};

Refusal
response_refusal(const Response *response)
{
	int status = response->status;

	/* Its complaint may quote a file's name. */
	if (status == HTTP_NOT_FOUND)
		return REFUSAL_OTHER;
	for (size_t i = 0; i < lengthof(refusal_codes); i++)
		if (strstr(response->complaint, refusal_codes[i].code))
			return refusal_codes[i].refusal;
	if (status == HTTP_UNAUTHORIZED || status == HTTP_FORBIDDEN)
		return REFUSAL_CREDENTIALS;
	if (status == HTTP_REQUEST_TIMEOUT || status == HTTP_TOO_MANY_REQUESTS ||
		(status >= HTTP_SERVER_ERROR && status != HTTP_NOT_IMPLEMENTED))
		return REFUSAL_PASSING;
	return REFUSAL_OTHER;
}

void
response_reset(Response *response)
{
	memset(response, 0, offsetof(Response, complaint));
	response->complaint[0] = '\0';
	response->complaint_length = 0;
	response->modified = DT_NOBEGIN;
	response->first_byte = -1;
	response->total_size = SIZE_UNKNOWN;
}

int64
response_parse_size(const char *text, char terminator)
{
	size_t digits = strspn(text, "0123456789");

	if (digits == 0 || digits > MAX_SIZE_DIGITS || text[digits] != terminator)
		return SIZE_UNKNOWN;
	return strtoll(text, NULL, 10);
}

/* Listings tell fractions of a second and headers do not, so a file's time leaves them out. */
TimestampTz
response_parse_time(const char *text)
{
	char compact[32];
	time_t seconds;

	if (strlen(text) >= strlen("2000-01-01T00:00:00") && text[4] == '-' && text[10] == 'T')
	{
		snprintf(compact, sizeof(compact), "%.4s%.2s%.2s %.8s", text, text + 5, text + 8,
				 text + 11);
		text = compact;
	}
	seconds = curl_getdate(text, NULL);
	if (seconds < 0 || seconds > PG_UINT32_MAX)
		return DT_NOBEGIN;
	return time_t_to_timestamptz(seconds);
}

static void
take_status(Response *response, const char *line)
{
	const char *space = strchr(line, ' ');
	char *rest;

	response_reset(response);
	if (!space)
		return;
	response->status = (int) (strtoul(space, &rest, 10) % 1000);
	strlcpy(response->phrase, rest + strspn(rest, " "), sizeof(response->phrase));
	if (response->status == HTTP_OK)
		response->first_byte = 0;
}

static void
take_range(Response *response, const char *value)
{
	const char *slash = strchr(value, '/');

	if (slash && pg_strncasecmp(value, "bytes ", 6) == 0)
	{
		response->has_range = true;
		response->first_byte = response_parse_size(value + 6, '-');
		response->total_size = response_parse_size(slash + 1, '\0');
	}
}

/* Uploaders put all sorts of things here, such as "UTF-8", so only real codings count. */
static void
take_encoding(Response *response, char *value)
{
	char *rest;

	for (char *name = strtok_r(value, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest))
	{
		if (pg_strcasecmp(name, "gzip") == 0 || pg_strcasecmp(name, "x-gzip") == 0)
			response->content_encoding = COMPRESSION_GZIP;
		else if (pg_strcasecmp(name, "deflate") == 0)
			response->content_encoding = COMPRESSION_DEFLATE;
		else if (pg_strcasecmp(name, "zstd") == 0)
			response->content_encoding = COMPRESSION_ZSTD;
		else if (pg_strcasecmp(name, "br") == 0 || pg_strcasecmp(name, "compress") == 0)
			response->has_unknown_encoding = true;
	}
}

static void
take_header(Response *response, const char *name, char *value)
{
	if (pg_strcasecmp(name, "ETag") == 0 && strlen(value) < sizeof(response->etag))
		strlcpy(response->etag, value, sizeof(response->etag));
	else if (pg_strcasecmp(name, "Last-Modified") == 0)
		response->modified = response_parse_time(value);
	else if (pg_strcasecmp(name, "Content-Length") == 0 && response_is_whole(response))
		response->total_size = response_parse_size(value, '\0');
	else if (pg_strcasecmp(name, "Content-Range") == 0)
		take_range(response, value);
	else if (pg_strcasecmp(name, "Content-Encoding") == 0)
		take_encoding(response, value);
	else if (pg_strcasecmp(name, "x-goog-stored-content-encoding") == 0)
		response->is_stored_as_gzip = pg_strcasecmp(value, "gzip") == 0;
	else if (pg_strcasecmp(name, "Retry-After") == 0)
		response->retry_after_ms =
			1000 * Min(response_parse_size(value, '\0'), MAX_RETRY_AFTER_SECONDS);
	else if (pg_strcasecmp(name, "x-amz-bucket-region") == 0)
		strlcpy(response->region, value, sizeof(response->region));
}

bool
response_take_line(Response *response, const char *text, size_t length)
{
	char line[1024];
	char *colon;

	while (length > 0 && (unsigned char) text[length - 1] <= ' ')
		length--;
	if (length == 0)
		return response->status >= HTTP_OK;
	length = Min(length, sizeof(line) - 1);
	memcpy(line, text, length);
	line[length] = '\0';

	if (strncmp(line, "HTTP/", 5) == 0)
		take_status(response, line);
	else if ((colon = strchr(line, ':')) != NULL)
	{
		*colon++ = '\0';
		take_header(response, line, colon + strspn(colon, " \t"));
	}
	return false;
}

bool
response_take_complaint(Response *response, const char *text, size_t length)
{
	size_t taken = Min(length, sizeof(response->complaint) - 1 - response->complaint_length);

	memcpy(response->complaint + response->complaint_length, text, taken);
	response->complaint_length += taken;
	response->complaint[response->complaint_length] = '\0';
	return taken == length;
}
