-- The plans of joins on vectors, and their results.
\i sql/include/setup.sql

-- Each sale occurs 1,000 times.  No shop has the number 4, and shop 3 has no sales.
SELECT put('sales.csv', repeat($$1,10.00
2,2.50
4,1.25
,7.00
$$, 1000)) AS sales, put('shops.csv', $$
1,DE
2,FR
3,FR
$$) AS shops \gset
CREATE FOREIGN TABLE sales (shop integer, price numeric(12,2)) SERVER csv OPTIONS (path :'sales');
CREATE FOREIGN TABLE shops (id bigint, country text) SERVER csv OPTIONS (path :'shops');
CREATE TABLE countries AS SELECT 'DE' AS country, 0.19 AS tax;
ANALYZE countries;
\pset format unaligned
\pset tuples_only on

-- Only the operators' own lines.
CREATE FUNCTION operators(query text) RETURNS SETOF text
BEGIN ATOMIC
  SELECT line FROM plan(query) line WHERE line ~ 'Scan|Join|Loop|Cond';
END;

-- The smaller side is hashed, and the aggregate takes the join's vectors.
\set query 'SELECT country, sum(price) FROM sales LEFT JOIN shops ON id = shop GROUP BY 1 ORDER BY 1'
SELECT operators(:'query'); :query;

-- It is hashed even where its own rows are the ones wanted.
\set query 'SELECT id FROM shops WHERE NOT EXISTS (SELECT FROM sales WHERE shop = id AND price > id)'
SELECT operators(:'query'); :query;

SELECT id, shop, count(*) FROM sales FULL JOIN shops ON id = shop GROUP BY 1, 2 ORDER BY 1, 2;

-- A side may be an ordinary table.
SELECT sum(price * tax) FROM sales JOIN shops ON id = shop JOIN countries USING (country);

-- A join to a small side needs no equality.
\set query 'SELECT count(*) FROM shops JOIN countries ON shops.country > countries.country'
SELECT operators(:'query'); :query;

\i sql/include/teardown.sql
