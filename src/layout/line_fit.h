/*
 * line_fit.h
 *		How one line fits the columns of a body: as a row, as their names, or as their units.
 */
#ifndef LAYOUT_LINE_FIT_H
#define LAYOUT_LINE_FIT_H

#include "layout/excerpt.h"

typedef enum LineRole
{
	ROLE_UNCLEAR,
	ROLE_ROW,
	ROLE_NAMES
} LineRole;

typedef struct LineFit
{
	LineRole role;
	int misfits;   /* cells that are not of the type of their column's values */
	int in_place;  /* values in columns of such values */
	int stamps;    /* the dates and times among those */
	int for_names; /* the evidence of the text columns, by shape, length and repetition */
	int for_row;
	int named; /* cells in text columns that are only words of names */
	int alike; /* those that nothing sets apart from their column's words */
	int units; /* misfits that look like units */
	bool has_numbers_as_names;
} LineFit;

extern LineFit line_fit(const ExcerptLine *line, const Body *body);

/* Names, shown by more than the look of text. */
static inline bool
fit_is_surely_names(LineFit fit)
{
	return fit.role == ROLE_NAMES && fit.misfits > 0;
}

static inline bool
fit_is_units(LineFit fit)
{
	return fit.units * 2 > fit.misfits;
}

/* Does it leave empty several columns that all rows fill, and have nothing where they have? */
extern bool line_is_foreign(const ExcerptLine *line, const Body *body);

/* Does a phrase start with a value of the first column, as a row that lost its separators does? */
extern bool line_starts_as_row(const ExcerptLine *line, const Body *body);

/* Has it no value, and the header's own word above a column of values? */
extern bool line_repeats_name(const ExcerptLine *line, const ExcerptLine *header, const Body *body);

/* Does it start with # and a space, and have no value, where rows start with one? */
extern bool line_is_remark(const ExcerptLine *line, const Body *body);

/* Is it a row that a # has put out of use, in a body whose rows mostly have none? */
extern bool line_is_commented_out(const ExcerptLine *line, const Body *body);

/*
 * For a line between the header and this body: ROLE_NAMES if it holds units or more names.  Less is
 * asked of one that follows another such line.
 */
extern LineRole line_fit_under_header(const ExcerptLine *line, const Body *body,
									  bool follows_labels);

#endif
