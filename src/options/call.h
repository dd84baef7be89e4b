/*
 * call.h
 *		A call of a function that takes a path and options, as a hint repeats it.
 */
#ifndef OPTIONS_CALL_H
#define OPTIONS_CALL_H

#include "nodes/pg_list.h"

/* The extension's own server, for the tables that csv_spark_open makes without one. */
#define OPEN_SERVER_NAME "csv_spark_open"

/* With this comment, a temporary foreign table is one that csv_spark_open may replace. */
#define OPEN_TABLE_COMMENT "made by csv_spark_open"

typedef struct ReadCall
{
	const char *function;
	const char *leading; /* the arguments before the path, as SQL; NULL if there are none */
	const char *path;    /* without secrets; NULL if the function takes none */
	List *options;       /* the DefElems that the caller gave */
	const char *server;  /* NULL if none was given, as is the next */
	const char *table_name;
} ReadCall;

extern bool is_opened_table(Oid table_id);

/* The call as SQL, with one option added or replaced.  That may be the path. */
extern char *call_with_option(const ReadCall *call, const char *name, const char *value);

/* The call that would open such a table again.  NULL if a hint had better not repeat it. */
extern ReadCall *call_of_opened_table(Oid table_id);

#endif
