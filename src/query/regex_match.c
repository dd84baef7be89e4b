/*
 * regex_match.c
 *		One regular expression for many texts: whether it occurs, or how far it matches from one place.
 *
 * The server's engine takes most of its time to set itself up for each text.  So its compiler's
 * automaton is exported, and made deterministic a step at a time, in a table that all rows share.
 * The server still decides a text that is not ASCII, and any expression that such an automaton only
 * approximates: one with a back reference or a lookaround.
 *
 * The automaton also reads the character before a match and the one after it, for constraints such as \y.
 * It searches by staying at its initial node, so to leave that out anchors it.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/bitmapset.h"
#include "regex/regexport.h"
#include "utils/builtins.h"

#include "compat.h"
#include "query/regex_match.h"

#define ASCII_COUNT 128
#define MAX_STATES 256

/* What follows a byte: one of these, or a state, as the place of its row in the table. */
enum
{
	NOT_YET_KNOWN,
	MATCHES,
	FAILS,
	ASK_SERVER,
	FIRST_STATE = 256
};

/* In a state's row, in place of a byte that no text has */
#define END_OF_TEXT 0

/* Arcs have the server's colors, which are classes of characters, or one of these. */
#define COLOR_BEGIN (-10)
#define COLOR_END (-11)

typedef struct Automaton
{
	regex_arc_t **arcs; /* by node, as are their counts */
	int *arc_counts;
	int initial;
	int final;
	int colors[ASCII_COUNT];
} Automaton;

struct RegexMatcher
{
	MemoryContext context;
	text *expression;
	bool ignore_case;
	bool is_anchored;
	Oid collation;
	int64 rows_asked; /* of the server */

	Automaton automaton;
	int start;        /* of a text; ASK_SERVER until there is a table */
	int before_start; /* of a match within a text */
	uint16 *table;
	Bitmapset *nodes[MAX_STATES];   /* of each state, from 1 on */
	bool is_past_match[MAX_STATES]; /* the byte that led to it came after one */
	int last_state;
};

RegexMatcher *
regex_matcher_create(CsvField expression, bool ignore_case, Oid collation)
{
	RegexMatcher *matcher = palloc(sizeof(RegexMatcher));

	*matcher = (RegexMatcher){.context = CurrentMemoryContext,
							  .expression =
								  cstring_to_text_with_len(expression.text, (int) expression.len),
							  .ignore_case = ignore_case,
							  .collation = collation,
							  .start = ASK_SERVER};
	return matcher;
}

static void
export_automaton(const regex_t *regex, Automaton *automaton)
{
	int count = pg_reg_getnumstates(regex);

	*automaton = (Automaton){palloc(count * sizeof(regex_arc_t *)), palloc(count * sizeof(int)),
							 pg_reg_getinitialstate(regex), pg_reg_getfinalstate(regex)};
	for (int node = 0; node < count; node++)
	{
		int arc_count = automaton->arc_counts[node] = pg_reg_getnumoutarcs(regex, node);
		regex_arc_t *arcs = automaton->arcs[node] = palloc(arc_count * sizeof(regex_arc_t));

		pg_reg_getoutarcs(regex, node, arcs, arc_count);
		for (regex_arc_t *arc = arcs; arc < arcs + arc_count; arc++)
			arc->co = pg_reg_colorisbegin(regex, arc->co) ? COLOR_BEGIN
					  : pg_reg_colorisend(regex, arc->co) ? COLOR_END
														  : arc->co;
	}

	/* A color's characters come in order, and those of no other color are white. */
	for (int color = COLOR_WHITE + 1; color < pg_reg_getnumcolors(regex); color++)
	{
		pg_wchar characters[ASCII_COUNT] = {0};

		pg_reg_getcharacters(regex, color, characters, ASCII_COUNT);
		for (int i = 0; i < ASCII_COUNT && characters[i] < ASCII_COUNT; i++)
			automaton->colors[characters[i]] = color;
	}
	automaton->colors[END_OF_TEXT] = COLOR_END;
}

static int
state_of(RegexMatcher *matcher, const Bitmapset *nodes)
{
	MemoryContext caller;

	for (int state = 1; state <= matcher->last_state; state++)
		if (bms_equal(matcher->nodes[state], nodes))
			return state * FIRST_STATE;
	if (matcher->last_state == MAX_STATES - 1)
		return ASK_SERVER;

	caller = MemoryContextSwitchTo(matcher->context);
	matcher->nodes[++matcher->last_state] = bms_copy(nodes);
	matcher->is_past_match[matcher->last_state] = bms_is_member(matcher->automaton.final, nodes);
	MemoryContextSwitchTo(caller);
	return matcher->last_state * FIRST_STATE;
}

/* Where the automaton is after a color, if it was at these nodes. */
static int
follow(RegexMatcher *matcher, const Bitmapset *nodes, int color)
{
	const Automaton *automaton = &matcher->automaton;
	Bitmapset *reached = NULL;

	CHECK_FOR_INTERRUPTS();
	for (int node = -1; (node = bms_next_member(nodes, node)) >= 0;)
		for (int i = 0; i < automaton->arc_counts[node]; i++)
		{
			regex_arc_t arc = automaton->arcs[node][i];

			if (arc.co == color || (arc.co == COLOR_RAINBOW && color >= COLOR_WHITE))
				reached = bms_add_member(reached, arc.to);
		}
	if (matcher->is_anchored)
		reached = bms_del_member(reached, automaton->initial);
	else if (bms_is_member(automaton->final, reached))
		return MATCHES;
	else if (color == COLOR_END)
		return FAILS;
	return bms_is_empty(reached) ? FAILS : state_of(matcher, reached);
}

/* Makes the table if it can, and then returns the number of groups that capture; otherwise -1. */
static int
compile(RegexMatcher *matcher)
{
	MemoryContext caller = MemoryContextSwitchTo(matcher->context);
	int length = (int) VARSIZE_ANY_EXHDR(matcher->expression);
	pg_wchar *wide = palloc((length + 1) * sizeof(pg_wchar));
	int flags = REG_ADVANCED | REG_NOSUB | (matcher->ignore_case ? REG_ICASE : 0);
	long refused = REG_UBACKREF | REG_ULOOKAROUND | (matcher->is_anchored ? REG_USHORTEST : 0);
	int group_count = -1;
	regex_t regex;

	length = pg_mb2wchar_with_len(VARDATA_ANY(matcher->expression), wide, length);
	if (pg_regcomp(&regex, wide, length, flags, matcher->collation) == REG_OKAY)
	{
		if (!(regex.re_info & refused))
		{
			export_automaton(&regex, &matcher->automaton);
			group_count = (int) regex.re_nsub;
		}
		pg_regfree(&regex);
	}
	if (group_count >= 0)
	{
		Bitmapset *initial = bms_make_singleton(matcher->automaton.initial);

		matcher->table = palloc0((Size) MAX_STATES * FIRST_STATE * sizeof(uint16));
		matcher->before_start = state_of(matcher, initial);
		matcher->start = follow(matcher, initial, COLOR_BEGIN);
	}
	MemoryContextSwitchTo(caller);
	return group_count;
}

RegexMatcher *
regex_matcher_anchored(CsvField expression, bool ignore_case, Oid collation, int *group_count)
{
	RegexMatcher *matcher = regex_matcher_create(expression, ignore_case, collation);

	matcher->is_anchored = true;
	*group_count = compile(matcher);
	return *group_count >= 0 ? matcher : NULL;
}

static pg_noinline int
learn_step(RegexMatcher *matcher, int state, uint8 byte)
{
	return matcher->table[state + byte] = byte >= ASCII_COUNT
											  ? ASK_SERVER
											  : follow(matcher, matcher->nodes[state / FIRST_STATE],
													   matcher->automaton.colors[byte]);
}

static inline int
take_step(RegexMatcher *matcher, const uint16 *table, int state, uint8 byte)
{
	int next = table[state + byte];

	return likely(next != NOT_YET_KNOWN) ? next : learn_step(matcher, state, byte);
}

void
regex_select(RegexMatcher *matcher, bool wanted, const ValueVector *texts, Selection *rows)
{
	int kept = 0;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		CsvField text = texts->texts[row];
		const uint16 *table = matcher->table;
		int state = matcher->start;
		bool matches;

		for (uint32 at = 0; at < text.len && state >= FIRST_STATE; at++)
			state = take_step(matcher, table, state, text.text[at]);
		if (state >= FIRST_STATE)
			state = take_step(matcher, table, state, END_OF_TEXT);
		matches = state == MATCHES;
		if (unlikely(state == ASK_SERVER))
		{
			matches = DatumGetBool(DirectFunctionCall2Coll(
				matcher->ignore_case ? texticregexeq : textregexeq, matcher->collation,
				vector_datum(texts, row), PointerGetDatum(matcher->expression)));
			if (++matcher->rows_asked == ROWS_BEFORE_COMPILING)
				compile(matcher);
		}
		rows->rows[kept] = row;
		kept += matches == wanted;
	}
	rows->count = kept;
}

int
regex_longest(RegexMatcher *matcher, CsvField text, int from, int limit, int *budget)
{
	const uint16 *table = matcher->table;
	int state = from == 0 ? matcher->start
						  : take_step(matcher, table, matcher->before_start, text.text[from - 1]);
	int end = REGEX_NO_MATCH;
	int at = from;

	for (; at <= limit && state >= FIRST_STATE; at++)
	{
		state = take_step(matcher, table, state, at < (int) text.len ? text.text[at] : END_OF_TEXT);
		end = matcher->is_past_match[state / FIRST_STATE] ? at : end;
	}
	*budget -= at - from;
	return state == ASK_SERVER || *budget < 0 ? REGEX_UNDECIDED : end;
}
