/*
 * like.h
 *		LIKE and ILIKE with one pattern for many texts, where collation_finds_by_bytes holds.
 */
#ifndef QUERY_LIKE_H
#define QUERY_LIKE_H

#include "values/vector.h"

typedef struct LikePattern LikePattern;

/* Allocates in the current context. */
extern LikePattern *like_compile(CsvField text, bool ignore_case, Oid collation);

/* Keeps the rows that match, or unless wanted those that do not.  None may be NULL. */
extern void like_select(const LikePattern *pattern, bool wanted, const ValueVector *texts,
						Selection *rows);

#endif
