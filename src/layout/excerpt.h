/*
 * excerpt.h
 *		The lines of a file's head or tail, and the columns that the body of its table has.
 */
#ifndef LAYOUT_EXCERPT_H
#define LAYOUT_EXCERPT_H

#include "layout/cell.h"
#include "layout/head.h"

/* Enough lines to find a table below any titles, and enough to see what its columns hold. */
#define EXCERPT_MAX_LINES 1000
#define FEW_LINES 100

/* A record, which may be anything from a title to a row. */
typedef struct ExcerptLine
{
	const HeadRecord *record;
	Cell *cells; /* and an empty one after them, so that every line has a first */
	int values;  /* cells that are numbers or stamps */
	int words;
	bool is_rule; /* only dashes or the like, under all columns or some */
} ExcerptLine;

typedef struct Excerpt
{
	ExcerptLine *lines; /* without blank ones */
	int count;
	int remarks;      /* the first so many are the last lines of a block of # remarks */
	bool ends_file;   /* the last is the file's */
	bool gaps_matter; /* blank lines set things apart, as they do unless all lines have them */

	/* Of the body: the lines of the width that carries the most. */
	int width;
	int filled_width; /* without the columns at the end that are always empty */
	int usual_filled;
} Excerpt;

typedef struct BodyColumn
{
	int filled;
	int words;
	int numbers;
	int stamps;
	int fractions;
	int distinct;            /* among the words */
	int traits[TRAIT_COUNT]; /* the words that have each */
	int min_len;
	int max_len;
	double min;
	double max;
} BodyColumn;

/* Some lines that are taken to be rows, for others to be compared with. */
typedef struct Body
{
	const ExcerptLine **rows;
	int count;
	BodyColumn *columns; /* at least one, even where no line is sound */
	int width;
} Body;

/* Reads at most so many lines, from the end of the head's remarks. */
extern Excerpt *excerpt_read(Head *head, Mark sep, int max_lines);

/* The same, from another place. */
extern Excerpt *excerpt_read_after(Head *head, Mark sep, const HeadRecord *last, int max_lines);

/* The index of a record that was read from the same head; -1 if it lies beyond the excerpt. */
extern int excerpt_find(const Excerpt *excerpt, const HeadRecord *record);

/* Has the line the body's width, but for empty fields at the end? */
extern bool excerpt_fits(const Excerpt *excerpt, const ExcerptLine *line);

/* Is there a blank line above this one that sets it apart? */
extern bool excerpt_has_gap(const Excerpt *excerpt, int at);

/* The first lines that fit, from one index up to another, less copies of the line above them. */
extern Body *excerpt_body(const Excerpt *excerpt, int from, int to);

extern int body_value_columns(const Body *body);

/* An empty cell if the line is too short. */
extern const Cell *line_cell(const ExcerptLine *line, int field);

/* The mark with which other programs start a remark; else 0. */
extern char line_remark_mark(const ExcerptLine *line);

static inline bool
column_holds_values(const BodyColumn *column)
{
	return column->numbers + column->stamps >= Max(column->words, 1);
}

#endif
