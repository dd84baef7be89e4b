-- What the wrapper finds out by itself: headers, dialects, names and types.
\i sql/include/setup.sql

ALTER SERVER csv OPTIONS (DROP header, ADD inferSchema 'true');
CREATE FUNCTION columns_of(name regclass) RETURNS text
RETURN (SELECT string_agg(attname || ' ' || format_type(atttypid, atttypmod), ', ' ORDER BY attnum)
        FROM pg_attribute WHERE attrelid = name AND attnum > 0);

SELECT put('orders.csv', $$
Order ID;Day;Zip;Paid;Total
1;2025-03-04;01067;true;3000000000
2;2025-03-05;20095;false;7
$$) AS file \gset
SELECT ordinal, name, type, header FROM csv_spark_schema(:'file', '{"inferSchema": true}');
CREATE FOREIGN TABLE orders () SERVER csv OPTIONS (path :'file');
TABLE orders;

-- () is filled in however the table is created.
SELECT put('small.csv', E'id,name\n1,oak\n') AS file \gset
CREATE FOREIGN TABLE IF NOT EXISTS if_absent () SERVER csv OPTIONS (path :'file');
SELECT format('DO $$BEGIN CREATE FOREIGN TABLE in_block () SERVER csv OPTIONS (path %L); END$$', :'file') AS block,
       format('CREATE FOREIGN TABLE in_function () SERVER csv OPTIONS (path %L)', :'file') AS body \gset
:block;
CREATE FUNCTION make() RETURNS void LANGUAGE sql AS :'body';
SELECT FROM make();
SET session_replication_role = replica;
CREATE FOREIGN TABLE on_replica () SERVER csv OPTIONS (path :'file');
RESET session_replication_role;
SET check_function_bodies = off;
CREATE FOREIGN TABLE unchecked () SERVER csv OPTIONS (path :'file');
RESET check_function_bodies;
SET search_path = '';
CREATE FOREIGN TABLE regress.no_path () SERVER csv OPTIONS (path :'file');
SET search_path = regress, public;
SELECT name, columns_of(name)
FROM unnest('{if_absent, in_block, in_function, on_replica, unchecked, no_path}'::regclass[]) name;

-- IF NOT EXISTS leaves an existing table alone, and a table with columns touches no file.
CREATE TABLE existing ();
CREATE FOREIGN TABLE IF NOT EXISTS existing () SERVER csv OPTIONS (path :'file');
CREATE TABLE parted (k text) PARTITION BY LIST (k);
CREATE FOREIGN TABLE part PARTITION OF parted DEFAULT SERVER csv OPTIONS (path '/absent/a.csv');
CREATE TABLE parent (k text);
CREATE FOREIGN TABLE child () INHERITS (parent) SERVER csv OPTIONS (path '/absent/a.csv');
CREATE FOREIGN TABLE declared (k text) SERVER csv OPTIONS (path '/absent/a.csv');
SELECT name, columns_of(name) FROM unnest('{existing, part, child, declared}'::regclass[]) name;

-- IMPORT FOREIGN SCHEMA makes a table for each file and folder.
SELECT count(put('import/' || name, E'id,name\n1,oak\n'))
FROM unnest(ARRAY['order.csv', 'Sales [2025].csv', 'it''s.csv', 'parts/1.csv', 'parts/2', '.hidden', 'x.csv']) name;
CALL shell('gzip', path_of('import/x.csv'));
SELECT put('import/x.csv', E'id,name\n2,elm\n') AS x, put('import/empty.csv', '') AS empty,
       path_of('import') AS folder, path_of('import/[io]*.csv') AS glob \gset
CREATE SCHEMA imported;
CREATE VIEW imported AS SELECT relname, columns_of(oid) FROM pg_class
  WHERE relnamespace = to_regnamespace('imported') ORDER BY 1;
BEGIN;
IMPORT FOREIGN SCHEMA files FROM SERVER csv INTO imported OPTIONS (path :'folder');
TABLE imported;
TABLE imported.it_s UNION ALL TABLE imported.order_ UNION ALL TABLE imported.sales_2025
UNION ALL TABLE imported.parts UNION ALL TABLE imported.x UNION ALL TABLE imported.x_2;
ROLLBACK;

-- It needs a path, which may be a glob.
IMPORT FOREIGN SCHEMA files FROM SERVER csv INTO imported;
IMPORT FOREIGN SCHEMA files FROM SERVER csv INTO imported OPTIONS (path :'glob');
TABLE imported;
DROP SCHEMA imported CASCADE;

\i sql/include/teardown.sql
