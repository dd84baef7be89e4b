\echo Use "ALTER EXTENSION csv_spark_fdw UPDATE TO '1.1'" to load this file. \quit

-- CREATE EXTENSION runs the script of 1.0 and then this one, so a new database and an upgraded one
-- cannot differ.  Users' views may depend on every object of 1.0.

-- Exploring files

-- A foreign table must have a server.  This one has no roots, so it gives no right to any file.
CREATE SERVER csv_spark_open FOREIGN DATA WRAPPER csv_spark_fdw;
COMMENT ON SERVER csv_spark_open IS 'for the tables that csv_spark_open makes without a server';
GRANT USAGE ON FOREIGN SERVER csv_spark_open TO pg_read_server_files;

CREATE FUNCTION csv_spark_open(path text, options jsonb DEFAULT '{}', server name DEFAULT NULL,
                               name name DEFAULT NULL) RETURNS regclass
AS 'MODULE_PATHNAME' LANGUAGE C;
COMMENT ON FUNCTION csv_spark_open IS 'makes a temporary foreign table with inferred columns';

CREATE FUNCTION csv_spark_read(path text, options jsonb DEFAULT '{}', server name DEFAULT NULL)
RETURNS SETOF record
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL RESTRICTED;
COMMENT ON FUNCTION csv_spark_read(text, jsonb, name) IS 'the rows of files, as the listed columns';

CREATE FUNCTION csv_spark_read(row_type anyelement, path text, options jsonb DEFAULT '{}',
                               server name DEFAULT NULL) RETURNS SETOF anyelement
AS 'MODULE_PATHNAME', 'csv_spark_read_as_row_type' LANGUAGE C STABLE PARALLEL RESTRICTED;
COMMENT ON FUNCTION csv_spark_read(anyelement, text, jsonb, name) IS 'the rows of files, as a row type';

-- Two quoted literals fit both of those equally well, and this one better.
CREATE FUNCTION csv_spark_read(path text, options text, server name DEFAULT NULL)
RETURNS SETOF record
AS 'MODULE_PATHNAME', 'csv_spark_read_with_text' LANGUAGE C STABLE PARALLEL RESTRICTED;
COMMENT ON FUNCTION csv_spark_read(text, text, name) IS 'the rows of files, as the listed columns';

CREATE FUNCTION csv_spark_parse(row_type anyelement, content bytea, options jsonb DEFAULT '{}')
RETURNS SETOF anyelement
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL RESTRICTED;
COMMENT ON FUNCTION csv_spark_parse IS 'the rows of a file''s content, as a row type';

CREATE FUNCTION csv_spark_files(path text, options jsonb DEFAULT '{}', server name DEFAULT NULL)
RETURNS TABLE (file_path text, bytes bigint, modified timestamptz, partitions jsonb)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL RESTRICTED ROWS 100;
COMMENT ON FUNCTION csv_spark_files IS 'the files that a table on this path would read';

CREATE FUNCTION csv_spark_fdw_lines(path text, options jsonb, server name)
RETURNS TABLE (file_path text, line bigint, text text)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL RESTRICTED;

-- The server runs a function in FROM to its end, but one in a select list only as far as it needs.
-- The planner puts this body in the place of the call.
CREATE FUNCTION csv_spark_lines(path text, options jsonb DEFAULT '{}', server name DEFAULT NULL)
RETURNS TABLE (file_path text, line bigint, text text)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
  SELECT (one).* FROM (SELECT csv_spark_fdw_lines(path, options, server) AS one) AS lines;
END;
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
