/*
 * listings.c
 *		Fuzzes what remote stores send: each kind of listing, and the head of a response.
 */
#include "postgres.h"

#include "harness/fuzz.h"
#include "store/http/page.h"
#include "store/http/response.h"

static void
check_page(bool (*parse)(const char *, size_t, ListingPage *), const char *text, size_t size)
{
	ListingPage page;
	ListCell *cell;

	if (!parse(text, size, &page))
		return;
	require(page.next == NULL || *page.next != '\0');
	foreach (cell, page.items)
	{
		const StoreEntry *item = lfirst(cell);

		require(strlen(item->path) < size && item->version != NULL);
		require(item->is_folder || item->size >= 0);
	}
}

static void
check_head(const char *text, size_t size)
{
	const char *end = text + size;
	Response response;

	response_reset(&response);
	while (text < end)
	{
		const char *line_feed = memchr(text, '\n', end - text);
		size_t length = (line_feed ? line_feed + 1 : end) - text;

		response_take_line(&response, text, length);
		response_take_complaint(&response, text, length);
		text += length;
	}
	require(response.first_byte >= -1 && response.total_size >= SIZE_UNKNOWN);
	require(strlen(response.complaint) <= response.complaint_length);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *text = (const char *) data;

	check_head(text, size);
	check_page(page_parse_s3, text, size);
	check_page(page_parse_azure, text, size);
	check_page(page_parse_webhdfs, text, size);
	return 0;
}
