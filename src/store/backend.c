/*
 * backend.c
 *		What every kind of store may call.
 */
#include "postgres.h"

#include "store/backend.h"

void
store_report_changed(const char *path, const char *detail)
{
	ereport(
		ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		errmsg("file \"%s\" changed during the scan", store_display_path(path)),
		errdetail_internal("%s", detail),
		errhint(
			"Run the query again. Writers should give a file a hidden name until it is complete; the option minFileAge leaves out files that may still be arriving."));
}
