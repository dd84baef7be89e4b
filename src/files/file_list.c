/*
 * file_list.c
 *		A file list as one block of memory without pointers.
 *
 * The block is a FlatHeader and then, for each file, a FlatFile, its path, its version and, unless
 * they are those of the file before, its archive and its partitions.  Nothing is aligned.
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
	bool repeats_archive;
	bool repeats_partitions;
	bool has_archive;
	bool is_beside_csv;
	int member_number;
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

/* previous is NULL for the first file, and for an archive, which needs no partitions. */
static void
put_file(Writer *writer, const SourceFile *file, const SourceFile *previous, int partition_count)
{
	FlatFile fixed = {.size = file->entry.size,
					  .modified = file->entry.modified,
					  .is_one_piece = file->entry.is_one_piece,
					  .repeats_archive = previous != NULL && file->archive == previous->archive,
					  .repeats_partitions =
						  previous != NULL && file->partitions == previous->partitions,
					  .has_archive = file->archive != NULL,
					  .is_beside_csv = file->is_beside_csv,
					  .member_number = file->member_number};

	put(writer, &fixed, sizeof(fixed));
	put_string(writer, file->entry.path);
	put_string(writer, file->entry.version);
	if (fixed.has_archive && !fixed.repeats_archive)
		put_file(writer, file->archive, NULL, 0);
	for (int i = 0; i < partition_count && !fixed.repeats_partitions; i++)
	{
		put_string(writer, file->partitions[i].key);
		put_string(writer, file->partitions[i].value);
	}
}

static Size
put_list(Writer writer, const FileList *list)
{
	FlatHeader header = {list->count, list->partition_count, list->total_size};

	put(&writer, &header, sizeof(header));
	for (int i = 0; i < list->count; i++)
		put_file(&writer, &list->files[i], i > 0 ? &list->files[i - 1] : NULL,
				 list->partition_count);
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

/* Returns the file, which it fills in. */
static SourceFile *
take_file(const char **flat, SourceFile *file, int partition_count)
{
	FlatFile fixed;

	take(flat, &fixed, sizeof(fixed));
	*file = (SourceFile){.entry = {.size = fixed.size,
								   .modified = fixed.modified,
								   .is_one_piece = fixed.is_one_piece},
						 .member_number = fixed.member_number,
						 .is_beside_csv = fixed.is_beside_csv};
	file->entry.path = take_string(flat);
	file->entry.version = take_string(flat);
	if (fixed.has_archive)
		file->archive = fixed.repeats_archive ? file[-1].archive
											  : take_file(flat, palloc(sizeof(SourceFile)), 0);
	file->partitions =
		fixed.repeats_partitions ? file[-1].partitions : take_partitions(flat, partition_count);
	return file;
}

FileList *
file_list_restore(const char *flat)
{
	FileList *list = palloc(sizeof(FileList));
	FlatHeader header;

	take(&flat, &header, sizeof(header));
	*list = (FileList){palloc(header.count * sizeof(SourceFile)), header.count,
					   header.partition_count, header.total_size};
	for (int i = 0; i < list->count; i++)
		take_file(&flat, &list->files[i], list->partition_count);
	return list;
}

FileList *
file_list_copy(const FileList *list)
{
	char *flat = palloc_extended(file_list_flat_size(list), MCXT_ALLOC_HUGE);

	file_list_flatten(list, flat);
	return file_list_restore(flat);
}
