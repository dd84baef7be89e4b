/*
 * sort_key.h
 *		One column of a sort: its values as words that never contradict its order, and in full.
 */
#ifndef QUERY_SORT_SORT_KEY_H
#define QUERY_SORT_SORT_KEY_H

#include "nodes/parsenodes.h"

#include "query/records/record.h"

typedef struct SortKey SortKey;

/* If not, as for text under a collation, all values have one word. */
extern bool sort_key_has_words(Oid base_type, Oid collation, const SortGroupClause *order);

extern SortKey *sort_key_create(Oid base_type, Oid collation, const SortGroupClause *order);

/*
 * Sets words[row]; the lesser word comes first.  Returns whether they are exact: values with equal
 * exact words are equal.  May leak memory.
 */
extern bool sort_key_words(const SortKey *key, const ValueVector *values, const Selection *rows,
						   uint64 *words);

/* Do values whose words are equal have more of them, as a text has for each eight bytes? */
extern bool sort_key_has_deep_words(const SortKey *key);

/* As sort_key_words, for one column of so many records, whose first "depth" words are passed over. */
extern bool sort_key_words_of_records(SortKey *key, const RecordLayout *layout, int column,
									  char *const *records, int count, int depth, uint64 *words);

/* Negative if the first record comes first. */
extern int sort_key_compare(SortKey *key, const RecordLayout *layout, int column, char *first,
							char *second);

#endif
