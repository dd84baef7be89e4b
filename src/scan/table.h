/*
 * table.h
 *		A foreign table as the reader sees it.
 */
#ifndef SCAN_TABLE_H
#define SCAN_TABLE_H

#include "utils/relcache.h"

#include "options/settings.h"

typedef enum ColumnRole
{
	COLUMN_DATA,   /* from a field, or from a key=value folder of its name */
	COLUMN_UNUSED, /* dropped or generated: always NULL */
	COLUMN_CORRUPT_RECORD,
	COLUMN_LINE,
	COLUMN_FILE_PATH,
	COLUMN_FILE_NAME,
	COLUMN_FILE_SIZE,
	COLUMN_FILE_MODIFICATION_TIME
} ColumnRole;

typedef struct TableColumn
{
	const char *name;
	ColumnRole role;
	Oid type;
	int32 typmod;
	bool not_null;
	const ColumnSettings *settings;
} TableColumn;

/* Columns are numbered from 0: the attribute number less one. */
typedef struct Table
{
	Relation relation;
	const Settings *settings;
	int column_count;
	TableColumn *columns;
	int corrupt_column; /* -1 if there is none */
	ParseMode mode;     /* MODE_UNSET only if there is no corrupt-record column */
} Table;

/* Reads only the catalogs.  The relation must stay open. */
extern Table *table_describe(Relation relation);

/* The role that a column of this name would have. */
extern ColumnRole column_role_of(const Settings *settings, const char *name);

/* The columns of the table with this varno in an expression.  The whole row stands for all. */
extern Bitmapset *columns_in(Node *expr, Index varno, int column_count);

#endif
