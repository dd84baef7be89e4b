/*
 * page_json.c
 *		WebHDFS's answers to LISTSTATUS and GETFILESTATUS.
 *
 * Both hold objects under the name "FileStatus": an array of them, or just one.
 */
#include "postgres.h"

#include "common/jsonapi.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/timestamp.h"

#include "compat.h"
#include "store/http/page.h"
#include "store/http/response.h"

#define LATEST_TIME_MS (PG_UINT32_MAX * INT64CONST(1000))

typedef struct StatusReader
{
	ListingPage *page;
	char field[32];   /* the name whose value comes next */
	int depth;        /* in objects */
	int status_depth; /* 0 until "FileStatus" has been met */
	bool is_broken;
	StoreEntry *item; /* the status being read, with the next two */
	int64 modified_ms;
	int64 file_id;
} StatusReader;

static JsonActionResult
start_object(void *arg)
{
	StatusReader *reader = arg;

	CHECK_FOR_INTERRUPTS();
	if (++reader->depth == reader->status_depth)
	{
		reader->item = palloc0(sizeof(StoreEntry));
		reader->item->size = reader->modified_ms = reader->file_id = SIZE_UNKNOWN;
	}
	return JSON_ACTION_DONE;
}

static JsonActionResult
start_field(void *arg, char *name, bool is_null)
{
	StatusReader *reader = arg;

	strlcpy(reader->field, name, sizeof(reader->field));
	if (reader->status_depth == 0 && strcmp(name, "FileStatus") == 0)
		reader->status_depth = reader->depth + 1;
	return JSON_ACTION_DONE;
}

/* The parser leaves names and values to us, and a folder may have very many. */
static JsonActionResult
end_field(void *arg, char *name, bool is_null)
{
	pfree(name);
	return JSON_ACTION_DONE;
}

static JsonActionResult
take_value(void *arg, char *text, JsonTokenType type)
{
	StatusReader *reader = arg;
	const char *field = reader->item && reader->depth == reader->status_depth ? reader->field : "";

	if (strcmp(field, "pathSuffix") == 0)
		reader->item->path = pstrdup(text);
	else if (strcmp(field, "type") == 0)
		reader->item->is_folder = strcmp(text, "DIRECTORY") == 0;
	else if (strcmp(field, "length") == 0)
		reader->item->size = response_parse_size(text, '\0');
	else if (strcmp(field, "modificationTime") == 0)
		reader->modified_ms = response_parse_size(text, '\0');
	else if (strcmp(field, "fileId") == 0)
		reader->file_id = response_parse_size(text, '\0');
	pfree(text);
	return JSON_ACTION_DONE;
}

static JsonActionResult
end_object(void *arg)
{
	StatusReader *reader = arg;
	StoreEntry *item = reader->item;
	int64 modified_ms = reader->modified_ms;

	if (reader->depth-- != reader->status_depth)
		return JSON_ACTION_DONE;
	reader->is_broken |= !item->path || item->size == SIZE_UNKNOWN;
	item->modified = modified_ms < 0 || modified_ms > LATEST_TIME_MS
						 ? DT_NOBEGIN
						 : time_t_to_timestamptz(0) + modified_ms * 1000;
	item->version = psprintf(INT64_FORMAT "-" INT64_FORMAT, reader->file_id, modified_ms);
	reader->page->items = lappend(reader->page->items, item);
	reader->item = NULL;
	return JSON_ACTION_DONE;
}

bool
page_parse_webhdfs(const char *text, size_t length, ListingPage *page)
{
	JsonLexContext *lexer = compat_make_json_lexer(unconstify(char *, text), (int) length, PG_UTF8);
	StatusReader reader = {.page = page};
	JsonSemAction actions = {
		.semstate = &reader,
		.object_start = start_object,
		.object_end = end_object,
		.object_field_start = start_field,
		.object_field_end = end_field,
		.scalar = take_value,
	};

	*page = (ListingPage){0};
	return pg_parse_json(lexer, &actions) == JSON_SUCCESS && reader.status_depth > 0 &&
		   !reader.is_broken;
}
