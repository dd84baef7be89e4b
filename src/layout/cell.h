/*
 * cell.h
 *		What a field looks like, whatever type a table may give it.
 */
#ifndef LAYOUT_CELL_H
#define LAYOUT_CELL_H

#include "layout/vocabulary.h"
#include "options/settings.h"

#define FIRST_YEAR 1700
#define LAST_YEAR 2100

/* Between the years that head two columns. */
#define MAX_YEAR_STEP 10

typedef enum CellKind
{
	CELL_EMPTY,
	CELL_MISSING, /* NA and its kin */
	CELL_WORDS,
	CELL_NUMBER, /* an amount or a percentage too */
	CELL_STAMP   /* any other value that no name looks like: a date, a time, a range, true */
} CellKind;

/* What the fields of a text column tend to share, and its name to lack. */
typedef enum CellTrait
{
	TRAIT_DIGIT,
	TRAIT_ADDRESS, /* an @ or a slash */
	TRAIT_SPACE,
	TRAIT_CAPITAL, /* at the start */
	TRAIT_SMALL_START,
	TRAIT_ALL_CAPITALS,
	TRAIT_JOINED, /* first_name, firstName */
	TRAIT_QUESTION,
	TRAIT_COUNT
} CellTrait;

typedef struct Cell
{
	const char *text; /* without padding; not NUL-terminated */
	int len;
	CellKind kind;
	uint32 hash;
	uint32 traits;          /* a bit for each CellTrait */
	double number;          /* if a comma groups digits */
	double comma_number;    /* if a point does */
	int digits;             /* of a number, from the first that is not 0 */
	bool has_fraction_mark; /* a point or a comma */
} Cell;

extern Cell cell_describe(const char *field, const ValueSettings *values);

static inline WordShare
cell_share(const Cell *cell, Vocabulary vocabulary)
{
	return vocabulary_share(vocabulary, cell->text, cell->len);
}

static inline bool
cell_has_trait(const Cell *cell, CellTrait trait)
{
	return cell->traits >> trait & 1;
}

static inline bool
cell_is_value(const Cell *cell)
{
	return cell->kind >= CELL_NUMBER;
}

static inline bool
cell_is_label(const Cell *cell)
{
	return cell->kind == CELL_WORDS && strchr(":=", cell->text[cell->len - 1]);
}

/* Has it a word with which columns are named? */
static inline bool
cell_is_name(const Cell *cell)
{
	return cell_share(cell, WORDS_OF_NAMES) != SHARE_NONE ||
		   cell_share(cell, WORDS_OF_THINGS) != SHARE_NONE;
}

static inline bool
cell_is_year(const Cell *cell)
{
	return cell->kind == CELL_NUMBER && cell->len == 4 && cell->number >= FIRST_YEAR &&
		   cell->number <= LAST_YEAR;
}

static inline bool
cells_equal(const Cell *one, const Cell *other)
{
	return one->hash == other->hash && one->len == other->len &&
		   memcmp(one->text, other->text, one->len) == 0;
}

#endif
