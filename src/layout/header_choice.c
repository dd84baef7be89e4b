/*
 * header_choice.c
 *		Reports a header whose place is unclear.
 */
#include "postgres.h"

#include "layout/header_choice.h"
#include "layout/messages.h"

void
header_raise_unclear_titles(const Head *head, const HeadRecord *header, const char *detail,
							const char *other_way)
{
	const Settings *settings = head->window->source->settings;
	int64 line = head_line_of(head, header);
	char *hint = option_hint(settings, "skipRows", psprintf("%lld", (long long) line - 1),
							 psprintf("if the lines above this one are titles%s", other_way));

	raise_file_fault(head->window->file, line, ERRCODE_BAD_COPY_FILE_FORMAT,
					 "unclear place of the header", detail, with_spark_advice(settings, hint));
}
