/*
 * heap_writer.h
 *		Writes formed tuples into heap tables as COPY does, a page and not a row at a time.
 */
#ifndef INSERT_HEAP_WRITER_H
#define INSERT_HEAP_WRITER_H

#include "access/htup.h"
#include "utils/relcache.h"

typedef struct HeapWriter HeapWriter;

/* Tables of any other access method are not for this writer. */
extern bool is_heap_table(Relation table);

/* One serves all the tables of a statement.  The options are those of table_multi_insert. */
extern HeapWriter *heap_writer_create(int options);

/* Takes up to MAX_BATCH_ROWS tuples, and sets their t_self.  Indexes are left to the caller. */
extern void heap_writer_write(HeapWriter *writer, Relation table, HeapTuple *tuples, int count,
							  CommandId command);

extern void heap_writer_end(HeapWriter *writer);

#endif
