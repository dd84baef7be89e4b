/*
 * schema.c
 *		csv_spark_schema: the columns that CREATE FOREIGN TABLE t () would give a table.
 */
#include "postgres.h"

#include "funcapi.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"

#include "scan/table_access.h"
#include "infer/infer.h"
#include "scan/validate_settings.h"
#include "values/text.h"

PG_FUNCTION_INFO_V1(csv_spark_schema);

static char *
scalar_text(const char *name, JsonbValue *value)
{
	if (value->type == jbvString)
		return pnstrdup(value->val.string.val, value->val.string.len);
	if (value->type != jbvBool && value->type != jbvNumeric)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("option \"%s\" must be a string, a number or a boolean", name)));
	return JsonbToCString(NULL, &JsonbValueToJsonb(value)->root, 0);
}

static char *
option_text(const char *name, JsonbValue *value)
{
	List *elements = NIL;

	if (value->type != jbvBinary || !JsonContainerIsArray(value->val.binary.data))
		return scalar_text(name, value);

	for (uint32 i = 0; i < JsonContainerSize(value->val.binary.data); i++)
		elements = lappend(
			elements, scalar_text(name, getIthJsonbValueFromContainer(value->val.binary.data, i)));
	return text_array_literal(elements);
}

static List *
options_from_json(Jsonb *json)
{
	JsonbIterator *iterator = JsonbIteratorInit(&json->root);
	JsonbIteratorToken token;
	JsonbValue value;
	List *options = NIL;
	char *name = NULL;

	if (!JB_ROOT_IS_OBJECT(json))
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("options must be a JSON object"),
				 errhint("Write them as in '{\"header\": true, \"inferSchema\": true}'.")));

	while ((token = JsonbIteratorNext(&iterator, &value, true)) != WJB_DONE)
	{
		if (token == WJB_KEY)
			name = pnstrdup(value.val.string.val, value.val.string.len);
		else if (token == WJB_VALUE)
			options = lappend(
				options, makeDefElem(name, (Node *) makeString(option_text(name, &value)), -1));
	}
	return options;
}

Datum
csv_spark_schema(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	Oid server_id = PG_ARGISNULL(2) ? InvalidOid : usable_server(NameStr(*PG_GETARG_NAME(2)));
	List *options = PG_ARGISNULL(1) ? NIL : options_from_json(PG_GETARG_JSONB_P(1));
	Node *path;
	ListCell *cell;
	List *columns;

	InitMaterializedSRF(fcinfo, 0);
	if (PG_ARGISNULL(0))
		return (Datum) 0;

	path = (Node *) makeString(text_to_cstring(PG_GETARG_TEXT_PP(0)));
	options = lcons(makeDefElem("path", path, -1), options);
	columns = infer_schema(validated_settings(options, server_id), false)->columns;

	foreach (cell, columns)
	{
		const InferredColumn *column = lfirst(cell);
		bool nulls[] = {false, false, false, column->header == NULL, false};
		Datum values[] = {
			Int32GetDatum(foreach_current_index(cell) + 1),
			CStringGetTextDatum(column->name),
			CStringGetTextDatum(column->type),
			CStringGetTextDatum(column->header != NULL ? column->header : ""),
			CStringGetTextDatum(column->reason),
		};

		tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
	}
	return (Datum) 0;
}
