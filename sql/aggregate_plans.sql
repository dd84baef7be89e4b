-- The plans of queries that aggregate on vectors, and their results.
\i sql/include/setup.sql

-- Each sale occurs 1,000 times.
SELECT put('sales.csv', repeat($$2024-12-31,DE,1,10.00
2025-01-01,DE,2,2.50
2025-01-02,FR,3,1.25
2025-01-03,DE,4,
$$, 1000)) AS file \gset
CREATE FOREIGN TABLE sales (day date, country text, quantity integer, price numeric(12,2))
  SERVER csv OPTIONS (path :'file');
\pset format unaligned
\pset tuples_only on

-- The scan hands its vectors to the operator above it.
\set query 'SELECT count(*), sum(price * quantity) FROM sales WHERE quantity > 1'
SELECT plan(:'query'); :query;

-- HAVING is the operator's filter.
\set query 'SELECT extract(year FROM day), avg(price) FILTER (WHERE country = ''DE'') FROM sales GROUP BY 1 HAVING count(*) > 1000'
SELECT plan(:'query'); :query;

SELECT plan('SELECT DISTINCT country FROM sales');
SELECT DISTINCT country FROM sales ORDER BY 1;

-- One aggregate that has no vector form leaves them all to the server.
\set query 'SELECT count(*), length(string_agg(country, '','')) FROM sales'
SELECT plan(:'query'); :query;

-- So does the setting.
SET csv_spark_fdw.enable_pushdown = off;
\set query 'SELECT count(*) FROM sales WHERE quantity > 1'
SELECT plan(:'query'); :query;

\i sql/include/teardown.sql
