-- key=value folders fill columns, and conditions keep other files from being opened.
\i sql/include/setup.sql

-- Six files of one row, and one more that no query can read.
SELECT count(put(format('sales/year=%s/region=%s/%2$s-%1$s.csv', year, region), year % 100 * 10 + number || E'\n'))
FROM generate_series(2022, 2024) year, (VALUES (0, 'north'), (1, 'south')) v (number, region);
SELECT put_bytes('sales/year=1999/region=lost/lost.csv.gz', '\x1f8b08'::bytea || ' no gzip stream') AS lost,
       path_of('sales') AS folder \gset
CREATE FOREIGN TABLE sales (n int, year int, region text, _file_name text, _file_size bigint)
  SERVER csv OPTIONS (path :'folder');
SELECT * FROM sales WHERE year = 2023;

CREATE FUNCTION choose(condition text, OUT numbers int[], OUT total bigint, OUT files_read int)
LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('SELECT array(SELECT n FROM sales WHERE %s)', condition) INTO numbers;
  EXECUTE 'SELECT sum(n) FROM sales WHERE ' || condition INTO total;
  files_read := executed_scan('SELECT n FROM sales WHERE ' || condition) -> 'Files Read';
END $$;
SET regress.year = 2022;
SELECT choose.* FROM unnest(ARRAY[
  $$year = 2023$$,
  $$region = 'south'$$,
  $$year IN (2022, 2024) AND upper(region) LIKE 'N%'$$,
  $$year = 2022 OR region = 'north'$$,
  $$(year = 2022 AND n > 0) OR (year = 2024 AND region = 'south' AND n < 999)$$,
  $$year = (SELECT 2024)$$,
  $$year = current_setting('regress.year')::int$$,
  $$year = (SELECT NULL::int)$$,
  $$_file_name LIKE '%-2024.csv'$$,
  $$_file_size < 5 AND _file_name LIKE region || '-2022%'$$,
  $$random() < 2 AND year + 1 + 1 = 2025$$]) condition, choose(condition);

-- EXPLAIN tells folders from files.
SELECT scan -> 'Folders Pruned' AS folders, scan -> 'Files Pruned' AS files, scan -> 'Files Read' AS read
FROM executed_scan($$SELECT n FROM sales WHERE year > 2022 AND _file_name LIKE 'n%'$$) scan;

-- A condition that also needs the records prunes nothing.
CALL fails('SELECT n FROM sales WHERE year = 2023 OR n = 220');

-- A generic plan chooses by its parameters.
SET plan_cache_mode = force_generic_plan;
PREPARE total AS SELECT sum(n) FROM sales WHERE year = $1;
EXECUTE total(2022);
EXECUTE total(2024);
EXECUTE total(NULL);
RESET plan_cache_mode;

-- Hive's name for NULL.
SELECT put('nulls/k=__HIVE_DEFAULT_PARTITION__/a.csv', '1') AS a, put('nulls/k=5/a.csv', '2') AS b,
       path_of('nulls') AS folder \gset
CREATE FOREIGN TABLE nulls (n int, k int) SERVER csv OPTIONS (path :'folder');
SELECT * FROM nulls WHERE k IS NULL;
SELECT * FROM nulls WHERE k <> 4;
SELECT executed_scan('SELECT n FROM nulls WHERE k <> 4') -> 'Files Read' AS files_read;

-- A folder in the fixed prefix fills nothing.
SELECT put('run=5/f.csv', E'name,run\na,6\n') AS file, path_of('run=5') AS folder \gset
CREATE FOREIGN TABLE run (name text, run int) SERVER csv OPTIONS (path :'folder', header 'true');
TABLE run;

-- An irregular tree has no partition columns, whatever the query.
SELECT put('tree/k=1/f.csv', E'name,k\na,7\n') AS a, put('tree/misc/f.csv', E'name,k\nb,7\n') AS b,
       path_of('tree') AS folder \gset
CREATE FOREIGN TABLE tree (name text, k int)
  SERVER csv OPTIONS (path :'folder', header 'true', recursiveFileLookup 'true');
TABLE tree;
SELECT * FROM tree WHERE k = 7;

-- A repeated key is an error.
SELECT put('twice/k=1/K=2/f.csv', 'a') AS file, path_of('twice') AS folder \gset
CREATE FOREIGN TABLE twice (name text, k int) SERVER csv OPTIONS (path :'folder');
CALL fails('TABLE twice');

\i sql/include/teardown.sql
