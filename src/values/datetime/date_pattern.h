/*
 * date_pattern.h
 *		Java's date patterns, as Spark applies them.
 */
#ifndef VALUES_DATETIME_DATE_PATTERN_H
#define VALUES_DATETIME_DATE_PATTERN_H

#include "values/conversion.h"
#include "values/datetime/date_names.h"

#define MAX_PATTERN_LENGTH 255
#define DEFAULT_CENTURY_START 2000

typedef enum StepKind
{
	STEP_TEXT,
	STEP_NUMBER,
	STEP_FRACTION,
	STEP_NAME,
	STEP_OFFSET,
	STEP_GMT_OFFSET,
	STEP_ZONE_ID,
	STEP_ZONE_NAME,
	STEP_OPTIONAL
} StepKind;

/* One run of a letter, one piece of text, or the start of a section in brackets. */
typedef struct PatternStep
{
	StepKind kind;
	char letter;
	int count; /* of the letter; the bytes of a text; the steps that a section holds */
	const char *text;
	Part part;
	NameSet names;
	HourClock clock;
	int min_digits;
	int max_digits;
	int reserved_digits; /* left for the numbers of fixed width that follow at once */
} PatternStep;

typedef struct DatePattern
{
	PatternStep *steps;
	int step_count;
	DateNames *names;
	bool java_spellings;
	bool matches_nothing; /* what Spark makes of most faulty patterns */
	bool has_digit_text;  /* so that whether it matches depends on more than a value's shape */
	bool ends_with_quoted_z;
	int century_start; /* the first year that yy can mean */
	Spelling order;    /* of a numeric day and month before the year, else SPELLING_UNSETTLED */
} DatePattern;

/* Fails, naming the option, on a faulty pattern, and without java_spellings on an evident slip. */
extern DatePattern *date_pattern_compile(const char *option, const char *pattern, DateNames *names,
										 bool java_spellings);

/* Does the pattern match the whole text?  Never throws. */
extern bool date_pattern_match(const DatePattern *pattern, TextCursor text, Moment *moment);

#endif
