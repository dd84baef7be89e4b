/*
 * input_function.c
 *		Runs input functions and domain constraints without throwing or subtransactions.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/typcache.h"

#include "compat.h"
#include "errors/catch.h"
#include "values/input_function.h"

struct InputFunction
{
	FmgrInfo function;
	Oid io_param;
	int32 typmod;
	bool catch_errors;
	int16 type_len;
	bool by_value;
	MemoryContext scratch; /* parsing takes many times the value's size, so it is freed at once */
};

typedef struct InputCall
{
	InputFunction *input;
	char *text;
	Datum result;
} InputCall;

struct DomainCheck
{
	DomainConstraintRef constraints;
	ExprContext *context;
};

/*
 * Can the input function's errors be caught with no subtransaction to clean up after it?  Only if
 * it is the server's own, and holds no lock, pin or cache entry when it refuses a value.  Records
 * hold their descriptor, a domain's checks run any code, and the rest named here search catalogs.
 */
static bool
input_holds_no_resources(Oid type)
{
	Oid element = get_element_type(type);

	if (OidIsValid(element))
		return input_holds_no_resources(element);
	if (get_typtype(type) == TYPTYPE_ENUM)
		return true;
	if (type >= FirstGenbkiObjectId || get_typtype(type) == TYPTYPE_COMPOSITE)
		return false;

	switch (type)
	{
		case ACLITEMOID:
		case REGCLASSOID:
		case REGCOLLATIONOID:
		case REGCONFIGOID:
		case REGDICTIONARYOID:
		case REGNAMESPACEOID:
		case REGOPERATOROID:
		case REGOPEROID:
		case REGPROCEDUREOID:
		case REGPROCOID:
		case REGROLEOID:
		case REGTYPEOID:
			return false;
		default:
			return true;
	}
}

InputFunction *
input_function_create(Oid type, int32 typmod)
{
	InputFunction *input = palloc(sizeof(InputFunction));
	Oid function;

	getTypeInputInfo(type, &function, &input->io_param);
	fmgr_info(function, &input->function);
	input->typmod = typmod;
	get_typlenbyval(type, &input->type_len, &input->by_value);
	input->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "csv_spark_fdw input", ALLOCSET_DEFAULT_SIZES);
	input->catch_errors = !HAVE_SOFT_INPUT_ERRORS && input_holds_no_resources(type);
	return input;
}

static void
call_input(void *arg)
{
	InputCall *call = arg;

	call->result = InputFunctionCall(&call->input->function, call->text, call->input->io_param,
									 call->input->typmod);
}

static int
call_catching_data_errors(InputFunction *input, char *text, Datum *result)
{
	InputCall call = {input, text};
	ErrorData *error = catch_error(call_input, &call);

	if (error != NULL && ERRCODE_TO_CATEGORY(error->sqlerrcode) != ERRCODE_DATA_EXCEPTION)
		ReThrowError(error);
	*result = call.result;
	return error != NULL ? error->sqlerrcode : 0;
}

int
input_function_call(InputFunction *input, char *text, Datum *result)
{
	MemoryContext caller;
	int sqlstate;

	CHECK_FOR_INTERRUPTS();
	caller = MemoryContextSwitchTo(input->scratch);
	sqlstate = input->catch_errors ? call_catching_data_errors(input, text, result)
								   : compat_call_input(&input->function, text, input->io_param,
													   input->typmod, result);
	MemoryContextSwitchTo(caller);

	if (sqlstate == 0)
		*result = datumCopy(*result, input->by_value, input->type_len);
	MemoryContextReset(input->scratch);
	return sqlstate;
}

DomainCheck *
domain_check_create(Oid type)
{
	DomainCheck *check;

	if (get_typtype(type) != TYPTYPE_DOMAIN || !DomainHasConstraints(type))
		return NULL;
	check = palloc(sizeof(DomainCheck));
	InitDomainConstraintRef(type, &check->constraints, CurrentMemoryContext, true);
	check->context = CreateStandaloneExprContext();
	return check;
}

/* The server's own domain_check can only report a broken constraint by throwing. */
int
domain_check_value(DomainCheck *check, Datum value, bool isnull, const char **name)
{
	ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	ReScanExprContext(check->context);
	check->context->domainValue_datum = value;
	check->context->domainValue_isNull = isnull;
	foreach (cell, check->constraints.constraints)
	{
		DomainConstraintState *constraint = lfirst(cell);

		*name = constraint->name;
		if (constraint->constrainttype == DOM_CONSTRAINT_NOTNULL)
		{
			if (isnull)
				return ERRCODE_NOT_NULL_VIOLATION;
		}
		else if (!ExecCheck(constraint->check_exprstate, check->context))
			return ERRCODE_CHECK_VIOLATION;
	}
	return 0;
}
