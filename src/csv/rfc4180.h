/*
 * rfc4180.h
 *		Finds a file's first breach of RFC 4180, whatever dialect its table has.
 *
 * The rules are those that decide whether another program will read the same fields: commas, double
 * quotes only around whole fields and doubled within them, no blank line, and the same number of
 * fields in every record.  LF may stand for CRLF, as it does for nearly every reader; a lone CR
 * outside quotes may not.  Text need not be ASCII.
 */
#ifndef CSV_RFC4180_H
#define CSV_RFC4180_H

#include "csv/splitter.h"

typedef struct CsvBreach
{
	int64_t line;    /* physical, from 1 */
	char reason[96]; /* a lower-case phrase that holds none of the file's text */
} CsvBreach;

typedef struct CsvRfcChecker CsvRfcChecker;

/* The checker is one small allocation, and holds nothing else between calls. */
extern CsvRfcChecker *csv_rfc4180_create(CsvAllocator allocator);
extern void csv_rfc4180_free(CsvRfcChecker *checker);

/*
 * Takes the file's next bytes, cut anywhere and unpadded; the last call, which may have none, sets
 * ends_file.  Returns NULL until there is a breach, and from then on that breach.
 */
extern const CsvBreach *csv_rfc4180_feed(CsvRfcChecker *checker, const char *text, size_t len,
										 bool ends_file);

#endif
