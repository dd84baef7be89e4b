/*
 * page_xml.c
 *		Pages of S3's ListObjectsV2 and of Azure's List Blobs.
 *
 * Expat's callbacks must not raise errors, so they only copy each element's name and text into a
 * buffer made beforehand.  The listing is read from that.
 */
#include "postgres.h"

#include <expat.h>

#include "store/http/page.h"
#include "store/http/response.h"
#include "store/url.h"

#define FOLDER_FLAG "hdi_isfolder"

/* Elements in the order in which they end, each as its text and its name, both terminated. */
typedef struct Elements
{
	XML_Parser parser;
	char *data;
	size_t capacity;
	size_t length;
	size_t text_start;
	int depth;
	int metadata_depth; /* 0 outside a blob's metadata */
} Elements;

/* What each store calls the parts of a page. */
typedef struct Vocabulary
{
	const char *root;
	const char *file;
	const char *folder;
	const char *file_key;
	const char *folder_key;
	const char *size;
	const char *etag;
	const char *modified;
	const char *next;
} Vocabulary;

static const Vocabulary s3_words = {
	.root = "ListBucketResult",
	.file = "Contents",
	.folder = "CommonPrefixes",
	.file_key = "Key",
	.folder_key = "Prefix",
	.size = "Size",
	.etag = "ETag",
	.modified = "LastModified",
	.next = "NextContinuationToken",
};

static const Vocabulary azure_words = {
	.root = "EnumerationResults",
	.file = "Blob",
	.folder = "BlobPrefix",
	.file_key = "Name",
	.folder_key = "Name",
	.size = "Content-Length",
	.etag = "Etag",
	.modified = "Last-Modified",
	.next = "NextMarker",
};

static const StoreEntry blank_item = {.size = SIZE_UNKNOWN, .modified = DT_NOBEGIN, .version = ""};

static void
append_text(void *arg, const char *text, int length)
{
	Elements *elements = arg;

	if (elements->length + length > elements->capacity)
		XML_StopParser(elements->parser, XML_FALSE);
	else
	{
		memcpy(elements->data + elements->length, text, length);
		elements->length += length;
	}
}

static void
start_element(void *arg, const char *name, const char **attributes)
{
	Elements *elements = arg;

	elements->length = elements->text_start;
	elements->depth++;
	if (!elements->metadata_depth && strcmp(name, "Metadata") == 0)
		elements->metadata_depth = elements->depth;
}

static void
end_element(void *arg, const char *name)
{
	Elements *elements = arg;

	/* An uploader chooses the names in a blob's metadata, which must not pass for the page's. */
	if (!elements->metadata_depth || pg_strcasecmp(name, FOLDER_FLAG) == 0)
	{
		append_text(elements, "", 1);
		append_text(elements, name, (int) strlen(name) + 1);
		elements->text_start = elements->length;
	}
	if (elements->depth-- == elements->metadata_depth)
		elements->metadata_depth = 0;
}

/* Without entities or another encoding, the elements take no more room than the document. */
static bool
read_elements(const char *text, size_t length, Elements *elements)
{
	bool parsed;

	*elements = (Elements){.data = palloc(length), .capacity = length};
	elements->parser = XML_ParserCreate("UTF-8");
	if (!elements->parser)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
	XML_SetUserData(elements->parser, elements);
	XML_SetElementHandler(elements->parser, start_element, end_element);
	XML_SetCharacterDataHandler(elements->parser, append_text);
	parsed = XML_Parse(elements->parser, text, (int) length, XML_TRUE) == XML_STATUS_OK;
	XML_ParserFree(elements->parser);
	return parsed;
}

/* Azure lists an ETag without the quotes that it has in a header. */
static const char *
quoted_etag(const char *text)
{
	return *text == '\0' || strchr(text, '"') ? text : psprintf("\"%s\"", text);
}

static void
describe_item(const Vocabulary *words, const char *name, const char *text, StoreEntry *item)
{
	if (strcmp(name, words->size) == 0)
		item->size = response_parse_size(text, '\0');
	else if (strcmp(name, words->etag) == 0)
		item->version = quoted_etag(text);
	else if (strcmp(name, words->modified) == 0)
		item->modified = response_parse_time(text);
	else if (pg_strcasecmp(name, FOLDER_FLAG) == 0)
		item->is_folder |= pg_strcasecmp(text, "true") == 0;
	else if (strcmp(name, "ResourceType") == 0)
		item->is_folder |= strcmp(text, "directory") == 0;
}

/* S3 encodes keys as a form does its fields, so that any byte can stand in XML. */
static bool
decode_keys(List *items)
{
	ListCell *cell;

	foreach (cell, items)
	{
		char *key = unconstify(char *, ((StoreEntry *) lfirst(cell))->path);

		for (char *plus = strchr(key, '+'); plus; plus = strchr(plus, '+'))
			*plus = ' ';
		if (!url_decode(key, ""))
			return false;
	}
	return true;
}

static bool
parse_page(const Vocabulary *words, const char *document, size_t length, ListingPage *page)
{
	Elements elements;
	StoreEntry item = blank_item;
	const char *name = "";
	const char *file_key = NULL;
	const char *folder_key = NULL;
	bool is_truncated = false;
	bool is_encoded = false;

	*page = (ListingPage){0};
	if (!read_elements(document, length, &elements))
		return false;
	for (const char *text = elements.data; text < elements.data + elements.length;
		 text = name + strlen(name) + 1)
	{
		name = text + strlen(text) + 1;
		if (strcmp(name, words->file_key) == 0)
			file_key = text;
		if (strcmp(name, words->folder_key) == 0)
			folder_key = text;

		if (strcmp(name, words->file) == 0 || strcmp(name, words->folder) == 0)
		{
			bool is_file = strcmp(name, words->file) == 0;

			item.path = is_file ? file_key : folder_key;
			if (!item.path || (is_file && item.size == SIZE_UNKNOWN))
				return false;
			item.is_folder |= !is_file;
			page->items = lappend(page->items, memcpy(palloc(sizeof(item)), &item, sizeof(item)));
			item = blank_item;
			file_key = folder_key = NULL;
		}
		else if (strcmp(name, words->next) == 0)
			page->next = *text ? text : NULL;
		else if (strcmp(name, "IsTruncated") == 0)
			is_truncated = strcmp(text, "true") == 0;
		else if (strcmp(name, "EncodingType") == 0)
			is_encoded = strcmp(text, "url") == 0;
		else
			describe_item(words, name, text, &item);
	}
	return strcmp(name, words->root) == 0 && (page->next || !is_truncated) &&
		   (!is_encoded || decode_keys(page->items));
}

bool
page_parse_s3(const char *text, size_t length, ListingPage *page)
{
	return parse_page(&s3_words, text, length, page);
}

bool
page_parse_azure(const char *text, size_t length, ListingPage *page)
{
	return parse_page(&azure_words, text, length, page);
}
