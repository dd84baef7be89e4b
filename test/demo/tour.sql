CREATE EXTENSION csv_spark_fdw;
CREATE SERVER csv FOREIGN DATA WRAPPER csv_spark_fdw;

-- A table without columns takes their names and types from the file.
CREATE FOREIGN TABLE orders () SERVER csv
  OPTIONS (path '/data/orders.csv', header 'true', inferSchema 'true');
SELECT * FROM orders LIMIT 4;
-- Conditions and aggregates run inside the scan.
SELECT country, count(*), sum(quantity) FROM orders WHERE paid GROUP BY country ORDER BY country;
EXPLAIN (COSTS OFF) SELECT sum(quantity) FROM orders WHERE paid;
-- A German spreadsheet needs no options: it has a title line, semicolons, decimal commas, dotted
-- dates and a line break in a cell. Columns are found by name.
CREATE FOREIGN TABLE invoices (kunde text, datum date, betrag numeric(10,2))
  SERVER csv OPTIONS (path '/data/rechnungen.csv');
SELECT * FROM invoices;
-- A folder is one table. key=value folders are columns, and conditions on them skip files.
CREATE FOREIGN TABLE visits (year integer, page text, hits bigint, _file_name text)
  SERVER csv OPTIONS (path '/data/visits', header 'true');
SELECT * FROM visits WHERE year = 2025;
-- A malformed record stops a query, unless you choose a mode. Then it is counted, and can be listed.
CREATE FOREIGN TABLE readings (sensor text, taken date, celsius numeric)
  SERVER csv OPTIONS (path '/data/sensors.csv', header 'true', mode 'DROPMALFORMED');
SELECT * FROM readings;
SELECT line, column_name, reason, record FROM csv_spark_rejects('readings');
-- To look at a file of your own: make demo FILE=path
