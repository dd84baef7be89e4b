/*
 * table.c
 *		Describes a table's columns for the reader.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "catalog/pg_type.h"
#include "foreign/foreign.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "scan/table.h"
#include "store/store.h"

/* The columns that take no field, and the types that each may have. */
typedef struct SpecialColumn
{
	const char *name; /* NULL where an option gives it */
	Oid type;
	Oid other_type;
} SpecialColumn;

static const SpecialColumn special_columns[] = {
	[COLUMN_CORRUPT_RECORD] = {NULL, TEXTOID, VARCHAROID},
	[COLUMN_LINE] = {"_line", INT8OID, INT4OID},
	[COLUMN_FILE_PATH] = {"_file_path", TEXTOID, VARCHAROID},
	[COLUMN_FILE_NAME] = {"_file_name", TEXTOID, VARCHAROID},
	[COLUMN_FILE_SIZE] = {"_file_size", INT8OID, INT4OID},
	[COLUMN_FILE_MODIFICATION_TIME] = {"_file_modification_time", TIMESTAMPTZOID, TIMESTAMPTZOID},
};

ColumnRole
column_role_of(const Settings *settings, const char *name)
{
	if (strcmp(name, settings->corrupt_column) == 0)
		return COLUMN_CORRUPT_RECORD;
	for (size_t role = 0; role < lengthof(special_columns); role++)
	{
		if (special_columns[role].name != NULL && strcmp(name, special_columns[role].name) == 0)
			return (ColumnRole) role;
	}
	return COLUMN_DATA;
}

static void
check_special_type(const TableColumn *column)
{
	const SpecialColumn *special = &special_columns[column->role];

	if ((column->type != special->type && column->type != special->other_type) ||
		column->typmod >= 0)
		ereport(
			ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("column \"%s\" must be of type %s", column->name, format_type_be(special->type)),
			errdetail("A column of this name is filled by the reader, not from a field."));
}

/* Does one of the column's options say which field it takes? */
static bool
column_names_its_field(const TableColumn *column)
{
	const ColumnSettings *settings = column->settings;

	return settings->header_name != NULL || settings->header_names != NIL || settings->position > 0;
}

static void
describe_column(TableColumn *column, const Settings *settings, Form_pg_attribute attribute,
				List *options)
{
	column->name = pstrdup(NameStr(attribute->attname));
	column->type = attribute->atttypid;
	column->typmod = attribute->atttypmod;

	if (attribute->attisdropped)
	{
		column->role = COLUMN_UNUSED;
		column->settings = settings_for_column(settings, NIL);
		return;
	}

	column->not_null = attribute->attnotnull;
	column->settings = settings_for_column(settings, options);

	/*
	 * A column that names its field is data, whatever it is called.  So is a _rescued_data of
	 * another type than jsonb, since other programs export a field of that name.
	 */
	if (attribute->attgenerated)
		column->role = COLUMN_GENERATED;
	else if (column_names_its_field(column))
		column->role = COLUMN_DATA;
	else if (column->type == JSONBOID && strcmp(column->name, "_rescued_data") == 0)
		column->role = COLUMN_RESCUED_DATA;
	else if ((column->role = column_role_of(settings, column->name)) != COLUMN_DATA)
		check_special_type(column);
}

/* The expressions of stored and of virtual columns alike stand among the defaults. */
static void
find_generators(Table *table)
{
	const TupleConstr *constraints = table->descriptor->constr;

	for (int i = 0; constraints != NULL && i < constraints->num_defval; i++)
	{
		TableColumn *column = &table->columns[constraints->defval[i].adnum - 1];

		if (column->role != COLUMN_GENERATED)
			continue;
		column->generator = stringToNode(constraints->defval[i].adbin);
		column->inputs = columns_in(column->generator, 1, table->column_count);
	}
}

static const char *
label_of(const Settings *settings)
{
	if (OidIsValid(settings->table_id))
		return psprintf("foreign table \"%s\"", get_rel_name(settings->table_id));
	if (settings->path != NULL)
		return psprintf("path \"%s\"", store_display_path(settings->path));
	return "the input";
}

Table *
table_create(TupleDesc descriptor, const Settings *settings, List *column_options)
{
	Table *table = palloc0(sizeof(Table));

	Assert(column_options == NIL || list_length(column_options) == descriptor->natts);

	/* A cached descriptor can be freed by any invalidation, even while its relation is open. */
	table->descriptor = CreateTupleDescCopyConstr(descriptor);
	table->label = label_of(settings);
	table->settings = settings;
	table->column_count = table->descriptor->natts;
	table->columns = palloc0(table->column_count * sizeof(TableColumn));
	table->corrupt_column = -1;

	for (int i = 0; i < table->column_count; i++)
	{
		describe_column(&table->columns[i], settings, TupleDescAttr(table->descriptor, i),
						column_options != NIL ? list_nth(column_options, i) : NIL);
		if (table->columns[i].role == COLUMN_CORRUPT_RECORD)
			table->corrupt_column = i;
	}

	find_generators(table);

	table->mode = table->settings->mode;
	if (table->mode == MODE_UNSET && table->corrupt_column >= 0)
		table->mode = MODE_PERMISSIVE;
	return table;
}

Table *
table_of_columns(TupleDesc descriptor)
{
	Table *table = palloc0(sizeof(Table));

	table->descriptor = descriptor;
	table->column_count = descriptor->natts;
	table->columns = palloc0(table->column_count * sizeof(TableColumn));
	for (int i = 0; i < table->column_count; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(descriptor, i);

		table->columns[i] = (TableColumn){
			.name = NameStr(attribute->attname),
			.role = attribute->attisdropped ? COLUMN_UNUSED : COLUMN_DATA,
			.type = attribute->atttypid,
			.typmod = attribute->atttypmod,
		};
	}
	return table;
}

Table *
table_describe(Relation relation)
{
	Oid table_id = RelationGetRelid(relation);
	const Settings *settings = settings_for_table(table_id);
	List *column_options = NIL;
	Table *table;

	for (int i = 0; i < RelationGetNumberOfAttributes(relation); i++)
		column_options =
			lappend(column_options, GetForeignColumnOptions(table_id, (AttrNumber) (i + 1)));
	table = table_create(RelationGetDescr(relation), settings, column_options);
	table->relation = relation;
	return table;
}

const char *
table_rejects_advice(const Table *table)
{
	if (OidIsValid(table->settings->table_id))
		return "csv_spark_rejects() lists them.";
	return "For a foreign table on the same files, csv_spark_rejects() lists them.";
}

Bitmapset *
columns_with_inputs(const Table *table, const Bitmapset *columns)
{
	Bitmapset *all = bms_copy(columns);

	for (int column = -1; (column = bms_next_member(columns, column)) >= 0;)
		all = bms_add_members(all, table->columns[column].inputs);
	return all;
}

Bitmapset *
columns_in(Node *expr, Index varno, int column_count)
{
	Bitmapset *attributes = NULL;
	Bitmapset *columns = NULL;
	int member = -1;

	pull_varattnos(expr, varno, &attributes);
	while ((member = bms_next_member(attributes, member)) >= 0)
	{
		int attribute = member + FirstLowInvalidHeapAttributeNumber;

		if (attribute == InvalidAttrNumber)
			return bms_add_range(NULL, 0, column_count - 1);
		if (attribute > 0)
			columns = bms_add_member(columns, attribute - 1);
	}
	return columns;
}
