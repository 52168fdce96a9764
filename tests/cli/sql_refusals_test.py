"""SQL that is refused, with the place, the cause and the way out that each message gives."""

import unittest

from sql_cases import QueryTest
from support import COMPONENTS


class Refusals(QueryTest):
    setup = """CREATE TABLE t (id INT NOT NULL, name TEXT); INSERT INTO t VALUES (1, 'x'); CREATE TABLE one (v VARIANT);
        CREATE VIEW w AS SELECT id FROM t; CREATE ROLE r; CREATE FUNCTION twice(n INT) RETURNS INT AS 'n * 2';
        CREATE STAGE s URL = 'file://in/'; CREATE STAGE own; CREATE PIPE p AS COPY INTO t FROM @s;
        CREATE FILE FORMAT f; CREATE FILE FORMAT x TYPE = XML; CREATE EXTERNAL TABLE e LOCATION = @s FILE_FORMAT = f"""

    def setUp(self):
        super().setUp()
        self.write("in/a.csv", "1,x\n")

    def test_the_catalog(self):
        self.check_errors(r"""
            ALTER TABLE t ADD ‸PRIMARY KEY (id) --> a key or constraint in ALTER TABLE is not supported
            ALTER TABLE t SET ENABLE_SCHEMA_EVOLUTION = ‸maybe --> ENABLE_SCHEMA_EVOLUTION takes TRUE or FALSE
            ALTER TABLE one DROP COLUMN ‸v --> a table's only column cannot be dropped … drop the table
            ALTER TABLE t ALTER COLUMN id ‸SET DEFAULT 1 --> SET DEFAULT on a column is not supported
            ALTER TABLE ‸t ADD COLUMN more INT NOT NULL --> column "MORE": it cannot be NOT NULL … make it nullable
            ALTER TABLE t ADD COLUMN ‸name INT --> the column NAME already exists
            ALTER TABLE ‸t ALTER COLUMN name SET DATA TYPE INT --> column "NAME": 'x' does not fit … cast it
            CREATE SCHEMA ‸a.b.c --> A.B.C has too many parts
            CREATE SCHEMA ‸information_schema --> INFORMATION_SCHEMA is built in … choose another name
            CREATE TABLE ‸"" (a INT) --> a name cannot be empty
            CREATE TABLE u (‸"" INT) --> a name cannot be empty
            CREATE TABLE u (a ‸VARCHAR(0)) --> a length is at least 1
            CREATE TABLE u (a INT, ‸CHECK (a > 0)) --> a CHECK constraint is not supported
            CREATE TABLE u (‸a) --> the column A needs a type
            CREATE TABLE u (‸a INT AS (1)) --> a virtual column in a stored table is not supported … make a view
            CREATE TABLE u‸ --> expected a column list, USING TEMPLATE or AS, but the statement ends
            CREATE TABLE u USING TEMPLATE ‸(SELECT 1) --> one array of objects … select ARRAY_AGG
            CREATE TABLE u USING TEMPLATE ‸(SELECT ARRAY_CONSTRUCT()) --> has no columns … check that its location
            CREATE TABLE u USING TEMPLATE ‸(SELECT [{'COLUMN_NAME': 'a'}]) --> has no TYPE … each needs COLUMN_NAME
            CREATE ‸OR ALTER TABLE u (a INT) --> CREATE OR ALTER is not supported … write CREATE OR REPLACE
            CREATE ‸STREAM u ON TABLE t --> CREATE STREAM … firn has DATABASE, SCHEMA, ROLE, TABLE, VIEW, FUNCTION, FILE
            CREATE VIEW ‸u (a, b) AS SELECT 1 --> the view names 2 columns, but its query has 1
            CREATE FUNCTION g(a INT, ‸a INT) RETURNS INT AS '1' --> two arguments are named A
            CREATE FUNCTION g() RETURNS INT LANGUAGE ‸PYTHON AS '1' --> LANGUAGE PYTHON … firn has SQL and JAVASCRIPT
            CREATE FUNCTION g() RETURNS ‸TABLE (a INT) AS 'SELECT 1' --> RETURNS TABLE is not supported … make a view
            DROP FUNCTION twice‸ --> expected the types of the function's arguments … as in f(NUMBER, TEXT)
            CREATE FUNCTION g(a INT DEFAULT 1, ‸b INT) RETURNS INT AS '1' --> without a default … optional ones last
            ALTER TABLE t UNSET ‸COLOUR --> COLOUR on a table is not supported
            DROP TABLE ‸w --> view FIRN.PUBLIC.W is no table … write DROP VIEW
            DROP ROLE ‸SYSADMIN --> role SYSADMIN cannot be dropped, as it is built in
            DROP SCHEMA ‸public --> schema FIRN.PUBLIC cannot be dropped, as it is built in
            USE ‸SECONDARY ROLES ALL --> USE SECONDARY ROLES is not supported
            INSERT INTO t ‸SELECT 1 --> the query must have 2 columns, not 1
            INSERT INTO t VALUES (‸1) --> this row must have 2 values, not 1
            INSERT INTO t (id, ‸id) VALUES (1, 2) --> the column ID is named twice
            INSERT INTO t ‸SET id = 1 --> expected VALUES or a query, but found SET
            INSERT INTO t (name) ‸VALUES ('x') --> column "ID": the value is NULL, but … give it a value
            GRANT SELECT ON ‸FUTURE TABLES IN SCHEMA public TO ROLE r --> a grant on FUTURE objects … grant ON ALL
            GRANT SELECT ON TABLE t TO ROLE r ‸WITH GRANT OPTION --> WITH GRANT OPTION is not supported … as the owner
            GRANT ‸FLY ON TABLE t TO ROLE r --> the privilege FLY on a TABLE … there are SELECT, INSERT, UPDATE, DELETE
            REVOKE ‸OWNERSHIP ON TABLE t FROM ROLE r --> OWNERSHIP cannot be revoked … grant it to another role
            SELECT * FROM ‸information_schema.nope --> INFORMATION_SCHEMA.NOPE is not supported … TABLES, COLUMNS
            ALTER TABLE t SET ‸COLOUR = 'red' --> COLOUR on a table is not supported … leave it out
            CREATE TABLE u2 (a INT) ‸COLOUR = 'red' --> COLOUR on a table is not supported … leave it out
            ALTER TABLE t‸ --> expected SET, ADD, DROP, RENAME COLUMN or ALTER COLUMN, but the statement ends
            ALTER TABLE ‸w SET COMMENT = 'x' --> view FIRN.PUBLIC.W has no rows of its own … name a table
            ALTER TABLE ‸e SET COMMENT = 'x' --> external table FIRN.PUBLIC.E has no rows of its own … name a table
            ‸REVOKE ROLE SYSADMIN FROM ROLE ACCOUNTADMIN --> role SYSADMIN cannot be revoked from ACCOUNTADMIN
            SELECT * FROM TABLE(‸information_schema.SCHEMA_CHANGE_HISTORY()) --> one argument … write TABLE_NAME
        """)

    @unittest.skipUnless("codecs" in COMPONENTS, "needs firn::codecs")
    def test_loading(self):
        self.check_errors(r"""
            COPY INTO @own FROM t VALIDATION_MODE = ‸RETURN_ERRORS --> here VALIDATION_MODE takes RETURN_ROWS
            COPY INTO ‸@own FROM t FILE_FORMAT = (TYPE = AVRO) --> unloading to AVRO is not supported … use CSV, JSON
            ‸COPY INTO @own FROM t FILE_FORMAT = (TYPE = JSON) --> from one VARIANT … select OBJECT_CONSTRUCT
            COPY INTO ‸@own FROM t PARTITION BY name SINGLE = TRUE --> PARTITION BY and INCLUDE_QUERY_ID exclude SINGLE
            COPY INTO t FROM (‸SELECT $1, $2 FROM @s WHERE $1 = 1) --> WHERE in the SELECT of a COPY … use INSERT INTO
            COPY INTO t FROM ‸(SELECT $1 FROM @s) --> the SELECT gives 1 values for 2 columns … list the columns
            COPY INTO t (id, ‸id) FROM @s --> the column ID is listed twice
            COPY INTO t FROM @s ‸MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE --> file's header … PARSE_HEADER = TRUE
            COPY INTO t FROM @s ‸LOAD_MODE = FULL_INGEST --> LOAD_MODE is not supported … leave it out
            COPY INTO t FROM @s PATTERN = ‸('a', 'b') --> PATTERN takes one value
            COPY INTO t FROM @s FILES = (‸('a')) --> FILES takes no list in its list
            CREATE FILE FORMAT g TYPE = ‸ODS --> there is no file format of TYPE ODS … TYPE is CSV, JSON, AVRO, ORC
            CREATE STAGE u COPY_OPTIONS = ‸1 --> COPY_OPTIONS takes options in brackets
            CREATE STAGE u ‸ENDPOINT = 'x' --> STORAGE_INTEGRATION and ENDPOINT are for a stage that has a URL
            CREATE STAGE u URL = ‸'s3://' --> this URL is not of the form s3://BUCKET/PATH
            CREATE STAGE u ‸COLOUR = 'red' --> a stage takes no COLOUR … it takes URL, ENDPOINT, STORAGE_INTEGRATION
            ALTER STAGE s ‸UNSET URL --> expected SET or RENAME TO, but found UNSET
            ALTER STAGE s SET‸ --> expected an option and =, but the statement ends
            ALTER PIPE p ‸RESUME --> expected REFRESH or SET, but found RESUME
            CREATE PIPE q AS COPY INTO ‸@own FROM t --> a pipe loads into a table
            CREATE PIPE q AS COPY INTO t FROM ‸'file://in/' --> a pipe loads from a stage … make one with this URL
            CREATE EXTERNAL TABLE u FILE_FORMAT = f‸ --> expected LOCATION = @stage, but the statement ends
            CREATE EXTERNAL VOLUME u‸ --> expected STORAGE_LOCATIONS = ((STORAGE_BASE_URL = '...'))
            CREATE ICEBERG TABLE u (a INT) CATALOG = ‸'GLUE' --> a CATALOG other than 'SNOWFLAKE' … beside its data
            PUT ‸a.csv @own --> expected a URL such as file:///folder/name, but found a
            PUT ‸'a.csv' @own --> 'a.csv' is no file:// URL … write file:///folder/name
            ‸GET @own/nope file://out --> the stage has no such file … LIST shows those that it has
            CREATE STAGE u URL = 's3compat://b/' ENDPOINT = ‸'http://me:word@127.0.0.1' --> a password … environment
            PUT file://in/a.csv @own/x; PUT file://in/a.csv @own/x/y; ‸GET @own/x file://in --> both be named a.csv.gz
            SELECT ‸GENERATE_COLUMN_DESCRIPTION([], 'stream') --> no column description for 'stream' … write 'table'
            SELECT * FROM TABLE(VALIDATE(‸'a b', JOB_ID => '_last')) --> 'a b' is not a name … double quotes
            LIST ‸s --> expected a stage such as @name/path, but found s
            SELECT * FROM TABLE(INFER_SCHEMA(LOCATION => '@s', ‸FILE_FORMAT => 'x')) --> INFER_SCHEMA on XML … VARIANT
            SELECT * FROM TABLE(INFER_SCHEMA(LOCATION => '@s', FILE_FORMAT => 'f', ‸KIND => 'X')) --> 'ICEBERG'
            SELECT * FROM TABLE(VALIDATE(t, ‸JOB_ID => 'nope')) --> table FIRN.PUBLIC.T has no load … JOB_ID is '_last'
            SELECT * FROM TABLE(information_schema.COPY_HISTORY(TABLE_NAME=>'t', ‸START_TIME=>'now')) --> a timestamp
            LIST ‸@"s --> this stage's quoted name is not closed … end it with "
            CREATE EXTERNAL VOLUME u STORAGE_LOCATIONS=((STORAGE_BASE_URL='file://a')) ‸ALLOW_WRITES=FALSE --> = FALSE
        """)

    def test_queries(self):
        self.check_errors(r"""
            SELECT * FROM TABLE(‸nope()) --> the table function NOPE … firn has FLATTEN
            SELECT ‸CURRENT_ROLE(1) --> this function takes no arguments
            SELECT ‸SUM(SUM(id)) FROM t --> SUM cannot hold another aggregate
            SELECT ‸SUM(id) WITHIN GROUP (ORDER BY id) FROM t --> SUM takes no WITHIN GROUP
            SELECT ‸UPPER(DISTINCT name) FROM t --> there is no aggregate UPPER … DISTINCT and WITHIN GROUP
            SELECT UPPER(‸*) FROM t --> * stands only in a select list, COUNT(*), OBJECT_CONSTRUCT(*)
            SELECT ‸X'F' --> X'...' needs pairs of hexadecimal digits
            SELECT ‸TRANSLATE('a', 'a', 'bc') --> TRANSLATE has more new letters than old ones
            SELECT name‸:a FROM t --> NAME is TEXT, which has no paths … PARSE_JSON
            SELECT ‸TO_BINARY('xyz', 'HEX') --> 'xyz' is not HEX … TRY_TO_BINARY gives NULL
            SELECT ‸TO_DATE('soon', 'DD/MM/YYYY') --> 'soon' is no DATE in the format 'DD/MM/YYYY' … TRY_TO_DATE
            SELECT ‸TO_NUMBER('1', '9EEEE') --> the number format '9EEEE' is not supported … it may have 9, 0
            SELECT ‸TO_NUMBER('1', 39, 0) --> a precision or scale is a whole number from 0 to 38
            SELECT ‸REGEXP_SUBSTR('a', '(a)', 1, 1, 'e', 2) --> there is no group 2 … 0 is the whole match
            SELECT ‸CHR(-1) --> -1 is no code point
            SELECT ‸TO_BINARY('a', 'OCTAL') --> the format of a BINARY is 'HEX', 'BASE64' or 'UTF-8'
            SELECT ‸HEX_DECODE_STRING('FF') --> HEX_DECODE_STRING finds no UTF-8 text in 'FF'
            SELECT ‸DATE_PART('eon', CURRENT_DATE) --> 'eon' is no part of a date or time … use one such as YEAR, DAY
            SELECT ‸DATEADD('dayofweek', 1, CURRENT_DATE) --> DAYOFWEEK is no length of time
            SELECT ‸DATE_PART('year', '10:00'::TIME) --> a TIME has no YEAR
            SELECT ‸LAST_DAY(CURRENT_DATE, 'hour') --> LAST_DAY takes YEAR, QUARTER, MONTH or WEEK
            SELECT ‸OBJECT_CONSTRUCT('a') --> OBJECT_CONSTRUCT takes pairs of a TEXT key and a value
            SELECT ‸OBJECT_CONSTRUCT('a', 1, 'a', 2) --> OBJECT_CONSTRUCT got the same key twice
            SELECT ‸SQRT(-1) --> SQRT is not defined for -1
            SELECT ‸REGEXP_LIKE('a', 'a', 'z') --> 'z' are no parameters of a pattern … they are c, i, m, e and s
            SELECT ‸REGEXP_SUBSTR('a', 'a', 0) --> positions are counted from 1
            SELECT ‸REGEXP_SUBSTR('a', 'a', 1, 0) --> occurrences are counted from 1
            SELECT ‸REGEXP_REPLACE('a', 'a', 'b', 1, -1) --> occurrences are counted from 1, and 0 is all of them
            SELECT ‸INSERT('abc', 0, 1, 'x') --> INSERT needs a position from 1, and a length that is not negative
            SELECT CURRENT_DATE ‸+ INTERVAL 'soon' --> 'soon' is no interval … write it as '1 day, 2 hours'
            SELECT ‸INTERVAL '1 day' --> an INTERVAL can only be added to a date or time, or taken from one
            SELECT v‸[-1] FROM one --> an index cannot be negative
            SELECT ‸:0 --> parameters are counted from 1
            SELECT ‸:name --> a named parameter is not supported … write ? or :1
            SELECT ‸$0 FROM t --> a position is from $1 to $100000
            SELECT (‸SELECT 1, 2) --> this subquery must have one column, not 2
            SELECT ‸u.* FROM t --> there is no table or alias U … the nearest name is T
            SELECT ‸a.b.c.d.e FROM t --> a column's name has at most four parts … a path is written v:a.b
            SELECT * FROM ‸a.b.c.d --> a name has at most three parts … write database.schema.name
            SELECT * FROM ‸t a(x, y, z) --> there are 3 names for 2 columns
            SELECT * FROM t JOIN w USING (id, ‸id) --> USING has ID twice
            SELECT * FROM t, LATERAL ‸FLATTEN(name) --> flatten needs a nested value, but NAME is TEXT … PARSE_JSON
            SELECT * FROM one, LATERAL ‸FLATTEN(PATH => 'a') --> FLATTEN needs an INPUT
            SELECT * FROM one, LATERAL FLATTEN(v, ‸INPUT => v) --> FLATTEN takes one INPUT
            SELECT * FROM one, LATERAL FLATTEN(v, MODE => ‸'ALL') --> MODE is 'BOTH', 'OBJECT' or 'ARRAY'
            SELECT * FROM one ‸JOIN LATERAL FLATTEN(v) USING (v) --> USING with FLATTEN … use WHERE
            SELECT id FROM t ORDER BY ‸ALL --> ORDER BY ALL is not supported … list the columns
            SELECT ‸DISTINCT ON (id) name FROM t --> DISTINCT ON is not supported … use GROUP BY
            SELECT id FROM t FETCH FIRST 1 ROWS ‸WITH TIES --> WITH TIES is not supported
            SELECT * ‸REPLACE (1 AS id) FROM t --> * REPLACE is not supported … list the columns
            SELECT ARRAY_AGG(id ‸ORDER BY id) FROM t --> ORDER BY among arguments … put WITHIN GROUP (ORDER BY ...)
            SELECT id IS ‸EMPTY FROM t --> expected NULL, TRUE, FALSE or DISTINCT FROM, but found EMPTY
            SELECT COALESCE(1 ‸2) --> expected a comma or ), but found 2
            WITH a AS (SELECT 1), ‸a AS (SELECT 2) SELECT * FROM a --> WITH has the name A twice
            SELECT '‸\ud800' --> half of a surrogate pair
        """)


if __name__ == "__main__":
    unittest.main()
