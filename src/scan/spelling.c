/*
 * spelling.c
 *		Looks for a file's first evidence of a column's decimal mark, or order of day and month.
 *
 * The search covers the file from its first record, so that its outcome does not depend on the rows
 * that a query has filtered out, or on the unit that a worker has.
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
has_block_at(const Cursor *cursor, int64 offset)
{
	return cursor->block != NULL && cursor->window.offset == offset;
}

Spelling
spelling_settle(const Cursor *cursor, Cursor *probe, int field, Converter *converter,
				bool none_before)
{
	const Layout *layout = cursor->layout;
	Mark sep = layout->shape.dialect.sep;
	Search fresh = {field, converter, sep.len != 1 || sep.text[0] != ';', SPELLING_NO_EVIDENCE};
	Search search = fresh;
	Boundary start = {none_before ? cursor->window.offset : layout->data_offset,
					  none_before ? cursor->window.line : layout->data_line, layout->shape.escape};

	if (has_block_at(cursor, start.offset) && search_block(cursor, &search))
		return search.found;

	search = fresh;
	if (!has_block_at(probe, start.offset))
	{
		cursor_open_twin(probe, cursor, start);
		cursor_next_block(probe);
	}
	while (probe->block != NULL && !search_block(probe, &search))
		cursor_next_block(probe);
	return search.found;
}
