-- From bytes to values: quotes, separators, encodings, compression and types.
\i sql/include/setup.sql

-- Quoted fields hold separators, quotes and line breaks.  Only an unquoted empty field is NULL.
SELECT put('quotes.csv', $$
1,plain
2,"a,b"
3,"say ""hi"""
4,"two
lines"
5,""
6,
$$) AS file \gset
CREATE FOREIGN TABLE quotes (n int, v text, _line bigint) SERVER csv OPTIONS (path :'file');
SELECT n, to_json(v), _line FROM quotes;

-- An empty nullValue makes the quoted one NULL too.
ALTER FOREIGN TABLE quotes OPTIONS (nullValue '');
SELECT n FROM quotes WHERE v IS NULL;

-- Null markers are taken as written.
SELECT put('markers.csv', E'1,NULL\n2,null\n3,\\N\n4,N\n5,Null\n') AS file \gset
CREATE FOREIGN TABLE markers (n int, v text) SERVER csv OPTIONS (path :'file', nullValues '{NULL, null, \\N}');
TABLE markers;

-- A separator can be spelled as a code point.
SELECT put('control.csv', E'p\x01q\n') AS file \gset
CREATE FOREIGN TABLE control (a text, b text) SERVER csv OPTIONS (path :'file', sep '\u0001');
TABLE control;

-- Columns find their fields by the header's names.  This file has CRLF and Latin-1.
SELECT put_bytes('german.csv', convert_to(E'price;day;item\r\n1.234,50;04.03.2025;Tür\r\n', 'LATIN1')) AS file \gset
CREATE FOREIGN TABLE german (item text, day date, price numeric) SERVER csv
  OPTIONS (path :'file', header 'true', sep ';', encoding 'ISO-8859-1', locale 'de-DE', dateFormat 'dd.MM.yyyy');
SELECT item = 'Tür' AS is_decoded, day, price FROM german;

-- A file's ending says how it is compressed.
SELECT put('packed/a.csv', E'1\n2\n') AS a, put('packed/b.csv', E'3\n') AS b, path_of('packed') AS folder \gset
CALL shell('gzip', :'a');
CREATE FOREIGN TABLE packed (n int, _file_name text) SERVER csv OPTIONS (path :'folder');
TABLE packed;

-- The common types, at their edges.
SELECT put('types.csv', $$
-32768,9223372036854775807,1.005,1e-7,true,2024-02-29,2025-03-04T10:30:00.25,2025-03-04T10:30:00+02:00
32767,-9223372036854775808,-0.5,NaN,FALSE,0001-01-01,1999-12-31 23:59:59,2025-03-04T00:00:00Z
$$) AS file \gset
CREATE FOREIGN TABLE types (a smallint, b bigint, c numeric(6,2), d float8, e bool, f date, g timestamp, h timestamptz)
  SERVER csv OPTIONS (path :'file');
TABLE types;

-- Any other type is read by its input function.
CREATE TYPE mood AS ENUM ('calm');
SELECT put('others.csv', 'calm,"{1,2}","{""a"":1}",1.6 s') AS file \gset
CREATE FOREIGN TABLE others (a mood, b int[], c jsonb, d interval(0)) SERVER csv OPTIONS (path :'file');
TABLE others;

-- Dropped and generated columns take no field.
SELECT put('two.csv', E'1,x\n') AS file \gset
CREATE FOREIGN TABLE two (a int, gone text, twice int GENERATED ALWAYS AS (a * 2) STORED, b text)
  SERVER csv OPTIONS (path :'file');
ALTER FOREIGN TABLE two DROP COLUMN gone;
SELECT *, two::text AS whole_row, tableoid::regclass FROM two;
SELECT count(twice), max(b) FROM two WHERE twice = 2;
SELECT xmin FROM two;

\i sql/include/teardown.sql
