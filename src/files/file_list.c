/*
 * file_list.c
 *		A file list as one block of memory without pointers.
 *
 * The block is a FlatHeader and then, for each file, a FlatFile, its path, its version and, unless
 * they are those of the file before, its partitions.  Nothing is aligned.
 */
#include "postgres.h"

#include "files/files.h"

typedef struct FlatHeader
{
	int count;
	int partition_count;
	int64 total_size;
} FlatHeader;

typedef struct FlatFile
{
	int64 size;
	TimestampTz modified;
	bool is_one_piece;
	bool repeats_partitions;
} FlatFile;

/* With no destination, it only counts. */
typedef struct Writer
{
	char *flat;
	Size size;
} Writer;

static void
put(Writer *writer, const void *data, Size size)
{
	if (writer->flat != NULL)
		memcpy(writer->flat + writer->size, data, size);
	writer->size += size;
}

static void
put_string(Writer *writer, const char *text)
{
	bool is_present = text != NULL;

	put(writer, &is_present, sizeof(is_present));
	if (is_present)
		put(writer, text, strlen(text) + 1);
}

static void
take(const char **flat, void *data, Size size)
{
	memcpy(data, *flat, size);
	*flat += size;
}

static const char *
take_string(const char **flat)
{
	bool is_present;

	take(flat, &is_present, sizeof(is_present));
	if (!is_present)
		return NULL;

	const char *text = *flat;

	*flat += strlen(text) + 1;
	return text;
}

static Size
put_list(Writer writer, const FileList *list)
{
	FlatHeader header = {list->count, list->partition_count, list->total_size};

	put(&writer, &header, sizeof(header));
	for (int i = 0; i < list->count; i++)
	{
		const SourceFile *file = &list->files[i];
		FlatFile fixed = {file->entry.size, file->entry.modified, file->entry.is_one_piece,
						  i > 0 && file->partitions == file[-1].partitions};

		put(&writer, &fixed, sizeof(fixed));
		put_string(&writer, file->entry.path);
		put_string(&writer, file->entry.version);
		for (int p = 0; p < list->partition_count && !fixed.repeats_partitions; p++)
		{
			put_string(&writer, file->partitions[p].key);
			put_string(&writer, file->partitions[p].value);
		}
	}
	return writer.size;
}

Size
file_list_flat_size(const FileList *list)
{
	return put_list((Writer){NULL, 0}, list);
}

void
file_list_flatten(const FileList *list, char *flat)
{
	put_list((Writer){flat, 0}, list);
}

static PartitionValue *
take_partitions(const char **flat, int count)
{
	PartitionValue *partitions = palloc(count * sizeof(PartitionValue));

	for (int i = 0; i < count; i++)
	{
		partitions[i].key = take_string(flat);
		partitions[i].value = take_string(flat);
	}
	return partitions;
}

FileList *
file_list_restore(const char *flat)
{
	FileList *list = palloc(sizeof(FileList));
	PartitionValue *partitions = NULL;
	FlatHeader header;

	take(&flat, &header, sizeof(header));
	*list = (FileList){palloc(header.count * sizeof(SourceFile)), header.count,
					   header.partition_count, header.total_size};
	for (int i = 0; i < list->count; i++)
	{
		SourceFile *file = &list->files[i];
		FlatFile fixed;

		take(&flat, &fixed, sizeof(fixed));
		file->entry = (StoreEntry){
			.size = fixed.size, .modified = fixed.modified, .is_one_piece = fixed.is_one_piece};
		file->entry.path = take_string(&flat);
		file->entry.version = take_string(&flat);
		if (!fixed.repeats_partitions)
			partitions = take_partitions(&flat, list->partition_count);
		file->partitions = partitions;
	}
	return list;
}
