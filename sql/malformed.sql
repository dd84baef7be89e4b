-- What becomes of malformed records, and the functions that list them.
\i sql/include/setup.sql

SELECT put('dirty.csv', $$
id,item,qty
1,bolt,3
2,nut,few
3,pin,5
4,cap
5,rod,7
$$) AS dirty \gset
CREATE FOREIGN TABLE t (id int, item text, qty int) SERVER csv OPTIONS (path :'dirty', header 'true');

-- By default the query fails, with the file, line, column and value.
CALL fails('TABLE t', with_hint => true);

-- Rows before the error are returned, and a bad value fails only a query that needs it.
SELECT * FROM t LIMIT 1;
SELECT id FROM t LIMIT 3;
CALL fails('SELECT id FROM t LIMIT 4');

SELECT put('one_bad.csv', E'1,bolt,3\n2,nut,few\n') AS file \gset
CREATE FOREIGN TABLE one_bad (id int, item text, qty int) SERVER csv OPTIONS (path :'file');
SELECT qty FROM one_bad WHERE id = 1;
SELECT sum(id) FROM one_bad;
ALTER FOREIGN TABLE one_bad OPTIONS (columnPruning 'false');
CALL fails('SELECT count(*) FROM one_bad');

-- The other modes warn once, and count each record once however often it is scanned.
ALTER FOREIGN TABLE t OPTIONS (mode 'PERMISSIVE');
TABLE t;
ALTER FOREIGN TABLE t OPTIONS (SET mode 'DROPMALFORMED', rejectLimit '2');
TABLE t;
SELECT n, (SELECT count(*) FROM t WHERE id >= n) FROM generate_series(1, 3) n;

-- rejectLimit does not depend on the query.
ALTER FOREIGN TABLE t OPTIONS (SET rejectLimit '1');
CALL fails('SELECT item FROM t WHERE id = 1');
ALTER FOREIGN TABLE t OPTIONS (SET mode 'PERMISSIVE');
CALL fails('SELECT item FROM t WHERE id = 1');

-- A record that breaks a constraint is malformed.
SELECT put('checked.csv', E'1,3\n2,-4\n3,\n') AS file \gset
CREATE FOREIGN TABLE checked (id int, qty int CONSTRAINT positive CHECK (qty > 0)) SERVER csv OPTIONS (path :'file');
SELECT count(id) FROM checked;
CALL fails('TABLE checked');
ALTER FOREIGN TABLE checked OPTIONS (mode 'DROPMALFORMED');
SELECT id FROM checked;
ALTER FOREIGN TABLE checked OPTIONS (DROP mode), ADD _corrupt_record text;
SELECT _corrupt_record FROM checked WHERE id = 2;
SELECT qty FROM checked WHERE id = 1;
CALL fails('TABLE checked');

-- The rejects are the same in every mode.
SELECT put('rejects.csv', $$
id,qty
1,2
"2",x
3
,4
5,-1
x,y
$$) AS file \gset
CREATE FOREIGN TABLE r (id int NOT NULL, qty int CHECK (qty > 0))
  SERVER csv OPTIONS (path :'file', header 'true', mode 'FAILFAST');
CREATE VIEW rejects AS SELECT masked(file_path), line, record, column_name, reason FROM csv_spark_rejects('r');
CREATE TABLE failfast AS TABLE rejects;
TABLE failfast;
ALTER FOREIGN TABLE r OPTIONS (SET mode 'PERMISSIVE');
SELECT array(SELECT x::text FROM rejects x) = array(SELECT x::text FROM failfast x) AS same;
ALTER FOREIGN TABLE r OPTIONS (SET mode 'DROPMALFORMED');
SELECT array(SELECT x::text FROM rejects x) = array(SELECT x::text FROM failfast x) AS same;

-- csv_spark_check counts each file, whatever the mode and the limit.
SELECT put('checks/a.csv', E'id,qty,note\n1,2,a\n\n,,\n2,x,b\n3\nid,qty,note\n4,5,c\n') AS a,
       put('checks/b.csv', E'qty,id\n1,2\n') AS b, put('checks/c.csv', '') AS c, path_of('checks') AS folder \gset
CREATE FOREIGN TABLE c (id int, qty int)
  SERVER csv OPTIONS (path :'folder', header 'true', mode 'FAILFAST', rejectLimit '0');
SELECT masked(file_path), bytes, records, malformed, skipped, missing_columns, extra_columns, problem
FROM csv_spark_check('c');

\i sql/include/teardown.sql
