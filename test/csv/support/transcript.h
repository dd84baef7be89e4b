/*
 * transcript.h
 *		Splits a whole file as a reader would, and writes down everything that it learns.
 *
 * A record reads "line:field|field", then " !oddity@field" if it is odd, and ends in a semicolon.
 * A quoted field is in angle brackets and an absent one is a tilde.  Stops are in parentheses.
 */
#ifndef TEST_TRANSCRIPT_H
#define TEST_TRANSCRIPT_H

#include "support/text.h"

typedef struct SplitPlan
{
	CsvSimd simd;
	size_t first_block; /* bytes; 0 for the whole file */
	size_t later_blocks;
	int record_limit;
	size_t start_limit; /* 0: none */
	bool is_backwards;  /* fetch the last field first */
	bool has_raw_text;  /* add each record's raw text, and the first invalid byte */
} SplitPlan;

extern Text transcribe(CsvShape shape, const char *file, size_t len, SplitPlan plan);

/* The scalar splitter's transcript, valid until the next call.  Aborts if a kernel's differs. */
extern const char *split_string(CsvShape shape, const char *file);

/* Prints the case and returns false unless the plan gives what one scalar split does. */
extern bool agrees_with_scalar(CsvShape shape, const char *file, size_t len, SplitPlan plan);

/* From this one up to CSV_SIMD_OFF, each is a different kernel. */
extern CsvSimd first_kernel(void);

#endif
