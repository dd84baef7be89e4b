/*
 * other_formats.c
 *		Tells other kinds of file from CSV, so that the error names the real cause.
 */
#include "postgres.h"

#include "layout/other_formats.h"
#include "layout/messages.h"
#include "options/option_table.h"

#define NOT_CSV_MESSAGE "file \"%s\" is not CSV"

typedef struct Signature
{
	const char *start;
	const char *description;
	const char *compression; /* the option value that would read it, if any */
} Signature;

/* A header could start with some of these, so they count only where control bytes follow. */
static const Signature binary_signatures[] = {
	{"PK\x03\x04", "an Excel workbook or a zip archive", "zip"},
	{"\xD0\xCF\x11\xE0", "an Excel 97-2003 workbook", NULL},
	{"PAR1", "a Parquet file", NULL},
	{"ORC", "an ORC file", NULL},
	{"Obj\x01", "an Avro file", NULL},
	{"ARROW1", "an Arrow file", NULL},
	{"SQLite format 3", "an SQLite database", NULL},
	{"\x89PNG", "a PNG image", NULL},
	{"\xFF\xD8\xFF", "a JPEG image", NULL},
	{"GIF8", "a GIF image", NULL},
	{"7z\xBC\xAF", "a 7z archive, which is not supported", NULL},
	{"Rar!\x1A\x07", "a RAR archive, which is not supported", NULL},
	{"PK\x07\x08", "a part of a split zip archive, which is not supported", NULL},
	{"\x1F\x8B", "compressed with gzip", "gzip"},
	{"BZh", "compressed with bzip2", "bzip2"},
	{"\x28\xB5\x2F\xFD", "compressed with zstd", "zstd"},
	{"\xFD\x37\x7A\x58\x5A", "compressed with xz", "xz"},
	{"\x04\x22\x4D\x18", "compressed with lz4", "lz4"},
};

/* Compared in any letter case, after white space. */
static const Signature text_signatures[] = {
	{"<!doctype html", "a web page", NULL}, {"<html", "a web page", NULL},
	{"<head>", "a web page", NULL},         {"<table", "a web page", NULL},
	{"<!--", "a web page", NULL},           {"<error>", "an error message in XML", NULL},
	{"<?xml", "an XML document", NULL},     {"%PDF-", "a PDF document", NULL},
};

#define SIGNATURE_REACH 256

/* Where a tar header has a member's mode and the checksum, both in octal, and a magic word. */
#define TAR_MODE_OFFSET 100
#define TAR_CHECKSUM_OFFSET 148
#define TAR_MAGIC_OFFSET 257
#define TAR_HEADER_SIZE 512

static bool
has_control_bytes(CsvInput head)
{
	for (size_t i = 0; i < Min(head.len, SIGNATURE_REACH); i++)
	{
		if ((unsigned char) head.text[i] < '\t' && head.text[i] != '\x01')
			return true;
	}
	return false;
}

static size_t
skip_white_space(CsvInput head, size_t at)
{
	while (at < head.len && head.text[at] != '\0' && strchr(" \t\r\n", head.text[at]))
		at++;
	return at;
}

/* An object with a quoted key, alone or in an array. */
static bool
starts_as_json(CsvInput head, size_t at)
{
	if (at < head.len && head.text[at] == '[')
		at = skip_white_space(head, at + 1);
	if (at == head.len || head.text[at] != '{')
		return false;
	at = skip_white_space(head, at + 1);
	return at < head.len && head.text[at] == '"';
}

static bool
is_octal_field(const char *field)
{
	for (int i = 0; i < 6; i++)
	{
		if (field[i] != ' ' && (field[i] < '0' || field[i] > '7'))
			return false;
	}
	return field[6] == '\0' || field[7] == '\0';
}

/* The oldest format has no magic word. */
static bool
starts_as_tar(CsvInput head)
{
	return head.len >= TAR_HEADER_SIZE &&
		   ((memcmp(head.text + TAR_MAGIC_OFFSET, "ustar", strlen("ustar")) == 0 &&
			 has_control_bytes(head)) ||
			(is_octal_field(head.text + TAR_MODE_OFFSET) &&
			 is_octal_field(head.text + TAR_CHECKSUM_OFFSET)));
}

static const Signature *
find_binary_signature(CsvInput head)
{
	static const Signature tar = {"", "a tar archive", "tar"};

	if (starts_as_tar(head))
		return &tar;
	for (size_t i = 0; i < lengthof(binary_signatures); i++)
	{
		const char *start = binary_signatures[i].start;

		if (head.len >= strlen(start) && head.text[0] == start[0] &&
			memcmp(head.text, start, strlen(start)) == 0 && has_control_bytes(head))
			return &binary_signatures[i];
	}
	return NULL;
}

Compression
compression_by_signature(CsvInput head)
{
	const Signature *found = find_binary_signature(head);
	Settings named = {.compression = COMPRESSION_NONE};

	if (found != NULL && found->compression != NULL)
		option_store(option_find("compression"), found->compression, &named);
	return named.compression;
}

static const Signature *
find_signature(const Settings *settings, CsvInput head)
{
	static const Signature json = {"{", "a JSON document", NULL};
	const Signature *binary = find_binary_signature(head);
	size_t first = skip_white_space(head, 0);

	if (binary != NULL)
		return binary;
	for (size_t i = 0; i < lengthof(text_signatures); i++)
	{
		const char *start = text_signatures[i].start;

		if (head.text[first] == start[0] && head.len - first >= strlen(start) &&
			pg_strncasecmp(head.text + first, start, strlen(start)) == 0)
			return &text_signatures[i];
	}

	/* With a separator that never occurs, lines of JSON make a fine one-column file. */
	return settings->dialect.sep.len == 0 && starts_as_json(head, first) ? &json : NULL;
}

static const char *
remedy_for(const Settings *settings, const SourceFile *file, const char *compression)
{
	/* The option compression does not reach into an archive. */
	if (file->archive != NULL)
		return psprintf("%s A member is decompressed only if its name has the codec's extension.",
						member_advice(settings, file));
	if (compression == NULL)
		return "Save the data as CSV, or narrow the path to leave this file out.";
	if (strcmp(compression, "tar") == 0 && settings->compression == COMPRESSION_GZIP)
		compression = "tar.gz";
	return option_hint(settings, "compression", compression,
					   "if it holds a CSV file, or save it as CSV");
}

void
refuse_other_formats(const Settings *settings, const SourceFile *file, CsvInput head)
{
	const Signature *found = find_signature(settings, head);

	if (found == NULL)
		return;
	ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT), errmsg(NOT_CSV_MESSAGE, file_name(file)),
			errdetail("It appears to be %s.", found->description),
			errhint("%s", remedy_for(settings, file, found->compression)));
}

bool
is_other_format_error(const ErrorData *error)
{
	return error->message_id != NULL && strcmp(error->message_id, NOT_CSV_MESSAGE) == 0;
}
