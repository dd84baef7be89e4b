/*
 * exchange.c
 *		One HTTP exchange on behalf of a request.
 *
 * The callbacks here decide whether a response is the content that was asked for, and copy the
 * wanted part of it.  They only record what is wrong: no error may be raised through libcurl.
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "port/pg_crc32c.h"

#include "compat.h"
#include "store/http/exchange.h"
#include "store/http/service.h"

#define MAX_RECEIVE_SIZE (256 * 1024)

bool
entry_is_pinned(const StoreEntry *entry)
{
	return entry->size != SIZE_UNKNOWN && !entry->is_one_piece &&
		   (*entry->version || entry->modified != DT_NOBEGIN);
}

bool
exchange_wants_document(const Request *request)
{
	return request->kind == REQUEST_LIST ||
		   (request->kind == REQUEST_DESCRIBE && request->store->service->describes_by_page);
}

/* A file is described by its first byte: signed URLs refuse HEAD, whose errors explain nothing. */
const char *
exchange_range(const Request *request)
{
	if (request->kind == REQUEST_LIST || request->store->service->describes_by_page)
		return NULL;
	if (request->kind == REQUEST_DESCRIBE)
		return request->omits_range ? NULL : "bytes=0-0";
	if (request->end == TO_THE_END)
		return NULL;
	return psprintf("bytes=" INT64_FORMAT "-" INT64_FORMAT, request_frontier(request),
					request->end - 1);
}

/* A weak tag never matches, so it is only compared with the response's. */
const char *
exchange_if_match(const Request *request)
{
	const char *version = request->entry.version;

	return !request->entry.is_one_piece && *version == '"' && !strpbrk(version, "\r\n") ? version
																						: NULL;
}

static bool
refuse(Request *request, Failure failure, const char *reason)
{
	request->failure = failure;
	request->reason = reason;
	return false;
}

static bool
is_listed_version(Request *request)
{
	const StoreEntry *entry = &request->entry;
	const Response *response = &request->response;
	bool is_all = request_frontier(request) == 0 && request->end >= entry->size;

	if (entry->size != SIZE_UNKNOWN && response->total_size != SIZE_UNKNOWN &&
		entry->size != response->total_size)
		return refuse(request, FAILURE_CHANGED, "Its size is not the one that was listed.");
	if (*entry->version && *response->etag)
		return strcmp(entry->version, response->etag) == 0 ||
			   refuse(request, FAILURE_CHANGED, "Its ETag is not the one that was listed.");

	/* Content made on demand is always new, which does no harm if it comes in one response. */
	if (!is_all && entry_is_pinned(entry) && entry->modified != response->modified)
		return refuse(request, FAILURE_CHANGED, "Its time is not the one that was listed.");
	return true;
}

/*
 * An export is made anew for each request, with another ETag and perhaps another size.  Whichever
 * comes in one response is a whole version, and check_unpinned keeps a retry from joining two.
 */
static void
take_as_it_comes(Request *request)
{
	const Response *response = &request->response;
	StoreEntry *entry = &request->entry;

	if (response->total_size != SIZE_UNKNOWN ||
		(*entry->version && *response->etag && strcmp(entry->version, response->etag) != 0))
		entry->size = response->total_size;
}

/* A NameNode's length leaves out the block that is being written; a DataNode sends that too. */
static bool
shows_open_file(Request *request, int64 end_of_body)
{
	if (request->kind != REQUEST_READ || !request->store->service->describes_by_page ||
		end_of_body <= request->entry.size)
		return false;
	refuse(request, FAILURE_CHANGED,
		   "It is still being written: it is longer than its NameNode says.");
	return true;
}

/* Some proxies send a slice with status 200 and no Content-Range.  Only its length gives it away. */
static bool
may_be_slice(const Request *request)
{
	return response_is_whole(&request->response) && request->asks_range &&
		   request->response.total_size == request->end - request_frontier(request);
}

static bool
accept_content(Request *request)
{
	Response *response = &request->response;

	if (request->store->service->describes_by_page)
	{
		if (shows_open_file(request, request_frontier(request) + response->total_size))
			return false;
	}
	else
	{
		if (response->first_byte < 0 || response->first_byte > request_frontier(request))
			return refuse(request, FAILURE_PROTOCOL, "The server sent the wrong range.");
		if (response->has_unknown_encoding)
			return refuse(request, FAILURE_PROTOCOL, "Its Content-Encoding is not supported.");
		if (request->has_content && response->content_encoding != request->content_encoding)
			return refuse(request, FAILURE_CHANGED, "Its Content-Encoding is another.");

		/* A file's first slice is a body that ends early; the retry asks for no range. */
		if (request->takes_whole && may_be_slice(request))
			response->total_size = SIZE_UNKNOWN;
		if (response_is_whole(response) && request->takes_whole)
			request->end = TO_THE_END;
		if (request->entry.is_one_piece)
			take_as_it_comes(request);
		else if (!is_listed_version(request))
			return false;
		request->position = response->first_byte;
	}
	request->has_content = true;
	request->content_encoding = response->content_encoding;
	return true;
}

static bool
accept_description(Request *request)
{
	if (may_be_slice(request))
	{
		request->omits_range = true;
		return refuse(request, FAILURE_MISLEADING, NULL);
	}
	if (!request->takes_whole || !response_is_whole(&request->response))
		return true;

	/* The file is on its way, and the server may have worked hard to make it. */
	request->kind = REQUEST_READ;
	request->entry.is_one_piece = true;
	request->end = TO_THE_END;
	return accept_content(request);
}

/*
 * An object's name, size and ranges are those of its stored bytes.  Google decompresses them unless
 * gzip is accepted; a gateway may compress them if it is, and then weakens the ETag.
 */
static bool
is_recoded(const Request *request)
{
	const Response *response = &request->response;
	bool is_gzip = response->content_encoding == COMPRESSION_GZIP;

	if (response->is_stored_as_gzip)
		return !is_gzip && !request->accepts_gzip;
	return is_gzip && request->accepts_gzip && strncmp(response->etag, "W/", 2) == 0;
}

static bool
accept_response(Request *request)
{
	if (exchange_wants_document(request))
		return true;
	if (is_recoded(request))
	{
		request->accepts_gzip = !request->accepts_gzip;
		return refuse(request, FAILURE_MISLEADING, NULL);
	}
	return request->kind == REQUEST_READ ? accept_content(request) : accept_description(request);
}

static size_t
receive_header(char *line, size_t size, size_t length, void *arg)
{
	Request *request = arg;
	int status;

	if (request->is_accepted || !response_take_line(&request->response, line, length))
		return length;
	request->heard_at = network_clock();
	status = request->response.status;
	if (status != HTTP_OK && status != HTTP_PARTIAL_CONTENT)
		return length;
	request->latency_ms =
		Max(0, request->heard_at - request->sent_at - transfer_setup_ms(&request->transfer));
	request->is_accepted = accept_response(request);
	return request->is_accepted ? length : 0;
}

/*
 * A file that has no version is read again from its start after a failure.  It is the same file,
 * as far as anyone can see, if the part that was already handed on comes again.
 */
static bool
check_unpinned(Request *request, const char *data, size_t length, size_t repeated)
{
	COMP_CRC32C(request->checksum, data, repeated);
	if (repeated > 0 && request->position + (int64) repeated == request->resumed_at &&
		request->checksum != request->resumed_checksum)
		return refuse(request, FAILURE_CHANGED, "Its content differed when it was fetched again.");
	COMP_CRC32C(request->checksum, data + repeated, length - repeated);
	if (length > repeated)
		request->resumed_checksum = request->checksum;
	return true;
}

static size_t
receive_body(char *data, size_t size, size_t length, void *arg)
{
	Request *request = arg;
	int64 frontier = request_frontier(request);
	size_t repeated = Min((int64) length, Max(0, frontier - request->position));
	size_t wanted = Min((int64) (length - repeated), request->end - frontier);

	request->heard_at = network_clock();
	if (!request->is_accepted)
	{
		request->is_cut_short = !response_take_complaint(&request->response, data, length);
		return request->is_cut_short ? 0 : length;
	}
	if (shows_open_file(request, request->position + (int64) length))
		return 0;
	if (request->entry.size != SIZE_UNKNOWN && frontier + (int64) wanted > request->entry.size)
		return refuse(request, FAILURE_CHANGED, "It is longer than it was listed to be.");
	if (wanted > request->capacity - request->length)
	{
		request->is_paused = true;
		return CURL_WRITEFUNC_PAUSE;
	}
	if (request->kind == REQUEST_READ && !entry_is_pinned(&request->entry) &&
		!check_unpinned(request, data, repeated + wanted, repeated))
		return 0;

	memcpy(request->buffer + request->length, data + repeated, wanted);
	request->length += wanted;
	request->position += (int64) length;
	request->is_cut_short = repeated + wanted < length;
	return request->is_cut_short ? 0 : length;
}

static void
set_trust(CURL *handle, const char *ca_file)
{
	char *own_bundle = NULL;

	compat_curl_get_ca_bundle(handle, &own_bundle);
	if (ca_file)
		curl_easy_setopt(handle, CURLOPT_CAINFO, ca_file);

	/* libcurl shares a parsed bundle between connections only if it has no folder as well. */
	if (ca_file || own_bundle)
		curl_easy_setopt(handle, CURLOPT_CAPATH, NULL);
}

static void
set_options(Request *request)
{
	const ServerSettings *server = &request->store->server;
	CURL *handle = request->transfer.handle;

	curl_easy_setopt(handle, CURLOPT_URL, url_format(&request->target));
	curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
	curl_easy_setopt(handle, CURLOPT_USERAGENT, "csv_spark_fdw");
	curl_easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
	set_trust(handle, server->ca_file);

	/* Left unset, these two would come from the environment. */
	curl_easy_setopt(handle, CURLOPT_PROXY, server->proxy ? server->proxy : "");
	curl_easy_setopt(handle, CURLOPT_NOPROXY, "");
	curl_easy_setopt(handle, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);

	/* A paused HTTP/2 stream goes on filling libcurl's memory, and offsets count encoded bytes. */
	curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, (long) CURL_HTTP_VERSION_1_1);
	curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, request->accepts_gzip ? "gzip" : "identity");
	curl_easy_setopt(handle, CURLOPT_HTTP_CONTENT_DECODING, 0L);

	curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, (long) Min(request->capacity, MAX_RECEIVE_SIZE));
	curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, request->curl_error);
	curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, receive_header);
	curl_easy_setopt(handle, CURLOPT_HEADERDATA, request);
	curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive_body);
	curl_easy_setopt(handle, CURLOPT_WRITEDATA, request);
}

static void
add_credentials(Request *request)
{
	ListCell *cell;

	request->headers = list_copy(request->credentials->headers);
	request->store->service->authorize(request);
	foreach (cell, request->headers)
		transfer_add_header(&request->transfer, lfirst_node(DefElem, cell)->defname,
							defGetString(lfirst(cell)));
}

void
exchange_start(Request *request)
{
	const char *range = exchange_range(request);
	const char *if_match = exchange_if_match(request);

	if (request->kind != REQUEST_READ)
		request->length = 0;
	response_reset(&request->response);
	request->failure = FAILURE_NONE;
	request->asks_range = range != NULL;
	request->is_accepted = request->is_paused = request->is_cut_short = false;
	request->position = request->resumed_at = request_frontier(request);
	INIT_CRC32C(request->checksum);

	transfer_open(&request->transfer);
	set_options(request);
	transfer_set_cookies(&request->transfer, request->cookies);
	if (range)
		transfer_add_header(&request->transfer, "Range", range);
	if (if_match)
		transfer_add_header(&request->transfer, "If-Match", if_match);
	if (url_same_origin(&request->target, &request->origin))
		add_credentials(request);
	transfer_start(&request->transfer);
	request->sent_at = network_clock();
}
