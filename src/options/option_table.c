/*
 * option_table.c
 *		The one table of options, with both sets of defaults.
 *
 * test/options/test_options.py checks docs/options.md against these rows.  Dumps name options, so a name is
 * never retired.
 */
#include "postgres.h"

#include "catalog/pg_authid.h"

#include "options/option_table.h"

#define SHARED (ON_SERVER | ON_TABLE)
#define ANYWHERE (ON_SERVER | ON_TABLE | ON_COLUMN)

#define SETTING(field) IN_SETTINGS, offsetof(Settings, field)
#define VALUE(field) IN_VALUES, offsetof(ValueSettings, field)
#define COLUMN(field) IN_COLUMN, offsetof(ColumnSettings, field)
#define CREDENTIAL(field) IN_CREDENTIALS, offsetof(Credentials, field)

static const OptionKeyword default_sets[] = {
	{"safe", DEFAULTS_SAFE},
	{"spark", DEFAULTS_SPARK},
	{NULL},
};

static const OptionKeyword modes[] = {
	{"PERMISSIVE", MODE_PERMISSIVE},
	{"DROPMALFORMED", MODE_DROPMALFORMED},
	{"FAILFAST", MODE_FAILFAST},
	{NULL},
};

static const OptionKeyword stray_quote_rules[] = {
	{"STOP_AT_DELIMITER", STRAY_STOP_AT_DELIMITER},
	{"STOP_AT_CLOSING_QUOTE", STRAY_STOP_AT_CLOSING_QUOTE},
	{"BACK_TO_DELIMITER", STRAY_BACK_TO_DELIMITER},
	{"SKIP_VALUE", STRAY_SKIP_VALUE},
	{"RAISE_ERROR", STRAY_RAISE_ERROR},
	{NULL},
};

static const OptionKeyword codecs[] = {
	{"none", COMPRESSION_NONE},
	{"uncompressed", COMPRESSION_NONE},
	{"gzip", COMPRESSION_GZIP},
	{"deflate", COMPRESSION_DEFLATE},
	{"bzip2", COMPRESSION_BZIP2},
	{"zstd", COMPRESSION_ZSTD},
	{"xz", COMPRESSION_XZ},
	{"lz4", COMPRESSION_LZ4},
	{"snappy", COMPRESSION_SNAPPY},
	{"zip", COMPRESSION_ZIP},
	{"tar", COMPRESSION_TAR},
	{"tar.gz", COMPRESSION_TAR_GZIP},
	{NULL},
};

/* clang-format off */
const OptionSpec option_table[] = {
	/* name, places, type, field, safe default, Spark's default */
	{"defaults", SHARED, TYPE_KEYWORD, SETTING(defaults), "safe", "spark", .keywords = default_sets},

	/* Which files */
	{"path", ON_TABLE, TYPE_NAME, SETTING(path)},
	{"pathGlobFilter", SHARED, TYPE_NAME, SETTING(path_glob_filter)},
	{"memberFilter", SHARED, TYPE_NAME, SETTING(member_filter)},
	{"requireMarker", SHARED, TYPE_NAME, SETTING(require_marker)},
	{"basePath", SHARED, TYPE_NAME, SETTING(base_path)},
	{"recursiveFileLookup", SHARED, TYPE_CHOICE, SETTING(recursive_lookup)},
	{"modifiedBefore", SHARED, TYPE_NAME, SETTING(modified_before)},
	{"modifiedAfter", SHARED, TYPE_NAME, SETTING(modified_after)},
	{"minFileAge", SHARED, TYPE_INTERVAL, SETTING(min_file_age)},
	{"shard", ON_TABLE, TYPE_SHARD, SETTING(shard_number)},
	{"ignoreCorruptFiles", SHARED, TYPE_BOOLEAN, SETTING(ignore_corrupt_files), "false", "false"},
	{"ignoreMissingFiles", SHARED, TYPE_BOOLEAN, SETTING(ignore_missing_files), "false", "false"},

	/* Bytes to text */
	{"compression", SHARED, TYPE_KEYWORD, SETTING(compression), .keywords = codecs},
	{"encoding", SHARED, TYPE_NAME, SETTING(encoding), .alias = "charset"},
	{"inputBufferSize", SHARED, TYPE_IGNORED, .minimum = 1},

	/* Text to records */
	{"sep", SHARED, TYPE_SEPARATOR, SETTING(dialect.sep), NULL, ",", .alias = "delimiter"},
	{"quote", SHARED, TYPE_CHARACTER, SETTING(dialect.quote), "\"", "\""},
	{"escape", SHARED, TYPE_CHARACTER, SETTING(dialect.escape), NULL, "\\"},
	{"charToEscapeQuoteEscaping", SHARED, TYPE_CHARACTER, SETTING(dialect.escape_escape)},
	{"unescapedQuoteHandling", SHARED, TYPE_KEYWORD, SETTING(dialect.stray_quotes), NULL, "STOP_AT_DELIMITER",
	 .keywords = stray_quote_rules},
	{"backslashEscapes", SHARED, TYPE_CHOICE, SETTING(backslash_escapes), NULL, "false"},
	{"multiLine", SHARED, TYPE_CHOICE, SETTING(multi_line), "true", "false"},
	{"lineSep", SHARED, TYPE_TERMINATOR, SETTING(dialect.line_sep)},
	{"comment", SHARED, TYPE_PREFIX, SETTING(dialect.comment)},
	{"ignoreLeadingWhiteSpace", SHARED, TYPE_BOOLEAN, SETTING(dialect.trim_leading), NULL, "false"},
	{"ignoreTrailingWhiteSpace", SHARED, TYPE_BOOLEAN, SETTING(dialect.trim_trailing), NULL, "false"},
	{"skipRows", SHARED, TYPE_COUNT, SETTING(skip_rows), "0", "0"},
	{"skipRowsAfterHeader", SHARED, TYPE_COUNT, SETTING(skip_after_header), "0", "0"},
	{"skipOnlyLabels", SHARED, TYPE_BOOLEAN, SETTING(skip_only_labels), "false", "false"},
	{"footer", SHARED, TYPE_NAME, SETTING(footer)},
	{"skipFooter", SHARED, TYPE_COUNT, SETTING(skip_footer), "0", "0"},
	{"minFields", SHARED, TYPE_INTEGER, SETTING(min_fields), .minimum = 1},
	{"maxColumns", SHARED, TYPE_INTEGER, SETTING(dialect.max_columns), "20480", "20480", .minimum = 1},
	{"maxCharsPerColumn", SHARED, TYPE_INTEGER, SETTING(dialect.max_chars_per_column), "-1", "-1",
	 .minimum = -1},
	{"maxRecordSize", SHARED, TYPE_SIZE, SETTING(dialect.max_record_size), "64MB", "64MB"},

	/* Fields to columns */
	{"header", SHARED, TYPE_CHOICE, SETTING(header), NULL, "false"},
	{"enforceSchema", SHARED, TYPE_CHOICE, SETTING(enforce_schema), "false", "true"},
	{"columnName", ON_COLUMN, TYPE_TEXT, COLUMN(header_name)},
	{"columnNames", ON_COLUMN, TYPE_TEXT_ARRAY, COLUMN(header_names)},
	{"position", ON_COLUMN, TYPE_INTEGER, COLUMN(position), .minimum = 1},
	{"optional", ON_COLUMN, TYPE_BOOLEAN, COLUMN(optional)},

	/* Values */
	{"nullValue", ANYWHERE, TYPE_TEXT, VALUE(null_value), NULL, ""},
	{"nullValues", ANYWHERE, TYPE_TEXT_ARRAY, VALUE(listed_null_values)},
	{"emptyValue", ANYWHERE, TYPE_TEXT, VALUE(empty_value)},
	{"nanValue", ANYWHERE, TYPE_TEXT, VALUE(nan_value)},
	{"positiveInf", ANYWHERE, TYPE_TEXT, VALUE(positive_inf)},
	{"negativeInf", ANYWHERE, TYPE_TEXT, VALUE(negative_inf)},
	{"locale", ANYWHERE, TYPE_NAME, VALUE(locale)},
	{"currency", ON_COLUMN, TYPE_TEXT, VALUE(currency)},
	{"timeZone", ANYWHERE, TYPE_NAME, VALUE(time_zone)},
	{"dateFormat", ANYWHERE, TYPE_PATTERN, VALUE(date_format)},
	{"timestampFormat", ANYWHERE, TYPE_PATTERN, VALUE(timestamp_format)},
	{"timestampNTZFormat", ANYWHERE, TYPE_PATTERN, VALUE(timestamp_ntz_format)},
	{"centuryStart", ANYWHERE, TYPE_INTEGER, VALUE(century_start), .minimum = 1000},
	{"enableDateTimeParsingFallback", ANYWHERE, TYPE_CHOICE, VALUE(datetime_fallback)},

	/* Malformed records */
	{"mode", SHARED, TYPE_KEYWORD, SETTING(mode), NULL, "PERMISSIVE", .keywords = modes},
	{"columnNameOfCorruptRecord", SHARED, TYPE_NAME, SETTING(corrupt_column), "_corrupt_record",
	 "_corrupt_record"},
	{"columnPruning", SHARED, TYPE_CHOICE, SETTING(pruning), "true", NULL},
	{"rejectLimit", SHARED, TYPE_LIMIT, SETTING(reject_limit)},

	/* Inference */
	{"inferSchema", SHARED, TYPE_BOOLEAN, SETTING(infer_schema), "false", "false"},
	{"samplingRatio", SHARED, TYPE_RATIO, SETTING(sampling_ratio), "1.0", "1.0"},
	{"preferDate", SHARED, TYPE_BOOLEAN, VALUE(prefer_date), "true", "true"},

	/* Stores */
	{"roots", ON_SERVER, TYPE_NAME_LIST, SETTING(server.roots), .guard = ROLE_PG_READ_SERVER_FILES},
	{"endpoint", ON_SERVER, TYPE_URL, SETTING(server.endpoint), .guard = ROLE_PG_READ_SERVER_FILES},
	{"region", ON_SERVER, TYPE_WORD, SETTING(server.region)},
	{"caFile", ON_SERVER, TYPE_FILE, SETTING(server.ca_file), .guard = ROLE_PG_READ_SERVER_FILES},
	{"proxy", ON_SERVER, TYPE_URL, SETTING(server.proxy), .guard = ROLE_PG_READ_SERVER_FILES},
	{"pathStyleAccess", ON_SERVER, TYPE_CHOICE, SETTING(server.path_style)},
	{"credentialsFile", ON_SERVER, TYPE_FILE, SETTING(server.credentials_file), .guard = ROLE_PG_READ_SERVER_FILES},
	{"credentialsCommand", ON_SERVER, TYPE_NAME, SETTING(server.credentials_command), .guard = ROLE_PG_EXECUTE_SERVER_PROGRAM},
	{"accessKey", ON_MAPPING, TYPE_SECRET, CREDENTIAL(access_key)},
	{"secretKey", ON_MAPPING, TYPE_SECRET, CREDENTIAL(secret_key)},
	{"sessionToken", ON_MAPPING, TYPE_SECRET, CREDENTIAL(session_token)},
	{"accountKey", ON_MAPPING, TYPE_SECRET, CREDENTIAL(account_key)},
	{"sasToken", ON_MAPPING, TYPE_SECRET, CREDENTIAL(sas_token)},
	{"bearerToken", ON_MAPPING, TYPE_SECRET, CREDENTIAL(bearer_token)},
	{"user", ON_MAPPING, TYPE_SECRET, CREDENTIAL(user)},
	{"password", ON_MAPPING, TYPE_SECRET, CREDENTIAL(password)},
	{"delegationToken", ON_MAPPING, TYPE_SECRET, CREDENTIAL(delegation_token)},
	{"headers", ON_MAPPING, TYPE_HEADERS, CREDENTIAL(headers)},
	{"hosts", ON_MAPPING, TYPE_NAME_LIST, CREDENTIAL(hosts)},
	{NULL},
};
/* clang-format on */
