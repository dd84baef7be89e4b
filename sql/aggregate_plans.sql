-- The plans of queries that aggregate inside the scan.  Planning does not need the files.
CREATE SERVER aggregate_plans FOREIGN DATA WRAPPER csv_spark_fdw;
CREATE FOREIGN TABLE sales (day date, country text, quantity integer, price numeric(12,2))
  SERVER aggregate_plans OPTIONS (path '/nowhere/sales.csv');
SET max_parallel_workers_per_gather = 0;

-- The scan gives partial states, and the server finishes them.
EXPLAIN (COSTS OFF) SELECT count(*), sum(price * quantity) FROM sales WHERE quantity > 1;

-- HAVING waits for the finished groups.
EXPLAIN (COSTS OFF)
SELECT extract(year FROM day), avg(price) FILTER (WHERE country = 'DE')
FROM sales GROUP BY 1 HAVING count(*) > 10;

EXPLAIN (COSTS OFF) SELECT DISTINCT country FROM sales;

-- One aggregate that the scan cannot run leaves them all to the server.
EXPLAIN (COSTS OFF) SELECT count(*), string_agg(country, ',') FROM sales;

DROP SERVER aggregate_plans CASCADE;
