/*
 * type_result.h
 *		A column's type and options, once all its values have been seen.
 */
#ifndef INFER_TYPE_RESULT_H
#define INFER_TYPE_RESULT_H

#include "infer/type.h"

/* All text is in the server's encoding. */
typedef struct TypeResult
{
	char *type;    /* as SQL */
	char *reason;  /* why it has this type */
	List *options; /* the DefElems that a scan needs to read the values */
} TypeResult;

/* The settings are those of the table that the values were read for. */
extern TypeResult inferred_type_finish(const Settings *settings, InferredType *inferred);

/* Appends a DefElem.  Its name is in lower case, so that ALTER finds it unquoted. */
extern List *inferred_option_add(List *options, const char *name, const char *value);

#endif
