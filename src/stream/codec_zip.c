/*
 * codec_zip.c
 *		A zip archive that holds one file, through libarchive.
 *
 * Where the store can seek, the archive's directory is checked before any row is given.  Otherwise
 * a second file shows only when the first has been read.
 */
#include "postgres.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

#include "mb/pg_wchar.h"
#include "miscadmin.h"

#include "errors/catch.h"
#include "stream/codec.h"

typedef struct Zip
{
	struct archive *archive;
	ErrorData *error; /* raised while the library was calling us */
	char *file_name;  /* of the one file, once it has been found */
} Zip;

static void
zip_release(void *state)
{
	Zip *zip = state;

	archive_read_free(zip->archive);
	zip->archive = NULL;
}

static void
refill(void *arg)
{
	Decoder *decoder = arg;

	CHECK_FOR_INTERRUPTS();
	if (decoder->input.len == 0)
		decoder_refill(decoder);
}

/* An error must not unwind through the library, so it is kept for raise_kept_error. */
static la_ssize_t
on_read(struct archive *archive, void *arg, const void **bytes)
{
	Decoder *decoder = arg;
	Zip *zip = decoder->state;

	if (zip->error != NULL)
		return ARCHIVE_FATAL;
	zip->error = postpone_error(refill, decoder);

	size_t len = decoder->input.len;

	/* The library does its own reading from here on; the decoder must not refill under it. */
	decoder->input_ends_file = true;
	*bytes = decoder->input.next;
	span_advance(&decoder->input, len);
	return zip->error != NULL ? ARCHIVE_FATAL : (la_ssize_t) len;
}

static la_int64_t
on_seek(struct archive *archive, void *arg, la_int64_t offset, int whence)
{
	Decoder *decoder = arg;
	RawInput *raw = decoder->raw;

	if (whence == SEEK_CUR)
		offset += raw->offset - (int64) decoder->input.len;
	else if (whence == SEEK_END)
		offset += raw->size;
	if (offset < 0 || offset > raw->size)
		return ARCHIVE_FATAL;
	decoder->input.len = 0;
	raw->offset = offset;
	return offset;
}

static void
raise_kept_error(const Zip *zip)
{
	if (zip->error != NULL)
		ReThrowError(zip->error);
}

static StepResult
refuse(Decoder *decoder, const char *detail, const char *hint)
{
	*decoder->fault = (StreamFault){ERRCODE_BAD_COPY_FILE_FORMAT, detail, hint, false};
	return STEP_FAULT;
}

/* The library converts names to the locale's encoding, and loses those that it can't. */
static int
read_header(Zip *zip, struct archive_entry **entry, char **name)
{
	locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t) 0);
	locale_t previous = uselocale(utf8);
	int status = archive_read_next_header(zip->archive, entry);
	const char *path =
		status == ARCHIVE_OK || status == ARCHIVE_WARN ? archive_entry_pathname(*entry) : NULL;

	uselocale(previous);
	if (utf8 != (locale_t) 0)
		freelocale(utf8);
	raise_kept_error(zip);
	*name = psprintf("/%s", path == NULL ? "?" : path);
	return status;
}

/* The name starts with a slash. */
static bool
is_clutter(const char *name)
{
	return strrchr(name, '/')[1] == '.' || strstr(name, "/__MACOSX/") != NULL ||
		   strcmp(strrchr(name, '/'), "/_SUCCESS") == 0;
}

static bool
marks_workbook(const char *name)
{
	return strcmp(name, "/[Content_Types].xml") == 0 || strcmp(name, "/mimetype") == 0 ||
		   strncmp(name, "/xl/", strlen("/xl/")) == 0 ||
		   strncmp(name, "/docProps/", strlen("/docProps/")) == 0;
}

static StepResult
take_file(Decoder *decoder, struct archive_entry *entry, char *name)
{
	Zip *zip = decoder->state;

	if (marks_workbook(name))
		return refuse(decoder, "The file is not CSV but a workbook or another office document.",
					  "Save the sheet as CSV.");
	if (zip->file_name != NULL)
		return refuse(decoder,
					  psprintf("The zip archive holds several files, among them \"%s\" and \"%s\".",
							   store_display_path(zip->file_name) + 1,
							   store_display_path(name) + 1),
					  "Unpack the archive: only one that holds a single CSV file can be read.");
	if (archive_entry_is_encrypted(entry))
		return refuse(decoder, "The zip archive is encrypted.", "Unpack the archive.");
	zip->file_name = MemoryContextStrdup(decoder->context, name);
	return STEP_MORE;
}

/* Moves to the next file that counts.  STEP_MORE if there is one, STEP_MEMBER_END if not. */
static StepResult
next_file(Decoder *decoder)
{
	Zip *zip = decoder->state;

	for (;;)
	{
		struct archive_entry *entry;
		char *name;
		int status = read_header(zip, &entry, &name);

		CHECK_FOR_INTERRUPTS();
		if (status == ARCHIVE_EOF)
			return zip->file_name != NULL ? STEP_MEMBER_END
										  : refuse(decoder, "The zip archive holds no file.", NULL);
		if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
			return STEP_DAMAGED;
		if (archive_entry_filetype(entry) == AE_IFREG && !is_clutter(name))
			return take_file(decoder, entry, name);
		pfree(name);
	}
}

/* Opens the archive and moves to its file. */
static StepResult
open_archive(Decoder *decoder, bool can_seek)
{
	Zip *zip = decoder->state;

	zip_release(zip);
	zip->file_name = NULL;
	zip->archive = archive_read_new();
	codec_check_memory(zip->archive != NULL);
	if (can_seek)
	{
		archive_read_support_format_zip_seekable(zip->archive);
		archive_read_set_seek_callback(zip->archive, on_seek);
	}
	else
		archive_read_support_format_zip_streamable(zip->archive);

	int status = archive_read_open(zip->archive, decoder, NULL, on_read, NULL);

	raise_kept_error(zip);
	return status == ARCHIVE_OK ? next_file(decoder) : STEP_DAMAGED;
}

static StepResult
start_archive(Decoder *decoder)
{
	bool can_seek = store_can_seek(decoder->raw->file) && decoder->raw->size != SIZE_UNKNOWN;
	StepResult result = open_archive(decoder, can_seek);

	if (!can_seek || result != STEP_MORE || (result = next_file(decoder)) != STEP_MEMBER_END)
		return result;
	on_seek(NULL, decoder, 0, SEEK_SET);
	return open_archive(decoder, true);
}

static StepResult
zip_step(Decoder *decoder, ByteSpan *output)
{
	Zip *zip = decoder->state;
	StepResult result = decoder->starts_member ? start_archive(decoder) : STEP_MORE;

	if (result != STEP_MORE)
		return result;

	la_ssize_t made = archive_read_data(zip->archive, output->next, output->len);

	raise_kept_error(zip);
	if (made < 0)
	{
		const char *reason = archive_error_string(zip->archive);

		if (reason != NULL && strstr(reason, "Unsupported") != NULL)
			return refuse(decoder,
						  "The zip archive uses a compression method that is not supported.",
						  "Unpack the archive.");
		return made == ARCHIVE_WARN ? STEP_BAD_CHECKSUM : STEP_DAMAGED;
	}
	span_advance(output, made);
	return made > 0 ? STEP_MORE : next_file(decoder);
}

const Codec zip_codec = {"zip", sizeof(Zip), zip_step, zip_release};
