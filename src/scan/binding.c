/*
 * binding.c
 *		Which field of a file fills which column of the table.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "layout/messages.h"
#include "layout/names.h"
#include "layout/separator.h"
#include "scan/binding.h"
#include "scan/file_columns.h"

#define MAX_SHOWN_NAMES 12

ExpectedColumns *
binding_expected_columns(const Table *table, const PartitionValue *partitions, int count)
{
	ExpectedColumns *expected = palloc0(sizeof(ExpectedColumns));

	expected->entries = palloc0(table->column_count * sizeof(ExpectedColumn));
	for (int i = 0; i < table->column_count; i++)
	{
		const TableColumn *column = &table->columns[i];
		ExpectedColumn *entry = &expected->entries[expected->count];

		if (column->role != COLUMN_DATA)
			continue;
		expected->count++;
		entry->column = i;
		entry->column_name = column->name;
		entry->type = column->type;
		entry->values = &column->settings->values;
		entry->name = column->settings->header_name ? column->settings->header_name
													: name_to_utf8(column->name);
		entry->key = name_loose_key(entry->name);
		entry->other_names = column->settings->header_names;
		entry->position = column->settings->position;
		entry->optional = column->settings->optional;
		entry->from_folder = file_column_partition(column, partitions, count) >= 0;
		if (entry->from_folder)
			continue;

		expected->width++;
		expected->named_count += entry->position == 0;
		expected->has_positions |= entry->position > 0;
		if (!entry->optional)
			expected->min_width =
				Max(expected->min_width, entry->position > 0 ? entry->position : expected->width);
	}
	return expected;
}

static int64
header_line(const BindRequest *request)
{
	return request->layout->title_lines + 1;
}

static bool
may_see_header(const BindRequest *request)
{
	return may_see_records(request->table->settings->table_id, request->viewer_id);
}

/* A sentence, with a leading space, for those who may see the file's header. */
static const char *
describe_header(const BindRequest *request)
{
	const Layout *layout = request->layout;
	StringInfoData text;

	if (!layout->has_header || !may_see_header(request))
		return "";

	initStringInfo(&text);
	appendStringInfoString(&text, " The header has");
	for (int i = 0; i < Min(layout->field_count, MAX_SHOWN_NAMES); i++)
		appendStringInfo(&text, "%s \"%s\"", i > 0 ? "," : "", clip_name(layout->names[i]));
	appendStringInfoString(&text, layout->field_count > MAX_SHOWN_NAMES ? " and more." : ".");
	return text.data;
}

static void
raise_mismatch(const BindRequest *request, int sqlstate, const char *problem, const char *detail,
			   const char *hint)
{
	const Settings *settings = request->table->settings;

	if (request->file->is_beside_csv)
		hint = psprintf("%s %s", member_advice(settings, request->file), hint);
	else if (request->file->archive != NULL)
		hint = psprintf("%s %s", hint, member_advice(settings, request->file));
	raise_file_fault(request->file, header_line(request), sqlstate, problem,
					 psprintf("%s%s", detail, describe_header(request)),
					 with_spark_advice(settings, hint));
}

static char *
column_hint(const BindRequest *request, const ExpectedColumn *entry, const char *option,
			const char *value, const char *purpose)
{
	return psprintf(
		"Use %s %s.",
		settings_alter_command(request->table->settings, entry->column_name, option, value),
		purpose);
}

/* A partition column's own field, where the file has one, is passed over. */
static bool
is_partition_field(const BindRequest *request, const NameMatch *match, int field)
{
	for (int i = 0; match != NULL && i < request->expected->count; i++)
	{
		if (request->expected->entries[i].from_folder && match->fields[i] == field)
			return true;
	}
	return false;
}

/* match is NULL for a file whose header does not count. */
static void
bind_in_order(const BindRequest *request, const NameMatch *match, Binding *binding)
{
	const ExpectedColumns *expected = request->expected;
	bool has_all_columns = match == NULL && request->table->settings->recognize_layout &&
						   request->layout->max_fields == expected->count;
	int field = 0;

	for (int i = 0; i < expected->count; i++)
	{
		if (expected->entries[i].from_folder)
		{
			field += has_all_columns;
			continue;
		}
		while (is_partition_field(request, match, field))
			field++;
		binding->fields[expected->entries[i].column] = field++;
	}
}

static bool
same_names(const Layout *one, const Layout *other)
{
	if (other == NULL || one->field_count != other->field_count)
		return false;
	for (int i = 0; i < one->field_count; i++)
	{
		if (strcmp(one->names[i], other->names[i]) != 0)
			return false;
	}
	return true;
}

/* A table may rename all of a file's columns, so long as nothing speaks against their order. */
static bool
may_bind_in_order(const BindRequest *request, const NameMatch *match)
{
	const ExpectedColumns *expected = request->expected;
	const Layout *layout = request->layout;
	int partition_fields = 0;

	if (match->matched > 0 || expected->named_count == 0)
		return false;
	if (expected_columns_likeness(expected, NULL, layout->names, layout->field_count) == LIKE_DATA)
		raise_mismatch(request, ERRCODE_BAD_COPY_FILE_FORMAT, "missing header",
					   "The first record spells no column name, and reads as data.",
					   option_hint(request->table->settings, "header", "false",
								   "if the files have no header"));

	for (int i = 0; i < expected->count; i++)
	{
		/* Such a column has said which name it wants. */
		if (request->table->columns[expected->entries[i].column].settings->header_name != NULL ||
			expected->entries[i].other_names != NIL)
			return false;
		partition_fields += expected->entries[i].from_folder && match->fields[i] >= 0;
	}
	return layout->field_count - partition_fields == expected->width &&
		   same_names(layout, request->first_layout(request->first_layout_arg));
}

static void
list_unbound(const BindRequest *request, const NameMatch *match, Binding *binding)
{
	const Layout *layout = request->layout;
	bool *taken = palloc0(Max(layout->max_fields, layout->field_count) * sizeof(bool));

	for (int i = 0; i < request->expected->count; i++)
	{
		const ExpectedColumn *entry = &request->expected->entries[i];
		int *field = &binding->fields[entry->column];

		if (entry->from_folder)
			continue;
		if (entry->position > 0)
			*field = entry->position - 1;
		if (*field >= layout->max_fields)
			*field = FIELD_MISSING;

		if (*field >= 0)
			taken[*field] = true;
		else if (*field == FIELD_MISSING)
			binding->missing_columns =
				lappend(binding->missing_columns, pstrdup(entry->column_name));
	}

	for (int field = 0; field < Max(layout->max_fields, layout->field_count); field++)
	{
		if (taken[field] || is_partition_field(request, match, field))
			continue;
		binding->unbound_fields = lappend_int(binding->unbound_fields, field);
		if (layout->has_header && field < layout->field_count)
			binding->extra_columns =
				lappend(binding->extra_columns,
						text_for_server(layout->names[field], strlen(layout->names[field])));
	}
}

static void
raise_repeated(const BindRequest *request, const ExpectedColumn *entry)
{
	int field = 0;

	if (entry->other_names != NIL)
		raise_mismatch(request, ERRCODE_AMBIGUOUS_COLUMN,
					   psprintf("more than one column \"%s\"", entry->column_name),
					   "Several fields of the header have its name, or one of its columnNames.",
					   "Declare a column for each of them, with the option optional 'true'.");
	while (field + 1 < request->layout->field_count &&
		   strcmp(name_loose_key(request->layout->names[field]), entry->key) != 0)
		field++;
	raise_mismatch(request, ERRCODE_AMBIGUOUS_COLUMN,
				   psprintf("more than one column \"%s\"", entry->column_name),
				   "Several fields of the header have this name.",
				   column_hint(request, entry, "position", psprintf("%d", field + 1),
							   "to read the first, or give another's position"));
}

/* The column's columnNames with one more, as that option's value. */
static char *
with_other_name(const ExpectedColumn *entry, char *name)
{
	List *names = NIL;
	ListCell *cell;

	foreach (cell, entry->other_names)
		names = lappend(names, text_for_server(lfirst(cell), strlen(lfirst(cell))));
	return text_array_literal(lappend(names, name));
}

static void
raise_missing(const BindRequest *request, const ExpectedColumn *entry, const Binding *binding)
{
	const Layout *layout = request->layout;
	const char *hint = column_hint(request, entry, "optional", "true",
								   "to get NULL from files that lack it, or set columnName if the "
								   "header has another name for it");

	if (strcmp(entry->name, "_rescued_data") == 0)
		hint = "Give it the type jsonb, if it is to hold the fields that no other column takes.";
	/* One name gone and one new is most likely a renaming. */
	else if (entry->position == 0 && list_length(binding->missing_columns) == 1 &&
			 list_length(binding->extra_columns) == 1 && may_see_header(request) &&
			 *(const char *) linitial(binding->extra_columns) != '\0')
		hint = column_hint(request, entry, "columnNames",
						   with_other_name(entry, linitial(binding->extra_columns)),
						   "if that is another name for it, or set optional 'true' to get NULL "
						   "from files that lack it");
	else if (layout->field_count == 1 && request->expected->min_width > 1)
	{
		hint = separator_suggest(request->table->settings, layout->choice.record->text,
								 request->expected->width);
		if (hint == NULL)
			hint =
				"The header has only one field. Set sep if the file has an unusual separator, or "
				"narrow the path if the file is not meant to be read.";
	}

	raise_mismatch(request, ERRCODE_UNDEFINED_COLUMN,
				   psprintf("missing column \"%s\"", entry->column_name),
				   entry->position > 0 || !layout->has_header
					   ? psprintf("The file has only %d fields.", layout->max_fields)
					   : "No field of the header has this name.",
				   hint);
}

/* Spark's enforceSchema 'false'.  With pruning, it looks only at the needed columns. */
static void
check_names_in_order(const BindRequest *request, const Binding *binding)
{
	const Settings *settings = request->table->settings;
	const Layout *layout = request->layout;
	const char *hint = option_hint(settings, "enforceSchema", "true", "to ignore the header");
	bool checks_all = true;

	for (int i = 0; i < request->expected->count; i++)
	{
		const ExpectedColumn *entry = &request->expected->entries[i];
		int field = binding->fields[entry->column];

		if (entry->from_folder || field < 0)
			continue;
		if (settings->column_pruning && !bms_is_member(entry->column, request->needed))
			checks_all = false;
		else if (field >= layout->field_count ||
				 !is_among_names(layout->names[field], entry->name, entry->other_names))
			raise_mismatch(request, ERRCODE_UNDEFINED_COLUMN, "header does not match the table",
						   psprintf("Field %d should be \"%s\".", field + 1, entry->column_name),
						   hint);
	}
	if (checks_all && layout->field_count != layout->max_fields)
		raise_mismatch(
			request, ERRCODE_BAD_COPY_FILE_FORMAT, "header does not match the table",
			psprintf("Expected %d fields, found %d.", layout->max_fields, layout->field_count),
			hint);
}

/* A header is known by the columns' names.  Without any, it would be rescued as a row. */
static void
require_header_option(const BindRequest *request)
{
	const Table *table = request->table;

	for (int i = 0; i < table->column_count; i++)
	{
		if (table->columns[i].role == COLUMN_RESCUED_DATA)
			raise_mismatch(
				request, ERRCODE_BAD_COPY_FILE_FORMAT, "unclear whether there is a header",
				"The table has no column whose name a header could spell.",
				option_hint(table->settings, "header", "true",
							"if the first record is a header, or 'false' if it is data"));
	}
}

void
binding_settle(const BindRequest *request, Binding *binding)
{
	const ExpectedColumns *expected = request->expected;
	const Layout *layout = request->layout;
	const Settings *settings = request->table->settings;
	NameMatch found;
	const NameMatch *match = NULL;

	*binding = (Binding){.fields = palloc(request->table->column_count * sizeof(int))};
	for (int column = 0; column < request->table->column_count; column++)
		binding->fields[column] = FIELD_MISSING;

	if (expected->width == 0 && !layout->has_header && settings->header == CHOICE_UNSET &&
		settings->recognize_layout)
		require_header_option(request);
	if (layout->has_header && (settings->match_by_name || settings->recognize_layout))
	{
		found = expected_columns_match(expected, layout->names, layout->field_count);
		match = &found;
	}

	if (match != NULL && settings->match_by_name && !may_bind_in_order(request, match))
	{
		for (int i = 0; i < expected->count; i++)
		{
			if (!expected->entries[i].from_folder)
				binding->fields[expected->entries[i].column] = match->fields[i];
		}
	}
	else
		bind_in_order(request, match, binding);

	list_unbound(request, match, binding);
	for (int i = 0; i < expected->count; i++)
	{
		const ExpectedColumn *entry = &expected->entries[i];

		if (binding->fields[entry->column] == FIELD_REPEATED)
			raise_repeated(request, entry);
		if (binding->fields[entry->column] == FIELD_MISSING && !entry->optional &&
			!entry->from_folder)
			raise_missing(request, entry, binding);
	}
	if (layout->has_header && settings->check_header_in_order)
		check_names_in_order(request, binding);
}
