/*
 * format_evidence.c
 *		Looks for a file's first evidence of a column's decimal mark, or order of day and month.
 *
 * The search covers the file from its first record, so that its outcome does not depend on the rows
 * that a query has filtered out, or on the unit that a worker has.  The block at hand nearly always
 * settles it.  Otherwise a second cursor makes one pass for all the columns, which goes only as far
 * as the column that asks needs, and is taken up from there for the next.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/pg_list.h"
#include "utils/memutils.h"

#include "scan/format_evidence.h"
#include "values/evidence_filter.h"
#include "values/number/number_syntax.h"

/* Evidence tends to come at once, so a block's first few records are fetched alone. */
#define FIRST_RECORDS 8

/* A column that has not asked is left behind if it has more than one field in so many parsed. */
#define ROWS_PER_PARSE 16

typedef struct Search
{
	int field;
	Converter *converter;
	Spelling found; /* unsettled until evidence, or the file's end */
	bool found_in_head;
	bool saw_point; /* a number such as 1.250 came first */
	bool passed_head;
	int64 parses_left;
	bool is_left_behind;
} Search;

struct FormatEvidence
{
	const Cursor *cursor;
	Cursor *probe;  /* made when first needed */
	List *searches; /* those of the probe's pass */
	MemoryContext context;
	Selection rows;
	CsvField fields[MAX_BATCH_ROWS];
};

FormatEvidence *
format_evidence_create(const Cursor *cursor, MemoryContext context)
{
	FormatEvidence *evidence = MemoryContextAlloc(context, sizeof(FormatEvidence));

	evidence->cursor = cursor;
	evidence->probe = NULL;
	evidence->searches = NIL;
	evidence->context = context;
	return evidence;
}

void
format_evidence_forget(FormatEvidence *evidence)
{
	if (evidence->probe != NULL)
		cursor_close(evidence->probe);
	list_free_deep(evidence->searches);
	evidence->searches = NIL;
}

static bool
is_in_head(const Cursor *cursor, int record)
{
	const char *text = csv_record_text(cursor->splitter, record).text;

	return cursor->window.offset + (text - cursor->text) < HEAD_SIZE;
}

static bool
block_passes_head(const Cursor *cursor)
{
	return cursor->block_ends_file ||
		   cursor->window.offset + (int64) cursor->block->consumed >= HEAD_SIZE;
}

/* 1.234.567 has one by implication, while 555.123.456 and 10.100.200.100 may be no numbers. */
static bool
may_show_comma(CsvField field)
{
	const char *point = memchr(field.text, '.', Min(field.len, GROUP_DIGITS));

	return memchr(field.text, ',', field.len) != NULL ||
		   (point != NULL && field.text + field.len - point == strlen(".000.000"));
}

/* Given the head's blocks in turn, settles whether any field in it has a decimal comma. */
static void
search_head_for_comma(const Cursor *cursor, Choice *shows_comma)
{
	static const ValueSettings everyday = {0};
	Converter *converter;
	int odd = 0;

	if (*shows_comma != CHOICE_UNSET)
		return;
	converter = converter_create(NUMERICOID, -1, &everyday);
	for (int record = 0; record < cursor->block->record_count && is_in_head(cursor, record);
		 record++)
	{
		if (!cursor_record_is_sound(cursor, record, &odd))
			continue;
		for (int i = 0; i < cursor->layout->min_fields; i++)
		{
			CsvField field = csv_fetch_field(cursor->splitter, i, record);

			if (may_show_comma(field) &&
				converter_evidence(converter, field) == SPELLING_DECIMAL_COMMA)
			{
				*shows_comma = CHOICE_TRUE;
				return;
			}
		}
	}
	if (block_passes_head(cursor))
		*shows_comma = CHOICE_FALSE;
}

static bool
is_open(const Search *search)
{
	return search->found == SPELLING_UNSETTLED && !search->is_left_behind;
}

/* Goes through the selected rows, which count from a record of the cursor's block. */
static void
search_rows(FormatEvidence *evidence, const Cursor *cursor, int first, Search *search)
{
	const Selection *rows = &evidence->rows;
	int i = -1;

	csv_fetch_fields(cursor->splitter, search->field, first, rows->rows, rows->count,
					 evidence->fields);
	search->parses_left += rows->count / ROWS_PER_PARSE;
	while ((i = next_possible_evidence(search->converter, evidence->fields, rows, i + 1,
									   !search->saw_point)) < rows->count)
	{
		Spelling shown = converter_evidence(search->converter, evidence->fields[rows->rows[i]]);

		search->parses_left--;
		if (shown == SPELLING_POINT_ASSUMED)
			search->saw_point = true;
		else if (shown != SPELLING_NO_EVIDENCE)
		{
			search->found = shown;
			search->found_in_head = is_in_head(cursor, first + rows->rows[i]);
			return;
		}
	}
}

/* Takes the searches that are still open through the cursor's block. */
static void
search_block(FormatEvidence *evidence, const Cursor *cursor, List *searches, const Search *asker)
{
	Selection *rows = &evidence->rows;
	bool any_open = true;
	int odd = 0;
	ListCell *cell;

	for (int first = 0, end; any_open && first < cursor->block->record_count; first = end)
	{
		end = Min(first == 0 ? FIRST_RECORDS : first + MAX_BATCH_ROWS, cursor->block->record_count);
		rows->count = 0;
		for (int record = first; record < end; record++)
		{
			if (cursor_record_is_sound(cursor, record, &odd))
				rows->rows[rows->count++] = (uint16) (record - first);
		}

		any_open = false;
		foreach (cell, searches)
		{
			Search *search = lfirst(cell);

			if (is_open(search))
				search_rows(evidence, cursor, first, search);
			any_open |= is_open(search);
		}
		CHECK_FOR_INTERRUPTS();
	}

	foreach (cell, searches)
	{
		Search *search = lfirst(cell);

		search->passed_head = block_passes_head(cursor);
		if (is_open(search) && cursor->block_ends_file)
			search->found = SPELLING_NO_EVIDENCE;
		search->is_left_behind |= is_open(search) && search != asker && search->parses_left < 0;
	}
}

/* Whether 1.250 may have to be taken at face value, as the head has no evidence to go by. */
static bool
may_assume_point(const Layout *layout, const Search *search)
{
	Mark sep = layout->shape.dialect.sep;

	/* A semicolon, like a decimal comma in any column, suggests a country where it is 1250. */
	return search->saw_point && !search->found_in_head && (sep.len != 1 || sep.text[0] != ';') &&
		   layout->shows_decimal_comma != CHOICE_TRUE;
}

/* SPELLING_UNSETTLED if the search has to go on. */
static Spelling
outcome_of(const Layout *layout, const Search *search)
{
	if (!may_assume_point(layout, search))
		return search->found;
	return search->passed_head && layout->shows_decimal_comma == CHOICE_FALSE
			   ? SPELLING_POINT_ASSUMED
			   : SPELLING_UNSETTLED;
}

static Search *
find_search(const FormatEvidence *evidence, int field, const Converter *converter)
{
	ListCell *cell;

	foreach (cell, evidence->searches)
	{
		Search *search = lfirst(cell);

		if (search->field == field && search->converter == converter)
			return search;
	}
	return NULL;
}

static Search *
add_search(FormatEvidence *evidence, int field, Converter *converter)
{
	Search *search = find_search(evidence, field, converter);

	if (search == NULL)
	{
		search = palloc(sizeof(Search));
		*search = (Search){field, converter, .parses_left = MAX_BATCH_ROWS};
		evidence->searches = lappend(evidence->searches, search);
	}
	return search;
}

/*
 * Puts the probe before the first record, with a search for each column.  Those that are under way
 * start again.  Returns the one for this field.
 */
static Search *
start_pass(FormatEvidence *evidence, int field, Converter *converter,
		   const EvidenceColumns *columns)
{
	const Layout *layout = evidence->cursor->layout;
	MemoryContext caller = MemoryContextSwitchTo(evidence->context);
	Search *asker = add_search(evidence, field, converter);
	ListCell *cell;

	for (int i = 0; i < (columns != NULL ? columns->count : layout->max_fields); i++)
	{
		if (columns == NULL)
			add_search(evidence, i, converter);
		else if (columns->fields[i] >= 0 && columns->converters[i] != NULL &&
				 converter_takes_evidence(columns->converters[i]))
			add_search(evidence, columns->fields[i], columns->converters[i]);
	}
	foreach (cell, evidence->searches)
	{
		Search *search = lfirst(cell);

		if (search->found == SPELLING_UNSETTLED)
			*search = (Search){search->field, search->converter, .parses_left = MAX_BATCH_ROWS};
	}
	if (evidence->probe == NULL)
		evidence->probe = cursor_create(evidence->cursor->window.source);
	MemoryContextSwitchTo(caller);

	cursor_open_twin(evidence->probe, evidence->cursor,
					 (Boundary){layout->data_offset, layout->data_line, layout->shape.escape});
	return asker;
}

static void
continue_pass(FormatEvidence *evidence, const Search *asker)
{
	Choice *shows_comma = &evidence->cursor->layout->shows_decimal_comma;
	ListCell *cell;

	if (cursor_next_block(evidence->probe))
	{
		search_head_for_comma(evidence->probe, shows_comma);
		search_block(evidence, evidence->probe, evidence->searches, asker);
		return;
	}

	if (*shows_comma == CHOICE_UNSET)
		*shows_comma = CHOICE_FALSE;
	foreach (cell, evidence->searches)
	{
		Search *search = lfirst(cell);

		search->passed_head = true;
		if (is_open(search))
			search->found = SPELLING_NO_EVIDENCE;
	}
}

Spelling
format_evidence_find(FormatEvidence *evidence, int field, Converter *converter, bool none_before,
					 const EvidenceColumns *columns)
{
	const Cursor *cursor = evidence->cursor;
	Layout *layout = cursor->layout;
	bool is_first_block = cursor->window.offset == layout->data_offset;
	Search nearby = {field, converter};
	Search *search;

	if (none_before || is_first_block)
	{
		List *only = list_make1(&nearby);

		search_block(evidence, cursor, only, &nearby);
		list_free(only);
		if (is_first_block && may_assume_point(layout, &nearby))
			search_head_for_comma(cursor, &layout->shows_decimal_comma);
		if (outcome_of(layout, &nearby) != SPELLING_UNSETTLED)
			return outcome_of(layout, &nearby);
	}

	search = find_search(evidence, field, converter);
	if (search == NULL || search->is_left_behind)
		search = start_pass(evidence, field, converter, columns);
	while (outcome_of(layout, search) == SPELLING_UNSETTLED)
		continue_pass(evidence, search);
	return outcome_of(layout, search);
}
