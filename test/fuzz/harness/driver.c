/*
 * driver.c
 *		An SQL function that hands its backend to libFuzzer, and never returns.
 */
#include "postgres.h"

#include <signal.h>

#include "access/xact.h"
#include "fmgr.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/resowner.h"

#include "fuzz.h"

#define MAX_ARGUMENTS 32

PG_MODULE_MAGIC;
PG_FUNCTION_INFO_V1(fuzz);

extern int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*run)(const uint8_t *, size_t));

static MemoryContext input_context;

char *
fuzz_copy(const void *data, size_t size, size_t padding)
{
	MemoryContextCallback *release = MemoryContextAlloc(input_context, sizeof(*release));
	char *block = malloc(size + 2 * padding);

	*release = (MemoryContextCallback){.func = free, .arg = block};
	MemoryContextRegisterResetCallback(input_context, release);

	/* Digits, since they would most easily pass for part of a value. */
	memset(block, '7', size + 2 * padding);
	return memcpy(block + padding, data, size);
}

char *
fuzz_string(const void *data, size_t size)
{
	char *string = pnstrdup(data, size);

	return fuzz_copy(string, strlen(string) + 1, 0);
}

static int
run_input(const uint8_t *data, size_t size)
{
	MemoryContext outer_context = CurrentMemoryContext;
	ResourceOwner outer_owner = CurrentResourceOwner;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(input_context);
	PG_TRY();
	{
		LLVMFuzzerTestOneInput(data, size);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(input_context);
		if (geterrcode() == ERRCODE_INTERNAL_ERROR)
		{
			EmitErrorReport();
			abort();
		}
		FlushErrorState();
	}
	PG_END_TRY();
	RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(outer_context);
	CurrentResourceOwner = outer_owner;
	MemoryContextReset(input_context);
	return 0;
}

/* Takes libFuzzer's command line, divided by spaces. */
Datum
fuzz(PG_FUNCTION_ARGS)
{
	char *words[MAX_ARGUMENTS + 1] = {0};
	char **argv = words;
	int argc = 0;

	for (char *word = strtok(text_to_cstring(PG_GETARG_TEXT_PP(0)), " ");
		 word != NULL && argc < MAX_ARGUMENTS; word = strtok(NULL, " "))
		words[argc++] = word;
	input_context = AllocSetContextCreate(CurrentMemoryContext, "input", ALLOCSET_DEFAULT_SIZES);

	/* libFuzzer leaves alone any signal that has a handler, and needs these for hangs and ^C. */
	signal(SIGALRM, SIG_DFL);
	signal(SIGINT, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	exit(LLVMFuzzerRunDriver(&argc, &argv, run_input));
}
