/*
 * regex_search.h
 *		Where a regular expression and its groups match, as the server would say.
 */
#ifndef QUERY_REGEX_SEARCH_H
#define QUERY_REGEX_SEARCH_H

#include "query/regex_match.h"

/* A replacement can name no more. */
#define MAX_REGEX_GROUPS 9

typedef struct RegexSearch RegexSearch;

/* From the whole match on.  A group that the expression lacks is empty. */
typedef struct RegexFinding
{
	int starts[MAX_REGEX_GROUPS + 1];
	int ends[MAX_REGEX_GROUPS + 1];
} RegexFinding;

/* In the current context, now and later.  NULL if it is of a form that is left to the server. */
extern RegexSearch *regex_search_create(CsvField expression, bool ignore_case, Oid collation,
										bool wants_groups);

extern bool regex_search_has_groups(const RegexSearch *search);

/*
 * Finds the first match from this byte on, and returns its end; the rest is as for regex_longest.  The
 * finding must start as zeros.
 */
extern int regex_search(RegexSearch *search, CsvField text, int from, int *budget,
						RegexFinding *finding);

#endif
