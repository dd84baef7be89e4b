/*
 * word_sort.h
 *		Sorts entries by one word each, without comparing most of them.
 */
#ifndef QUERY_SORT_WORD_SORT_H
#define QUERY_SORT_WORD_SORT_H

typedef struct SortEntry
{
	uint64 word;
	uint32 row;
} SortEntry;

/* Entries with equal words stay in their order.  There must be room for as many again. */
extern void sort_by_words(SortEntry *entries, uint32 count, SortEntry *room);

#endif
