/*
 * fuzz.h
 *		What a fuzz target defines, and what it may use.
 *
 * Each input runs in a subtransaction and a memory context of its own.  An error that it raises is
 * a fair answer to bad input, unless it is an internal one.
 */
#ifndef FUZZ_H
#define FUZZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/*
 * A copy with exactly so many readable bytes on either side, which lasts as long as the input.
 * AddressSanitizer sees a read beyond those, as it cannot in memory from palloc.
 */
extern char *fuzz_copy(const void *data, size_t size, size_t padding);

/* The same with a NUL at its end, and no padding. */
extern char *fuzz_string(const void *data, size_t size);

/* Reports the input to libFuzzer if an invariant is broken. */
static inline void
require(bool holds)
{
	if (!holds)
		abort();
}

#endif
