/*
 * read_function.h
 *		csv_spark_read and csv_spark_parse: a table and its files, from a call's arguments alone.
 */
#ifndef INSPECT_READ_FUNCTION_H
#define INSPECT_READ_FUNCTION_H

#include "fmgr.h"

#include "files/files.h"
#include "scan/table.h"

typedef enum ReadForm
{
	READ_NONE,
	READ_AS_COLUMNS,      /* csv_spark_read(path, options, server) AS t(...) */
	READ_WITH_TEXT,       /* the same, with options of type text */
	READ_AS_ROW_TYPE,     /* csv_spark_read(NULL::t, path, options, server) */
	READ_CONTENT_ARGUMENT /* csv_spark_parse(NULL::t, content, options) */
} ReadForm;

typedef struct ReadInput
{
	Table *table;
	FileSource *source; /* an empty file, if the path or the content is NULL */
} ReadInput;

/* READ_NONE for any other function, and for one of these that ALTER FUNCTION has wrapped. */
extern ReadForm read_form_of(Oid function);

/* For the forms that take a path; NULL if it is.  The arguments are all those of the call. */
extern Settings *read_settings(ReadForm form, const NullableDatum *arguments);

/* The table that a call reads. */
extern Table *read_table(TupleDesc row_type, const Settings *settings);

/* Checks the current user's right to the path.  Keeps no pointer into the arguments. */
extern ReadInput read_input_open(ReadForm form, TupleDesc row_type, const NullableDatum *arguments);

#endif
