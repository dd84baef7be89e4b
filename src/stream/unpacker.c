/*
 * unpacker.c
 *		Zip and tar archives, through libarchive.  No other file calls that library.
 *
 * The compression around a tar archive is left to our decoders: they are faster, and the library
 * would miss a wrong gzip checksum.  Nothing is ever extracted, so a name is only text.
 */
#include "postgres.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

#include "miscadmin.h"

#include "errors/catch.h"
#include "stream/decoder.h"
#include "stream/unpacker.h"

#define INPUT_SIZE 65536

/* The library keeps a zip's whole directory in memory before it gives the first entry. */
#define MAX_HEADER_MEGABYTES 32

struct Unpacker
{
	struct archive *archive; /* NULL until the first entry is asked for */
	Container container;
	RawInput raw;
	Decoder *decoder;       /* NULL unless the archive is compressed as a whole */
	UnpackedCopies *copies; /* may be NULL */
	StreamFault *fault;
	MemoryContext context;
	MemoryContextCallback on_reset;

	ErrorData *error;   /* raised while the library was calling us */
	bool has_failed;    /* the library can do no more */
	bool has_entry;     /* it has given at least one */
	bool is_encrypted;  /* the current one */
	int64 header_bytes; /* read for the header that is being sought; -1 if none is */
	char head[SIGNATURE_SIZE];
	bool has_head;
	size_t input_len;
	char input[INPUT_SIZE];
};

static void
release_archive(void *arg)
{
	archive_read_free(((Unpacker *) arg)->archive);
}

Unpacker *
unpacker_create(StoreFile *file, int64 size, Packing packing, StreamFault *fault)
{
	Unpacker *unpacker = palloc(sizeof(Unpacker));

	memset(unpacker, 0, offsetof(Unpacker, input));
	unpacker->container = packing.container;
	unpacker->raw = (RawInput){.file = file, .size = size, .read_ahead_end = PG_INT64_MAX};
	unpacker->fault = fault;
	unpacker->context = CurrentMemoryContext;
	unpacker->header_bytes = -1;
	if (packing.codec == COMPRESSION_NONE)
		packing.codec = store_content_encoding(file);
	if (packing.codec != COMPRESSION_NONE)
		unpacker->decoder = decoder_create(packing.codec, &unpacker->raw, fault);
	return unpacker;
}

void
unpacker_copy_to(Unpacker *unpacker, UnpackedCopies *copies)
{
	unpacker->copies = copies;
}

static void
refill(void *arg)
{
	Unpacker *unpacker = arg;

	CHECK_FOR_INTERRUPTS();
	unpacker->input_len = unpacker->decoder != NULL
							  ? decoder_read(unpacker->decoder, unpacker->input, INPUT_SIZE)
							  : raw_read(&unpacker->raw, unpacker->input, INPUT_SIZE);
	if (unpacker->copies != NULL)
		unpacked_copy_append(unpacker->copies, unpacker->input, unpacker->input_len);
	if (!unpacker->has_head)
		memcpy(unpacker->head, unpacker->input, Min(unpacker->input_len, SIGNATURE_SIZE));
	unpacker->has_head = true;
}

static bool
header_is_too_long(const Unpacker *unpacker)
{
	return unpacker->header_bytes > (int64) MAX_HEADER_MEGABYTES << 20;
}

/* An error must not unwind through the library, so it is kept for end_call. */
static la_ssize_t
on_read(struct archive *archive, void *arg, const void **bytes)
{
	Unpacker *unpacker = arg;
	MemoryContext caller = MemoryContextSwitchTo(unpacker->context);

	if (unpacker->error == NULL)
		unpacker->error = postpone_error(refill, unpacker);
	MemoryContextSwitchTo(caller);
	if (unpacker->header_bytes >= 0)
		unpacker->header_bytes += (int64) unpacker->input_len;
	*bytes = unpacker->input;
	if (unpacker->error != NULL || header_is_too_long(unpacker) ||
		(unpacker->input_len == 0 && unpacker->fault->sqlstate != 0))
		return ARCHIVE_FATAL;
	return (la_ssize_t) unpacker->input_len;
}

static la_int64_t
on_seek(struct archive *archive, void *arg, la_int64_t offset, int whence)
{
	RawInput *raw = &((Unpacker *) arg)->raw;
	int64 origin = whence == SEEK_CUR ? raw->offset : whence == SEEK_END ? raw->size : 0;

	if (offset < -origin || offset > raw->size - origin)
		return ARCHIVE_FATAL;
	return raw->offset = origin + offset;
}

static void
end_call(Unpacker *unpacker, la_ssize_t status)
{
	unpacker->has_failed |= status == ARCHIVE_FATAL || unpacker->error != NULL;
	if (unpacker->error != NULL)
		ReThrowError(unpacker->error);
}

static int
open_archive(Unpacker *unpacker)
{
	bool can_seek = unpacker->decoder == NULL && store_can_seek(unpacker->raw.file) &&
					unpacker->raw.size != SIZE_UNKNOWN;
	struct archive *archive = unpacker->archive = archive_read_new();

	codec_check_memory(archive != NULL);
	unpacker->on_reset = (MemoryContextCallback){.func = release_archive, .arg = unpacker};
	MemoryContextRegisterResetCallback(unpacker->context, &unpacker->on_reset);
	if (unpacker->container == CONTAINER_TAR)
	{
		/* Going on past an end mark also takes the decoder as far as its checksum. */
		archive_read_support_format_tar(archive);
		archive_read_set_format_option(archive, "tar", "read_concatenated_archives", "1");
	}
	else if (can_seek)
		archive_read_support_format_zip_seekable(archive);
	else
		archive_read_support_format_zip_streamable(archive);
	if (can_seek)
		archive_read_set_seek_callback(archive, on_seek);
	return archive_read_open(archive, unpacker, NULL, on_read, NULL);
}

static const char *
format_name(const Unpacker *unpacker)
{
	return unpacker->container == CONTAINER_ZIP ? "zip" : "tar";
}

static StreamFault
damage(const char *detail)
{
	return (StreamFault){
		ERRCODE_BAD_COPY_FILE_FORMAT, detail,
		"Fetch the file again. The option ignoreCorruptFiles passes over the rest of a damaged file.",
		true};
}

static StreamFault
header_fault(const Unpacker *unpacker)
{
	const char *format = format_name(unpacker);
	const Signature *signature = signature_find(unpacker->head);

	if (header_is_too_long(unpacker))
		return (StreamFault){ERRCODE_PROGRAM_LIMIT_EXCEEDED,
							 psprintf("The %s archive's directory is larger than %d MB.", format,
									  MAX_HEADER_MEGABYTES),
							 "Split the archive, or unpack it."};
	if (unpacker->has_entry)
		return damage(psprintf("The %s archive is damaged or truncated.", format));
	if (signature == NULL || strcmp(signature->format, format) == 0)
		return damage(
			psprintf("The file is damaged or truncated, or is not a %s archive.", format));

	/* It may be whole, so passing over it as damaged would lose its rows. */
	return (StreamFault){
		ERRCODE_FEATURE_NOT_SUPPORTED,
		psprintf("The file is not a %s archive, but %s.", format, signature->format),
		signature->is_supported ? psprintf("Set the option compression to '%s'.", signature->format)
								: "That format is not supported. Pack the files with zip or tar."};
}

/* The library converts names to the locale's encoding, and loses those that it can't. */
static int
read_header(Unpacker *unpacker, ArchiveEntry *entry)
{
	static locale_t utf8;
	struct archive_entry *header;
	locale_t previous;
	int status;

	if (utf8 == (locale_t) 0)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t) 0);
	previous = uselocale(utf8);
	unpacker->header_bytes = 0;
	status = archive_read_next_header(unpacker->archive, &header);
	if (status == ARCHIVE_OK || status == ARCHIVE_WARN)
	{
		const char *name = archive_entry_pathname(header);
		bool is_link =
			archive_entry_filetype(header) == AE_IFLNK || archive_entry_hardlink(header) != NULL;
		bool is_file = archive_entry_filetype(header) == AE_IFREG;

		entry->name = name != NULL ? name : "";
		entry->kind = is_link ? ENTRY_LINK : is_file ? ENTRY_FILE : ENTRY_OTHER;
		entry->size = archive_entry_size_is_set(header) ? archive_entry_size(header) : SIZE_UNKNOWN;
		unpacker->is_encrypted = archive_entry_is_encrypted(header);
		unpacker->header_bytes = -1;
		status = ARCHIVE_OK;
	}
	uselocale(previous);
	return status;
}

/* The library takes a tar archive that is cut between two members for a whole one. */
static bool
lacks_end_mark(const Unpacker *unpacker)
{
	return unpacker->container == CONTAINER_TAR &&
		   archive_filter_bytes(unpacker->archive, 0) ==
			   archive_read_header_position(unpacker->archive);
}

bool
unpacker_next(Unpacker *unpacker, ArchiveEntry *entry)
{
	int status;

	CHECK_FOR_INTERRUPTS();
	status = unpacker->archive == NULL ? open_archive(unpacker)
									   : archive_read_data_skip(unpacker->archive);
	if (status == ARCHIVE_OK || status == ARCHIVE_WARN)
		status = read_header(unpacker, entry);
	unpacker->has_failed |= status != ARCHIVE_OK;
	end_call(unpacker, status);

	if (status == ARCHIVE_OK)
		unpacker->has_entry = true;
	else if (unpacker->fault->sqlstate == 0 && (status != ARCHIVE_EOF || lacks_end_mark(unpacker)))
	{
		MemoryContext caller = MemoryContextSwitchTo(unpacker->context);

		*unpacker->fault = header_fault(unpacker);
		MemoryContextSwitchTo(caller);
	}
	return status == ARCHIVE_OK;
}

static StreamFault
unsupported(const char *detail)
{
	return (StreamFault){
		ERRCODE_BAD_COPY_FILE_FORMAT, detail,
		"Unpack the archive, or pack it again with plain Deflate and no password."};
}

static StreamFault
entry_fault(const Unpacker *unpacker)
{
	const char *reason = archive_error_string(unpacker->archive);

	if (reason == NULL)
		reason = "";
	if (unpacker->fault->sqlstate != 0)
		return stream_fault_copy(unpacker->fault);
	if (unpacker->is_encrypted)
		return unsupported("The zip archive is encrypted.");
	if (strstr(reason, "deflation-64") != NULL)
		return unsupported("The zip archive uses Deflate64, which Windows chooses for large files, "
						   "and which is not supported.");
	if (strstr(reason, "Unsupported") != NULL)
		return unsupported("The zip archive uses a compression method that is not supported.");
	if (strstr(reason, "CRC") != NULL)
		return damage("The zip data is damaged: its checksum is wrong.");
	return damage(psprintf("The %s archive is damaged or truncated.", format_name(unpacker)));
}

size_t
unpacker_read(Unpacker *unpacker, char *buffer, size_t size, StreamFault *fault)
{
	size_t done = 0;
	la_ssize_t got = 1;

	/* The library drops what it has copied in a call that fails, so each call is kept short. */
	while (done < size && got > 0)
	{
		CHECK_FOR_INTERRUPTS();
		got = archive_read_data(unpacker->archive, buffer + done, Min(size - done, INPUT_SIZE));
		end_call(unpacker, got);
		done += Max(got, 0);
	}
	if (got < 0)
		*fault = entry_fault(unpacker);
	return done;
}

bool
unpacker_can_go_on(const Unpacker *unpacker)
{
	return !unpacker->has_failed;
}
