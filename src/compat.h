/*
 * compat.h
 *		Every difference between PostgreSQL 15 and 18 that the extension meets.
 */
#ifndef CSV_SPARK_COMPAT_H
#define CSV_SPARK_COMPAT_H

#include "fmgr.h"

#if PG_VERSION_NUM >= 160000
#include "nodes/miscnodes.h"
#include "varatt.h"
#endif

/*
 * Calls a type's input function, and returns 0 or the SQLSTATE of its refusal.  Without soft
 * errors, a refusal is thrown.
 */
#define HAVE_SOFT_INPUT_ERRORS (PG_VERSION_NUM >= 160000)

static inline int
compat_call_input(FmgrInfo *function, char *text, Oid io_param, int32 typmod, Datum *result)
{
#if HAVE_SOFT_INPUT_ERRORS
	ErrorSaveContext errors = {.type = T_ErrorSaveContext, .details_wanted = true};

	InputFunctionCallSafe(function, text, io_param, typmod, (Node *) &errors, result);
	return errors.error_occurred ? errors.error_data->sqlerrcode : 0;
#else
	*result = InputFunctionCall(function, text, io_param, typmod);
	return 0;
#endif
}

#endif
