-- What EXPLAIN says of a scan.  Planning opens no file, so none of these needs to exist.
CREATE SERVER csv FOREIGN DATA WRAPPER csv_spark_fdw;
CREATE FOREIGN TABLE orders (id bigint, day date, country varchar(2), price numeric, "The Note" text)
  SERVER csv OPTIONS (path '/nowhere/orders.csv');
SET max_parallel_workers_per_gather = 0;

-- Only the columns that the query names are read.
EXPLAIN (COSTS OFF) SELECT 1 FROM orders;
EXPLAIN (COSTS OFF) SELECT "The Note" FROM orders WHERE id = 7;

-- Conditions run on vectors, row by row before the other columns are converted, or after the scan.
EXPLAIN (COSTS OFF) SELECT id FROM orders
  WHERE price * 2 BETWEEN 1 AND 9 AND (country IN ('DE', 'FR') OR day IS NULL);
EXPLAIN (COSTS OFF) SELECT id FROM orders
  WHERE "The Note" LIKE 'a%' AND "The Note" ~ 'b+' AND random() < 0.5;

-- Top-N leaves the Sort and the Limit in place.
EXPLAIN (COSTS OFF) SELECT id FROM orders ORDER BY price DESC NULLS LAST, id LIMIT 10 OFFSET 5;

EXPLAIN (COSTS OFF) SELECT country, sum(price) FROM orders WHERE id > 7 GROUP BY country;

-- Without pushdown, conditions still come before conversion.
SET csv_spark_fdw.enable_pushdown = off;
EXPLAIN (COSTS OFF) SELECT count(*) FROM orders WHERE id > 7;
EXPLAIN (COSTS OFF) SELECT id FROM orders ORDER BY price LIMIT 10;
RESET csv_spark_fdw.enable_pushdown;

-- The settings check their values.
SET csv_spark_fdw.simd = 'mmx';
SET csv_spark_fdw.work_unit_size = '64kB';
SHOW csv_spark_fdw.work_unit_size;
