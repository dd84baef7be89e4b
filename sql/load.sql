-- csv_spark_load copies each file into a table exactly once.
\i sql/include/setup.sql

SELECT put('inbox/1.csv', E'1\n2\n') AS file, path_of('inbox') AS folder \gset
CREATE FOREIGN TABLE inbox (n int) SERVER csv OPTIONS (path :'folder');
CREATE TABLE work (n int);
CREATE VIEW loaded AS SELECT masked(file_path), rows FROM csv_spark_loaded WHERE target = 'work'::regclass ORDER BY 1;

SELECT masked(file_path), rows FROM csv_spark_load('inbox', 'work');
SELECT masked(file_path), rows FROM csv_spark_load('inbox', 'work');

-- A bad file undoes the whole load, unless it may be skipped.
SELECT put('inbox/2.csv', E'3\n') AS good, put('inbox/3.csv', E'4\nfive\n') AS bad \gset
CALL fails($$SELECT FROM csv_spark_load('inbox', 'work')$$);
TABLE loaded;
SELECT masked(file_path), rows, problem IS NOT NULL AS has_problem
FROM csv_spark_load('inbox', 'work', skip_bad => true);
SELECT array_agg(n ORDER BY n) FROM work;

-- It is tried again next time.
SELECT put('inbox/3.csv', E'4\n5\n') AS mended \gset
SELECT masked(file_path), rows FROM csv_spark_load('inbox', 'work');
TABLE loaded;

-- A file that is forgotten loads again.
DELETE FROM work WHERE n = 3;
SELECT csv_spark_forget('work', :'good');
SELECT masked(file_path), rows FROM csv_spark_load('inbox', 'work');
SELECT array_agg(n ORDER BY n) FROM work;

-- The entries go with their target.
DROP TABLE work CASCADE;
SELECT count(*) FROM csv_spark_ledger;

\i sql/include/teardown.sql
