\echo Use "CREATE EXTENSION csv_spark_fdw" to load this file. \quit

CREATE FUNCTION csv_spark_fdw_handler() RETURNS fdw_handler
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

CREATE FUNCTION csv_spark_fdw_validator(text[], oid) RETURNS void
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

CREATE FOREIGN DATA WRAPPER csv_spark_fdw
  HANDLER csv_spark_fdw_handler
  VALIDATOR csv_spark_fdw_validator;

-- Inference

CREATE FUNCTION csv_spark_schema(path text, options jsonb DEFAULT '{}', server name DEFAULT NULL)
RETURNS TABLE (ordinal integer, name text, type text, header text, reason text)
AS 'MODULE_PATHNAME' LANGUAGE C ROWS 20;
COMMENT ON FUNCTION csv_spark_schema IS 'the columns that CREATE FOREIGN TABLE t () would infer';

CREATE FUNCTION csv_spark_fdw_table_changed() RETURNS event_trigger
AS 'MODULE_PATHNAME' LANGUAGE C;

CREATE EVENT TRIGGER csv_spark_fdw_table_changed ON ddl_command_end
  WHEN TAG IN ('CREATE FOREIGN TABLE', 'ALTER FOREIGN TABLE', 'ALTER TABLE')
  EXECUTE FUNCTION csv_spark_fdw_table_changed();
ALTER EVENT TRIGGER csv_spark_fdw_table_changed ENABLE ALWAYS;

-- Checking files

CREATE FUNCTION csv_spark_check(source regclass, rfc4180 boolean DEFAULT false)
RETURNS TABLE (file_path text, bytes bigint, records bigint, malformed bigint, skipped bigint,
               missing_columns text[], extra_columns text[], options jsonb, problem text)
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;
COMMENT ON FUNCTION csv_spark_check IS 'how each file fits a foreign table';

CREATE FUNCTION csv_spark_rejects(source regclass)
RETURNS TABLE (file_path text, line bigint, column_name text, reason text, record text)
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;
COMMENT ON FUNCTION csv_spark_rejects IS 'the malformed records of a foreign table';

-- Loading files exactly once

-- src/tools/ledger.c knows these columns by number.  A regclass is dumped as a name, so the entries
-- find their targets again after a restore.
CREATE TABLE csv_spark_ledger (
  target    regclass NOT NULL,
  file_path text COLLATE "C" NOT NULL,
  size      bigint,
  modified  timestamptz,
  etag      text,
  rows      bigint NOT NULL,
  tagged    boolean NOT NULL,
  truncated boolean NOT NULL,
  loaded_at timestamptz NOT NULL,
  PRIMARY KEY (target, file_path)
) USING heap;
COMMENT ON TABLE csv_spark_ledger IS 'the files that csv_spark_load has copied into each table';
REVOKE ALL ON csv_spark_ledger FROM PUBLIC;

-- The database's owner can go on dumping it.  A table that was dropped while event triggers were off
-- leaves entries, whose number could be another table's after a restore.
GRANT SELECT ON csv_spark_ledger TO pg_database_owner;
SELECT pg_catalog.pg_extension_config_dump(
  'csv_spark_ledger', 'WHERE target::pg_catalog.oid IN (SELECT oid FROM pg_catalog.pg_class)');

-- GRANT ALL ON ALL TABLES and default privileges reach the ledger too.
CREATE FUNCTION csv_spark_fdw_guard_ledger() RETURNS trigger
AS 'MODULE_PATHNAME' LANGUAGE C;

CREATE TRIGGER guard BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON csv_spark_ledger
  EXECUTE FUNCTION csv_spark_fdw_guard_ledger();

CREATE VIEW csv_spark_loaded WITH (security_barrier) AS
  SELECT target, file_path, size, modified, etag, rows, truncated, loaded_at
  FROM csv_spark_ledger
  WHERE pg_catalog.has_any_column_privilege(target::oid, 'INSERT'::text);
COMMENT ON VIEW csv_spark_loaded IS 'the ledger''s entries for the tables that you may load into';
GRANT SELECT ON csv_spark_loaded TO PUBLIC;

-- The planner judges by the whole source, and would compile the statement anew for each file.
CREATE FUNCTION csv_spark_load(source regclass, target regclass, skip_bad boolean DEFAULT false)
RETURNS TABLE (file_path text, rows bigint, malformed bigint, problem text)
AS 'MODULE_PATHNAME' LANGUAGE C STRICT SET jit = off;
COMMENT ON FUNCTION csv_spark_load IS 'copies the files that a table has not had, exactly once';

CREATE FUNCTION csv_spark_forget(target regclass, file_path text DEFAULT NULL) RETURNS bigint
AS 'MODULE_PATHNAME' LANGUAGE C;
COMMENT ON FUNCTION csv_spark_forget IS 'removes ledger entries, so that their files load again';

CREATE FUNCTION csv_spark_fdw_target_truncated() RETURNS trigger
AS 'MODULE_PATHNAME' LANGUAGE C;

CREATE FUNCTION csv_spark_fdw_objects_dropped() RETURNS event_trigger
AS 'MODULE_PATHNAME' LANGUAGE C;

CREATE EVENT TRIGGER csv_spark_fdw_objects_dropped ON sql_drop
  EXECUTE FUNCTION csv_spark_fdw_objects_dropped();
ALTER EVENT TRIGGER csv_spark_fdw_objects_dropped ENABLE ALWAYS;
