/*
 * validator.c
 *		Checks the options of a server, table, column or user mapping at DDL time.
 *
 * The validator sees one object's options and nothing else, and it runs during a restore, when the
 * files may be absent.  So it touches no file, and refuses only what is wrong in every combination.
 */
#include "postgres.h"

#include "access/reloptions.h"
#include "catalog/pg_authid.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "utils/acl.h"

#include "options/settings.h"
#include "scan/validate_settings.h"

PG_FUNCTION_INFO_V1(csv_spark_fdw_validator);

/* These options decide what others may read, and where requests and credentials go. */
static void
check_privileged_options(const Settings *settings)
{
	static const char *const privileged[] = {"roots", "endpoint", "caFile", "proxy"};

	if (has_privs_of_role(GetUserId(), ROLE_PG_READ_SERVER_FILES))
		return;
	for (size_t i = 0; i < lengthof(privileged); i++)
		if (settings_has_option(settings, privileged[i]))
			ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
					errmsg("permission denied to set the \"%s\" option of a server", privileged[i]),
					errdetail("Only roles with privileges of the \"pg_read_server_files\" role may "
							  "set this option, or change the options of a server that has it."));
}

Datum
csv_spark_fdw_validator(PG_FUNCTION_ARGS)
{
	Settings *settings =
		settings_of_one_object(untransformRelOptions(PG_GETARG_DATUM(0)), PG_GETARG_OID(1));

	check_privileged_options(settings);
	validate_settings(settings);
	PG_RETURN_VOID();
}
