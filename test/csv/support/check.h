/*
 * check.h
 *		Declares tests and their assertions.  A test stops at its first failed one.
 */
#ifndef TEST_CHECK_H
#define TEST_CHECK_H

#include <stdbool.h>

#define lengthof(array) ((int) (sizeof(array) / sizeof((array)[0])))

#define TEST(name)                                                                                 \
	static void name(void);                                                                        \
	__attribute__((constructor)) static void register_##name(void)                                 \
	{                                                                                              \
		register_test(#name, name);                                                                \
	}                                                                                              \
	static void name(void)

#define CHECK(condition) ((condition) ? (void) 0 : fail_test(__FILE__, __LINE__, #condition))
#define CHECK_TEXT(actual, expected) check_text(__FILE__, __LINE__, actual, expected)

extern void register_test(const char *name, void (*run)(void));
extern _Noreturn void fail_test(const char *file, int line, const char *what);
extern void check_text(const char *file, int line, const char *actual, const char *expected);

/* A random test's number of rounds, scaled by TEST_PERCENT in the environment. */
extern int rounds(int usual);

#endif
