/*
 * transcoder.c
 *		Text in any encoding to UTF-8, through iconv.
 */
#include "postgres.h"

#include <iconv.h>

#include "miscadmin.h"

#include "stream/single_byte.h"
#include "stream/span.h"
#include "stream/transcoder.h"
#include "stream/utf16.h"

#define INPUT_SIZE 32768

/* Room for all of the input in any common encoding, since iconv is slow to stop part way. */
#define OUTPUT_SIZE (4 * INPUT_SIZE)

#define REPLACEMENT "\xEF\xBF\xBD"

#define EBCDIC_NEW_LINE 0x15
#define EBCDIC_LINE_FEED 0x25

struct Transcoder
{
	const Settings *settings;
	const FileEncoding *encoding;
	ByteSource source;
	void *source_arg;
	StreamFault *fault;
	iconv_t converter;
	ByteTable *byte_table; /* NULL unless the encoding has one */
	MemoryContextCallback on_reset;

	ByteSpan input;  /* not yet converted; may be the first part of a character */
	ByteSpan output; /* not yet given */
	bool is_ebcdic;
	bool input_ends;
	bool is_finished;
	char input_buffer[INPUT_SIZE];
	char output_buffer[OUTPUT_SIZE];
};

static void
close_converter(void *converter)
{
	iconv_close(converter);
}

/* Mainframes end lines with either byte, but iconv makes U+0085 of the first. */
static bool
has_ebcdic_line_ends(iconv_t converter)
{
	char ends[] = {EBCDIC_NEW_LINE, EBCDIC_LINE_FEED};
	char text[16] = "";
	ByteSpan input = {ends, sizeof(ends)};
	ByteSpan room = {text, sizeof(text) - 1};

	iconv(converter, &input.next, &input.len, &room.next, &room.len);
	iconv(converter, NULL, NULL, NULL, NULL);
	return strcmp(text, "\xC2\x85\n") == 0;
}

Transcoder *
transcoder_create(const Settings *settings, const FileEncoding *encoding, ByteSource source,
				  void *source_arg, StreamFault *fault)
{
	Transcoder *transcoder = palloc(sizeof(Transcoder));

	memset(transcoder, 0, offsetof(Transcoder, input_buffer));
	transcoder->settings = settings;
	transcoder->encoding = encoding;
	transcoder->source = source;
	transcoder->source_arg = source_arg;
	transcoder->fault = fault;
	transcoder->input.next = transcoder->input_buffer;
	transcoder->converter = iconv_open("UTF-8", encoding->iconv_name);
	if (transcoder->converter == (iconv_t) -1)
		ereport(ERROR, errcode(ERRCODE_SYSTEM_ERROR),
				errmsg("could not convert from encoding \"%s\": %m", encoding->name));
	transcoder->on_reset.func = close_converter;
	transcoder->on_reset.arg = transcoder->converter;
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &transcoder->on_reset);
	transcoder->is_ebcdic = has_ebcdic_line_ends(transcoder->converter);
	transcoder->byte_table = byte_table_create(transcoder->converter);
	return transcoder;
}

static void
refill_input(Transcoder *transcoder)
{
	ByteSpan *input = &transcoder->input;
	size_t room = INPUT_SIZE - input->len;

	memmove(transcoder->input_buffer, input->next, input->len);
	input->next = transcoder->input_buffer;

	size_t got = transcoder->source(transcoder->source_arg, input->next + input->len, room);

	input->len += got;
	transcoder->input_ends = got < room;

	/* No byte of a double-byte character is this low. */
	for (size_t i = 0; transcoder->is_ebcdic && i < input->len; i++)
	{
		if (input->next[i] == EBCDIC_NEW_LINE)
			input->next[i] = EBCDIC_LINE_FEED;
	}
}

/* Replaces the next len bytes of input, or makes them the stream's fault. */
static void
meet_invalid(Transcoder *transcoder, ByteSpan *room, size_t len)
{
	if (transcoder->settings->replace_invalid_bytes)
	{
		memcpy(room->next, REPLACEMENT, strlen(REPLACEMENT));
		span_advance(room, strlen(REPLACEMENT));
		span_advance(&transcoder->input, Min(len, transcoder->input.len));
		return;
	}
	transcoder->is_finished = true;

	/* Damage further on explains more, and must not be hidden. */
	if (transcoder->fault->sqlstate != 0)
		return;
	*transcoder->fault = (StreamFault){
		.sqlstate = ERRCODE_CHARACTER_NOT_IN_REPERTOIRE,
		.detail = psprintf("Byte 0x%02X does not start a valid character in encoding \"%s\".",
						   (unsigned char) transcoder->input.next[0], transcoder->encoding->name),
		.hint = psprintf("Set the option encoding to the one that the file was written in.%s",
						 settings_spark_advice(transcoder->settings))};
}

/* Converts as much input as there is, or as there is room for. */
static void
convert(Transcoder *transcoder, ByteSpan *room)
{
	const size_t reserve = 16; /* for a replacement, and for what iconv holds back */
	const char *name = transcoder->encoding->iconv_name;
	ByteSpan *input = &transcoder->input;

	/* What these leave, be it invalid or just the last few characters, is for iconv. */
	if (transcoder->byte_table != NULL)
		byte_table_convert_valid(transcoder->byte_table, input, room);
	else if (strcmp(name, "UTF-16LE") == 0 || strcmp(name, "UTF-16BE") == 0)
		utf16_convert_valid(input, strcmp(name, "UTF-16BE") == 0, room);
	while (input->len > 0 && !transcoder->is_finished)
	{
		if (iconv(transcoder->converter, &input->next, &input->len, &room->next, &room->len) !=
			(size_t) -1)
			break;
		if (errno == E2BIG || room->len < reserve || (errno == EINVAL && !transcoder->input_ends))
			return;
		if (errno == EINVAL && transcoder->fault->sqlstate != 0)
			input->len = 0; /* the source's fault cut this character */
		else
			meet_invalid(transcoder, room,
						 errno == EINVAL ? input->len : (size_t) transcoder->encoding->unit_size);
	}
	if (transcoder->input_ends && room->len >= reserve)
	{
		iconv(transcoder->converter, NULL, NULL, &room->next, &room->len);
		transcoder->is_finished = true;
	}
}

size_t
transcoder_read(Transcoder *transcoder, char *buffer, size_t size)
{
	ByteSpan *output = &transcoder->output;
	size_t done = 0;

	while (done < size && (output->len > 0 || !transcoder->is_finished))
	{
		if (output->len == 0)
		{
			ByteSpan room = {transcoder->output_buffer, OUTPUT_SIZE};

			CHECK_FOR_INTERRUPTS();
			if (!transcoder->input_ends && transcoder->input.len < INPUT_SIZE)
				refill_input(transcoder);
			convert(transcoder, &room);
			*output = (ByteSpan){transcoder->output_buffer, OUTPUT_SIZE - room.len};
		}

		size_t count = Min(output->len, size - done);

		memcpy(buffer + done, output->next, count);
		span_advance(output, count);
		done += count;
	}
	return done;
}
