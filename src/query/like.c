/*
 * like.c
 *		LIKE and ILIKE with one pattern for many texts.
 *
 * The % signs cut a pattern into pieces, each of a fixed number of characters.  The first piece
 * must match at the text's start and the last at its end.  The others are searched for in turn, and
 * since the leftmost match of each leaves the most room for the rest, nothing is ever tried twice.
 * ILIKE is matched so on ASCII text; folding any other is left to the server.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "query/collations.h"
#include "query/like.h"
#include "query/text_words.h"
#include "values/text.h"

/* Stands for _ in a piece: no text holds a zero byte. */
#define ANY_CHARACTER '\0'

typedef struct Piece
{
	const char *bytes; /* padded */
	size_t len;
	size_t characters;
	size_t literal_len; /* the bytes before the first ANY_CHARACTER */
} Piece;

struct LikePattern
{
	Piece *pieces; /* one more than there are runs of % */
	int count;
	bool is_utf8;

	bool ignore_case;
	bool needs_server; /* for every text */
	Datum original;
	Oid collation;
};

typedef uint8 ByteVector __attribute__((vector_size(16)));

static inline bool
continues_character(const LikePattern *pattern, char byte)
{
	return pattern->is_utf8 && (byte & 0xC0) == 0x80;
}

static void
add_byte(const LikePattern *pattern, Piece *piece, char *room, char byte)
{
	*room = byte;
	if (piece->literal_len == piece->len && byte != ANY_CHARACTER)
		piece->literal_len++;
	piece->len++;
	piece->characters += !continues_character(pattern, byte);
}

/* room is padded, and at least as long as the text. */
static inline CsvField
fold_ascii(CsvField text, char *room)
{
	for (size_t done = 0; done < text.len; done += sizeof(ByteVector))
	{
		ByteVector bytes;

		memcpy(&bytes, text.text + done, sizeof(bytes));
		bytes |= (ByteVector) ((bytes >= 'A') & (bytes <= 'Z')) & ('a' - 'A');
		memcpy(room + done, &bytes, sizeof(bytes));
	}
	text.text = room;
	return text;
}

static void
cut_into_pieces(LikePattern *pattern, CsvField text)
{
	char *room = palloc0((Size) text.len + CSV_PADDING);
	Piece *piece;
	int capacity = 1;

	for (size_t i = 0; i < text.len; i++)
		capacity += text.text[i] == '%';
	piece = pattern->pieces = palloc0(capacity * sizeof(Piece));
	piece->bytes = room;

	for (size_t i = 0; i < text.len; i++)
	{
		char byte = text.text[i];

		if (byte == '%')
		{
			if (piece->len > 0 || piece == pattern->pieces)
				(++piece)->bytes = room;
		}
		else if (byte != '\\')
			add_byte(pattern, piece, room++, byte == '_' ? ANY_CHARACTER : byte);
		else if (++i < text.len)
			add_byte(pattern, piece, room++, text.text[i]);
		else
		{
			/* A lone backslash is an error, but only for some texts. */
			pattern->needs_server = true;
		}
	}
	pattern->count = (int) (piece - pattern->pieces) + 1;
}

LikePattern *
like_compile(CsvField text, bool ignore_case, Oid collation)
{
	LikePattern *pattern = palloc0(sizeof(LikePattern));

	pattern->is_utf8 = GetDatabaseEncoding() == PG_UTF8;
	pattern->ignore_case = ignore_case;
	pattern->original = PointerGetDatum(cstring_to_text_with_len(text.text, (int) text.len));
	pattern->collation = collation;
	if (ignore_case)
	{
		pattern->needs_server = !text_is_ascii(text) || !collation_has_ascii_cases(collation);
		text = fold_ascii(text, palloc((Size) text.len + CSV_PADDING));
	}
	cut_into_pieces(pattern, text);
	return pattern;
}

static inline bool
same_bytes(const char *left, const char *right, size_t len)
{
	return load_text_word(left, len) == load_text_word(right, len) &&
		   (len <= sizeof(uint64) || memcmp(left, right, len) == 0);
}

/* Where the piece ends if it matches at this place; otherwise NULL. */
static inline const char *
match_at(const LikePattern *pattern, const Piece *piece, const char *at, const char *end)
{
	if ((size_t) (end - at) < piece->len || !same_bytes(at, piece->bytes, piece->literal_len))
		return NULL;

	at += piece->literal_len;
	for (size_t i = piece->literal_len; i < piece->len; i++)
	{
		if (at == end || (piece->bytes[i] != ANY_CHARACTER && piece->bytes[i] != *at))
			return NULL;
		at++;
		while (piece->bytes[i] == ANY_CHARACTER && at < end && continues_character(pattern, *at))
			at++;
	}
	return at;
}

/* Where the piece must start to end with the text; NULL if the text is too short. */
static inline const char *
start_of_suffix(const LikePattern *pattern, const Piece *piece, const char *start, const char *end)
{
	size_t characters = 0;

	if (piece->literal_len == piece->len)
		return (size_t) (end - start) >= piece->len ? end - piece->len : NULL;
	while (characters < piece->characters && end > start)
		characters += !continues_character(pattern, *--end);
	return characters == piece->characters ? end : NULL;
}

/* A bit for each byte of a comparison's result, the first byte's lowest. */
static inline uint32
bits_of(ByteVector matches)
{
	uint64 words[2];

	memcpy(words, &matches, sizeof(words));
	for (int i = 0; i < 2; i++)
		words[i] = (pg_ntoh64(words[i]) & UINT64CONST(0x0102040810204080)) *
					   UINT64CONST(0x0101010101010101) >>
				   56;
	return words[0] | words[1] << 8;
}

/* The places that have the first and the last byte of the piece's literal start. */
static inline ByteVector
find_candidates(const char *at, uint8 first_byte, uint8 last_byte, size_t last)
{
	ByteVector firsts;
	ByteVector lasts;

	memcpy(&firsts, at, sizeof(firsts));
	memcpy(&lasts, at + last, sizeof(lasts));
	return (ByteVector) ((firsts == first_byte) & (lasts == last_byte));
}

/* Looks at 32 places at a time.  Reading past the text's end is safe, as it is padded. */
static inline const char *
find_by_literal(const LikePattern *pattern, const Piece *piece, const char *at, const char *end)
{
	size_t last = piece->literal_len - 1;
	uint8 first_byte = piece->bytes[0];
	uint8 last_byte = piece->bytes[last];

	for (; end - at >= (ptrdiff_t) piece->len; at += 2 * sizeof(ByteVector))
	{
		ByteVector low = find_candidates(at, first_byte, last_byte, last);
		ByteVector high = find_candidates(at + sizeof(ByteVector), first_byte, last_byte, last);
		ByteVector either = low | high;
		uint64 words[2];

		memcpy(words, &either, sizeof(words));
		if (likely((words[0] | words[1]) == 0))
			continue;

		CHECK_FOR_INTERRUPTS();
		for (uint32 bits = bits_of(low) | bits_of(high) << sizeof(ByteVector); bits != 0;
			 bits &= bits - 1)
		{
			const char *after =
				match_at(pattern, piece, Min(at + pg_rightmost_one_pos32(bits), end), end);

			if (after != NULL)
				return after;
		}
	}
	return NULL;
}

/* Where the piece's leftmost match ends; NULL if there is none. */
static inline const char *
find_piece(const LikePattern *pattern, const Piece *piece, const char *at, const char *end)
{
	if (piece->literal_len > 0)
		return find_by_literal(pattern, piece, at, end);

	for (; at < end; at++)
	{
		const char *after =
			continues_character(pattern, *at) ? NULL : match_at(pattern, piece, at, end);

		if (after != NULL)
			return after;
		CHECK_FOR_INTERRUPTS();
	}
	return NULL;
}

static inline bool
like_matches(const LikePattern *pattern, CsvField text)
{
	const Piece *first = pattern->pieces;
	const Piece *last = first + pattern->count - 1;
	const char *at = text.text;
	const char *end = at + text.len;

	if (first->len > 0 && (at = match_at(pattern, first, at, end)) == NULL)
		return false;
	if (first == last)
		return at == end;
	if (last->len > 0)
	{
		const char *suffix = start_of_suffix(pattern, last, at, end);

		if (suffix == NULL || match_at(pattern, last, suffix, end) == NULL)
			return false;
		end = suffix;
	}
	for (const Piece *piece = first + 1; piece < last && at != NULL; piece++)
		at = find_piece(pattern, piece, at, end);
	return at != NULL;
}

static pg_noinline bool
server_matches(const LikePattern *pattern, const ValueVector *texts, int row)
{
	return DatumGetBool(DirectFunctionCall2Coll(pattern->ignore_case ? texticlike : textlike,
												pattern->collation, vector_datum(texts, row),
												pattern->original));
}

static char *
make_folding_room(const ValueVector *texts, const Selection *rows)
{
	Size longest = 0;

	for (int i = 0; i < rows->count; i++)
		longest = Max(longest, texts->texts[rows->rows[i]].len);
	return palloc0(longest + CSV_PADDING);
}

/* Drops most of the short texts that lack the piece, in a loop that is small and does not branch. */
static void
drop_texts_without(const Piece *piece, const CsvField *texts, Selection *rows)
{
	const size_t last = piece->literal_len - 1;
	const uint8 first_byte = piece->bytes[0];
	const uint8 last_byte = piece->bytes[last];
	size_t kept = 0;

	for (size_t i = 0, count = rows->count; i < count; i++)
	{
		uint16 row = rows->rows[i];
		CsvField text = texts[row];
		TextHead either = (TextHead) (find_candidates(text.text, first_byte, last_byte, last) |
									  find_candidates(text.text + sizeof(ByteVector), first_byte,
													  last_byte, last));

		rows->rows[kept] = row;
		kept += (either[0] | either[1] | (text.len > 2 * sizeof(ByteVector) + last)) != 0;
	}
	rows->count = (int) kept;
}

/* That loop reads so far past the start of any text, and must stay within the padding. */
static bool
can_drop_texts_early(const LikePattern *pattern)
{
	return pattern->count > 2 && !pattern->ignore_case && !pattern->needs_server &&
		   pattern->pieces[1].literal_len > 0 &&
		   pattern->pieces[1].literal_len + 2 * sizeof(ByteVector) <= CSV_PADDING;
}

void
like_select(const LikePattern *pattern, bool wanted, const ValueVector *texts, Selection *rows)
{
	char *room = pattern->ignore_case ? make_folding_room(texts, rows) : NULL;
	int kept = 0;

	if (wanted && can_drop_texts_early(pattern))
		drop_texts_without(&pattern->pieces[1], texts->texts, rows);
	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		CsvField text = texts->texts[row];
		bool matches;

		if (pattern->needs_server || (room != NULL && !text_is_ascii(text)))
			matches = server_matches(pattern, texts, row);
		else
			matches = like_matches(pattern, room != NULL ? fold_ascii(text, room) : text);
		rows->rows[kept] = row;
		kept += matches == wanted;
	}
	rows->count = kept;
}
