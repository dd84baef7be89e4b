/*
 * insertion.h
 *		Runs an INSERT ... SELECT over rows that the load reads itself.
 */
#ifndef LOAD_INSERTION_H
#define LOAD_INSERTION_H

#include "load/source_rows.h"

typedef struct Insertion Insertion;

/*
 * The statement is completed with a FROM clause that gives rows of this descriptor.  The caller is
 * connected to SPI for as long as it uses the result, and prepares just one.
 */
extern Insertion *insertion_prepare(const char *insert_select, TupleDesc descriptor);

extern void insertion_run(Insertion *insertion, SourceRows *rows);

#endif
