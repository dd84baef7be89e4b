/*
 * table_sql.h
 *		The name and the statement for a table that is made from files.
 */
#ifndef INFER_TABLE_SQL_H
#define INFER_TABLE_SQL_H

#include "infer/infer.h"

/* A file's name without that of its codec, as in "Sales" and "csv" for Sales.csv.gz. */
typedef struct FileNameParts
{
	const char *stem;
	const char *extension; /* empty if there is none */
} FileNameParts;

extern FileNameParts split_file_name(const Settings *settings, const char *name);

/*
 * "Sales 2025.csv.gz" gives sales_2025.  The result is UTF-8, of any length, and empty if the name
 * has no letter or digit.
 */
extern char *table_name_for_file(const Settings *settings, const char *name, bool is_folder);

/* The table's name must be quoted for SQL already.  Options are the DefElems that the user gave. */
extern char *create_table_sql(const char *table, const InferredSchema *schema, const char *server,
							  List *options);

#endif
