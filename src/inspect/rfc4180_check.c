/*
 * rfc4180_check.c
 *		Reads a file once more, to hold it to RFC 4180.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "csv/rfc4180.h"
#include "scan/cursor.h"
#include "stream/stream.h"
#include "inspect/rfc4180_check.h"

#define BLOCK_SIZE 131072

static char *
describe_breach(int64 line, const char *reason)
{
	return psprintf("line " INT64_FORMAT " breaks RFC 4180: %s", line, reason);
}

static char *
first_breach_in_text(FileSource *source, const SourceFile *file)
{
	Stream *stream = stream_open(source, file);
	CsvRfcChecker *checker = csv_rfc4180_create(allocator_for(CurrentMemoryContext));
	char *block = palloc(BLOCK_SIZE);
	const CsvBreach *breach = NULL;
	size_t len = BLOCK_SIZE;
	char *problem = NULL;

	if (stream == NULL)
		return NULL;

	while (breach == NULL && len == BLOCK_SIZE)
	{
		CHECK_FOR_INTERRUPTS();
		len = stream_read(stream, block, BLOCK_SIZE);
		breach = csv_rfc4180_feed(checker, block, len, len < BLOCK_SIZE && !stream_fault(stream));
	}

	if (breach != NULL)
		problem = describe_breach(breach->line, breach->reason);
	else if (stream_fault(stream) != NULL)
		problem = pstrdup(stream_fault(stream)->detail);
	stream_close(stream);
	csv_rfc4180_free(checker);
	return problem;
}

char *
first_rfc4180_breach(FileSource *source, const SourceFile *file, const Layout *layout)
{
	/* By its text alone, such a file could pass as one of a single column. */
	if (layout != NULL && !layout->is_empty && layout->field_count > 1)
	{
		Mark separator = layout->shape.dialect.sep;

		if (separator.len != 1 || separator.text[0] != ',')
			return describe_breach(layout->title_lines + 1, "the separator is not a comma");
	}
	return first_breach_in_text(source, file);
}
