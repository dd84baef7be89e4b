-- A scan among the executor's other nodes: rescans, cached plans, cursors, joins and inheritance.
\i sql/include/setup.sql

SELECT put('numbers.csv', string_agg(format(E'%s,w%1$s\n', n), '' ORDER BY n)) AS file
FROM generate_series(0, 4999) n \gset
CREATE FOREIGN TABLE t (n int, word text) SERVER csv OPTIONS (path :'file');

-- Rescans see new parameters, with pushdown and without.
CREATE VIEW rescans AS SELECT x,
  (SELECT word FROM t WHERE n >= x LIMIT 1) AS first,
  (SELECT count(*) FROM t WHERE n < x) AS below,
  (SELECT count(*) FROM t WHERE word LIKE 'w' || x || '%') AS prefixed,
  (SELECT count(*) FROM t WHERE n IN (x, x + 1, 0)) AS listed,
  (SELECT count(*) FROM t WHERE x > 5) AS all_or_none,
  (SELECT max(n + x) FROM t) AS shifted,
  (SELECT n % 2 FROM t WHERE n = x GROUP BY 1 LIMIT 1) AS parity
FROM unnest(ARRAY[4000, 3, NULL, 9999, 3]) x;
TABLE rescans;
SET csv_spark_fdw.enable_pushdown = off;
TABLE rescans;
RESET csv_spark_fdw.enable_pushdown;

-- A nested loop rescans its inner side before the first row too.
SELECT k, word FROM unnest(ARRAY[5, 2]) k, LATERAL (SELECT word FROM t WHERE n = k OFFSET 0) s;

-- A cached plan follows functions and settings.
CREATE FUNCTION bound() RETURNS int STABLE LANGUAGE sql AS 'SELECT (SELECT 3)';
SET regress.low = 0;
PREPARE q AS SELECT count(*) FROM t WHERE n < bound() AND n >= current_setting('regress.low')::int;
EXECUTE q;
CREATE OR REPLACE FUNCTION bound() RETURNS int STABLE LANGUAGE sql AS 'SELECT (SELECT 10)';
SET regress.low = 2;
EXECUTE q;

-- A cursor survives a rolled-back savepoint, and can scroll and be held.
BEGIN;
DECLARE c NO SCROLL CURSOR FOR SELECT n FROM t;
SAVEPOINT s;
FETCH 2 FROM c;
ROLLBACK TO s;
FETCH c;
MOVE 4996 IN c;
FETCH ALL FROM c;
COMMIT;
DECLARE held SCROLL CURSOR WITH HOLD FOR SELECT word FROM t WHERE n % 1000 = 0;
FETCH LAST FROM held;
FETCH PRIOR FROM held;
FETCH FIRST FROM held;
CLOSE held;

-- A self-join, by each method.
CREATE VIEW pairs AS SELECT a.word AS a, b.word AS b FROM t a JOIN t b ON b.n = a.n * 2000 WHERE a.n < 4 ORDER BY a.n;
BEGIN;
SET LOCAL enable_material = off;
SET LOCAL enable_hashjoin = off;
SET LOCAL enable_mergejoin = off;
TABLE pairs;
SET LOCAL enable_nestloop = off;
SET LOCAL enable_hashjoin = on;
TABLE pairs;
SET LOCAL enable_hashjoin = off;
SET LOCAL enable_mergejoin = on;
TABLE pairs;
COMMIT;

-- Row locks, UPDATE and DELETE take whole rows from the scan.
SELECT n FROM t WHERE n = 1 FOR UPDATE;
CREATE TABLE work AS SELECT generate_series(4999, 5000) AS n, '' AS word;
UPDATE work SET word = t.word FROM t WHERE t.n = work.n RETURNING work.*;
DELETE FROM work USING t WHERE t.n = work.n RETURNING t::text;

-- A foreign table as a parent.
SELECT put('small.csv', E'1\n2\n') AS small \gset
CREATE FOREIGN TABLE parent (n int) SERVER csv OPTIONS (path :'small');
CREATE TABLE child (word text) INHERITS (parent);
INSERT INTO child VALUES (7);
SELECT sum(n), count(*) FROM parent WHERE n > 1;
SELECT sum(n) FROM ONLY parent;
SELECT n FROM parent ORDER BY n DESC LIMIT 1;

-- A check holds a partition to its bounds.
CREATE TABLE parted (n int) PARTITION BY LIST (n);
CREATE FOREIGN TABLE one PARTITION OF parted (CHECK (n = 1)) FOR VALUES IN (1) SERVER csv OPTIONS (path :'small');
CALL fails('TABLE parted');

\i sql/include/teardown.sql
