\set ECHO none
-- Every script starts with this file, and ends with teardown.sql.
--
-- The server may be unable to read the checkout, or run on another machine.  So a script holds its
-- files' contents, and the server writes them, into a temporary folder of its own.
\set VERBOSITY terse
SET datestyle = 'ISO, MDY';
SET intervalstyle = postgres;
SET timezone = 'UTC';
SET max_parallel_workers_per_gather = 0;
CREATE SCHEMA regress;
GRANT ALL ON SCHEMA regress TO PUBLIC;
SET search_path = regress, public;

-- No script but inference.sql leaves it to the wrapper to decide whether there is a header.
CREATE SERVER csv FOREIGN DATA WRAPPER csv_spark_fdw OPTIONS (header 'false');

CREATE TEMP TABLE made (folder text);
COPY made FROM PROGRAM 'cd "$(mktemp -d -t csv_spark_fdw.XXXXXXXX)" && pwd -P';
SELECT set_config('regress.root', folder, false) AS root FROM made \gset

CREATE FUNCTION path_of(name text) RETURNS text
RETURN current_setting('regress.root') || '/' || name;

-- The folder's name differs in each run.
CREATE FUNCTION masked(message text) RETURNS text
RETURN replace(message, current_setting('regress.root'), '$ROOT');

CREATE PROCEDURE shell(command text, path text) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('COPY (SELECT WHERE false) TO PROGRAM %L',
                 format('%s ''%s''', command, replace(path, '''', '''\''''')));
END $$;

-- Writes a file, and gives its path.
CREATE FUNCTION put_bytes(name text, content bytea) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  object oid := lo_from_bytea(0, content);
BEGIN
  CALL shell('mkdir -p', regexp_replace(path_of(name), '/[^/]*$', ''));
  PERFORM lo_export(object, path_of(name)), lo_unlink(object);
  RETURN path_of(name);
END $$;

-- The same for text, which may start on the line after its opening quote.
CREATE FUNCTION put(name text, content text) RETURNS text
RETURN put_bytes(name, convert_to(regexp_replace(content, '^\n', ''), 'UTF8'));

-- Runs a statement that must fail, and shows how it did.
CREATE PROCEDURE fails(statement text, with_hint boolean DEFAULT false) LANGUAGE plpgsql AS $$
DECLARE
  detail text;
  hint text;
BEGIN
  EXECUTE statement;
  RAISE WARNING 'the statement did not fail';
EXCEPTION WHEN OTHERS THEN
  GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
  RAISE NOTICE '%', masked(concat_ws(E'\n  ', SQLSTATE || ' ' || SQLERRM, nullif(detail, ''),
                                     CASE WHEN with_hint THEN nullif(hint, '') END));
END $$;

CREATE FUNCTION plan(query text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
  line text;
BEGIN
  FOR line IN EXECUTE 'EXPLAIN (COSTS OFF) ' || query LOOP
    RETURN NEXT masked(line);
  END LOOP;
END $$;

-- Runs a query, and gives what EXPLAIN says of its first foreign scan.
CREATE FUNCTION executed_scan(query text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
  plan jsonb;
BEGIN
  EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) ' || query INTO plan;
  RETURN jsonb_path_query_first(plan, 'strict $.** ? (@."Node Type" == "Foreign Scan")');
END $$;

\pset null (null)
\set ECHO all
