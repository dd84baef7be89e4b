/*
 * options.c
 *		Fuzzes the reading of options: each line of an input is a name, a space and a value.
 */
#include "postgres.h"

#include "catalog/pg_foreign_server.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"

#include "harness/fuzz.h"
#include "options/settings.h"
#include "scan/validate_settings.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *rest = fuzz_string(data, size);
	List *options = NIL;

	if (!pg_verify_mbstr(PG_UTF8, rest, (int) strlen(rest), true))
		return 0;
	while (rest != NULL)
	{
		char *value = strsep(&rest, "\n");
		char *name = strsep(&value, " ");

		if (value != NULL)
			options = lappend(
				options,
				makeDefElem(name, (Node *) makeString(fuzz_string(value, strlen(value))), -1));
	}
	validate_settings(size % 2 ? settings_from_options(options, InvalidOid)
							   : settings_of_one_object(options, ForeignServerRelationId));
	return 0;
}
