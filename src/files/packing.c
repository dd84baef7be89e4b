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

Packing
packing_of_name(const char *name)
{
	const char *dot = strrchr(name, '.');
	Packing packing = {CONTAINER_NONE, COMPRESSION_NONE};

	for (size_t i = 0; dot != NULL && i < lengthof(extensions); i++)
	{
		if (pg_strcasecmp(dot, extensions[i].suffix) == 0)
			packing = extensions[i].packing;
	}
	if (packing.codec != COMPRESSION_NONE && (size_t) (dot - name) >= strlen(".tar") &&
		pg_strncasecmp(dot - strlen(".tar"), ".tar", strlen(".tar")) == 0)
		packing.container = CONTAINER_TAR;
	return packing;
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
			return (Packing){CONTAINER_ZIP, COMPRESSION_NONE};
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
