/*
 * format_evidence.c
 *		Looks for a file's first evidence of a column's decimal mark, or order of day and month.
 *
 * The search covers the file from its first record, so that its outcome does not depend on the rows
 * that a query has filtered out, or on the unit that a worker has.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "scan/format_evidence.h"

/* As a search's field: any field, but only in the head, and only for a decimal comma. */
#define ANY_FIELD (-1)

typedef struct Search
{
	int field;
	Converter *converter;
	bool may_assume_point; /* nothing suggests a decimal-comma country */
	Spelling found;
} Search;

static bool
is_past_head(const Cursor *cursor, int record)
{
	const char *text = csv_record_text(cursor->splitter, record).text;

	return cursor->window.offset + (text - cursor->text) >= HEAD_SIZE;
}

static Spelling
comma_evidence(const Cursor *cursor, int record, Converter *converter)
{
	for (int i = 0; i < cursor->layout->min_fields; i++)
	{
		CsvField field = csv_fetch_field(cursor->splitter, i, record);

		if (memchr(field.text, ',', field.len) != NULL &&
			converter_evidence(converter, field) == SPELLING_DECIMAL_COMMA)
			return SPELLING_DECIMAL_COMMA;
	}
	return SPELLING_NO_EVIDENCE;
}

/* True once the search is over. */
static bool
search_block(const Cursor *cursor, Search *search)
{
	const CsvBlock *block = cursor->block;
	const CsvOddRecord *odd = block->odd;

	for (int record = 0; record < block->record_count; record++)
	{
		Spelling evidence;

		if (odd < block->odd + block->odd_count && odd->record == record &&
			!layout_allows(cursor->layout, odd++))
			continue;
		if ((search->found == SPELLING_POINT_ASSUMED || search->field == ANY_FIELD) &&
			is_past_head(cursor, record))
			return true;

		evidence =
			search->field == ANY_FIELD
				? comma_evidence(cursor, record, search->converter)
				: converter_evidence(search->converter,
									 csv_fetch_field(cursor->splitter, search->field, record));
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

static Spelling
search_from(const Cursor *cursor, Cursor *probe, Boundary start, Search fresh)
{
	Search search = fresh;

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

static bool
head_shows_decimal_comma(const Cursor *cursor, Cursor *probe, Boundary first)
{
	static const ValueSettings everyday = {0};
	Layout *layout = cursor->layout;

	if (layout->shows_decimal_comma == CHOICE_UNSET)
	{
		Search search = {ANY_FIELD, converter_create(NUMERICOID, -1, &everyday), false,
						 SPELLING_NO_EVIDENCE};

		layout->shows_decimal_comma =
			search_from(cursor, probe, first, search) == SPELLING_DECIMAL_COMMA ? CHOICE_TRUE
																				: CHOICE_FALSE;
	}
	return layout->shows_decimal_comma == CHOICE_TRUE;
}

Spelling
format_evidence_find(const Cursor *cursor, Cursor *probe, int field, Converter *converter,
					 bool none_before)
{
	const Layout *layout = cursor->layout;
	Mark sep = layout->shape.dialect.sep;
	Search search = {field, converter, sep.len != 1 || sep.text[0] != ';', SPELLING_NO_EVIDENCE};
	Boundary first = {layout->data_offset, layout->data_line, layout->shape.escape};
	Boundary start =
		none_before ? (Boundary){cursor->window.offset, cursor->window.line, first.escape} : first;
	Spelling found = search_from(cursor, probe, start, search);

	if (found != SPELLING_POINT_ASSUMED || !head_shows_decimal_comma(cursor, probe, first))
		return found;
	search.may_assume_point = false;
	return search_from(cursor, probe, start, search);
}
