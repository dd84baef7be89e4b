/*
 * remote_list.c
 *		Describing and listing remote paths, several at a time.
 */
#include "postgres.h"

#include "common/string.h"
#include "utils/memutils.h"

#include "store/http/remote_list.h"
#include "store/http/request_error.h"
#include "store/http/service.h"

#define DESCRIPTIONS_AT_ONCE 32
#define LISTINGS_AT_ONCE 16

/* What Hadoop's first S3 connector appends to a folder's name. */
#define FOLDER_SUFFIX "_$folder$"

/* The page lives as long as the request. */
static bool
await_page(Request *request, ListingPage *page)
{
	MemoryContext caller = MemoryContextSwitchTo(request->context);

	request_await(request, TO_THE_END);
	if (request->state == REQUEST_DONE &&
		!request->store->service->parse_page(request->buffer, request->length, page))
		request_fail(request, FAILURE_PROTOCOL,
					 "The server's answer is not a listing of this kind of store.");
	MemoryContextSwitchTo(caller);
	return request->state == REQUEST_DONE;
}

static StoreEntry *
copy_entry(const StoreEntry *item, const char *path)
{
	StoreEntry *entry = palloc(sizeof(StoreEntry));

	*entry = *item;
	entry->path = path;
	entry->version = pstrdup(item->version);
	return entry;
}

static StoreEntry *
await_described_page(Request *request)
{
	ListingPage page;

	if (!await_page(request, &page))
		return NULL;
	if (list_length(page.items) == 1)
		return copy_entry(linitial(page.items), pstrdup(request->entry.path));
	request_fail(request, FAILURE_PROTOCOL, "The server's answer does not describe one file.");
	return NULL;
}

static StoreEntry *
await_headers(Request *request)
{
	const Response *response = &request->response;
	StoreEntry item = {.version = response->etag};

	request_await(request, 0);

	/* An empty file has no first byte. */
	if (request->failure == FAILURE_STATUS && response->status == HTTP_RANGE_NOT_SATISFIABLE &&
		response->total_size == 0)
		request->state = REQUEST_DONE;
	if (request->state == REQUEST_FAILED)
		return NULL;
	item.size = request->kind == REQUEST_READ ? request->entry.size : response->total_size;
	item.modified = response->modified;
	item.is_one_piece = response_is_whole(response) || request->omits_range;
	return copy_entry(&item, pstrdup(request->entry.path));
}

static Request *
request_page(RemoteStore *store, const StoreListing *listing, const char *token)
{
	Request *request = request_create(store, REQUEST_LIST, listing->folder);
	MemoryContext caller = MemoryContextSwitchTo(request->context);

	if (store->service->lists_deep)
		request->key = psprintf("%s%s", request->key, listing->name_prefix);
	request->deep = listing->deep;
	request->is_sample = listing->is_sample;
	request->page_token = token ? pstrdup(token) : NULL;
	MemoryContextSwitchTo(caller);
	return request;
}

static bool
has_keys_below(const Request *description)
{
	StoreListing listing = {.folder = psprintf("%s/", description->entry.path), .name_prefix = ""};
	Request *request = request_page(description->store, &listing, NULL);
	ListingPage page = {0};
	bool found;

	if (!await_page(request, &page) && !request_was_forbidden(request) &&
		!request_found_nothing(request))
		request_raise(request);
	found = page.items != NIL || page.next != NULL;
	request_free(request);
	return found;
}

StoreEntry *
remote_await_description(Request *request)
{
	const Service *service = request->store->service;
	StoreEntry *entry =
		service->describes_by_page ? await_described_page(request) : await_headers(request);
	bool is_refused =
		request_was_forbidden(request) || request->response.status == HTTP_RANGE_NOT_SATISFIABLE;

	if (request->is_sample)
		return entry;

	/* An empty object may stand for a folder, and rights by prefix leave a folder's name out. */
	if (service->lists_deep && (entry ? entry->size == 0 : is_refused) && has_keys_below(request))
		return NULL;
	if (request->state == REQUEST_FAILED && !request_found_nothing(request))
		request_raise(request);
	return entry;
}

/* A probe that has turned into a read is the start of the file, for whoever opens it. */
static void
keep_or_free(Request *request, const StoreEntry *entry)
{
	RemoteStore *store = request->store;
	MemoryContext caller;

	if (request->kind != REQUEST_READ || !entry || entry->size == 0)
	{
		request_free(request);
		return;
	}
	request->entry.version = MemoryContextStrdup(request->context, entry->version);
	MemoryContextSetParent(request->context, store->context);
	caller = MemoryContextSwitchTo(store->context);
	store->prefetched = lappend(store->prefetched, request);
	MemoryContextSwitchTo(caller);
}

void
remote_describe(Store *base, const char *const *paths, int count, bool is_sample,
				StoreEntry **entries)
{
	RemoteStore *store = (RemoteStore *) base;
	Request *requests[DESCRIPTIONS_AT_ONCE];
	bool may_read =
		count == 1 && !is_sample && !store->service->describes_by_page && store->prefetched == NIL;
	int started = 0;

	for (int i = 0; i < count; i++)
	{
		Request *request;
		size_t key_length;

		for (; started < Min(count, i + DESCRIPTIONS_AT_ONCE); started++)
		{
			request = may_read ? request_create_probe(store, paths[started], FIRST_RANGE_SIZE)
							   : request_create(store, REQUEST_DESCRIBE, paths[started]);
			request->is_sample = is_sample;
			requests[started % DESCRIPTIONS_AT_ONCE] = request;
		}
		request = requests[i % DESCRIPTIONS_AT_ONCE];
		key_length = strlen(request->key);

		/* Asked for such a key, an object store would send the bucket's listing or a marker. */
		if (store->service->lists_deep && (key_length == 0 || request->key[key_length - 1] == '/'))
			entries[i] = NULL;
		else
			entries[i] = remote_await_description(request);
		keep_or_free(request, entries[i]);
	}
}

static void
add_item(StoreListing *listing, const StoreEntry *item, const char *name, bool has_markers)
{
	size_t length = strlen(name);
	bool has_slash = pg_str_endswith(name, "/");

	listing->has_marker |= has_markers && length == 0;

	/* An object that stands for a folder says nothing that the keys below it do not. */
	if (has_markers && (item->is_folder ? listing->deep || !has_slash
										: has_slash || pg_str_endswith(name, FOLDER_SUFFIX)))
		return;
	if (length > 0 && strncmp(name, listing->name_prefix, strlen(listing->name_prefix)) == 0)
		listing->entries =
			lappend(listing->entries, copy_entry(item, psprintf("%s%.*s", listing->folder,
																(int) (length - has_slash), name)));
}

/* An object store lists whole keys, and WebHDFS just names. */
static void
add_page(StoreListing *listing, Request *request, const ListingPage *page)
{
	bool lists_keys = request->store->service->lists_deep;
	size_t folder_length = lists_keys ? strlen(request->key) - strlen(listing->name_prefix) : 0;
	ListCell *cell;

	foreach (cell, page->items)
	{
		const StoreEntry *item = lfirst(cell);

		if (strncmp(item->path, request->key, folder_length) != 0 ||
			(!lists_keys && strchr(item->path, '/')))
			request_fail(request, FAILURE_PROTOCOL,
						 "The server listed a file from another folder.");
		else
			add_item(listing, item, item->path + folder_length, lists_keys);
	}
	if (page->next && request->page_token && strcmp(page->next, request->page_token) == 0)
		request_fail(request, FAILURE_PROTOCOL,
					 "The server sent the same page of the listing again.");
}

/* An object store's 404 is about the bucket. */
static bool
failure_means_empty(const Request *request)
{
	return request->is_sample ||
		   (request_found_nothing(request) && !request->store->service->lists_deep);
}

/* Returns the request for the next page, if there is one. */
static Request *
take_page(StoreListing *listing, Request *request)
{
	ListingPage page = {0};
	Request *next = NULL;

	if (await_page(request, &page))
		add_page(listing, request, &page);
	if (request->state == REQUEST_FAILED && !failure_means_empty(request))
		request_raise(request);
	if (listing->is_sample)
		listing->is_partial = page.next != NULL;
	else if (page.next)
		next = request_page(request->store, listing, page.next);
	request_free(request);
	return next;
}

void
remote_list(Store *store, StoreListing *listings, int count)
{
	Request *requests[LISTINGS_AT_ONCE] = {0};
	StoreListing *askers[LISTINGS_AT_ONCE];
	int started = 0;
	int finished = 0;

	for (int slot = 0; finished < count; slot = (slot + 1) % LISTINGS_AT_ONCE)
	{
		if (requests[slot])
		{
			requests[slot] = take_page(askers[slot], requests[slot]);
			finished += requests[slot] == NULL;
		}
		if (!requests[slot] && started < count)
		{
			askers[slot] = &listings[started++];
			askers[slot]->entries = NIL;
			requests[slot] = request_page((RemoteStore *) store, askers[slot], NULL);
		}
	}
}
