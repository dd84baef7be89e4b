/*
 * regex_search.c
 *		Where a regular expression and its groups match, as the server would say.
 *
 * The match is the longest of those that start first.  To find its groups, the expression is cut into
 * pieces: each group, and what stands between them.  As in the server, each piece in turn then takes
 * as much as it can while the others still match the rest.  That holds only if all of them are greedy.
 */
#include "postgres.h"

#include "query/regex_search.h"

#define MAX_PIECES (2 * MAX_REGEX_GROUPS + 1)

typedef struct RegexPiece
{
	RegexMatcher *matcher;
	int group; /* 0 between groups */
} RegexPiece;

struct RegexSearch
{
	bool ignore_case;
	Oid collation;
	RegexMatcher *whole;
	int group_count;
	RegexPiece pieces[MAX_PIECES];
	int piece_count; /* 0 unless groups are wanted */
};

static bool
starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Past one character, escape or bracket expression of a valid expression; NULL at an unusual one. */
static const char *
skip_atom(const char *at)
{
	if (*at == '\\')
		return at[1] == 'c' ? NULL : at + 2;
	if (*at++ != '[')
		return at;
	at += *at == '^';
	at += *at == ']';
	while (at != NULL && *at != ']')
	{
		if (starts_with(at, "[.") || starts_with(at, "[="))
			return NULL;
		if (starts_with(at, "[:"))
			at = strstr(at + 2, ":]") + 2;
		else
			at = *at == '\\' ? skip_atom(at) : at + 1;
	}
	return at != NULL ? at + 1 : NULL;
}

static bool
add_piece(RegexSearch *search, const char *start, const char *end, int group)
{
	RegexPiece *piece = &search->pieces[search->piece_count];
	int group_count;

	if (start == end)
		return true;
	search->piece_count++;
	piece->group = group;
	piece->matcher = regex_matcher_anchored((CsvField){start, end - start}, search->ignore_case,
											search->collation, &group_count);
	return piece->matcher != NULL && group_count == (group > 0);
}

/* False unless each group stands once in every match, and nothing changes how the rest is read. */
static bool
cut_into_pieces(RegexSearch *search, const char *at)
{
	const char *start = at;
	bool is_in_group = false;
	int groups = 0;
	int depth = 0;

	if (starts_with(at, "***"))
		return false;
	for (; at != NULL && *at != '\0'; at = skip_atom(at))
	{
		if ((strchr("*+?}", *at) != NULL && at[1] == '?') || (*at == '|' && depth == 0) ||
			(starts_with(at, "(?") && at[2] != ':'))
			return false;
		if (*at == '(' && depth++ == 0 && at[1] != '?')
		{
			if (!add_piece(search, start, at, 0))
				return false;
			start = at;
			is_in_group = true;
		}
		else if (*at == ')' && --depth == 0 && is_in_group)
		{
			if ((at[1] != '\0' && strchr("*+?{", at[1]) != NULL) ||
				!add_piece(search, start, at + 1, ++groups))
				return false;
			start = at + 1;
			is_in_group = false;
		}
	}
	return at != NULL && add_piece(search, start, at, 0);
}

RegexSearch *
regex_search_create(CsvField expression, bool ignore_case, Oid collation, bool wants_groups)
{
	RegexSearch *search = palloc(sizeof(RegexSearch));

	*search = (RegexSearch){.ignore_case = ignore_case, .collation = collation};
	search->whole =
		regex_matcher_anchored(expression, ignore_case, collation, &search->group_count);
	if (search->whole == NULL)
		return NULL;
	if (!wants_groups || search->group_count == 0)
		return search;
	return search->group_count <= MAX_REGEX_GROUPS &&
				   cut_into_pieces(search, pnstrdup(expression.text, expression.len))
			   ? search
			   : NULL;
}

bool
regex_search_has_groups(const RegexSearch *search)
{
	return search->piece_count > 0;
}

/* Shares the rest of the match among the pieces from this one on.  Returns the match's end if it can. */
static int
share_match(RegexSearch *search, int number, CsvField text, int from, int *budget,
			RegexFinding *finding)
{
	const RegexPiece *piece = &search->pieces[number];
	int match_end = finding->ends[0];

	for (int end = match_end; end >= from; end--)
	{
		int rest;

		end = regex_longest(piece->matcher, text, from, end, budget);
		if (end < 0)
			return end;
		if (piece->group > 0)
		{
			finding->starts[piece->group] = from;
			finding->ends[piece->group] = end;
		}
		if (number == search->piece_count - 1)
			return end == match_end ? end : REGEX_NO_MATCH;
		rest = share_match(search, number + 1, text, end, budget, finding);
		if (rest != REGEX_NO_MATCH)
			return rest;
	}
	return REGEX_NO_MATCH;
}

int
regex_search(RegexSearch *search, CsvField text, int from, int *budget, RegexFinding *finding)
{
	int end = REGEX_NO_MATCH;

	for (; end == REGEX_NO_MATCH && from <= (int) text.len; from++)
	{
		finding->starts[0] = from;
		finding->ends[0] = end = regex_longest(search->whole, text, from, (int) text.len, budget);
	}
	if (end < 0 || search->piece_count == 0)
		return end;
	return share_match(search, 0, text, finding->starts[0], budget, finding) < 0 ? REGEX_UNDECIDED
																				 : end;
}
