/*
 * splitter.c
 *		Any text in any dialect splits alike on every kernel, wherever its blocks end.
 *
 * The input's first four bytes choose the dialect and the blocks.
 */
#include <stdlib.h>

#include "harness/fuzz.h"
#include "support/generate.h"
#include "support/transcript.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *file = (const char *) data + sizeof(uint32_t);
	uint32_t choices;
	CsvShape shape;
	SplitPlan plan = {0};

	if (size < sizeof(choices))
		return 0;
	size -= sizeof(choices);
	memcpy(&choices, data, sizeof(choices));
	seed_random(choices);
	shape = random_shape();
	finish_shape(&shape, file, size);

	plan.simd = random_below(CSV_SIMD_OFF + 1);
	plan.first_block = random_below(300);
	plan.later_blocks = one_in(2) ? 0 : 32 + random_below(300);
	plan.record_limit = one_in(8) ? 1 + random_below(20) : 0;
	plan.is_backwards = one_in(2);
	if (!agrees_with_scalar(shape, file, size, plan))
		abort();
	return 0;
}
