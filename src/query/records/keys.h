/*
 * keys.h
 *		Hashes and compares the keys of rows, by any hashable equality operator.
 *
 * The keys are the first columns, of a batch and of a record alike.  NULL is equal to NULL, so a
 * join must leave such rows out.
 */
#ifndef QUERY_RECORDS_KEYS_H
#define QUERY_RECORDS_KEYS_H

#include "query/records/record.h"

typedef struct Keys Keys;

/* The two sides differ only under an operator that takes two types. */
typedef enum KeySide
{
	KEYS_SOUGHT, /* the operators' left operands */
	KEYS_KEPT    /* their right operands, which records hold */
} KeySide;

/* There is a key for each operator; the lists of types may go on. */
extern Keys *keys_create(List *operators, List *collations, List *sought_types, List *kept_types);

/* Keys that are equal only if they are spelled alike, as 1.0 and 1.00 are not. */
extern Keys *keys_by_bytes(List *types);

extern int keys_count(const Keys *keys);

/* The rows none of whose keys is NULL: rows itself, or room, which may be the same. */
extern const Selection *rows_with_keys(const Keys *keys, const ValueVector *const *columns,
									   const Selection *rows, Selection *room);

/* Does hashing call no function that might fail, or show a value? */
extern bool keys_are_leakproof(const Keys *keys);

/*
 * Sets hashes[row].  Hash tables use the upper half and partitions the lower, so that the rows of a
 * partition still spread over a table.  Both of these may leak memory.
 */
extern void keys_hash(Keys *keys, KeySide side, const ValueVector *const *columns,
					  const Selection *rows, uint64 *hashes);

/* Moves from rows to others those whose keys differ from their records'. */
extern void keys_match(Keys *keys, const ValueVector *const *columns, const RecordLayout *layout,
					   char *const *records, Selection *rows, Selection *others);

#endif
