/*
 * survey.h
 *		What a file's head and tail say of the lines that are not data, for inference and for hints.
 */
#ifndef LAYOUT_SURVEY_H
#define LAYOUT_SURVEY_H

#include "layout/layout.h"
#include "layout/line_fit.h"

/* Lines count from 1.  An empty file gives all zeros. */
typedef struct Survey
{
	int64 first_line;          /* of the header, or of the first row */
	LineRole role;             /* of that line */
	bool leans_to_names;       /* if that is unclear */
	int64 title_lines;         /* that are left out, and not by the option skipRows */
	bool titles_could_be_rows; /* for a table of text columns */
	int64 label_lines;         /* units and the like, under the header */
	int64 unread_lines;        /* those and any dashes below them */
	int64 header_lines;        /* of the header itself */
	int64 footer_line;         /* 0 in a long file, whose lines are not counted */
	int64 footer_lines;
	char *footer;           /* a pattern for the first of them; NULL if there are none */
	char *uncounted_footer; /* one that does not capture the number of rows */
	char *ending;           /* the text of those lines, or else of the last record */
	int min_fields;         /* of rows that leave out empty fields at their end; 0 if none do */
	int filled_width;       /* of the rows, which may fill fields that the header leaves unnamed */
	bool has_remarks;       /* among the rows */
	bool backslash_escapes;
} Survey;

/* Where a malformed record stands. */
typedef struct FaultyLine
{
	int64 number;
	int64 lines_to_end; /* with itself; 0 if the end is far */
	bool is_short;
} FaultyLine;

/*
 * Surveys a file that the window has just opened, and fails at any doubt but that of the role.  The
 * lines between its head and its tail are read only on request, and only if they are not too many.
 */
extern Survey survey_file(Window *window, CsvSplitter *splitter, bool reads_middle);

/* A copy whose texts are in the current memory context. */
extern Survey survey_copy(Survey survey);

/* A hint if the layout explains the record; else NULL.  The window has the file open. */
extern char *survey_advise(const Window *window, CsvSplitter *splitter, Mark sep, bool has_header,
						   FaultyLine line);

/* Cheap enough for every file: does its last record, unlike the one before, start as totals do? */
extern bool survey_may_end_in_totals(const Window *window, const Layout *layout, CsvField before,
									 CsvField last);

/* Fails if the file ends in a line of totals that the table would take as a row. */
extern void survey_refuse_totals(const Window *window, CsvSplitter *splitter, const Layout *layout,
								 const ExpectedColumns *expected);

#endif
