\echo Use "ALTER EXTENSION csv_spark_fdw UPDATE TO '1.1'" to load this file. \quit

-- CREATE EXTENSION runs the script of 1.0 and then this one, so a new database and an upgraded one
-- cannot differ.  Users' views may depend on every object of 1.0.
