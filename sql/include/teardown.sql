\set ECHO none
RESET ROLE;
SET client_min_messages = warning;
CALL shell('rm -r', :'root');
DROP SCHEMA regress CASCADE;
DROP SERVER csv CASCADE;
\set ECHO all
