/*
 * setting_types.h
 *		The structs that options are stored in.  settings.h makes them, and states their rules.
 */
#ifndef OPTIONS_SETTING_TYPES_H
#define OPTIONS_SETTING_TYPES_H

#include "access/attnum.h"
#include "datatype/timestamp.h"
#include "nodes/pg_list.h"

#include "options/dialect.h"

/* The greatest maxRecordSize: a record, and the block around it, must fit one allocation. */
#define MAX_RECORD_SIZE_LIMIT (512 * 1024 * 1024)

typedef enum DefaultSet
{
	DEFAULTS_SAFE,
	DEFAULTS_SPARK
} DefaultSet;

typedef enum ParseMode
{
	MODE_UNSET, /* PERMISSIVE with a corrupt-record column, otherwise stop */
	MODE_PERMISSIVE,
	MODE_DROPMALFORMED,
	MODE_FAILFAST
} ParseMode;

typedef enum Choice
{
	CHOICE_UNSET,
	CHOICE_FALSE,
	CHOICE_TRUE
} Choice;

typedef enum Compression
{
	COMPRESSION_BY_EXTENSION,
	COMPRESSION_NONE,
	COMPRESSION_GZIP,
	COMPRESSION_DEFLATE,
	COMPRESSION_BZIP2,
	COMPRESSION_ZSTD,
	COMPRESSION_XZ,
	COMPRESSION_LZ4,
	COMPRESSION_SNAPPY,
	COMPRESSION_ZIP, /* from here on, archives */
	COMPRESSION_TAR,
	COMPRESSION_TAR_GZIP
} Compression;

/* How fields become values.  A column's own options override the table's. */
typedef struct ValueSettings
{
	bool java_spellings;       /* Spark's rules, rather than the everyday spellings */
	bool quoted_empty_is_null; /* "" is NULL in text too: Spark, while nullValue is empty */
	List *null_values;         /* UTF-8 C strings: nullValue and nullValues, without empty ones */
	const char *empty_value;   /* UTF-8, as are the next three; NULL if unset */
	const char *nan_value;
	const char *positive_inf;
	const char *negative_inf;
	const char *currency; /* UTF-8; NULL if unset */
	const char *locale;   /* NULL if unset, as are the next four */
	const char *time_zone;
	const char *date_format; /* the three patterns are UTF-8 */
	const char *timestamp_format;
	const char *timestamp_ntz_format;
	int century_start;        /* the first year that a pattern's yy can mean; 0 if unset */
	Choice datetime_fallback; /* enableDateTimeParsingFallback */
	bool prefer_date;

	/* As given, in UTF-8.  null_values and quoted_empty_is_null follow from them. */
	const char *null_value; /* NULL if unset */
	List *listed_null_values;
} ValueSettings;

typedef struct ColumnSettings
{
	const char *header_name; /* columnName, in UTF-8; NULL if unset */
	List *header_names;      /* columnNames: C strings in UTF-8 */
	int position;            /* from 1; 0 if unset */
	bool optional;
	ValueSettings values;
} ColumnSettings;

/* Where a store answers, and who may read from it.  Strings are NULL if unset. */
typedef struct ServerSettings
{
	List *roots; /* C strings */
	const char *endpoint;
	const char *region;
	const char *ca_file;
	const char *proxy;
	Choice path_style;
	const char *credentials_file;
	const char *credentials_command;
} ServerSettings;

/* From a user mapping, or a server's file or command.  Strings are NULL if unset. */
typedef struct Credentials
{
	const char *access_key;
	const char *secret_key;
	const char *session_token;
	const char *account_key;
	const char *sas_token;
	const char *bearer_token;
	const char *user;
	const char *password;
	const char *delegation_token;
	List *headers; /* DefElems */
	List *hosts;   /* C strings */
} Credentials;

/* How many records may be malformed.  At most one of the two is set; the other is -1. */
typedef struct RejectLimit
{
	int64 count;
	double percent;
} RejectLimit;

typedef struct Settings
{
	Oid table_id;          /* InvalidOid where there is no table, as in csv_spark_schema */
	Oid server_id;         /* may be InvalidOid too */
	struct ReadCall *call; /* of the function that was given these options, or NULL */
	ServerSettings server;

	/* Which files */
	const char *path;
	const char *path_glob_filter; /* NULL if unset */
	const char *member_filter;    /* NULL if unset */
	const char *require_marker;   /* NULL if unset */
	const char *base_path;        /* NULL if unset */
	const char *modified_before;  /* as given, to be read in values.time_zone; NULL if unset */
	const char *modified_after;
	Interval *min_file_age; /* NULL if unset */
	Choice recursive_lookup;
	bool refuse_left_out_files; /* data files that Spark would leave out are an error */
	bool everyday_paths;        /* paths mean what people expect, where Hadoop surprises them */
	int shard_number;           /* from 1 */
	int shard_count;            /* 0 if unset */
	bool ignore_corrupt_files;
	bool ignore_missing_files;

	/* Bytes to text */
	Compression compression;
	const char *encoding;       /* NULL if unset */
	bool mark_decides_encoding; /* a byte order mark beats the encoding option */
	bool replace_invalid_bytes; /* with U+FFFD, rather than failing */

	/* Text to records */
	Dialect dialect;
	int64 skip_rows;
	int64 skip_after_header;
	bool skip_only_labels;    /* the two above are upper limits, and pass over no row */
	Choice backslash_escapes; /* unset: recognised for each file */
	int min_fields;           /* a record may end after so many; 0 if unset */
	int64 skip_footer;
	const char *footer;         /* a regular expression; NULL if unset */
	Choice header;              /* unset: recognised for each file */
	bool recognize_layout;      /* title lines, sep= lines, filler rows, files that are not CSV */
	bool match_by_name;         /* columns are found in the header, wherever they stand */
	bool check_header_in_order; /* Spark's enforceSchema 'false' */

	/* Malformed records */
	ParseMode mode;
	const char *corrupt_column;
	bool query_decides_malformed; /* Spark: only the columns that a query needs are checked */
	bool column_pruning;
	RejectLimit reject_limit;

	/* Inference */
	bool infer_schema;
	double sampling_ratio;
	bool lossless_inference; /* also: names that need no quotes */

	ValueSettings values;

	List *given; /* the server's DefElems, then the table's */

	/* For options/ alone, which turns them into the fields above. */
	DefaultSet defaults;
	Choice multi_line;
	Choice enforce_schema;
	Choice pruning;
} Settings;

#endif
