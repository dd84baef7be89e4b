/*
 * call.c
 *		Writes a function call out again, with one option changed.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "commands/comment.h"
#include "commands/defrem.h"
#include "foreign/foreign.h"
#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/lsyscache.h"

#include "options/call.h"
#include "options/option_table.h"

bool
is_opened_table(Oid table_id)
{
	const char *comment;

	if (get_rel_relkind(table_id) != RELKIND_FOREIGN_TABLE ||
		get_rel_persistence(table_id) != RELPERSISTENCE_TEMP)
		return false;
	comment = GetComment(table_id, RelationRelationId, 0);
	return comment != NULL && strcmp(comment, OPEN_TABLE_COMMENT) == 0;
}

static void
append_member(StringInfo members, const char *name, const char *value)
{
	appendStringInfo(members, "%s\"%s\": ", members->len > 0 ? ", " : "", name);
	escape_json(members, value);
}

char *
call_with_option(const ReadCall *call, const char *name, const char *value)
{
	const OptionSpec *changed = option_find(name);
	bool changes_path = changed == option_find("path");
	bool is_statement = strcmp(call->function, "csv_spark_open") == 0;
	StringInfoData members;
	StringInfoData sql;
	ListCell *cell;

	initStringInfo(&members);
	foreach (cell, call->options)
	{
		DefElem *option = lfirst_node(DefElem, cell);
		const OptionSpec *spec = option_find(option->defname);

		if (spec != changed && option_in_list(spec, call->options) == option)
			append_member(&members, spec->name, defGetString(option));
	}
	if (!changes_path)
		append_member(&members, changed->name, value);

	initStringInfo(&sql);
	appendStringInfo(&sql, "%s%s(", is_statement ? "SELECT " : "", call->function);
	if (call->leading != NULL)
		appendStringInfo(&sql, "%s, ", call->leading);
	if (call->path != NULL)
		appendStringInfo(&sql, "%s, ", quote_literal_cstr(changes_path ? value : call->path));
	appendStringInfoString(&sql, quote_literal_cstr(psprintf("{%s}", members.data)));
	if (call->server != NULL)
		appendStringInfo(&sql, ", server => %s", quote_literal_cstr(call->server));
	if (call->table_name != NULL)
		appendStringInfo(&sql, ", name => %s", quote_literal_cstr(call->table_name));
	appendStringInfoString(&sql, is_statement ? ");" : ")");
	return sql.data;
}

ReadCall *
call_of_opened_table(Oid table_id)
{
	ReadCall *call;
	ForeignTable *table;
	const char *server;
	ListCell *cell;

	if (!is_opened_table(table_id))
		return NULL;

	table = GetForeignTable(table_id);
	server = GetForeignServer(table->serverid)->servername;
	call = palloc(sizeof(ReadCall));
	*call = (ReadCall){.function = "csv_spark_open",
					   .server = strcmp(server, OPEN_SERVER_NAME) != 0 ? server : NULL,
					   .table_name = get_rel_name(table_id)};
	foreach (cell, table->options)
	{
		DefElem *option = lfirst_node(DefElem, cell);

		if (option_find(option->defname) == option_find("path"))
			call->path = defGetString(option);
		else
			call->options = lappend(call->options, option);
	}

	/* A URL's query may hold a secret. */
	if (call->path == NULL || (call->path[0] != '/' && strchr(call->path, '?') != NULL))
		return NULL;
	return call;
}
