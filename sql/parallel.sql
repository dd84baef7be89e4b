-- Workers share a file, and between them read each record once.
\i sql/include/setup.sql

-- Every record has a quoted line break, at which no worker may start.
SELECT put('lines.csv', string_agg(format(E'%s,"a\n%1$s,b"\n', n), '' ORDER BY n)) AS file
FROM generate_series(1, 20000) n \gset
CREATE FOREIGN TABLE t (n int, note text) SERVER csv OPTIONS (path :'file');

SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET csv_spark_fdw.work_unit_size = '4kB';

SELECT query, executed_scan(query) -> 'Parallel Aware' AS is_parallel
FROM unnest(ARRAY['SELECT count(*), sum(n) FROM t', 'SELECT n FROM t WHERE n % 5000 = 0 ORDER BY n',
                  'SELECT n FROM t ORDER BY n DESC LIMIT 2']) query;
SELECT count(*), sum(n) FROM t;
SELECT n FROM t WHERE n % 5000 = 0 ORDER BY n;
SELECT n FROM t ORDER BY n DESC LIMIT 2;
SELECT count(*) FROM t WHERE note = E'a\n' || n || ',b';

\i sql/include/teardown.sql
