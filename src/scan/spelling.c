/*
 * spelling.c
 *		Looks for a file's first evidence of a column's decimal mark, or order of day and month.
 *
 * The search always starts at the file's first record, so that its outcome does not depend on the
 * rows that a query has filtered out, or on the unit that a worker has.
 */
#include "postgres.h"

#include "scan/spelling.h"

typedef struct Search
{
	int field;
	Converter *converter;
	bool may_assume_point; /* the separator is not the semicolon of decimal-comma countries */
	Spelling found;
} Search;

static bool
is_past_head(const Cursor *cursor, int record)
{
	const char *text = csv_record_text(cursor->splitter, record).text;

	return cursor->window.offset + (text - cursor->text) >= HEAD_SIZE;
}

/* True once the search is over. */
static bool
search_block(const Cursor *cursor, Search *search)
{
	static const uint16 only_row = 0;
	const CsvBlock *block = cursor->block;
	const CsvOddRecord *odd = block->odd;

	for (int record = 0; record < block->record_count; record++)
	{
		CsvField field;
		Spelling evidence;

		if (odd < block->odd + block->odd_count && odd->record == record &&
			!layout_allows(cursor->layout, odd++))
			continue;
		if (search->found == SPELLING_POINT_ASSUMED && is_past_head(cursor, record))
			return true;

		csv_fetch_fields(cursor->splitter, search->field, record, &only_row, 1, &field);
		evidence = converter_evidence(search->converter, field);
		if (evidence == SPELLING_NO_EVIDENCE ||
			(evidence == SPELLING_POINT_ASSUMED && !search->may_assume_point))
			continue;
		search->found = evidence;
		if (evidence != SPELLING_POINT_ASSUMED)
			return true;
	}
	return cursor->block_ends_file;
}

static bool
is_at_first_block(const Cursor *cursor)
{
	return cursor->block != NULL && cursor->window.offset == cursor->layout->data_offset;
}

Spelling
spelling_settle(const Cursor *cursor, Cursor *probe, int field, Converter *converter)
{
	const Layout *layout = cursor->layout;
	Mark sep = layout->shape.dialect.sep;
	Search start = {field, converter, sep.len != 1 || sep.text[0] != ';', SPELLING_NO_EVIDENCE};
	Search search = start;

	if (is_at_first_block(cursor) && search_block(cursor, &search))
		return search.found;

	search = start;
	if (!is_at_first_block(probe))
	{
		cursor_open_twin(probe, cursor,
						 (Boundary){layout->data_offset, layout->data_line, layout->shape.escape});
		cursor_next_block(probe);
	}
	while (probe->block != NULL && !search_block(probe, &search))
		cursor_next_block(probe);
	return search.found;
}
