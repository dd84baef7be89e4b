/*
 * option_guards.c
 *		Who may touch the options that the option table marks with a guard.
 *
 * Those options decide what others may read, and where requests and credentials go.  Their
 * neighbours can redirect them, as region does, so a guard covers all the options of its server.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/acl.h"

#include "options/option_guards.h"
#include "options/option_table.h"

/* The first of the options whose guard the current user does not pass, or NULL. */
static const OptionSpec *
first_forbidden(List *options)
{
	for (const OptionSpec *spec = option_table; spec->name; spec++)
		if (OidIsValid(spec->guard) && option_in_list(spec, options) &&
			!has_privs_of_role(GetUserId(), spec->guard))
			return spec;
	return NULL;
}

static int
errdetail_guard(const OptionSpec *spec)
{
	return errdetail("Only roles with privileges of the \"%s\" role may set or drop this option, "
					 "or change the options of a server that has it.",
					 GetUserNameFromId(spec->guard, false));
}

void
check_may_set_options(List *options)
{
	const OptionSpec *spec = first_forbidden(options);

	if (spec)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to set the \"%s\" option of a server", spec->name),
				errdetail_guard(spec));
}

void
check_may_replace_options(List *old_options)
{
	const OptionSpec *spec = first_forbidden(old_options);

	if (spec)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to change the \"%s\" option of a server", spec->name),
				errdetail_guard(spec));
}
