-- What a user of the first release has stored.  The variable "folder" names the files' folder.
CREATE EXTENSION csv_spark_fdw;
CREATE SERVER csv FOREIGN DATA WRAPPER csv_spark_fdw OPTIONS (header 'true');

CREATE FOREIGN TABLE t (id integer NOT NULL, qty integer OPTIONS (optional 'true'), _file_path text)
  SERVER csv OPTIONS (path :'folder', mode 'DROPMALFORMED');
CREATE FOREIGN TABLE inferred () SERVER csv OPTIONS (path :'folder', inferSchema 'true');

CREATE TABLE work (LIKE t);
CREATE TABLE emptied (LIKE t);
CREATE TABLE parted (LIKE t) PARTITION BY LIST (id);
CREATE TABLE part PARTITION OF parted DEFAULT;
SELECT csv_spark_load('t', 'work'), csv_spark_load('t', 'emptied'), csv_spark_load('t', 'parted');
TRUNCATE emptied;

-- A view depends on a function's signature and on each column that it names.
CREATE VIEW on_schema AS SELECT * FROM csv_spark_schema(:'folder', '{"inferSchema": "true"}', 'csv');
CREATE VIEW on_check AS SELECT * FROM csv_spark_check('t');
CREATE VIEW on_rejects AS SELECT * FROM csv_spark_rejects('t');
CREATE VIEW on_load AS SELECT * FROM csv_spark_load('t', 'work');
CREATE VIEW on_load_by_name AS SELECT * FROM csv_spark_load('t', target => 'work', skip_bad => true) AS l (f, r, m, p);
CREATE VIEW on_load_as_record AS SELECT (csv_spark_load('t', 'work', true)).rows;
CREATE VIEW on_forget AS SELECT csv_spark_forget('emptied');
CREATE VIEW on_loaded AS SELECT * FROM csv_spark_loaded;
CREATE VIEW on_ledger WITH (security_barrier) AS SELECT * FROM csv_spark_ledger WHERE target <> 'pg_class'::regclass;
CREATE VIEW on_top AS SELECT target::text, count(*) FROM on_ledger GROUP BY target;

CREATE ROLE reporter;
GRANT SELECT ON csv_spark_ledger, on_ledger TO reporter;
