\echo Use "CREATE EXTENSION csv_spark_fdw" to load this file. \quit

CREATE FUNCTION csv_spark_fdw_handler() RETURNS fdw_handler
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

CREATE FUNCTION csv_spark_fdw_validator(text[], oid) RETURNS void
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

CREATE FOREIGN DATA WRAPPER csv_spark_fdw
  HANDLER csv_spark_fdw_handler
  VALIDATOR csv_spark_fdw_validator;
