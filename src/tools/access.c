/*
 * access.c
 *		Which servers and tables are ours, and who may use the tools on them.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "catalog/pg_foreign_server.h"
#include "foreign/fdwapi.h"
#include "foreign/foreign.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"

#include "compat.h"
#include "tools/access.h"

/* By the handler's name: a wrapper can be renamed, and calling another's would load its library. */
bool
is_our_server(Oid server_id)
{
	Oid handler = GetForeignDataWrapper(GetForeignServer(server_id)->fdwid)->fdwhandler;

	return OidIsValid(handler) && strcmp(get_func_name(handler), "csv_spark_fdw_handler") == 0;
}

bool
is_our_table(Oid relation_id)
{
	return get_rel_relkind(relation_id) == RELKIND_FOREIGN_TABLE &&
		   is_our_server(GetForeignServerIdByRelId(relation_id));
}

Oid
usable_server(const char *name)
{
	Oid server_id = get_foreign_server_oid(name, false);
	AclResult usage = object_aclcheck(ForeignServerRelationId, server_id, GetUserId(), ACL_USAGE);

	if (usage != ACLCHECK_OK)
		aclcheck_error(usage, OBJECT_FOREIGN_SERVER, name);
	if (!is_our_server(server_id))
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						errmsg("server \"%s\" is not a csv_spark_fdw server", name)));
	return server_id;
}
