-- What EXPLAIN says of a scan, and the rows that each plan gives.
\i sql/include/setup.sql

SELECT put('orders.csv', $$
7,2025-03-04,DE,4.50,abb
8,2025-03-05,FR,5.00,ac
9,,US,0.50,b
10,2025-03-06,US,,ab
$$) AS file \gset
CREATE FOREIGN TABLE orders (id bigint, day date, country varchar(2), price numeric, "The Note" text)
  SERVER csv OPTIONS (path :'file');
\pset format unaligned
\pset tuples_only on

-- Only the columns that the query names are read.
\set query 'SELECT 1 FROM orders'
SELECT plan(:'query'); :query;
\set query 'SELECT "The Note" FROM orders WHERE id = 7'
SELECT plan(:'query'); :query;

-- Conditions run on vectors, row by row before the other columns are converted, or after the scan.
\set query 'SELECT id FROM orders WHERE price * 2 BETWEEN 1 AND 9 AND (country IN (''DE'', ''FR'') OR day IS NULL)'
SELECT plan(:'query'); :query;
\set query 'SELECT id FROM orders WHERE "The Note" LIKE ''a%'' AND regexp_like("The Note", ''b+'') AND random() < 2'
SELECT plan(:'query'); :query;

-- Top-N leaves the Sort and the Limit in place.
\set query 'SELECT id FROM orders ORDER BY price DESC NULLS LAST, id LIMIT 2 OFFSET 1'
SELECT plan(:'query'); :query;

-- Without pushdown, conditions still come before conversion.
SET csv_spark_fdw.enable_pushdown = off;
\set query 'SELECT id FROM orders WHERE id > 7 ORDER BY price LIMIT 2'
SELECT plan(:'query'); :query;
RESET csv_spark_fdw.enable_pushdown;

\i sql/include/teardown.sql
