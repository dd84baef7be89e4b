/*
 * strict.c
 *		libcsv in strict mode, made to count fields in fixed memory.
 */
#include "csv/strict.h"

static int
is_never_space(unsigned char byte)
{
	return 0;
}

static void
count_field(void *text, size_t len, void *parser)
{
	((StrictParser *) parser)->fields++;
}

static void
end_record(int terminator, void *parser)
{
	((StrictParser *) parser)->has_ended = true;
}

void
csv_strict_start(StrictParser *parser, char sep, char quote, int (*is_terminator)(unsigned char))
{
	csv_init(&parser->libcsv, CSV_STRICT | CSV_REPALL_NL);
	csv_set_delim(&parser->libcsv, sep);
	csv_set_quote(&parser->libcsv, quote);
	csv_set_space_func(&parser->libcsv, is_never_space);
	csv_set_term_func(&parser->libcsv, is_terminator);
	parser->libcsv.entry_buf = parser->field_text;
	parser->libcsv.entry_size = sizeof(parser->field_text);
	parser->fields = 0;
	parser->has_ended = false;
}

size_t
csv_strict_feed(StrictParser *parser, const char *text, size_t len)
{
	size_t offset = 0;

	while (offset < len)
	{
		size_t slice = len - offset < STRICT_SLICE ? len - offset : STRICT_SLICE;
		size_t taken;

		/*
		 * Nobody reads the field that libcsv gathers.  Forgetting all but the last byte, which it
		 * may take back as a closing quote, keeps it from ever allocating.
		 */
		if (parser->libcsv.entry_pos > 1)
			parser->libcsv.entry_pos = 1;
		taken = csv_parse(&parser->libcsv, text + offset, slice, count_field, end_record, parser);
		offset += taken;
		if (taken < slice)
			break;
	}
	return offset;
}
