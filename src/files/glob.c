/*
 * glob.c
 *		Hadoop's globs.  Braces are expanded first, since they may hold slashes; what is left is
 *		matched one segment at a time.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"

#include "files/glob.h"

#define MAX_BRACE_DEPTH 32
#define MAX_EXPANSION_BYTES (8 * 1024 * 1024)

typedef struct Expansion
{
	const char *next;
	bool only_lists;
	int64 bytes_left;
	const char *problem;
} Expansion;

/* Takes a UTF-8 character, or else one byte, since a name can be any bytes. */
static pg_wchar
take_character(const char **text)
{
	const unsigned char *start = (const unsigned char *) *text;
	int len = IS_HIGHBIT_SET(*start) ? pg_utf_mblen(start) : 1;

	if (len > 1 && strnlen(*text, len) == (size_t) len && pg_utf8_islegal(start, len))
	{
		*text += len;
		return utf8_to_unicode(start);
	}
	(*text)++;
	return *start;
}

static pg_wchar
take_escaped_character(const char **glob)
{
	if (**glob == '\\' && (*glob)[1] != '\0')
		(*glob)++;
	return take_character(glob);
}

/* Takes the set that starts at a bracket.  NULL if it is unclosed or a range is reversed. */
static const char *
take_set(const char *glob, pg_wchar character, bool *matches)
{
	bool negated = *++glob == '^' || *glob == '!';

	glob += negated;
	*matches = negated;
	do
	{
		if (*glob == '\0' || *glob == '/')
			return NULL;

		pg_wchar low = take_escaped_character(&glob);
		pg_wchar high = low;

		if (glob[0] == '-' && glob[1] != ']' && glob[1] != '\0')
		{
			glob++;
			high = take_escaped_character(&glob);
		}
		if (low > high)
			return NULL;
		if (character >= low && character <= high)
			*matches = !negated;
	} while (*glob != ']');
	return glob + 1;
}

/* Takes one element other than a star.  Returns NULL unless it matches the character. */
static const char *
take_match(const char *glob, pg_wchar character)
{
	bool matches = true;

	if (*glob == '\0')
		return NULL;
	if (*glob == '?')
		glob++;
	else if (*glob == '[')
		glob = take_set(glob, character, &matches);
	else
		matches = take_escaped_character(&glob) == character;
	return matches ? glob : NULL;
}

bool
glob_matches(const char *glob, const char *name)
{
	/* Only the latest star is ever given more: whatever an earlier one could take, it can too. */
	const char *after_star = NULL;
	const char *star_end = NULL;

	while (*name != '\0')
	{
		if (*glob == '*')
		{
			after_star = ++glob;
			star_end = name;
		}
		else if ((glob = take_match(glob, take_character(&name))) == NULL)
		{
			if (after_star == NULL)
				return false;
			take_character(&star_end);
			name = star_end;
			glob = after_star;
		}
	}
	return glob[strspn(glob, "*")] == '\0';
}

/* Takes text up to the next brace, or comma between braces. */
static char *
take_plain(Expansion *expansion, bool in_braces)
{
	const char *start = expansion->next;
	const char *next = start;
	bool matches;

	while (*next != '\0' && *next != '{' && !(in_braces && (*next == ',' || *next == '}')))
	{
		if (expansion->only_lists || (*next != '[' && *next != '\\'))
			next++;
		else if (*next == '[')
		{
			if ((next = take_set(next, 0, &matches)) != NULL)
				continue;
			expansion->problem = "A \"[\" is not closed, or holds a range that runs backwards.";
			return NULL;
		}
		else if (next[1] != '\0')
			next += 2;
		else
		{
			expansion->problem = "It ends with a backslash.";
			return NULL;
		}
	}
	expansion->next = next;
	return pnstrdup(start, next - start);
}

static List *
refuse_size(Expansion *expansion)
{
	expansion->problem = "Its braces stand for more than " CppAsString2(
		MAX_GLOB_ALTERNATIVES) " paths, or for too much text.";
	return NIL;
}

/* Each of the heads followed by each of the tails. */
static List *
combine(Expansion *expansion, List *heads, List *tails)
{
	List *combined = NIL;
	ListCell *head;
	ListCell *tail;

	if ((int64) list_length(heads) * list_length(tails) > MAX_GLOB_ALTERNATIVES)
		return refuse_size(expansion);
	foreach (head, heads)
	{
		foreach (tail, tails)
		{
			char *text = psprintf("%s%s", (char *) lfirst(head), (char *) lfirst(tail));

			/* Short strings take more room than their length. */
			if ((expansion->bytes_left -= Max(strlen(text), 64)) < 0)
				return refuse_size(expansion);
			combined = lappend(combined, text);
		}
	}
	return combined;
}

static List *expand_sequence(Expansion *expansion, int depth);

static List *
expand_braces(Expansion *expansion, int depth)
{
	List *choices = NIL;

	if (depth > MAX_BRACE_DEPTH)
	{
		expansion->problem = "Its braces nest more than " CppAsString2(MAX_BRACE_DEPTH) " deep.";
		return NIL;
	}
	do
	{
		expansion->next++;
		choices = list_concat(choices, expand_sequence(expansion, depth));
	} while (expansion->problem == NULL && *expansion->next == ',');

	if (expansion->problem == NULL && *expansion->next++ != '}')
		expansion->problem = "A \"{\" is not closed.";
	return expansion->problem == NULL ? choices : NIL;
}

static List *
expand_sequence(Expansion *expansion, int depth)
{
	char *plain = take_plain(expansion, depth > 0);
	List *results = plain == NULL ? NIL : list_make1(plain);

	while (results != NIL && *expansion->next == '{')
	{
		List *choices = expand_braces(expansion, depth + 1);

		CHECK_FOR_INTERRUPTS();
		if (choices == NIL || (plain = take_plain(expansion, depth > 0)) == NULL)
			return NIL;
		results = combine(expansion, results, combine(expansion, choices, list_make1(plain)));
	}
	return results;
}

List *
glob_expand(const char *glob, bool only_lists, const char **problem)
{
	Expansion expansion = {glob, only_lists, MAX_EXPANSION_BYTES, NULL};
	List *results = NIL;

	if (strlen(glob) > MAX_GLOB_LENGTH)
		expansion.problem = "It is longer than " CppAsString2(MAX_GLOB_LENGTH) " bytes.";
	else
		results = expand_sequence(&expansion, 0);
	*problem = expansion.problem;
	return results;
}

char *
glob_literal_prefix(const char *glob, bool *has_wildcard)
{
	char *prefix = palloc(strlen(glob) + 1);
	char *end = prefix;

	while (*glob != '\0' && strchr("*?[", *glob) == NULL)
	{
		if (*glob == '\\' && glob[1] != '\0')
			glob++;
		*end++ = *glob++;
	}
	*end = '\0';
	*has_wildcard = *glob != '\0';
	return prefix;
}

char *
glob_escape(const char *text, const char *characters)
{
	char *escaped = palloc(2 * strlen(text) + 1);
	char *end = escaped;

	for (; *text != '\0'; text++)
	{
		if (strchr(characters, *text) != NULL)
			*end++ = '\\';
		*end++ = *text;
	}
	*end = '\0';
	return escaped;
}
