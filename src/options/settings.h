/*
 * settings.h
 *		Options, resolved against their defaults into plain structs.
 *
 * The "defaults" option only picks a column of the option table.  Each behaviour in which the two
 * sets differ is a field here, whether or not an option sets it, so no other code asks which set
 * was chosen.  Text that is compared with file contents is UTF-8; other text is in the server's
 * encoding.
 */
#ifndef OPTIONS_SETTINGS_H
#define OPTIONS_SETTINGS_H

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
	COMPRESSION_ZIP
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
	const char *locale; /* NULL if unset, as are the next four */
	const char *time_zone;
	const char *date_format; /* the three patterns are UTF-8 */
	const char *timestamp_format;
	const char *timestamp_ntz_format;
	Choice datetime_fallback; /* enableDateTimeParsingFallback */
	bool prefer_date;

	/* As given, in UTF-8.  null_values and quoted_empty_is_null follow from them. */
	const char *null_value; /* NULL if unset */
	List *listed_null_values;
} ValueSettings;

typedef struct ColumnSettings
{
	const char *header_name; /* columnName, in UTF-8; NULL if unset */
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
} ServerSettings;

/* From a user mapping.  Strings are NULL if unset. */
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
} Credentials;

typedef struct Settings
{
	Oid table_id;  /* InvalidOid where there is no table, as in csv_spark_schema */
	Oid server_id; /* may be InvalidOid too */
	ServerSettings server;

	/* Which files */
	const char *path;
	const char *path_glob_filter; /* NULL if unset */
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
	int64 skip_footer;
	Choice header;              /* unset: recognised for each file */
	bool recognize_layout;      /* title lines, sep= lines, filler rows, files that are not CSV */
	bool match_by_name;         /* columns are found in the header, wherever they stand */
	bool check_header_in_order; /* Spark's enforceSchema 'false' */

	/* Malformed records */
	ParseMode mode;
	const char *corrupt_column;
	bool query_decides_malformed; /* Spark: only the columns that a query needs are judged */
	bool column_pruning;
	int64 reject_limit; /* -1 if unset */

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

/* The settings of a foreign table.  Reads only the catalogs. */
extern Settings *settings_for_table(Oid table_id);

/* The settings that a table with these DefElems would have.  server_id may be InvalidOid. */
extern Settings *settings_from_options(List *options, Oid server_id);

/*
 * What one catalog object's DefElems say by themselves, for the validator, which cannot see the
 * objects around it.  Fails on a bad name or value, but on nothing that another object could put
 * right: what is unset is zero, and values have Spark's laxer rules unless defaults is 'safe'.
 */
extern Settings *settings_of_one_object(List *options, Oid catalog);

/* The table's value settings, overridden by a column's DefElems. */
extern ColumnSettings *settings_for_column(const Settings *settings, List *column_options);

/* From the mapping of the user, else PUBLIC's, else the owner's.  All NULL without any. */
extern Credentials *credentials_for(Oid server_id, Oid user_id, Oid owner_id);

/* Was this option, under any of its names, set on the table or its server? */
extern bool settings_has_option(const Settings *settings, const char *name);

/* Reads an option's text with a type's input function, whose errors then name the option. */
extern Datum option_call_input(const char *name, Oid function, const char *text, Oid parameter);

/*
 * A statement for a hint, semicolon included, that gives the table (or, unless column_name is NULL,
 * that column) this option: with ADD or SET, and under the spelling that the catalog needs.  Where
 * there is no table, it is a phrase such as "the option name 'value'".  Reads well after "Use ".
 */
extern char *settings_alter_command(const Settings *settings, const char *column_name,
									const char *name, const char *value);

/*
 * A sentence, with a leading space, to end the hint of an error that Spark's defaults would not
 * have raised.  It names defaults 'spark'.  Empty if those are in force already.
 */
extern const char *settings_spark_advice(const Settings *settings);

#endif
