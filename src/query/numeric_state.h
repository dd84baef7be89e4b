/*
 * numeric_state.h
 *		The serialised transition states of sum and avg over bigint and numeric.
 */
#ifndef QUERY_NUMERIC_STATE_H
#define QUERY_NUMERIC_STATE_H

/* Each gives the bytea for count values, at least one, with this sum. */
extern Datum bigint_sum_state(int64 count, int128 sum);
extern Datum decimal_sum_state(int64 count, int128 sum, int scale);
extern Datum numeric_sum_state(int64 count, Datum sum);

#endif
