/*
 * schema.c
 *		csv_spark_schema: the columns that CREATE FOREIGN TABLE t () would give a table.
 */
#include "postgres.h"

#include "funcapi.h"
#include "utils/builtins.h"

#include "infer/infer.h"
#include "scan/call_settings.h"

PG_FUNCTION_INFO_V1(csv_spark_schema);

Datum
csv_spark_schema(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	ListCell *cell;
	List *columns;

	InitMaterializedSRF(fcinfo, 0);
	if (PG_ARGISNULL(0))
		return (Datum) 0;

	columns = infer_schema(settings_of_call("csv_spark_schema", fcinfo->args), false)->columns;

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
