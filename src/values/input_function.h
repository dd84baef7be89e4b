/*
 * input_function.h
 *		Runs input functions and domain constraints without throwing or subtransactions.
 */
#ifndef VALUES_INPUT_FUNCTION_H
#define VALUES_INPUT_FUNCTION_H

typedef struct InputFunction InputFunction;

extern InputFunction *input_function_create(Oid type, int32 typmod);

/* Returns 0, or the SQLSTATE of the refusal.  An error that is unsafe to catch is thrown. */
extern int input_function_call(InputFunction *input, char *text, Datum *result);

typedef struct DomainCheck DomainCheck;

/* NULL unless the type is a domain with constraints. */
extern DomainCheck *domain_check_create(Oid type);

/* Returns 0, or the SQLSTATE of the first broken constraint and its name. */
extern int domain_check_value(DomainCheck *check, Datum value, bool isnull, const char **name);

#endif
