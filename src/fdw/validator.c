/*
 * validator.c
 *		Checks the options of a server, table, column or user mapping at DDL time.
 *
 * The validator sees one object's options and nothing else, and it runs during a restore, when the
 * files may be absent.  So it touches no file, and refuses only what is wrong in every combination.
 */
#include "postgres.h"

#include "access/reloptions.h"
#include "fmgr.h"

#include "options/option_guards.h"
#include "options/settings.h"
#include "scan/validate_settings.h"

PG_FUNCTION_INFO_V1(csv_spark_fdw_validator);

Datum
csv_spark_fdw_validator(PG_FUNCTION_ARGS)
{
	Settings *settings =
		settings_of_one_object(untransformRelOptions(PG_GETARG_DATUM(0)), PG_GETARG_OID(1));

	check_may_set_options(settings->given);
	validate_settings(settings);
	PG_RETURN_VOID();
}
