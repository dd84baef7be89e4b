/*
 * regex_match.h
 *		~ and ~* with one regular expression for many texts.
 */
#ifndef QUERY_REGEX_MATCH_H
#define QUERY_REGEX_MATCH_H

#include "values/vector.h"

typedef struct RegexMatcher RegexMatcher;

/* Allocates in the current context, now and later.  A bad expression fails for the first row. */
extern RegexMatcher *regex_matcher_create(CsvField expression, bool ignore_case, Oid collation);

/* Keeps the rows that match, or unless wanted those that do not.  None may be NULL. */
extern void regex_select(RegexMatcher *matcher, bool wanted, const ValueVector *texts,
						 Selection *rows);

#endif
