/*
 * replay.h
 *		Keeps an operator's rows for the runs in which its input is the same.
 */
#ifndef QUERY_REPLAY_H
#define QUERY_REPLAY_H

#include "query/keyed_rows.h"

/* The rows must depend on that input alone, and "kept" must have no keys. */
extern Source *replay_create(Source *rows, const Source *input, KeyedRows *kept);

#endif
