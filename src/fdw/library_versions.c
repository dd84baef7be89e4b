/*
 * library_versions.c
 *		The least version of each library, checked before anything else is compiled.
 *
 * Any bzip2 1.0 and any snappy 1.1 will do; their C headers tell no version.
 */
#include "postgres.h"

#include <archive.h>
#include <bzlib.h>
#include <csv.h>
#include <curl/curlver.h>
#include <expat.h>
#include <isa-l.h>
#include <lz4.h>
#include <lzma.h>
#include <snappy-c.h>
#include <unicode/uvernum.h>
#include <xxhash.h>
#include <zstd.h>

#if ARCHIVE_VERSION_NUMBER < 3003000
#error "csv_spark_fdw needs libarchive 3.3 or later"
#endif

#if CSV_MAJOR < 3
#error "csv_spark_fdw needs libcsv 3.0 or later"
#endif

#if LIBCURL_VERSION_NUM < 0x073B00
#error "csv_spark_fdw needs libcurl 7.59 or later"
#endif

#if XML_MAJOR_VERSION * 100 + XML_MINOR_VERSION < 202
#error "csv_spark_fdw needs expat 2.2 or later"
#endif

#if U_ICU_VERSION_MAJOR_NUM < 60
#error "csv_spark_fdw needs ICU 60 or later"
#endif

#if ISAL_MAJOR_VERSION * 100 + ISAL_MINOR_VERSION < 230
#error "csv_spark_fdw needs ISA-L 2.30 or later"
#endif

#if LZ4_VERSION_NUMBER < 10800
#error "csv_spark_fdw needs lz4 1.8 or later"
#endif

#if LZMA_VERSION < 50020000
#error "csv_spark_fdw needs liblzma 5.2 or later"
#endif

/* Earlier ones give other digests, and the ledger keeps those. */
#if XXH_VERSION_NUMBER < 800
#error "csv_spark_fdw needs xxHash 0.8 or later"
#endif

#if ZSTD_VERSION_NUMBER < 10400
#error "csv_spark_fdw needs zstd 1.4 or later"
#endif
