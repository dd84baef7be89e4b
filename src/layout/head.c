/*
 * head.c
 *		Reads single records from the start of a file.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "layout/head.h"

CsvInput
head_view(const Head *head)
{
	return window_view(head->window, head->size);
}

bool
head_contains(const Head *head, Mark sep)
{
	CsvInput view = head_view(head);

	return memchr(view.text, sep.text[0], view.len) != NULL;
}

const CsvBlock *
head_split(Head *head, size_t start, int record_limit, CsvEscape *evidence)
{
	CsvInput input = head_view(head);
	const CsvBlock *block;

	input.text += start;
	input.len -= start;
	input.start_limit = input.len;
	input.record_limit = record_limit;

	*evidence = CSV_ESCAPE_UNSETTLED;
	head->shape.escape = CSV_ESCAPE_SEEKING;
	block = csv_split(head->splitter, &head->shape, input);
	if (block->stop == CSV_STOP_SAW_BACKSLASH)
		*evidence = head->shape.escape = CSV_ESCAPE_BACKSLASH;
	else if (block->stop == CSV_STOP_SAW_DOUBLED)
		*evidence = head->shape.escape = CSV_ESCAPE_DOUBLED;

	if (*evidence != CSV_ESCAPE_UNSETTLED)
		block = csv_split(head->splitter, &head->shape, input);
	window_check_encoding(head->window, input.text, block);
	return block;
}

static void
copy_fields(Head *head, HeadRecord *record)
{
	CsvField text = csv_record_text(head->splitter, 0);

	record->text = (Mark){memcpy(palloc(text.len), text.text, text.len), text.len};
	record->fields = palloc((record->count + 1) * sizeof(char *));
	record->fields[record->count] = "";
	for (int i = 0; i < record->count; i++)
	{
		CsvField field = csv_fetch_field(head->splitter, i, 0);

		record->fields[i] = pnstrdup(field.text, field.len);
		if (strspn(record->fields[i], " ") < field.len)
		{
			record->filled++;
			record->filled_width = i + 1;
		}
	}
}

HeadRecord *
head_next_record(Head *head, Mark sep, const HeadRecord *after)
{
	HeadRecord record = {.sep = sep};

	if (after != NULL)
	{
		record.end = after->end;
		record.lines_through = after->lines_through;
	}
	head->shape.dialect.sep = sep;
	head->shape.width = 0;

	for (;;)
	{
		const CsvBlock *block = head_split(head, record.end, 1, &record.escape);

		CHECK_FOR_INTERRUPTS();
		if (block->record_count == 0)
		{
			if (after != NULL)
				return NULL;
			if (block->stop == CSV_STOP_TOO_LONG)
				window_raise_too_long(head->window,
									  head->window->line + record.lines_through + block->lines);
			if (!window_widen_for_record(head->window, &head->size, &head->shape, record.end))
				return NULL;
			continue;
		}

		record.start = record.end;
		record.end += block->consumed;
		record.lines_before = record.lines_through + csv_record_line(head->splitter, 0);
		record.lines_through += block->lines;
		record.oddity = block->odd[0].oddity;
		record.count = block->odd[0].field_count;
		if (record.oddity != CSV_BLANK && record.oddity != CSV_ONLY_SEPARATORS)
			break;
		record.follows_gap = true;
	}

	copy_fields(head, &record);
	return memcpy(palloc(sizeof(HeadRecord)), &record, sizeof(HeadRecord));
}
