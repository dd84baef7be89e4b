/*
 * regex_match.h
 *		One regular expression for many texts: whether it occurs, or how far it matches from one place.
 */
#ifndef QUERY_REGEX_MATCH_H
#define QUERY_REGEX_MATCH_H

#include "values/vector.h"

typedef struct RegexMatcher RegexMatcher;

/* The server has the expression compiled already, and for so few rows that is quicker. */
#define ROWS_BEFORE_COMPILING 200

/* Allocates in the current context, now and later.  A bad expression fails for the first row. */
extern RegexMatcher *regex_matcher_create(CsvField expression, bool ignore_case, Oid collation);

/* Keeps the rows that match, or unless wanted those that do not.  None may be NULL. */
extern void regex_select(RegexMatcher *matcher, bool wanted, const ValueVector *texts,
						 Selection *rows);

/*
 * For regex_longest, and as for the other in the current context.  NULL if the expression is bad, prefers
 * the shortest match, or is one that only the server can decide.  Says how many groups capture.
 */
extern RegexMatcher *regex_matcher_anchored(CsvField expression, bool ignore_case, Oid collation,
											int *group_count);

#define REGEX_NO_MATCH (-1)
#define REGEX_UNDECIDED (-2) /* the server must be asked */

/*
 * The end of the longest match from one byte of the text up to another at most, or one of those two.
 * Constraints see the whole text.  Each byte takes a step from the budget.
 */
extern int regex_longest(RegexMatcher *matcher, CsvField text, int from, int limit, int *budget);

#endif
