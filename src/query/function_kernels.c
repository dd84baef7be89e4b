/*
 * function_kernels.c
 *		Finds the kernel of a function.
 */
#include "postgres.h"

#include "query/function_kernels.h"

FunctionKernel
kernel_for_function(Oid function)
{
	static const KernelEntry *const tables[] = {arithmetic_kernels, decimal_kernels,
												calendar_kernels, text_kernels};

	for (size_t i = 0; i < lengthof(tables); i++)
		for (const KernelEntry *entry = tables[i]; entry->kernel != NULL; entry++)
			for (int j = 0; j < MAX_FUNCTIONS_PER_KERNEL; j++)
				if (entry->functions[j] == function)
					return entry->kernel;
	return NULL;
}
