/*
 * collations.h
 *		What kernels may assume of a collation.  Neither holds for InvalidOid.
 */
#ifndef QUERY_COLLATIONS_H
#define QUERY_COLLATIONS_H

/* Is one text found in another just where its bytes are? */
extern bool collation_finds_by_bytes(Oid collation);

/* Is each ASCII letter's other case the usual one?  Not so in Turkish, where the small I has no dot. */
extern bool collation_has_ascii_cases(Oid collation);

#endif
