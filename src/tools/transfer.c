/*
 * transfer.c
 *		The statements that move rows from a source into a target.
 *
 * They are ordinary SQL, so that defaults, casts, triggers, partitions, privileges and row-level
 * security all act as they would if the user had typed them.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "tools/access.h"
#include "tools/transfer.h"

#define PATH_COLUMN "_file_path"

static void
append_item(StringInfo list, const char *item)
{
	appendStringInfo(list, "%s%s", list->len > 0 ? ", " : "", item);
}

/* NULL if the table has no such column. */
static Form_pg_attribute
find_attribute(Relation table, const char *name)
{
	AttrNumber number = get_attnum(RelationGetRelid(table), name);

	return number > 0 ? TupleDescAttr(RelationGetDescr(table), number - 1) : NULL;
}

/* Where each table has a column that the other lacks, a name is likely to be misspelt. */
static void
refuse_likely_misspelling(const Transfer *transfer)
{
	TupleDesc descriptor = RelationGetDescr(transfer->target);

	for (int i = 0; i < descriptor->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(descriptor, i);
		const char *name = NameStr(column->attname);

		if (column->attisdropped || column->atthasdef || column->attidentity ||
			strcmp(name, PATH_COLUMN) == 0 || find_attribute(transfer->source->relation, name))
			continue;
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
				errmsg("columns of \"%s\" and \"%s\" do not match",
					   RelationGetRelationName(transfer->source->relation),
					   RelationGetRelationName(transfer->target)),
				errdetail("The target lacks %s, and nothing would fill its column %s.",
						  transfer->left_out, quote_identifier(name)),
				errhint("Give both tables the same names, or give that column a default."));
	}
}

/* Appends the names of the source's columns that the target takes, and notes the others. */
static void
match_columns(Transfer *transfer, StringInfo matched)
{
	const Table *source = transfer->source;
	bool has_data = false;
	StringInfoData left_out;

	initStringInfo(&left_out);
	for (int i = 0; i < source->column_count; i++)
	{
		const TableColumn *column = &source->columns[i];
		Form_pg_attribute twin;

		if (column->role == COLUMN_UNUSED)
			continue;
		twin = find_attribute(transfer->target, column->name);
		if (twin != NULL && !twin->attgenerated)
		{
			append_item(matched, quote_identifier(column->name));
			has_data |= column->role == COLUMN_DATA || column->role == COLUMN_CORRUPT_RECORD;
		}
		else if (twin == NULL && column->role == COLUMN_DATA)
			append_item(&left_out, quote_identifier(column->name));
		else if (column->role == COLUMN_CORRUPT_RECORD)
			transfer->hides_damage = source->settings->mode == MODE_UNSET;
	}

	if (!has_data)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
				errmsg("\"%s\" and \"%s\" have no column in common",
					   RelationGetRelationName(source->relation),
					   RelationGetRelationName(transfer->target)),
				errdetail("Columns are matched by name."));
	if (left_out.len > 0)
	{
		transfer->left_out = left_out.data;
		refuse_likely_misspelling(transfer);
	}
}

Transfer *
transfer_create(const Table *source, Relation target)
{
	Transfer *transfer = palloc0(sizeof(Transfer));
	Form_pg_attribute path = find_attribute(target, PATH_COLUMN);
	StringInfoData columns;

	transfer->source = source;
	transfer->target = target;
	transfer->tags_rows = path != NULL && !path->attgenerated;
	transfer->supplies_path =
		transfer->tags_rows && find_attribute(source->relation, PATH_COLUMN) == NULL;

	initStringInfo(&columns);
	match_columns(transfer, &columns);

	/* As in COPY, a value from the file overrides an identity column. */
	transfer->insert_sql =
		psprintf("INSERT INTO %s (%s%s) OVERRIDING SYSTEM VALUE SELECT %s%s FROM ONLY %s AS %s",
				 qualified_table_name(RelationGetRelid(target)), columns.data,
				 transfer->supplies_path ? ", " PATH_COLUMN : "", columns.data,
				 transfer->supplies_path ? ", $1" : "",
				 qualified_table_name(RelationGetRelid(source->relation)),
				 quote_identifier(LOAD_SCAN_ALIAS));
	return transfer;
}

void
transfer_insert(Transfer *transfer, LoadScan *load)
{
	const StoreEntry *first = &load->listing->files[load->files[0].index].entry;
	Datum path = CStringGetTextDatum(store_display_path(first->path));
	Oid path_type = TEXTOID;
	LoadScan *outer;

	if (transfer->insert_plan == NULL)
		transfer->insert_plan =
			SPI_prepare_cursor(transfer->insert_sql, 1, &path_type, CURSOR_OPT_GENERIC_PLAN);

	outer = load_scan_assign(load);
	PG_TRY();
	{
		SPI_execute_plan(transfer->insert_plan, &path, NULL, false, 0);
	}
	PG_FINALLY();
	{
		load_scan_assign(outer);
	}
	PG_END_TRY();
}

uint64
transfer_delete(Transfer *transfer, List *file_paths)
{
	char *sql = psprintf("DELETE FROM %s WHERE " PATH_COLUMN
						 "::pg_catalog.text OPERATOR(pg_catalog.=) ANY ($1)",
						 qualified_table_name(RelationGetRelid(transfer->target)));
	ArrayBuildState *paths = NULL;
	Oid array_type = TEXTARRAYOID;
	ListCell *cell;
	Datum array;

	foreach (cell, file_paths)
		paths = accumArrayResult(paths, CStringGetTextDatum(lfirst(cell)), false, TEXTOID,
								 CurrentMemoryContext);
	array = makeArrayResult(paths, CurrentMemoryContext);
	SPI_execute_with_args(sql, 1, &array_type, &array, NULL, false, 0);
	return SPI_processed;
}

bool
transfer_has_untagged_rows(const Transfer *transfer)
{
	SPI_execute(psprintf("SELECT FROM %s WHERE " PATH_COLUMN " IS NULL",
						 qualified_table_name(RelationGetRelid(transfer->target))),
				false, 1);
	return SPI_processed > 0;
}
