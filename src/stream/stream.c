/*
 * stream.c
 *		A file's content as UTF-8: the store, then a decoder and a transcoder where they are needed.
 *
 * The first read goes straight into the caller's buffer, like all the others of a plain UTF-8 file.
 * If it turns out to need converting, those bytes are held back and given out again.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "stream/decoder.h"
#include "stream/digest.h"
#include "stream/span.h"
#include "stream/stream.h"
#include "stream/transcoder.h"

typedef struct Checkpoint
{
	int64 offset;
	char decoder_place[FLEXIBLE_ARRAY_MEMBER]; /* not set at offset 0 */
} Checkpoint;

struct Stream
{
	MemoryContext context;
	const Settings *settings;
	const SourceFile *file;
	Digester *digester; /* NULL unless the source has one */
	int64 offset;       /* of the next byte to be given */
	RawInput raw;
	Decoder *decoder;       /* NULL if the file is not compressed */
	Transcoder *transcoder; /* NULL if it is UTF-8 */
	FileEncoding encoding;  /* its name is NULL until the first read */
	ByteSpan held;          /* read from the file's start, and not yet given */
	bool content_ended;     /* after those */
	Checkpoint *resumed_at; /* NULL if it never has */
	StreamFault fault;
};

bool
stream_is_compressed(const Settings *settings, const char *path)
{
	Packing packing = packing_of_path(settings, path);

	return packing.codec != COMPRESSION_NONE || packing.container == CONTAINER_ZIP;
}

static void
start_content(Stream *stream, FileSource *source)
{
	Packing packing = packing_of_file(source->settings, stream->file);

	if (packing.container != CONTAINER_NONE)
	{
		stream->fault = members_fault(source, stream->file);
		stream->content_ended = true;
		return;
	}
	if (packing.codec == COMPRESSION_NONE)
		packing.codec = store_content_encoding(stream->raw.file);
	if (packing.codec != COMPRESSION_NONE)
		stream->decoder = decoder_create(packing.codec, &stream->raw, &stream->fault);
}

Stream *
stream_open(FileSource *source, const SourceFile *file)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "csv_spark_fdw stream", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Stream *stream = palloc0(sizeof(Stream));

	stream->context = context;
	stream->settings = source->settings;
	stream->file = file;
	stream->digester = source->digester;
	stream->raw.size = file->entry.size;
	stream->raw.read_ahead_end = PG_INT64_MAX;
	stream->raw.file = source_file_open(source, file, &stream->fault);
	if (stream->raw.file != NULL)
		start_content(stream, source);
	MemoryContextSwitchTo(caller);

	if (stream->raw.file != NULL)
		return stream;
	MemoryContextDelete(context);
	return NULL;
}

/* The file's content, decompressed but still in its own encoding. */
static size_t
read_content(void *arg, char *buffer, size_t size)
{
	Stream *stream = arg;
	size_t done = Min(stream->held.len, size);

	if (done > 0)
	{
		memcpy(buffer, stream->held.next, done);
		span_advance(&stream->held, done);
	}
	if (done == size || stream->content_ended)
		return done;
	done += stream->decoder != NULL ? decoder_read(stream->decoder, buffer + done, size - done)
									: raw_read(&stream->raw, buffer + done, size - done);
	stream->content_ended = done < size;
	return done;
}

/* Settles the encoding.  Returns how many bytes at the buffer's start are ready for the caller. */
static size_t
read_head(Stream *stream, char *buffer, size_t size)
{
	char small[ENCODING_HEAD_SIZE];
	char *head = size < sizeof(small) ? small : buffer;
	size_t len = read_content(stream, head, Max(size, sizeof(small)));

	stream->encoding = encoding_of_file(stream->settings, head, len);
	len -= stream->encoding.mark_len;
	if (head == buffer && stream->encoding.iconv_name == NULL)
	{
		if (stream->encoding.mark_len > 0)
			memmove(buffer, buffer + stream->encoding.mark_len, len);
		return len;
	}

	stream->held = (ByteSpan){memcpy(palloc(len), head + stream->encoding.mark_len, len), len};
	if (stream->encoding.iconv_name != NULL)
		stream->transcoder = transcoder_create(stream->settings, &stream->encoding, read_content,
											   stream, &stream->fault);
	return 0;
}

size_t
stream_read(Stream *stream, char *buffer, size_t size)
{
	CHECK_FOR_INTERRUPTS();

	MemoryContext caller = MemoryContextSwitchTo(stream->context);
	size_t done = stream->encoding.name == NULL ? read_head(stream, buffer, size) : 0;

	done += stream->transcoder != NULL
				? transcoder_read(stream->transcoder, buffer + done, size - done)
				: read_content(stream, buffer + done, size - done);
	if (stream->digester != NULL)
		digester_offer(stream->digester, stream->file, stream->offset, buffer, done,
					   done < size && stream_fault(stream) == NULL);
	stream->offset += (int64) done;
	MemoryContextSwitchTo(caller);
	return done;
}

const StreamFault *
stream_fault(const Stream *stream)
{
	return stream->fault.sqlstate != 0 ? &stream->fault : NULL;
}

bool
stream_can_seek(const Stream *stream)
{
	return stream->decoder == NULL && stream->transcoder == NULL && stream_fault(stream) == NULL &&
		   store_can_seek(stream->raw.file);
}

void
stream_seek(Stream *stream, int64 offset, int64 read_ahead_end)
{
	/* The length of a byte order mark must be known. */
	if (stream->encoding.name == NULL)
	{
		char nothing;

		stream->raw.read_ahead_end = ENCODING_HEAD_SIZE;
		stream_read(stream, &nothing, 0);
	}
	Assert(stream_can_seek(stream));

	int mark_len = stream->encoding.mark_len;

	stream->offset = offset;
	stream->held.len = 0;
	stream->content_ended = false;
	stream->raw.offset = offset + mark_len;
	stream->raw.read_ahead_end = Min(read_ahead_end, PG_INT64_MAX - mark_len) + mark_len;
}

bool
stream_may_resume(const Settings *settings, const char *path)
{
	Packing packing = packing_of_path(settings, path);

	return packing.container == CONTAINER_NONE && decoder_is_portable(packing.codec);
}

bool
stream_can_resume(const Stream *stream)
{
	return stream->decoder != NULL && stream->decoder->codec->is_portable &&
		   stream->transcoder == NULL && store_can_seek(stream->raw.file);
}

size_t
stream_checkpoint_size(void)
{
	return sizeof(Checkpoint) + decoder_place_size();
}

void
stream_save_checkpoint(const Stream *stream, void *checkpoint)
{
	Assert(stream->held.len == 0 && !stream->content_ended);
	((Checkpoint *) checkpoint)->offset = stream->offset;
	decoder_save_place(stream->decoder, ((Checkpoint *) checkpoint)->decoder_place);
}

void
stream_resume(Stream *stream, const void *checkpoint)
{
	int64 offset;

	if (stream->resumed_at == NULL)
		stream->resumed_at = MemoryContextAlloc(stream->context, stream_checkpoint_size());
	stream->resumed_at->offset = 0;
	if (checkpoint != NULL)
		memcpy(stream->resumed_at, checkpoint, stream_checkpoint_size());
	stream_rewind(stream, &offset);
}

bool
stream_rewind(Stream *stream, int64 *offset)
{
	char mark[ENCODING_HEAD_SIZE];

	if (stream->resumed_at == NULL)
		return false;
	*offset = stream->offset = stream->resumed_at->offset;
	stream->held.len = 0;
	stream->content_ended = false;
	stream->fault = (StreamFault){0};
	decoder_go_to_place(stream->decoder, *offset > 0 ? stream->resumed_at->decoder_place : NULL);
	if (*offset == 0)
		read_content(stream, mark, stream->encoding.mark_len);
	return true;
}

int64
stream_bytes_fetched(const Stream *stream)
{
	return stream->raw.fetched;
}

int64
stream_bytes_used(const Stream *stream)
{
	return stream->raw.fetched - (stream->decoder != NULL ? (int64) stream->decoder->input.len : 0);
}

const char *
stream_encoding(const Stream *stream)
{
	return stream->encoding.name;
}

void
stream_close(Stream *stream)
{
	store_close_file(stream->raw.file);
	MemoryContextDelete(stream->context);
}
