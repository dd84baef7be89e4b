/*
 * packing.c
 *		How a file is packed, by its name and the option compression.
 */
#include "postgres.h"

#include "files/packing.h"
#include "files/pattern.h"

static const struct
{
	const char *suffix;
	Packing packing;
} extensions[] = {
	{".gz", {CONTAINER_NONE, COMPRESSION_GZIP}},
	{".gzip", {CONTAINER_NONE, COMPRESSION_GZIP}},
	{".deflate", {CONTAINER_NONE, COMPRESSION_DEFLATE}},
	{".bz2", {CONTAINER_NONE, COMPRESSION_BZIP2}},
	{".zst", {CONTAINER_NONE, COMPRESSION_ZSTD}},
	{".zstd", {CONTAINER_NONE, COMPRESSION_ZSTD}},
	{".xz", {CONTAINER_NONE, COMPRESSION_XZ}},
	{".lz4", {CONTAINER_NONE, COMPRESSION_LZ4}},
	{".snappy", {CONTAINER_NONE, COMPRESSION_SNAPPY}},
	{".hsnappy", {CONTAINER_NONE, COMPRESSION_SNAPPY}},
	{".sz", {CONTAINER_NONE, COMPRESSION_SNAPPY}},
	{".zip", {CONTAINER_ZIP, COMPRESSION_NONE}},
	{".tar", {CONTAINER_TAR, COMPRESSION_NONE}},
	{".tgz", {CONTAINER_TAR, COMPRESSION_GZIP}},
	{".tbz", {CONTAINER_TAR, COMPRESSION_BZIP2}},
	{".tbz2", {CONTAINER_TAR, COMPRESSION_BZIP2}},
	{".txz", {CONTAINER_TAR, COMPRESSION_XZ}},
	{".tzst", {CONTAINER_TAR, COMPRESSION_ZSTD}},
};

/* By the last extension in the name's first *len bytes, which it takes off. */
static Packing
cut_extension(const char *name, size_t *len)
{
	size_t end = *len;

	while (*len > 0 && name[--*len] != '.')
		;
	for (size_t i = 0; i < lengthof(extensions); i++)
	{
		if (end - *len == strlen(extensions[i].suffix) &&
			pg_strncasecmp(name + *len, extensions[i].suffix, end - *len) == 0)
			return extensions[i].packing;
	}
	return (Packing){CONTAINER_NONE, COMPRESSION_NONE};
}

Packing
packing_of_name(const char *name)
{
	size_t len = strlen(name);
	Packing outer = cut_extension(name, &len);
	Packing inner;

	if (outer.container != CONTAINER_NONE || outer.codec == COMPRESSION_NONE)
		return outer;
	inner = cut_extension(name, &len);
	return inner.codec == COMPRESSION_NONE ? (Packing){inner.container, outer.codec} : outer;
}

Packing
packing_of_path(const Settings *settings, const char *path)
{
	Packing named = packing_of_name(path_last_segment(path));

	switch (settings->compression)
	{
		case COMPRESSION_BY_EXTENSION:
			return named;
		case COMPRESSION_ZIP:
			return (Packing){CONTAINER_ZIP,
							 named.container == CONTAINER_ZIP ? named.codec : COMPRESSION_NONE};
		case COMPRESSION_TAR:
			return (Packing){CONTAINER_TAR, named.codec};
		case COMPRESSION_TAR_GZIP:
			return (Packing){CONTAINER_TAR, COMPRESSION_GZIP};
		default:
			return (Packing){named.container == CONTAINER_TAR ? CONTAINER_TAR : CONTAINER_NONE,
							 settings->compression};
	}
}

Packing
packing_of_file(const Settings *settings, const SourceFile *file)
{
	if (file->entry.size == 0)
		return (Packing){CONTAINER_NONE, COMPRESSION_NONE};
	if (file->archive != NULL)
		return packing_of_name(path_last_segment(file->entry.path));
	return packing_of_path(settings, file->entry.path);
}
