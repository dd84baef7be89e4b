/*
 * reader_request.h
 *		What a reader is asked for, and what it tells of its work.
 */
#ifndef SCAN_READER_REQUEST_H
#define SCAN_READER_REQUEST_H

#include "nodes/bitmapset.h"

#include "files/files.h"
#include "values/vector.h"
#include "scan/table.h"

typedef struct MalformedRecord
{
	const SourceFile *file;
	int64 line;
	const char *column_name; /* NULL if no one column is to blame */
	const char *reason;
	const char *text;    /* the raw record, in the server's encoding */
	bool is_about_value; /* the column's type does not take its field */
} MalformedRecord;

/* Why the reader's caller will not have a value, or a row.  Its record is then malformed. */
typedef struct RecordRefusal
{
	int sqlstate;
	const char *reason;      /* for a value, what follows "The value is"; it must not quote that */
	const char *advice;      /* a hint, or NULL */
	const char *column_name; /* for a row: the caller's column that is to blame, or NULL */
} RecordRefusal;

typedef struct ReaderRequest
{
	const Table *table;
	FileSource *source;
	Bitmapset *needed; /* the columns that the query names, in conditions too */
	Oid viewer_id;     /* an error shows a value only if this role may select its column */

	/*
	 * Checks every column of every record and drops the malformed, whatever the table's mode and
	 * rejectLimit.  Each is passed to on_malformed, unless that is NULL.
	 */
	bool audit;
	void (*on_malformed)(void *arg, const MalformedRecord *record);
	void *on_malformed_arg;

	/* Each value of these needed columns is shown to vet, which returns NULL to accept it. */
	Bitmapset *vetted;
	const RecordRefusal *(*vet)(void *arg, int column, const ValueVector *vector, int row);
	void *vet_arg;

	bool ends_worker; /* set by reader_attach */
} ReaderRequest;

/* Totals since reader_create. */
typedef struct ReaderCounts
{
	int64 files;   /* opened */
	int64 bytes;   /* of the files' own */
	int64 records; /* malformed ones included, skipped ones not */
	int64 malformed;
	int64 skipped;
} ReaderCounts;

#endif
