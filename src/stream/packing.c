/*
 * packing.c
 *		How a file is packed, by its name and the option compression.
 */
#include "postgres.h"

#include "files/pattern.h"
#include "stream/decoder.h"
#include "stream/packing.h"

static const struct
{
	const char *suffix;
	Compression codec;
} tar_extensions[] = {{".tar", COMPRESSION_NONE},  {".tgz", COMPRESSION_GZIP},
					  {".tbz", COMPRESSION_BZIP2}, {".tbz2", COMPRESSION_BZIP2},
					  {".txz", COMPRESSION_XZ},    {".tzst", COMPRESSION_ZSTD}};

static bool
ends_with(const char *name, size_t len, const char *suffix)
{
	return len >= strlen(suffix) &&
		   pg_strncasecmp(name + len - strlen(suffix), suffix, strlen(suffix)) == 0;
}

static Packing
packing_of_name(const char *name)
{
	Compression codec = compression_of_name(name);

	if (codec == COMPRESSION_ZIP)
		return (Packing){CONTAINER_ZIP, COMPRESSION_NONE};
	if (codec != COMPRESSION_NONE && ends_with(name, strrchr(name, '.') - name, ".tar"))
		return (Packing){CONTAINER_TAR, codec};
	for (size_t i = 0; i < lengthof(tar_extensions); i++)
	{
		if (ends_with(name, strlen(name), tar_extensions[i].suffix))
			return (Packing){CONTAINER_TAR, tar_extensions[i].codec};
	}
	return (Packing){CONTAINER_NONE, codec};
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
