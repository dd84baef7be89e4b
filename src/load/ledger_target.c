/*
 * ledger_target.c
 *		The type csv_spark_target, by which the ledger refers to a table.
 *
 * Like a regclass, it holds an OID and shows a name, so it follows a rename and survives a dump.
 * It differs where logical replication needs it to: its binary form is the name too, and a name
 * that no table has here is kept as it is, where a regclass would stop the subscription.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "port/pg_bswap.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/varlena.h"

#include "compat.h"
#include "scan/table_access.h"
#include "load/ledger_target.h"

/* A value is a name, or else a zero byte and a big-endian OID.  Values compare as bytea does. */
#define ID_LENGTH (1 + sizeof(Oid))

PG_FUNCTION_INFO_V1(csv_spark_target_in);
PG_FUNCTION_INFO_V1(csv_spark_target_out);
PG_FUNCTION_INFO_V1(csv_spark_target_recv);
PG_FUNCTION_INFO_V1(csv_spark_target_send);
PG_FUNCTION_INFO_V1(csv_spark_target_of);
PG_FUNCTION_INFO_V1(csv_spark_target_table);

Datum
target_by_id(Oid table_id)
{
	char bytes[ID_LENGTH] = {0};
	uint32 big_endian = pg_hton32(table_id);

	memcpy(bytes + 1, &big_endian, sizeof(Oid));
	return PointerGetDatum(cstring_to_text_with_len(bytes, ID_LENGTH));
}

Datum
target_by_name(Oid table_id)
{
	return CStringGetTextDatum(qualified_table_name(table_id));
}

Oid
target_stored_id(Datum target)
{
	const bytea *value = DatumGetByteaPP(target);
	uint32 big_endian;

	if (VARSIZE_ANY_EXHDR(value) != ID_LENGTH || *VARDATA_ANY(value) != '\0')
		return InvalidOid;
	memcpy(&big_endian, VARDATA_ANY(value) + 1, sizeof(Oid));
	return pg_ntoh32(big_endian);
}

/* Needs no right on the schema, since csv_spark_loaded asks this of every role's entries. */
static Oid
find_table(const char *name)
{
	RangeVar *parts = makeRangeVarFromNameList(textToQualifiedNameList(cstring_to_text(name)));

	if (parts->schemaname == NULL)
		return RelnameGetRelid(parts->relname);
	return get_relname_relid(parts->relname, get_namespace_oid(parts->schemaname, true));
}

/* A number, which a dropped table shows, is taken for a name: it is another server's OID. */
static Datum
target_from_text(const char *name)
{
	Oid table_id = find_table(name);

	return OidIsValid(table_id) ? target_by_id(table_id) : CStringGetTextDatum(name);
}

Datum
csv_spark_target_in(PG_FUNCTION_ARGS)
{
	return target_from_text(PG_GETARG_CSTRING(0));
}

Datum
csv_spark_target_out(PG_FUNCTION_ARGS)
{
	Oid table_id = target_stored_id(PG_GETARG_DATUM(0));

	if (OidIsValid(table_id))
		return DirectFunctionCall1(regclassout, ObjectIdGetDatum(table_id));
	PG_RETURN_CSTRING(text_to_cstring(PG_GETARG_TEXT_PP(0)));
}

Datum
csv_spark_target_recv(PG_FUNCTION_ARGS)
{
	return target_from_text(TextDatumGetCString(textrecv(fcinfo)));
}

Datum
csv_spark_target_send(PG_FUNCTION_ARGS)
{
	return DirectFunctionCall1(textsend,
							   CStringGetTextDatum(DatumGetCString(csv_spark_target_out(fcinfo))));
}

Datum
csv_spark_target_of(PG_FUNCTION_ARGS)
{
	return target_by_id(PG_GETARG_OID(0));
}

Datum
csv_spark_target_table(PG_FUNCTION_ARGS)
{
	Oid table_id = target_stored_id(PG_GETARG_DATUM(0));

	if (!OidIsValid(table_id))
		table_id = find_table(text_to_cstring(PG_GETARG_TEXT_PP(0)));
	if (!OidIsValid(table_id))
		PG_RETURN_NULL();
	PG_RETURN_OID(table_id);
}
