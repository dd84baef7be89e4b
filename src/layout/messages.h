/*
 * messages.h
 *		Pieces of the reader's messages, and who may see a file's content in them.
 */
#ifndef LAYOUT_MESSAGES_H
#define LAYOUT_MESSAGES_H

#include "files/files.h"
#include "values/convert.h"

extern char *file_name(const SourceFile *file);

/* Such as: file "/data/a.csv", line 3. */
extern char *file_place(const SourceFile *file, int64 line);

/* Text from a file, short enough for a message and valid in the server's encoding. */
extern char *clip_text(const char *text, size_t len);
extern char *clip_name(const char *name);

/*
 * A file can hold more than its table shows, so only the table's owner sees whole records.  Without
 * a table (InvalidOid) all may be seen, since the user's own right to the files has been checked.
 */
extern bool may_see_records(Oid table_id, Oid role_id);
extern bool may_see_column(Oid table_id, int column, Oid role_id);

/* A hint: "Use <a statement that sets the option> <purpose>." */
extern char *option_hint(const Settings *settings, const char *name, const char *value,
						 const char *purpose);

/* The hint, and that Spark's defaults would let the query go on, unless they are in force. */
extern char *with_spark_advice(const Settings *settings, const char *hint);

/* Raises a fault of a whole file.  The line may be 0, and the hint NULL. */
extern void raise_file_fault(const SourceFile *file, int64 line, int sqlstate, const char *problem,
							 const char *detail, const char *hint) __attribute__((noreturn));

/* For a member that may be a README, or of another table: a sentence on leaving it out. */
extern char *member_advice(const Settings *settings, const SourceFile *file);

#endif
