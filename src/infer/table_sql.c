/*
 * table_sql.c
 *		The name and the statement for a table that is made from files.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "utils/builtins.h"

#include "infer/naming.h"
#include "infer/table_sql.h"
#include "layout/names.h"
#include "stream/stream.h"

static const char *
cut_extension(char *name)
{
	char *dot = strrchr(name, '.');

	if (dot == NULL)
		return "";
	*dot = '\0';
	return dot + 1;
}

FileNameParts
split_file_name(const Settings *settings, const char *name)
{
	Settings by_extension = *settings;
	char *stem = pstrdup(name);

	by_extension.compression = COMPRESSION_BY_EXTENSION;
	if (stream_is_compressed(&by_extension, stem))
		cut_extension(stem);
	return (FileNameParts){stem, cut_extension(stem)};
}

char *
table_name_for_file(const Settings *settings, const char *name, bool is_folder)
{
	return name_snake_case(name_to_utf8(is_folder ? name : split_file_name(settings, name).stem));
}

char *
create_table_sql(const char *table, const InferredSchema *schema, const char *server, List *options)
{
	StringInfoData sql;
	ListCell *cell;

	initStringInfo(&sql);
	appendStringInfo(&sql, "CREATE FOREIGN TABLE %s (", table);
	foreach (cell, schema->columns)
		appendStringInfo(&sql, "%s%s", foreach_current_index(cell) > 0 ? ", " : "",
						 inferred_column_sql(lfirst(cell)));
	appendStringInfo(&sql, ") SERVER %s %s", quote_identifier(server),
					 options_sql(list_concat_copy(options, schema->options)));
	return sql.data;
}
