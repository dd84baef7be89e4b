/*
 * table.h
 *		Columns and settings, as the reader sees them.  There need be no relation behind them.
 */
#ifndef SCAN_TABLE_H
#define SCAN_TABLE_H

#include "access/tupdesc.h"
#include "utils/relcache.h"

#include "options/settings.h"

typedef enum ColumnRole
{
	COLUMN_DATA,   /* from a field, or from a key=value folder of its name */
	COLUMN_UNUSED, /* dropped: always NULL */
	COLUMN_GENERATED,
	COLUMN_RESCUED_DATA,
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
	Node *generator;   /* a generated column's expression; else NULL */
	Bitmapset *inputs; /* the columns in that, none of them generated */
} TableColumn;

/* Columns are numbered from 0: the attribute number less one. */
typedef struct Table
{
	Relation relation;    /* NULL if there is none; for the reader's callers alone */
	const char *label;    /* for messages: foreign table "orders", or path "/data/orders.csv" */
	TupleDesc descriptor; /* a copy, with the constraints */
	const Settings *settings;
	int column_count;
	TableColumn *columns;
	int corrupt_column; /* -1 if there is none */
	ParseMode mode;     /* MODE_UNSET only if there is no corrupt-record column */
} Table;

/*
 * column_options is NIL, or has a list of DefElems for each attribute.  The descriptor's NOT NULL
 * and CHECK constraints are enforced; CreateTupleDescCopy gives a descriptor without them.
 *
 * Unless the settings name a table, errors show values and whole records to anyone, so the caller
 * must have checked that the user may read the files themselves.
 */
extern Table *table_create(TupleDesc descriptor, const Settings *settings, List *column_options);

/* Names and types alone, for as long as the settings are not known.  It cannot be read. */
extern Table *table_of_columns(TupleDesc descriptor);

/* As table_create, for a foreign table.  Reads only the catalogs. */
extern Table *table_describe(Relation relation);

/* A sentence on how to list the table's malformed records. */
extern const char *table_rejects_advice(const Table *table);

/* The role that a column of this name would have. */
extern ColumnRole column_role_of(const Settings *settings, const char *name);

/* A new set: these columns, and those that any of them is generated from. */
extern Bitmapset *columns_with_inputs(const Table *table, const Bitmapset *columns);

/* The columns of the table with this varno in an expression.  The whole row stands for all. */
extern Bitmapset *columns_in(Node *expr, Index varno, int column_count);

#endif
