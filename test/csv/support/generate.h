/*
 * generate.h
 *		Seeded shapes and files.
 */
#ifndef TEST_GENERATE_H
#define TEST_GENERATE_H

#include "support/text.h"

extern void seed_random(uint64_t seed);
extern int random_below(int bound);

static inline bool
one_in(int odds)
{
	return random_below(odds) == 0;
}

#define PICK(...)                                                                                  \
	((const char *const[]){                                                                        \
		__VA_ARGS__}[random_below(sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))])

/* Comma-separated files under each set of defaults. */
extern CsvShape safe_shape(int width);
extern CsvShape spark_shape(int width);

/* Any mix of options.  Its first_ending is left to finish_shape. */
extern CsvShape random_shape(void);
extern void finish_shape(CsvShape *shape, const char *file, size_t len);

/* How a writer spells a table. */
typedef struct Style
{
	Mark sep;
	Mark quote;
	Mark escape;
	Mark ending;
	bool quotes_all;
} Style;

/* Pieces of syntax and of text, in several scripts. */
extern void random_value(Text *value, bool has_line_breaks);
extern void write_value(Text *file, const Style *style, const Text *value);

/* Writes a record of random values.  Adds their transcript, without the line, to expected. */
extern void write_record(Text *file, const Style *style, int width, bool has_line_breaks,
						 Text *expected);

/* Mostly records that suit the shape, with every kind of damage and filler among them. */
extern Text dirty_file(const CsvShape *shape, int records);

#endif
