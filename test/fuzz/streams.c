/*
 * streams.c
 *		Fuzzes archives, codec framing and transcoding.  The input is two bytes of choices and then a file.
 *
 * A file that reads to a clean end must give the same bytes whatever the size of the reads.
 */
#include "postgres.h"

#include "harness/fuzz.h"
#include "lib/stringinfo.h"
#include "store/backend.h"
#include "stream/stream.h"

/* Where a bomb is given up. */
#define MAX_CONTENT 300000

typedef struct MemoryStore
{
	StoreFile file;
	const uint8_t *data;
	size_t size;
} MemoryStore;

static MemoryStore memory;

static StoreFile *
memory_open(Store *store, const StoreEntry *entry, bool missing_ok)
{
	return &memory.file;
}

static size_t
memory_read(StoreFile *file, int64 offset, char *buffer, size_t size, int64 read_ahead_end)
{
	if (offset < 0 || offset > (int64) memory.size)
		abort();
	size = Min(size, memory.size - offset);
	memcpy(buffer, memory.data + offset, size);
	return size;
}

static void
memory_close(StoreFile *file)
{
}

static const StoreOps memory_ops = {
	.open = memory_open, .read = memory_read, .close = memory_close};

/* Returns whether the stream came to a clean end. */
static bool
read_file(FileSource *source, const SourceFile *file, size_t read_size, StringInfo content)
{
	Stream *stream = stream_open(source, file);
	char *buffer = malloc(read_size); /* where the sanitizer sees an overrun */
	size_t got;

	do
	{
		got = stream_read(stream, buffer, read_size);
		appendBinaryStringInfo(content, buffer, got);
	} while (got == read_size && content->len < MAX_CONTENT);
	free(buffer);

	bool is_clean = content->len < MAX_CONTENT && stream_fault(stream) == NULL;

	stream_close(stream);
	return is_clean;
}

static bool
read_all(const Settings *settings, size_t read_size, StringInfo content)
{
	FileSource source = {.settings = settings, .store = palloc(sizeof(Store))};
	SourceFile file = {.entry = {.path = "/file", .size = memory.size, .version = ""}};
	FileList *list;
	bool is_clean = true;

	source.store->ops = &memory_ops;
	list = members_expand(&source, &(FileList){&file, 1});
	initStringInfo(content);
	for (int i = 0; i < list->count && is_clean; i++)
		is_clean = read_file(&source, &list->files[i], read_size, content);
	return is_clean;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const encodings[] = {NULL,        "UTF-16",      "UTF-32LE", "windows-1252",
											"Shift_JIS", "ISO-2022-JP", "GB18030",  "windows-1255"};
	StringInfoData in_pieces;
	StringInfoData whole;

	if (size < 2)
		return 0;

	Settings settings = {.compression = (data[0] & 0x0F) % (COMPRESSION_TAR_GZIP + 1),
						 .encoding = encodings[data[1] % lengthof(encodings)],
						 .mark_decides_encoding = data[0] & 0x10,
						 .replace_invalid_bytes = data[0] & 0x20};

	memory = (MemoryStore){.file = {.ops = &memory_ops, .can_seek = data[0] & 0x40},
						   .data = data + 2,
						   .size = size - 2};

	bool is_clean = read_all(&settings, 1 + data[1] / 2, &in_pieces);

	if (is_clean != read_all(&settings, 131072, &whole))
		abort();
	if (is_clean &&
		(in_pieces.len != whole.len || memcmp(in_pieces.data, whole.data, whole.len) != 0))
		abort();
	return 0;
}
