/*
 * function_kernels.h
 *		Loops over vectors that stand in for the server's functions, operators and casts.
 */
#ifndef QUERY_FUNCTION_KERNELS_H
#define QUERY_FUNCTION_KERNELS_H

#include "nodes/pg_list.h"

#include "values/vector.h"

#define MAX_KERNEL_ARGUMENTS 4
#define MAX_FUNCTIONS_PER_KERNEL 9

/* Longer results go to the server, so that a batch of them takes bounded memory here. */
#define MAX_BATCH_BYTES ((size_t) 64 * 1024 * 1024)

/* One place in an expression where a kernel is called. */
typedef struct KernelCall
{
	Oid function;
	Oid collation;
	const ValueVector *args[MAX_KERNEL_ARGUMENTS]; /* NULL beyond the function's last */
	bool is_constant[MAX_KERNEL_ARGUMENTS];        /* the same in all rows of a batch */
	void *state;          /* what the kernel keeps between batches; NULL at first */
	MemoryContext memory; /* for that */
} KernelCall;

/*
 * Computes the given rows, of which there is at least one, and in which no argument is NULL.  It
 * returns false if any row is out of the ordinary (an overflow, a zero divisor, a boxed numeric).
 * The server's own function must then compute the batch, and gives the exact result or error.
 * Results are allocated in the current context, or point into the arguments.
 */
typedef bool (*FunctionKernel)(KernelCall *call, const Selection *rows, ValueVector *out);

/*
 * The function that an expression calls, and its arguments; InvalidOid if it is no call.  A cast to
 * text or from it counts as a call of the other type's output or input function.
 */
extern Oid called_function(Node *node, List **arguments);

/* Each file of kernels has a table of these, which ends with an empty one. */
typedef struct KernelEntry
{
	FunctionKernel kernel;
	Oid functions[MAX_FUNCTIONS_PER_KERNEL];
	bool is_memoized; /* slower than a look-up; its results must not point into the arguments */
} KernelEntry;

/* NULL if the function has no kernel, or is InvalidOid. */
extern const KernelEntry *kernel_for_function(Oid function);

extern const KernelEntry arithmetic_kernels[];
extern const KernelEntry calendar_kernels[];
extern const KernelEntry decimal_kernels[];
extern const KernelEntry quotient_kernels[];
extern const KernelEntry regex_kernels[];
extern const KernelEntry text_cast_kernels[];
extern const KernelEntry text_kernels[];

/* A kernel in which a loop is inlined, for one of the variants that it knows. */
#define DEFINE_KERNEL(name, loop, variant)                                                         \
	static bool name(KernelCall *call, const Selection *rows, ValueVector *out)                    \
	{                                                                                              \
		return loop(variant, call, rows, out);                                                     \
	}

#endif
