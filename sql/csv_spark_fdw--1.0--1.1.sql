\echo Use "ALTER EXTENSION csv_spark_fdw UPDATE TO '1.1'" to load this file. \quit

-- CREATE EXTENSION runs the script of 1.0 and then this one, so a new database and an upgraded one
-- cannot differ.  Users' views may depend on every object of 1.0.

-- The ledger refers to a table by a type that logical replication can carry: src/load/ledger_target.c

CREATE TYPE csv_spark_target;
CREATE FUNCTION csv_spark_target_in(cstring) RETURNS csv_spark_target
AS 'MODULE_PATHNAME' LANGUAGE C STRICT STABLE PARALLEL SAFE;
CREATE FUNCTION csv_spark_target_out(csv_spark_target) RETURNS cstring
AS 'MODULE_PATHNAME' LANGUAGE C STRICT STABLE PARALLEL SAFE;
CREATE FUNCTION csv_spark_target_recv(internal) RETURNS csv_spark_target
AS 'MODULE_PATHNAME' LANGUAGE C STRICT STABLE PARALLEL SAFE;
CREATE FUNCTION csv_spark_target_send(csv_spark_target) RETURNS bytea
AS 'MODULE_PATHNAME' LANGUAGE C STRICT STABLE PARALLEL SAFE;
CREATE TYPE csv_spark_target (INPUT = csv_spark_target_in, OUTPUT = csv_spark_target_out,
                              RECEIVE = csv_spark_target_recv, SEND = csv_spark_target_send, STORAGE = main);
COMMENT ON TYPE csv_spark_target IS 'a regclass that logical replication can carry';

CREATE FUNCTION csv_spark_target_of(regclass) RETURNS csv_spark_target
AS 'MODULE_PATHNAME' LANGUAGE C STRICT IMMUTABLE PARALLEL SAFE;
CREATE FUNCTION csv_spark_target_table(csv_spark_target) RETURNS oid
AS 'MODULE_PATHNAME' LANGUAGE C STRICT STABLE PARALLEL SAFE;
CREATE CAST (regclass AS csv_spark_target) WITH FUNCTION csv_spark_target_of AS ASSIGNMENT;
CREATE CAST (csv_spark_target AS oid) WITH FUNCTION csv_spark_target_table AS IMPLICIT;
CREATE CAST (csv_spark_target AS regclass) WITH FUNCTION csv_spark_target_table AS IMPLICIT;

DO $$
DECLARE
  op record;
BEGIN
  FOR op IN SELECT * FROM (VALUES ('<', 'lt'), ('<=', 'le'), ('=', 'eq'), ('>=', 'ge'), ('>', 'gt')) AS o (sign, name)
  LOOP
    EXECUTE format('CREATE FUNCTION csv_spark_target_%1$s(csv_spark_target, csv_spark_target) RETURNS boolean
                    AS ''bytea%1$s'' LANGUAGE internal STRICT IMMUTABLE PARALLEL SAFE;
                    CREATE OPERATOR %2$s (LEFTARG = csv_spark_target, RIGHTARG = csv_spark_target,
                                          FUNCTION = csv_spark_target_%1$s)', op.name, op.sign);
  END LOOP;
END $$;
CREATE FUNCTION csv_spark_target_cmp(csv_spark_target, csv_spark_target) RETURNS integer
AS 'byteacmp' LANGUAGE internal STRICT IMMUTABLE PARALLEL SAFE;
CREATE OPERATOR CLASS csv_spark_target_ops DEFAULT FOR TYPE csv_spark_target USING btree AS
  OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
  FUNCTION 1 csv_spark_target_cmp(csv_spark_target, csv_spark_target);

-- A view on a column stops a change of its type.  So each lets go of the column for a moment, and then
-- gets its own query back, cast to the types that it had.  A script may replace only its own objects.
DO $$
DECLARE
  dependent record;
  restoration text = '';
BEGIN
  FOR dependent IN
    SELECT c.oid::regclass AS name, rtrim(pg_get_viewdef(c.oid), ';') AS query,
           'WITH (' || array_to_string(c.reloptions, ', ') || ')' AS options,
           string_agg(format('NULL%s AS %I', typed, attname), ', ' ORDER BY attnum) AS nulls,
           string_agg(format('%I%s AS %1$I', attname, typed), ', ' ORDER BY attnum) AS casts,
           string_agg(quote_ident(attname), ', ' ORDER BY attnum) AS names,
           CASE WHEN c.oid = 'csv_spark_loaded'::regclass THEN '%2$s;'
                ELSE 'ALTER EXTENSION csv_spark_fdw ADD VIEW %1$s; %2$s; ALTER EXTENSION csv_spark_fdw DROP VIEW %1$s;'
           END AS frame
    FROM pg_class c JOIN pg_attribute ON attrelid = c.oid,
         concat('::', format_type(atttypid, atttypmod), ' COLLATE ' || nullif(attcollation, 0::oid)::regcollation::text) AS typed
    WHERE c.relkind = 'v' AND c.oid IN (
      SELECT ev_class FROM pg_depend JOIN pg_rewrite r ON r.oid = objid AND classid = 'pg_rewrite'::regclass
      WHERE refclassid = 'pg_class'::regclass AND refobjid = 'csv_spark_ledger'::regclass AND refobjsubid = 1)
    GROUP BY c.oid
  LOOP
    EXECUTE format(dependent.frame, dependent.name,
                   format('CREATE OR REPLACE VIEW %s AS SELECT %s', dependent.name, dependent.nulls));
    restoration = restoration || format(dependent.frame, dependent.name,
                   format('CREATE OR REPLACE VIEW %s %s AS SELECT %s FROM (%s) AS v (%s)',
                          dependent.name, dependent.options, dependent.casts, dependent.query, dependent.names));
  END LOOP;
  ALTER TABLE csv_spark_ledger ALTER target TYPE csv_spark_target;
  EXECUTE restoration;
END $$;

-- A dump of 1.0 gives no value for these.
ALTER TABLE csv_spark_ledger
  ADD url_digest      bytea,
  ADD local_version   text,
  ADD digest          bytea,
  ADD loaded_digests  bytea[],
  ADD rejected        bigint NOT NULL DEFAULT 0,
  ADD skipped         boolean NOT NULL DEFAULT false,
  ADD forgotten       boolean NOT NULL DEFAULT false,
  ADD archive         text,
  ADD archive_listing bytea,
  ADD archive_members integer;

CREATE OR REPLACE VIEW csv_spark_loaded WITH (security_barrier) AS
  SELECT target::regclass, file_path, size, modified, etag, rows, truncated, loaded_at, digest, rejected, skipped, archive
  FROM csv_spark_ledger
  WHERE pg_catalog.has_any_column_privilege(target::oid, 'INSERT'::text) AND NOT forgotten;

-- When the publisher drops a table, a subscriber cannot tell whose entries are being removed, and keeps
-- them.  They must not stop the entries of a new table of that name.
CREATE FUNCTION csv_spark_fdw_entry_arriving() RETURNS trigger LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  EXECUTE format('DELETE FROM %I.%I WHERE target OPERATOR(%1$I.=) $1 AND file_path = $2', TG_TABLE_SCHEMA, TG_TABLE_NAME)
  USING NEW.target, NEW.file_path;
  RETURN NEW;
END $$;
CREATE TRIGGER entry_arriving BEFORE INSERT ON csv_spark_ledger
  FOR EACH ROW EXECUTE FUNCTION csv_spark_fdw_entry_arriving();
ALTER TABLE csv_spark_ledger ENABLE REPLICA TRIGGER entry_arriving;

-- Views on the load of 1.0 keep it, under a name that cannot make a call ambiguous.
ALTER FUNCTION csv_spark_load(regclass, regclass, boolean) RENAME TO csv_spark_load_1_0;
COMMENT ON FUNCTION csv_spark_load_1_0 IS 'csv_spark_load, for views that were made under version 1.0';

CREATE FUNCTION csv_spark_load(source regclass, target regclass, skip_bad boolean DEFAULT false,
                               rejects regclass DEFAULT NULL, key text[] DEFAULT NULL,
                               on_change text DEFAULT 'error', on_duplicate text DEFAULT 'error')
RETURNS TABLE (file_path text, rows bigint, malformed bigint, problem text,
               replaced bigint, extra_columns text[], duration interval)
AS 'MODULE_PATHNAME' LANGUAGE C SET jit = off;
COMMENT ON FUNCTION csv_spark_load IS 'copies the files that a table has not had, exactly once';

-- Exploring files

-- A foreign table must have a server.  This one has no roots, so it gives no right to any file.
CREATE SERVER csv_spark_open FOREIGN DATA WRAPPER csv_spark_fdw;
COMMENT ON SERVER csv_spark_open IS 'for the tables that csv_spark_open makes without a server';
GRANT USAGE ON FOREIGN SERVER csv_spark_open TO pg_read_server_files;

CREATE FUNCTION csv_spark_open(path text, options jsonb DEFAULT '{}', server name DEFAULT NULL,
                               name name DEFAULT NULL) RETURNS regclass
AS 'MODULE_PATHNAME' LANGUAGE C;
COMMENT ON FUNCTION csv_spark_open IS 'makes a temporary foreign table with inferred columns';

-- Has the planner turn a call into a scan that reads no more than the query needs.
CREATE FUNCTION csv_spark_fdw_read_support(internal) RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

CREATE FUNCTION csv_spark_read(path text, options jsonb DEFAULT '{}', server name DEFAULT NULL)
RETURNS SETOF record
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL RESTRICTED
SUPPORT csv_spark_fdw_read_support;
COMMENT ON FUNCTION csv_spark_read(text, jsonb, name) IS 'the rows of files, as the listed columns';

CREATE FUNCTION csv_spark_read(row_type anyelement, path text, options jsonb DEFAULT '{}',
                               server name DEFAULT NULL) RETURNS SETOF anyelement
AS 'MODULE_PATHNAME', 'csv_spark_read_as_row_type' LANGUAGE C STABLE PARALLEL RESTRICTED
SUPPORT csv_spark_fdw_read_support;
COMMENT ON FUNCTION csv_spark_read(anyelement, text, jsonb, name) IS 'the rows of files, as a row type';

-- Two quoted literals fit both of those equally well, and this one better.
CREATE FUNCTION csv_spark_read(path text, options text, server name DEFAULT NULL)
RETURNS SETOF record
AS 'MODULE_PATHNAME', 'csv_spark_read_with_text' LANGUAGE C STABLE PARALLEL RESTRICTED
SUPPORT csv_spark_fdw_read_support;
COMMENT ON FUNCTION csv_spark_read(text, text, name) IS 'the rows of files, as the listed columns';

CREATE FUNCTION csv_spark_parse(row_type anyelement, content bytea, options jsonb DEFAULT '{}')
RETURNS SETOF anyelement
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL RESTRICTED
SUPPORT csv_spark_fdw_read_support;
COMMENT ON FUNCTION csv_spark_parse IS 'the rows of a file''s content, as a row type';

CREATE FUNCTION csv_spark_files(path text, options jsonb DEFAULT '{}', server name DEFAULT NULL)
RETURNS TABLE (file_path text, bytes bigint, modified timestamptz, partitions jsonb)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL RESTRICTED ROWS 100;
COMMENT ON FUNCTION csv_spark_files IS 'the files that a table on this path would read';

CREATE FUNCTION csv_spark_lines(path text, options jsonb DEFAULT '{}', server name DEFAULT NULL)
RETURNS TABLE (file_path text, line bigint, text text)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL RESTRICTED
SUPPORT csv_spark_fdw_read_support;
COMMENT ON FUNCTION csv_spark_lines IS 'the lines of files, decompressed and transcoded';

-- The planner would compile several expressions for each column, to run each of them once.
CREATE FUNCTION csv_spark_summary(source regclass)
RETURNS TABLE (name text, type text, count bigint, nulls bigint, distinct_values bigint,
               min text, max text, mean double precision)
AS 'MODULE_PATHNAME' LANGUAGE C STRICT ROWS 20 SET jit = off;
COMMENT ON FUNCTION csv_spark_summary IS 'counts, extremes and the mean of each column';

CREATE FUNCTION csv_spark_evolve(source regclass) RETURNS TABLE (statement text)
AS 'MODULE_PATHNAME' LANGUAGE C STRICT ROWS 10;
COMMENT ON FUNCTION csv_spark_evolve IS 'the ALTER statements that would make a table fit its files';
