/*
 * table_access.c
 *		Which servers and tables are ours, and who may use the tools on them.
 */
#include "postgres.h"

#include "access/relation.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_class.h"
#include "catalog/pg_foreign_server.h"
#include "foreign/fdwapi.h"
#include "foreign/foreign.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "compat.h"
#include "scan/table_access.h"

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
	AclResult usage = compat_server_aclcheck(server_id, GetUserId(), ACL_USAGE);

	if (usage != ACLCHECK_OK)
		aclcheck_error(usage, OBJECT_FOREIGN_SERVER, name);
	if (!is_our_server(server_id))
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						errmsg("server \"%s\" is not a csv_spark_fdw server", name)));
	return server_id;
}

Relation
open_existing(Oid table_id)
{
	Relation relation = try_relation_open(table_id, AccessShareLock);

	if (relation == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("relation with OID %u does not exist", table_id));
	return relation;
}

static Relation
open_ours(Oid table_id)
{
	Relation relation = open_existing(table_id);

	if (!is_our_table(table_id))
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("\"%s\" is not a csv_spark_fdw foreign table",
					   RelationGetRelationName(relation)));
	return relation;
}

static void
require_privilege(Relation relation, AclMode privilege, AclMaskHow columns)
{
	Oid id = RelationGetRelid(relation);

	if (pg_class_aclcheck(id, GetUserId(), privilege) != ACLCHECK_OK &&
		pg_attribute_aclcheck_all(id, GetUserId(), privilege, columns) != ACLCHECK_OK)
		aclcheck_error(ACLCHECK_NO_PRIV, get_relkind_objtype(relation->rd_rel->relkind),
					   RelationGetRelationName(relation));
}

Table *
open_source(Oid table_id)
{
	Relation relation = open_ours(table_id);

	require_privilege(relation, ACL_SELECT, ACLMASK_ALL);
	return table_describe(relation);
}

Table *
open_own_source(Oid table_id)
{
	Relation relation = open_ours(table_id);

	if (!has_privs_of_role(GetUserId(), relation->rd_rel->relowner))
		aclcheck_error(ACLCHECK_NOT_OWNER, OBJECT_FOREIGN_TABLE, RelationGetRelationName(relation));
	return table_describe(relation);
}

Relation
open_target(Oid table_id)
{
	Relation relation = open_existing(table_id);
	char kind = relation->rd_rel->relkind;

	if (kind != RELKIND_RELATION && kind != RELKIND_PARTITIONED_TABLE)
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("\"%s\" cannot be the target of a load", RelationGetRelationName(relation)),
				errdetail_relkind_not_supported(kind));
	require_privilege(relation, ACL_INSERT, ACLMASK_ANY);
	return relation;
}

FileSource *
open_files_of(const Table *table, bool whole_files)
{
	Settings *settings = palloc(sizeof(Settings));

	*settings = *table->settings;
	settings->ignore_corrupt_files &= !whole_files;
	return file_source_open(settings, table->relation->rd_rel->relowner, GetUserId());
}

char *
qualified_table_name(Oid table_id)
{
	return quote_qualified_identifier(get_namespace_name(get_rel_namespace(table_id)),
									  get_rel_name(table_id));
}
