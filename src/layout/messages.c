/*
 * messages.c
 *		Pieces of the reader's messages, and who may see a file's content in them.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_class.h"
#include "mb/pg_wchar.h"
#include "utils/acl.h"
#include "utils/syscache.h"

#include "layout/messages.h"

#define CHOOSE_MEMBERS                                                                             \
	"If only some of the archive's members are meant, choose those with the option memberFilter."

/* As COPY does. */
#define MAX_SHOWN_BYTES 100

char *
file_name(const SourceFile *file)
{
	return store_display_path(file->entry.path);
}

char *
file_place(const SourceFile *file, int64 line)
{
	if (line == 0)
		return psprintf("file \"%s\"", file_name(file));
	return psprintf("file \"%s\", line %lld", file_name(file), (long long) line);
}

char *
clip_text(const char *text, size_t len)
{
	if (len <= MAX_SHOWN_BYTES)
		return text_for_server(text, len);
	return psprintf("%s...", text_for_server(text, pg_encoding_mbcliplen(PG_UTF8, text, (int) len,
																		 MAX_SHOWN_BYTES)));
}

char *
clip_name(const char *name)
{
	return clip_text(name, strlen(name));
}

bool
may_see_records(Oid table_id, Oid role_id)
{
	HeapTuple tuple;
	Oid owner_id;

	if (!OidIsValid(table_id))
		return true;

	tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(table_id));
	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for relation %u", table_id);
	owner_id = ((Form_pg_class) GETSTRUCT(tuple))->relowner;
	ReleaseSysCache(tuple);
	return has_privs_of_role(role_id, owner_id);
}

bool
may_see_column(Oid table_id, int column, Oid role_id)
{
	if (!OidIsValid(table_id))
		return true;
	return pg_class_aclcheck(table_id, role_id, ACL_SELECT) == ACLCHECK_OK ||
		   pg_attribute_aclcheck(table_id, (AttrNumber) (column + 1), role_id, ACL_SELECT) ==
			   ACLCHECK_OK;
}

char *
option_hint(const Settings *settings, const char *name, const char *value, const char *purpose)
{
	return psprintf("Use %s %s.", settings_alter_command(settings, NULL, name, value), purpose);
}

char *
with_spark_advice(const Settings *settings, const char *hint)
{
	return psprintf("%s%s", hint, settings_spark_advice(settings));
}

void
raise_file_fault(const SourceFile *file, int64 line, int sqlstate, const char *problem,
				 const char *detail, const char *hint)
{
	if (file->is_beside_csv && hint != NULL && strstr(hint, "memberFilter") == NULL)
		hint = psprintf("%s %s", hint, CHOOSE_MEMBERS);
	ereport(ERROR, errcode(sqlstate), errmsg("%s in %s", problem, file_place(file, line)),
			errdetail("%s", detail), hint ? errhint("%s", hint) : 0);
}

char *
member_advice(const Settings *settings, const SourceFile *file)
{
	if (file->is_beside_csv && settings->member_filter == NULL)
		return option_hint(settings, "memberFilter", "*.{csv,CSV}*",
						   "if only the archive's CSV files are meant");
	return CHOOSE_MEMBERS;
}
