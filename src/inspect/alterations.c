/*
 * alterations.c
 *		The statements that give a table the columns of its trial.
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "foreign/foreign.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "infer/infer.h"
#include "inspect/alterations.h"
#include "options/option_lists.h"
#include "options/option_table.h"
#include "scan/table_access.h"

static void
return_statement(ReturnSetInfo *result, const Table *table, const char *action)
{
	Datum statement = CStringGetTextDatum(psprintf(
		"ALTER FOREIGN TABLE %s %s;", qualified_table_name(table->settings->table_id), action));
	bool is_null = false;

	tuplestore_putvalues(result->setResult, result->setDesc, &statement, &is_null);
}

/* False, with a warning, where the server would refuse to give the column this type. */
static bool
may_change_type(const Table *table, int number, const char *type)
{
	const char *name = table->columns[number].name;

	if (TupleDescAttr(table->descriptor, number)->attinhcount > 0)
	{
		ereport(WARNING, errcode(ERRCODE_INVALID_TABLE_DEFINITION),
				errmsg("column \"%s\" needs the type %s, but is inherited", name, type),
				errhint("Change it in the parent table."));
		return false;
	}
	for (int i = 0; i < table->column_count; i++)
	{
		if (!bms_is_member(number, table->columns[i].inputs))
			continue;
		ereport(WARNING, errcode(ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST),
				errmsg("column \"%s\" needs the type %s, but generated column \"%s\" depends on it",
					   name, type, table->columns[i].name),
				errhint("Drop the generated column, call csv_spark_evolve again, and then add it "
						"with an expression that suits the new type."));
		return false;
	}
	return true;
}

static void
return_new_column(ReturnSetInfo *result, const Table *table, const TrialColumn *column)
{
	const FormData_pg_attribute *attribute = &column->attribute;
	const char *type = format_type_with_typemod(attribute->atttypid, attribute->atttypmod);

	if (get_rel_relispartition(table->settings->table_id))
		ereport(
			WARNING, errcode(ERRCODE_WRONG_OBJECT_TYPE),
			errmsg("the files have a new column \"%s\" of type %s, but the table is a partition",
				   NameStr(attribute->attname), type),
			errhint("Add it to the parent table, and call csv_spark_evolve again."));
	else
		return_statement(result, table,
						 psprintf("ADD COLUMN %s %s%s%s",
								  quote_identifier(NameStr(attribute->attname)), type,
								  column->options != NIL ? " " : "",
								  column->options != NIL ? options_sql(column->options) : ""));
}

static void
return_changes(ReturnSetInfo *result, const Table *table, int number, const TrialColumn *column)
{
	List *declared_options =
		GetForeignColumnOptions(table->settings->table_id, (AttrNumber) (number + 1));
	const FormData_pg_attribute *attribute = &column->attribute;
	const char *name = quote_identifier(NameStr(attribute->attname));
	List *options = column->options;
	ListCell *cell;

	if (attribute->atttypid != table->columns[number].type ||
		attribute->atttypmod != table->columns[number].typmod)
	{
		const char *type = format_type_with_typemod(attribute->atttypid, attribute->atttypmod);

		if (may_change_type(table, number, type))
			return_statement(result, table, psprintf("ALTER COLUMN %s TYPE %s", name, type));
		else
			options = column->is_missing ? options_with(NIL, "optional", "true") : NIL;
	}
	foreach (cell, options)
	{
		DefElem *option = lfirst_node(DefElem, cell);
		DefElem *declared = option_in_list(option_find(option->defname), declared_options);

		if (declared == NULL || strcmp(defGetString(declared), defGetString(option)) != 0)
			return_statement(result, table,
							 psprintf("ALTER COLUMN %s OPTIONS (%s %s %s)", name,
									  declared != NULL ? "SET" : "ADD",
									  quote_identifier((declared ? declared : option)->defname),
									  quote_literal_cstr(defGetString(option))));
	}
}

void
alterations_return(ReturnSetInfo *result, const Table *table, const TrialTable *trial)
{
	for (int i = 0; i < table->column_count; i++)
		return_changes(result, table, i, list_nth(trial->columns, i));
	for (int i = table->column_count; i < list_length(trial->columns); i++)
		return_new_column(result, table, list_nth(trial->columns, i));
}
