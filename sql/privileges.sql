-- Who may read a path, and what a scan shows to a role with few rights.
\i sql/include/setup.sql

CREATE ROLE regress_csv_clerk;
SELECT put('open/a.csv', '1,2') AS inside, put('closed/a.csv', '3,4') AS outside, path_of('open') AS folder \gset
ALTER SERVER csv OPTIONS (roots :'folder');
GRANT USAGE ON FOREIGN SERVER csv TO regress_csv_clerk;

-- USAGE on a server gives the right to its roots, for as long as it lasts.
SET ROLE regress_csv_clerk;
CREATE FOREIGN TABLE own (a int, b int) SERVER csv OPTIONS (path :'inside');
TABLE own;
CALL fails(format('ALTER FOREIGN TABLE own OPTIONS (SET path %L)', :'outside'));
RESET ROLE;
REVOKE USAGE ON FOREIGN SERVER csv FROM regress_csv_clerk;
CALL fails('TABLE own');

-- An aggregating scan checks column privileges.
CREATE FOREIGN TABLE t (a int, b int) SERVER csv OPTIONS (path :'outside');
GRANT SELECT (a) ON t TO regress_csv_clerk;
SET ROLE regress_csv_clerk;
SELECT sum(a) FROM t;
SELECT sum(b) FROM t;
RESET ROLE;

-- Only the owner of one of our tables may look at its records, and only with a right to its path.
SELECT * FROM csv_spark_check('pg_class');
SELECT * FROM csv_spark_rejects('pg_class');
SELECT * FROM csv_spark_check(1);
SELECT * FROM csv_spark_rejects(1);
GRANT ALL ON t TO regress_csv_clerk;
SET ROLE regress_csv_clerk;
SELECT * FROM csv_spark_check('t');
SELECT * FROM csv_spark_rejects('t');
CALL fails($$SELECT * FROM csv_spark_check('own')$$);
CALL fails($$SELECT * FROM csv_spark_rejects('own')$$);
RESET ROLE;

DROP OWNED BY regress_csv_clerk;
DROP ROLE regress_csv_clerk;

\i sql/include/teardown.sql
