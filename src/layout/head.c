/*
 * head.c
 *		Reads single records from the start of a file.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"

#include "csv/recognize.h"
#include "layout/head.h"

/* The header may be among so many of the last remarks. */
#define LAST_REMARKS 4

/* A longer run of # lines is taken for data. */
#define MAX_REMARKS_SIZE ((size_t) 16 * 1024 * 1024)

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

bool
head_is_underline(const HeadRecord *record)
{
	int run = 0;
	bool has_rule = false;

	for (size_t i = 0; i < record->text.len; i++)
	{
		char byte = record->text.text[i];

		if (!strchr("-=_*+:#\" ", byte) && byte != record->sep.text[0])
			return false;
		run = strchr("-=_*", byte) ? run + 1 : 0;

		/* One dash or two are a way to write NULL, and so are a few stars. */
		has_rule |= run > (byte == '*' ? 5 : 2);
	}
	return has_rule && record->filled + (record->text.text[0] == '|') >= record->filled_width;
}

/* "# text", "##" and "#Fields: ..." are remarks, while #1 and #FF0000 are values. */
static bool
is_remark(const char *line, size_t len)
{
	size_t start = line[0] == '"';
	size_t at = start + 1;

	if (len <= start || line[start] != '#')
		return false;
	if (at == len || !isalnum((unsigned char) line[at]))
		return true;
	while (at < len && (isalpha((unsigned char) line[at]) || line[at] == '_' || line[at] == '-'))
		at++;
	return at > start + 1 && at < len && strchr(" :=", line[at]);
}

void
head_find_remarks(Head *head)
{
	const Dialect *dialect = &head->shape.dialect;
	HeadRecord last[LAST_REMARKS + 1] = {0};
	size_t at = 0;
	int64 lines = 0;

	for (;;)
	{
		CsvInput view = head_view(head);
		size_t len;

		/* The head is to hold as much below the remarks as it would without them. */
		if (at > 0 && view.len - at < HEAD_SIZE && at < MAX_REMARKS_SIZE &&
			window_widen(head->window, &head->size))
			continue;
		if (at == view.len || at >= MAX_REMARKS_SIZE)
			return;
		if (!strchr("#\"\r\n", view.text[at]) || dialect->comment.len > 0 ||
			(len = csv_next_line(dialect, view.text + at, view.len - at, view.ends_file)) == 0)
			break;
		lines++;
		if (is_remark(view.text + at, len))
		{
			memmove(last, last + 1, LAST_REMARKS * sizeof(HeadRecord));
			last[LAST_REMARKS] = (HeadRecord){.end = at + len, .lines_through = lines};
		}
		else if (csv_final_ending(dialect, view.text + at, len) < len)
			break;
		at += len;
		CHECK_FOR_INTERRUPTS();
	}
	head->before_last_remarks = last[0];
	head->remarks = last[LAST_REMARKS];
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
	if (!head->allows_bad_bytes)
		window_check_encoding(head->window, input.text, block);
	return block;
}

/* The first record may be very long, and is read once for each question about it. */
static void
copy_fields(Head *head, HeadRecord *record)
{
	CsvField text = csv_record_text(head->splitter, 0);

	if (head->last_copy.text == NULL || head->last_copy.len != text.len ||
		memcmp(head->last_copy.text, text.text, text.len) != 0)
		head->last_copy = (Mark){memcpy(palloc(text.len), text.text, text.len), text.len};
	record->text = head->last_copy;
	for (uint32 i = 1; i < text.len; i++)
		record->spaced += text.text[i] == ' ' && text.text[i - 1] == record->sep.text[0];
	record->fields = palloc((record->count + 1) * sizeof(char *));
	record->fields[record->count] = "";
	for (int i = 0; i < record->count; i++)
	{
		CsvField field = csv_fetch_field(head->splitter, i, 0);

		if (field.len > HEAD_SIZE)
			field.len = pg_encoding_mbcliplen(PG_UTF8, field.text, (int) field.len, HEAD_SIZE);
		record->fields[i] = pnstrdup(field.text, field.len);
		if (strspn(record->fields[i], " ") < field.len)
		{
			record->filled++;
			record->filled_width = i + 1;
		}
	}
}

/*
 * A remark is one line, whatever quotes it has.  Among spaces its mark would be a field, and so
 * would the word with which a web server's log announces its header.
 */
static const CsvBlock *
split_remark(Head *head, HeadRecord *record)
{
	Head in_lines = *head;
	const char *text = head_view(head).text;

	if (pg_strncasecmp(text + record->end, "#Fields: ", strlen("#Fields: ")) == 0)
		record->end += strlen("#Fields: ");
	while (record->merges_spaces && text[record->end] == '#')
		record->end++;
	in_lines.shape.dialect.lines = LINES_CUT_IN_QUOTES;
	return head_split(&in_lines, record->end, 1, &record->escape);
}

HeadRecord *
head_next_record(Head *head, Mark sep, const HeadRecord *after)
{
	HeadRecord record = {.sep = sep, .merges_spaces = head->merges_spaces && sep.text[0] == ' '};

	if (after != NULL)
	{
		record.end = after->end;
		record.lines_through = after->lines_through;
	}
	head->shape.dialect.sep = sep;
	head->shape.dialect.sep_runs = record.merges_spaces;
	head->shape.width = 0;

	for (;;)
	{
		const CsvBlock *block = record.end < head->remarks.end
									? split_remark(head, &record)
									: head_split(head, record.end, 1, &record.escape);

		CHECK_FOR_INTERRUPTS();
		if (block->record_count == 0)
		{
			if (after != NULL && after->end > head->remarks.end)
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
