/*
 * binding.h
 *		Which field of a file fills which column of the table.
 */
#ifndef SCAN_BINDING_H
#define SCAN_BINDING_H

#include "nodes/bitmapset.h"

#include "layout/layout.h"
#include "scan/table.h"

typedef struct Binding
{
	int *fields;           /* for each column of the table; FIELD_MISSING if it takes none */
	List *missing_columns; /* names of columns that the file lacks, optional ones too */
	List *extra_columns;   /* names in the header that no column takes */
	List *unbound_fields;  /* the numbers of all the fields that none takes, named or not */
} Binding;

typedef struct BindRequest
{
	const Table *table;
	const ExpectedColumns *expected;
	const SourceFile *file;
	const Layout *layout;
	Bitmapset *needed;
	Oid viewer_id;

	/* The layout of the listing's first file with a header; called only if no name matches. */
	const Layout *(*first_layout)(void *arg);
	void *first_layout_arg;
} BindRequest;

/* The partitions are those of any one file of the listing. */
extern ExpectedColumns *binding_expected_columns(const Table *table,
												 const PartitionValue *partitions, int count);

/* Fills in the binding, and only then fails if the file does not fit the table. */
extern void binding_settle(const BindRequest *request, Binding *binding);

#endif
