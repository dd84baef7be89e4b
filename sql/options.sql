-- Options are checked at DDL time, and inherited from the server.
\i sql/include/setup.sql

CREATE FOREIGN TABLE t (a date) SERVER csv OPTIONS (path '/absent/a.csv');
\set VERBOSITY default

-- Names
ALTER FOREIGN TABLE t OPTIONS (heder 'true');
ALTER FOREIGN TABLE t OPTIONS (infer_schema 'true');
ALTER FOREIGN TABLE t OPTIONS (delimeter ';');
ALTER FOREIGN TABLE t OPTIONS (filename '/a.csv');
ALTER FOREIGN TABLE t OPTIONS (format 'csv');
ALTER FOREIGN TABLE t OPTIONS (inferschema 'true', "inferSchema" 'true');
CREATE FOREIGN TABLE no_path (a text) SERVER csv;

-- Places.  Neither a column nor a user mapping can redirect a read.
ALTER FOREIGN TABLE t OPTIONS (roots '/');
ALTER FOREIGN TABLE t OPTIONS (position '1');
ALTER FOREIGN TABLE t ALTER a OPTIONS (path '/x');
ALTER FOREIGN TABLE t ALTER a OPTIONS (sep '/x');
ALTER FOREIGN TABLE t ALTER a OPTIONS (roots '/x');
ALTER FOREIGN TABLE t ALTER a OPTIONS (endpoint '/x');
ALTER FOREIGN TABLE t ALTER a OPTIONS (password '/x');
CREATE USER MAPPING FOR PUBLIC SERVER csv OPTIONS (endpoint 'http://store.test');
CREATE USER MAPPING FOR PUBLIC SERVER csv OPTIONS (accessKey 'id', secretKey 'secret');

-- Values
ALTER FOREIGN TABLE t OPTIONS (mode 'FAILFST');
ALTER FOREIGN TABLE t OPTIONS (mode 'drop');
ALTER FOREIGN TABLE t OPTIONS (header 'ture');
ALTER FOREIGN TABLE t OPTIONS (defaults 'sprak');
ALTER FOREIGN TABLE t OPTIONS (compression 'gz');
ALTER FOREIGN TABLE t OPTIONS (skipRows '-1');
ALTER FOREIGN TABLE t OPTIONS (maxColumns '99999999999');
ALTER FOREIGN TABLE t OPTIONS (maxRecordSize '2GB');
ALTER FOREIGN TABLE t OPTIONS (samplingRatio 'NaN');
ALTER FOREIGN TABLE t OPTIONS (minFileAge 'soon');
ALTER FOREIGN TABLE t OPTIONS (minFileAge '-1 hour');
ALTER FOREIGN TABLE t OPTIONS (shard '0/4');
ALTER FOREIGN TABLE t OPTIONS (shard '5/4');
ALTER FOREIGN TABLE t OPTIONS (shard '2');
ALTER FOREIGN TABLE t OPTIONS (nullValues 'NA,N/A');
ALTER FOREIGN TABLE t OPTIONS (nullValues '{NA,\N}');
ALTER FOREIGN TABLE t OPTIONS (sep '\');
ALTER FOREIGN TABLE t OPTIONS (sep '''', quote '''');
ALTER FOREIGN TABLE t OPTIONS (sep E'\n');
ALTER FOREIGN TABLE t OPTIONS (escape '\\');
ALTER FOREIGN TABLE t OPTIONS (encoding 'no-such');
ALTER FOREIGN TABLE t OPTIONS (locale 'de_DE');
ALTER FOREIGN TABLE t OPTIONS (locale 'german');
ALTER FOREIGN TABLE t OPTIONS (timeZone 'Mars/Olympus');
ALTER FOREIGN TABLE t OPTIONS (timeZone 'XYZ+3');
ALTER FOREIGN TABLE t OPTIONS (timeZone 'BST');
ALTER FOREIGN TABLE t OPTIONS (SET path 'a.csv');
ALTER FOREIGN TABLE t OPTIONS (modifiedAfter 'yesterday');
\set VERBOSITY terse

-- A pattern is judged under the defaults of the table.
ALTER FOREIGN TABLE t OPTIONS (dateFormat 'yyyy-mm-dd');
ALTER TABLE t ALTER a OPTIONS (dateFormat 'yyyy-mm-dd');
ALTER FOREIGN TABLE t OPTIONS (defaults 'spark', dateFormat 'yyyy-mm-dd');

-- What is valid only with the server's options is accepted.
CREATE SERVER odd FOREIGN DATA WRAPPER csv_spark_fdw OPTIONS (defaults 'spark', quote '''', lineSep '!');
CREATE FOREIGN TABLE odd (a date OPTIONS (dateFormat 'yyyy-mm-dd'))
  SERVER odd OPTIONS (path '/absent/a.csv', sep E'"\n', timeZone 'BST');
DROP SERVER odd CASCADE;

-- A table overrides its server, and a column its table.
SELECT put('layers.csv', 'S|T|C|S;x') AS file \gset
ALTER SERVER csv OPTIONS (sep ';', nullValue 'S');
CREATE FOREIGN TABLE by_server (a text, b text) SERVER csv OPTIONS (path :'file');
TABLE by_server;
CREATE FOREIGN TABLE by_table (a text, b text, c text OPTIONS (nullValue 'C'), d text)
  SERVER csv OPTIONS (path :'file', delimiter '|');
TABLE by_table;
ALTER FOREIGN TABLE by_table OPTIONS (nullValue 'T');
TABLE by_table;

-- The settings check their values.
SET csv_spark_fdw.simd = 'mmx';
SET csv_spark_fdw.work_unit_size = '64kB';
SHOW csv_spark_fdw.work_unit_size;

\i sql/include/teardown.sql
