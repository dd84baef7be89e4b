/*
 * check.c
 *		Runs the tests whose names hold the first argument, or all of them.
 */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/check.h"
#include "support/generate.h"
#include "support/transcript.h"

#define MAX_TESTS 256

typedef struct Test
{
	const char *name;
	void (*run)(void);
} Test;

static Test tests[MAX_TESTS];
static int test_count;
static jmp_buf on_failure;

void
register_test(const char *name, void (*run)(void))
{
	if (test_count == MAX_TESTS)
		abort();
	tests[test_count++] = (Test){name, run};
}

void
fail_test(const char *file, int line, const char *what)
{
	printf("%s:%d: %s\n", file, line, what);
	longjmp(on_failure, 1);
}

void
check_text(const char *file, int line, const char *actual, const char *expected)
{
	if (strcmp(actual, expected) == 0)
		return;
	printf("expected: %s\n  actual: %s\n", expected, actual);
	fail_test(file, line, "the texts differ");
}

static int
number_from_environment(const char *name, int usual)
{
	const char *value = getenv(name);

	return value != NULL ? atoi(value) : usual;
}

int
rounds(int usual)
{
	return 1 + (int) ((int64_t) usual * number_from_environment("TEST_PERCENT", 100) / 100);
}

static bool
passes(const Test *test)
{
	seed_random(number_from_environment("TEST_SEED", 1));
	if (setjmp(on_failure) != 0)
	{
		printf("FAILED %s\n", test->name);
		return false;
	}
	test->run();
	return true;
}

int
main(int argc, char **argv)
{
	int counts[2] = {0};

	printf("kernels:");
	for (CsvSimd simd = first_kernel(); simd < CSV_SIMD_OFF; simd++)
		printf(" %s", csv_kernel_name(simd));
	printf("\n");

	for (int i = 0; i < test_count; i++)
	{
		if (argc < 2 || strstr(tests[i].name, argv[1]) != NULL)
			counts[passes(&tests[i])]++;
	}
	printf("%d passed, %d failed\n", counts[true], counts[false]);
	return counts[false] > 0 || counts[true] == 0;
}
