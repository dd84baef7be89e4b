/*
 * store.c
 *		What all stores share: dispatch, and how paths are compared and reported.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"

#include "store/http/remote.h"

char *
store_escape_invalid(const char *text, int encoding)
{
	int len = strlen(text);
	StringInfoData escaped;

	if (pg_encoding_verifymbstr(encoding, text, len) == len)
		return pstrdup(text);

	initStringInfo(&escaped);
	while (len > 0)
	{
		int valid = pg_encoding_verifymbstr(encoding, text, len);

		appendBinaryStringInfo(&escaped, text, valid);
		if (valid < len)
			appendStringInfo(&escaped, "%%%02X", (unsigned char) text[valid++]);
		text += valid;
		len -= valid;
	}
	return escaped.data;
}

/* URLs are UTF-8, which another encoding would garble. */
static char *
escape_non_ascii(const char *url)
{
	StringInfoData escaped;

	initStringInfo(&escaped);
	for (; *url != '\0'; url++)
		appendStringInfo(&escaped, IS_HIGHBIT_SET(*url) ? "%%%02X" : "%c", (unsigned char) *url);
	return escaped.data;
}

char *
store_display_path(const char *path)
{
	int encoding = GetDatabaseEncoding();

	/* SQL_ASCII holds any bytes, but a client is sent only what is valid in its own encoding. */
	if (encoding == PG_SQL_ASCII)
		encoding = PG_UTF8;
	if (path[0] == '/')
		return store_escape_invalid(path, encoding);
	if (encoding == PG_UTF8)
		return store_escape_invalid(remote_strip_secrets(path), encoding);
	return escape_non_ascii(remote_strip_secrets(path));
}

bool
path_is_within(const char *path, const char *folder)
{
	size_t len = strlen(folder);

	while (len > 0 && folder[len - 1] == '/')
		len--;
	return strncmp(path, folder, len) == 0 && (path[len] == '\0' || path[len] == '/');
}

void
store_report_changed(const char *path, const char *detail)
{
	ereport(
		ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		errmsg("file \"%s\" changed during the scan", store_display_path(path)),
		errdetail_internal("%s", detail),
		errhint(
			"Run the query again. Writers should give a file a hidden name until it is complete; the option minFileAge leaves out files that may still be arriving."));
}

bool
store_is_remote(const Store *store)
{
	return store->ops->is_remote;
}

bool
store_prefetch(Store *store, const StoreEntry *entry)
{
	return store->ops->prefetch != NULL && store->ops->prefetch(store, entry);
}

StoreFile *
store_open_file(Store *store, const StoreEntry *entry, bool missing_ok)
{
	return store->ops->open(store, entry, missing_ok);
}

size_t
store_read(StoreFile *file, int64 offset, char *buffer, size_t size, int64 read_ahead_end)
{
	return file->ops->read(file, offset, buffer, size, read_ahead_end);
}

bool
store_can_seek(const StoreFile *file)
{
	return file->can_seek;
}

Compression
store_content_encoding(const StoreFile *file)
{
	return file->content_encoding == COMPRESSION_BY_EXTENSION ? COMPRESSION_NONE
															  : file->content_encoding;
}

void
store_close_file(StoreFile *file)
{
	file->ops->close(file);
}
