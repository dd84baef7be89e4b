/*
 * transfer.c
 *		The statement that moves rows from a source into a target.
 *
 * It is ordinary SQL, so that defaults, casts, triggers, partitions, privileges and row-level
 * security all act as they would if the user had typed it.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/varlena.h"

#include "layout/names.h"
#include "scan/table_access.h"
#include "load/transfer.h"
#include "values/convert.h"

#define SUPPLIED_PATH "csv_spark_load path"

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

/* As "qty" is of "quantity". */
static bool
is_abbreviation(const char *brief, const char *full)
{
	if (brief[0] != full[0])
		return false;
	for (; *brief != '\0' && *full != '\0'; full++)
		brief += *brief == *full;
	return *brief == '\0';
}

static bool
names_resemble(const char *a, const char *b)
{
	int a_len;
	int b_len;

	a = name_loose_key(name_to_utf8(a));
	b = name_loose_key(name_to_utf8(b));
	a = text_for_server(a, strlen(a));
	b = text_for_server(b, strlen(b));
	a_len = (int) strlen(a);
	b_len = (int) strlen(b);
	return is_abbreviation(a, b) || is_abbreviation(b, a) ||
		   varstr_levenshtein(a, a_len, b, b_len, 1, 1, 1, true) <= Min(a_len, b_len) / 3;
}

/* The target lacks this column.  Has it one of nearly that name, which would be left NULL? */
static void
refuse_likely_misspelling(const Transfer *transfer, const char *lacking)
{
	TupleDesc descriptor = RelationGetDescr(transfer->target);

	for (int i = 0; i < descriptor->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(descriptor, i);
		const char *name = NameStr(column->attname);

		CHECK_FOR_INTERRUPTS();
		if (column->attisdropped || column->atthasdef || column->attidentity ||
			strcmp(name, PATH_COLUMN) == 0 || find_attribute(transfer->source->relation, name) ||
			!names_resemble(name, lacking))
			continue;
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
				errmsg("columns of \"%s\" and \"%s\" do not match",
					   RelationGetRelationName(transfer->source->relation),
					   RelationGetRelationName(transfer->target)),
				errdetail("The target lacks %s, and nothing would fill its column %s.",
						  quote_identifier(lacking), quote_identifier(name)),
				errhint("Give both the same name or, if they are different columns, give the "
						"target's a default."));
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
			transfer->columns = bms_add_member(transfer->columns, i);
			has_data |= column->role == COLUMN_DATA || column->role == COLUMN_CORRUPT_RECORD ||
						column->role == COLUMN_GENERATED || column->role == COLUMN_RESCUED_DATA;
			transfer->rescues_data |= column->role == COLUMN_RESCUED_DATA;
		}
		else if (twin == NULL && (column->role == COLUMN_DATA || column->role == COLUMN_GENERATED))
		{
			refuse_likely_misspelling(transfer, column->name);
			append_item(&left_out, quote_identifier(column->name));
		}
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
		transfer->left_out = left_out.data;
}

/* Will the target's _file_path hold each row's whole path, by which the row can be found again? */
static bool
can_tag_rows(const Table *source, Relation target)
{
	Form_pg_attribute own = find_attribute(source->relation, PATH_COLUMN);
	Form_pg_attribute path = find_attribute(target, PATH_COLUMN);

	/* The type "name" cuts a long value short, and a source may take the column from a field. */
	return path != NULL && !path->attgenerated && getBaseType(path->atttypid) != NAMEOID &&
		   (own == NULL || source->columns[own->attnum - 1].role == COLUMN_FILE_PATH);
}

static bool
is_in_key(List *key, const char *name)
{
	return list_member(key, makeString(unconstify(char *, name)));
}

/* A key that no file fills would never match, and every row would be taken for new. */
static AttrNumber
find_key_column(const Transfer *transfer, const char *name)
{
	Form_pg_attribute column = find_attribute(transfer->target, name);

	if (column == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
				errmsg("key column \"%s\" does not exist in \"%s\"", name,
					   RelationGetRelationName(transfer->target)));
	if (find_attribute(transfer->source->relation, name) == NULL && !column->atthasdef &&
		strcmp(name, PATH_COLUMN) != 0)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
				errmsg("key column \"%s\" does not exist in \"%s\"", name,
					   RelationGetRelationName(transfer->source->relation)));
	return column->attnum;
}

static void
append_assignment(StringInfo assignments, const char *name)
{
	append_item(assignments, psprintf("%1$s = EXCLUDED.%1$s", quote_identifier(name)));
}

static char *
conflict_clause(Transfer *transfer, List *key, bool supplies_path)
{
	StringInfoData columns;
	StringInfoData assignments;
	ListCell *cell;

	initStringInfo(&columns);
	foreach (cell, key)
	{
		transfer->key = lappend_int(transfer->key, find_key_column(transfer, strVal(lfirst(cell))));
		append_item(&columns, quote_identifier(strVal(lfirst(cell))));
	}

	transfer->key_sql = columns.data;

	initStringInfo(&assignments);
	for (int i = -1; (i = bms_next_member(transfer->columns, i)) >= 0;)
	{
		const char *name = transfer->source->columns[i].name;

		/* No UPDATE can override GENERATED ALWAYS. */
		if (!is_in_key(key, name) &&
			find_attribute(transfer->target, name)->attidentity != ATTRIBUTE_IDENTITY_ALWAYS)
			append_assignment(&assignments, name);
	}
	if (supplies_path && !is_in_key(key, PATH_COLUMN))
		append_assignment(&assignments, PATH_COLUMN);
	return psprintf(" ON CONFLICT (%s) DO %s%s", columns.data,
					assignments.len > 0 ? "UPDATE SET " : "NOTHING", assignments.data);
}

Transfer *
transfer_create(const Table *source, Relation target, List *key)
{
	Transfer *transfer = palloc0(sizeof(Transfer));
	StringInfoData columns;
	bool supplies_path;

	transfer->source = source;
	transfer->target = target;
	transfer->tags_rows = can_tag_rows(source, target);
	supplies_path = transfer->tags_rows && find_attribute(source->relation, PATH_COLUMN) == NULL;

	initStringInfo(&columns);
	match_columns(transfer, &columns);

	/* As in COPY, a value from the file overrides an identity column. */
	transfer->insert_sql = psprintf(
		"INSERT INTO %s AS target (%s%s) OVERRIDING SYSTEM VALUE SELECT %s%s FROM " ROWS_NAME "%s",
		qualified_table_name(RelationGetRelid(target)), columns.data,
		supplies_path ? ", " PATH_COLUMN : "", columns.data,
		supplies_path ? ", \"" SUPPLIED_PATH "\"" : "",
		key != NIL ? conflict_clause(transfer, key, supplies_path) : "");
	return transfer;
}

/* The columns of SourceRows. */
static TupleDesc
describe_rows(const Transfer *transfer)
{
	TupleDesc rows = CreateTemplateTupleDesc(bms_num_members(transfer->columns) + 1);
	AttrNumber next = 1;

	for (int column = -1; (column = bms_next_member(transfer->columns, column)) >= 0;)
		TupleDescCopyEntry(rows, next++, transfer->source->descriptor, (AttrNumber) (column + 1));
	TupleDescInitEntry(rows, next, SUPPLIED_PATH, TEXTOID, -1, 0);
	return rows;
}

static const RecordRefusal *
test_cast(void *arg, int column, const ValueVector *vector, int row)
{
	return cast_test_run(((Transfer *) arg)->cast_tests[column], vector, row);
}

/* An error context callback.  The server speaks of an ON CONFLICT that the user has not written. */
static void
explain_missing_index(void *arg)
{
	const Transfer *transfer = arg;

	if (transfer->key != NIL && geterrcode() == ERRCODE_INVALID_COLUMN_REFERENCE)
		errhint("The key needs a unique index. Use CREATE UNIQUE INDEX ON %s (%s);",
				qualified_table_name(RelationGetRelid(transfer->target)), transfer->key_sql);
}

void
transfer_prepare(Transfer *transfer, bool screens, ReaderRequest *request)
{
	const Table *source = transfer->source;
	ErrorContextCallback context = {error_context_stack, explain_missing_index, transfer};

	error_context_stack = &context;
	transfer->insertion =
		insertion_prepare(transfer->insert_sql, RelationGetRelid(transfer->target),
						  describe_rows(transfer), transfer->key, screens);
	error_context_stack = context.previous;
	if (transfer->left_out != NULL)
		ereport(WARNING, errmsg("columns that \"%s\" lacks are not loaded: %s",
								RelationGetRelationName(transfer->target), transfer->left_out));

	request->needed = transfer->columns;
	request->vet = test_cast;
	request->vet_arg = transfer;
	transfer->cast_tests = palloc0(source->column_count * sizeof(CastTest *));
	for (int i = -1; (i = bms_next_member(transfer->columns, i)) >= 0;)
	{
		if (i == source->corrupt_column)
			continue;
		transfer->cast_tests[i] =
			cast_test_create(TupleDescAttr(source->descriptor, i),
							 find_attribute(transfer->target, source->columns[i].name), screens);
		if (transfer->cast_tests[i] != NULL)
			request->vetted = bms_add_member(request->vetted, i);
	}
}
