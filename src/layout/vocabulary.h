/*
 * vocabulary.h
 *		The words that people use for names, units, totals and footers.
 */
#ifndef LAYOUT_VOCABULARY_H
#define LAYOUT_VOCABULARY_H

typedef enum Vocabulary
{
	WORDS_OF_DATES,
	WORDS_OF_CLOCKS,
	WORDS_OF_NAMES,
	WORDS_OF_THINGS, /* names that are often values too */
	WORDS_OF_UNITS,
	WORDS_OF_TOTALS,
	WORDS_OF_AVERAGES,
	WORDS_OF_SUMMARIES, /* other figures about all the rows */
	WORDS_OF_BALANCES,
	WORDS_OF_FOOTERS,
	WORDS_OF_COUNTS
} Vocabulary;

/* "Grand Total" is only words of totals, while "Total Recall" has some. */
typedef enum WordShare
{
	SHARE_NONE,
	SHARE_SOME,
	SHARE_ALL
} WordShare;

/* Words are runs of letters, in any case, and unitPrice is two. */
extern WordShare vocabulary_share(Vocabulary vocabulary, const char *text, int len);

/* Counts the text's words that are in the vocabulary, and those that are not. */
extern int vocabulary_count(Vocabulary vocabulary, const char *text, int len, int *others);

#endif
