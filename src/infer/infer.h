/*
 * infer.h
 *		The columns that a table over some files should have.
 */
#ifndef INFER_INFER_H
#define INFER_INFER_H

#include "options/settings.h"

/* All text is in the server's encoding. */
typedef struct InferredColumn
{
	char *name;
	char *type;    /* as SQL */
	char *header;  /* its name in the files; NULL if it has none */
	char *reason;  /* why it has this type */
	List *options; /* the DefElems that a scan needs to read it */
} InferredColumn;

typedef struct InferredSchema
{
	List *columns;
	List *options; /* DefElems to add to the table's */
} InferredSchema;

/*
 * Reads the files with the current user's rights, and allocates in the current context.  Where
 * there is nothing to infer from, returns NULL if missing_ok; otherwise that is an error.
 */
extern InferredSchema *infer_schema(const Settings *settings, bool missing_ok);

/* Name, type and options, as CREATE FOREIGN TABLE takes them. */
extern char *inferred_column_sql(const InferredColumn *column);

/* An OPTIONS clause of DefElems, which CREATE and ALTER both take. */
extern char *options_sql(List *options);

#endif
