/*
 * catch.c
 *		The one place where errors are caught without a subtransaction.
 *
 * A parallel worker's error is raised in the leader wherever that next checks for interrupts, and
 * may have any SQLSTATE.  If it were dropped, the query would go on without that worker's rows, or
 * wait for it for ever.  The server raises it under the error context in which the workers were
 * launched, so a context callback that is pushed around the work sees only the work's own errors.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "errors/catch.h"

typedef struct Witness
{
	uint32 holdoff_count; /* when the work began */
	int sqlstate;         /* of the last report that the work itself made */
} Witness;

/* Interrupts are held off while the server handles workers' messages, or the loss of a worker. */
static void
witness_report(void *arg)
{
	Witness *witness = arg;

	witness->sqlstate = InterruptHoldoffCount > witness->holdoff_count ? 0 : geterrcode();
}

ErrorData *
postpone_error(void (*work)(void *arg), void *arg)
{
	MemoryContext caller = CurrentMemoryContext;
	uint32 holdoff_count = InterruptHoldoffCount;
	ErrorData *volatile error = NULL;

	PG_TRY();
	{
		work(arg);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(caller);
		error = CopyErrorData();
		FlushErrorState();

		/* Raising an error forgets that a caller further up has held interrupts off. */
		InterruptHoldoffCount = holdoff_count;
	}
	PG_END_TRY();
	return error;
}

/* A cancel, a time-out, or a conflict with recovery on a standby. */
static bool
is_interruption(int sqlstate)
{
	return ERRCODE_TO_CATEGORY(sqlstate) == ERRCODE_OPERATOR_INTERVENTION ||
		   ERRCODE_TO_CATEGORY(sqlstate) == ERRCODE_TRANSACTION_ROLLBACK;
}

ErrorData *
catch_error(void (*work)(void *arg), void *arg)
{
	Witness witness = {.holdoff_count = InterruptHoldoffCount};
	ErrorContextCallback callback = {error_context_stack, witness_report, &witness};
	ErrorData *error;

	error_context_stack = &callback;
	error = postpone_error(work, arg);
	error_context_stack = callback.previous;

	if (error != NULL &&
		(error->sqlerrcode != witness.sqlstate || is_interruption(error->sqlerrcode)))
		ReThrowError(error);
	return error;
}

bool
try_ahead(void (*work)(void *arg), void *arg)
{
	ErrorData *error = catch_error(work, arg);

	if (error != NULL && error->sqlerrcode == ERRCODE_INTERNAL_ERROR)
		ReThrowError(error);
	return error == NULL;
}
