"""SQL's queries and user functions: answers worked out by hand, the places of errors, and limits."""

import unittest
from decimal import Decimal

from sql_cases import QueryTest
from support import COMPONENTS


class Queries(QueryTest):
    setup = """
        CREATE TABLE people (id INT, name TEXT, team INT, "pay" NUMBER(5, 1));
        INSERT INTO people VALUES (1, 'Ann', 1, 10.5), (2, 'Bo', 1, 20), (3, 'Cy', 2, NULL), (4, 'Di', NULL, 5);
        CREATE TABLE teams (title TEXT, team INT);
        INSERT INTO teams VALUES ('red', 1), ('blue', 3), (NULL, NULL);
        CREATE TABLE docs AS SELECT $1 id, PARSE_JSON($2) v FROM VALUES (1, '{"a":[7,{"b":8}]}'), (2, '{"a":[]}')"""

    def test_result_names(self):
        cases = {
            'SELECT id, (name), pay, id AS "x y", id z, p.$2 FROM people p': ["ID", "NAME", "pay", "x y", "Z", "$2"],
            "SELECT count(*), Sum( id )+1, 'a' FROM people": ["COUNT(*)", "SUM( ID )+1", "'A'"],
            "SELECT v:a[0]::int, FROM docs": ["V:A[0]::INT"],
            "SELECT * FROM VALUES (1, 2)": ["COLUMN1", "COLUMN2"],
            "SELECT * FROM people JOIN teams USING (team)": ["TEAM", "ID", "NAME", "pay", "TITLE"],
            "SELECT t.*, p.* EXCLUDE (name, pay) FROM people p JOIN teams t USING (team)":
                ["TITLE", "TEAM", "ID", "TEAM"],
            "SELECT * FROM (teams CROSS JOIN docs) AS j (a, b, c, d)": ["A", "B", "C", "D"],
            "SELECT * FROM TABLE(FLATTEN([1]))": ["SEQ", "KEY", "PATH", "INDEX", "VALUE", "THIS"],
        }
        self.assertEqual([found["columns"] for found in self.results(*cases)], list(cases.values()))

    def test_names(self):
        self.check_rows({
            'SELECT a, "a" FROM (SELECT 1 "a", 2 a)': [[2, 1]],
            "SELECT firn.public.people.id, public.people.name FROM firn..people WHERE people.id = 1": [[1, "Ann"]],
            "SELECT id * 2 AS twice, twice + 1 FROM people WHERE twice = 4": [[4, 5]],
            "SELECT -id AS id FROM people WHERE id = 1": [[-1]],
            "SELECT -id AS id FROM people ORDER BY id LIMIT 1": [[-4]],
            'SELECT -id AS "id" FROM people ORDER BY id LIMIT 1': [[-1]],
            "SELECT value, key, date FROM (SELECT 1 value, 2 key, 3 AS date)": [[1, 2, 3]],
            "WITH people AS (SELECT id FROM people WHERE id > 3) SELECT * FROM people": [[4]],
            "WITH a (x) AS (SELECT 1), b AS (WITH a AS (SELECT x + 1 y FROM a) SELECT * FROM a) SELECT * FROM a, b":
                [[1, 2]],
            "SELECT COUNT(*) FROM IDENTIFIER('public.teams'), TABLE('docs'), dual": [[6]],
        })  # fmt: skip

    def test_clauses(self):
        self.check_rows({
            "SELECT team, SUM(pay), COUNT(pay) FROM people GROUP BY ALL ORDER BY 1 DESC":
                [[None, 5, 1], [2, None, 0], [1, Decimal("30.5"), 2]],
            "SELECT id % 2 AS odd, COUNT(DISTINCT team) n FROM people GROUP BY odd HAVING n > 1": [[1, 2]],
            "SELECT team FROM people GROUP BY 1 ORDER BY MAX(pay) NULLS FIRST": [[2], [None], [1]],
            "SELECT COUNT(*), MIN(id), ARRAY_AGG(id) FROM people WHERE FALSE": [[0, None, []]],
            "SELECT 1 FROM people HAVING COUNT(*) > 9": [],
            "SELECT AVG(id), LISTAGG(name, '/') WITHIN GROUP (ORDER BY pay) FROM people": [[2.5, "Di/Ann/Bo/Cy"]],
            "SELECT ARRAY_AGG(OBJECT_CONSTRUCT(*)) WITHIN GROUP (ORDER BY team DESC) FROM teams":
                [[[{}, {"TITLE": "blue", "TEAM": 3}, {"TITLE": "red", "TEAM": 1}]]],
            "SELECT DISTINCT team FROM people ORDER BY -team": [[2], [1], [None]],
            "SELECT name FROM people ORDER BY pay DESC LIMIT 2 OFFSET 1": [["Bo"], ["Ann"]],
            "SELECT id FROM people ORDER BY id OFFSET 1 ROW FETCH NEXT 1 ROWS ONLY": [[2]],
            "SELECT id FROM people ORDER BY id LIMIT NULL OFFSET 3": [[4]],
            "(SELECT id FROM people ORDER BY id DESC LIMIT 1) UNION ALL SELECT 0.5 UNION ALL SELECT NULL ORDER BY id":
                [[0.5], [4], [None]],
            "SELECT * FROM ((SELECT 1) UNION ALL (SELECT 2))": [[1], [2]],
            "SELECT name FROM people WHERE pay = (SELECT MAX(pay) FROM people) AND EXISTS (SELECT 1)": [["Bo"]],
            "SELECT id FROM people WHERE team NOT IN (SELECT team FROM teams)": [],
            "SELECT ((SELECT 1) + 1), (SELECT id FROM people WHERE FALSE)": [[2, None]],
        })  # fmt: skip

    def test_joins(self):
        self.check_rows({
            "SELECT id, title FROM people p LEFT OUTER JOIN teams t ON p.team = t.team AND id > 1 ORDER BY id":
                [[1, None], [2, "red"], [3, None], [4, None]],
            "SELECT team, t.team FROM people LEFT JOIN teams t USING (team) WHERE id = 3": [[2, None]],
            "SELECT COUNT(*) FROM people, teams, docs WHERE people.team = teams.team AND docs.id = people.id": [[2]],
            "SELECT COUNT(*), COUNT(d.id) FROM people p "
            "LEFT JOIN (teams t JOIN docs d ON t.team = d.id) ON p.id = d.id":
                [[4, 1]],
        })  # fmt: skip

    def test_flatten(self):
        self.check_rows({
            "SELECT id, f.index, f.value FROM docs, LATERAL FLATTEN(INPUT => v:a) f": [[1, 0, 7], [1, 1, {"b": 8}]],
            "SELECT id, value FROM docs, TABLE(FLATTEN(v, PATH => 'a', OUTER => TRUE)) WHERE id = 2": [[2, None]],
            "SELECT path FROM docs, LATERAL FLATTEN(v, RECURSIVE => TRUE) WHERE id = 1":
                [["a"], ["a[0]"], ["a[1]"], ["a[1].b"]],
            "SELECT g.key, g.value::INT, g.this FROM docs d, LATERAL FLATTEN(d.v:a) f, LATERAL FLATTEN(f.value) g":
                [["b", 8, {"b": 8}]],
            "SELECT COUNT(*) FROM TABLE(FLATTEN(INPUT => [1, 2], MODE => 'object'))": [[0]],
            "SELECT value::TEXT FROM docs JOIN LATERAL FLATTEN(SPLIT('x,y', ',')) f ON f.index = id": [["y"]],
        })  # fmt: skip

    def test_text_is_read_as_its_place_asks(self):
        texts = "FROM VALUES ('10', '2024-01-05'), ('9.5', '2023-01-05')"
        self.check_rows({
            f"SELECT $1 > 9.7, $1 * 2, YEAR($2), $2 < DATE '2024-01-01' {texts}":
                [[True, 20, 2024, False], [False, 19, 2023, True]],
            f"SELECT SUM($1) {texts}": [[19.5]],
        })  # fmt: skip
        self.check_errors("SELECT $1 ‸* 2 FROM VALUES ('0.123456') --> '0.123456' is no NUMBER(38,5)")

    def test_a_stored_column_may_be_named_as_metadata_is(self):
        found = self.results("CREATE TABLE t AS SELECT 1 AS METADATA$FILENAME", "SELECT * FROM t")
        self.assertEqual(found[1]["columns"], ["METADATA$FILENAME"])

    def test_mistakes(self):
        self.check_errors("""
            SELECT ‸nmae FROM people --> "NAME"
            SELECT ‸"PAY" FROM people --> "pay"
            SELECT ‸ab FROM (SELECT 1 "Ab", 2 "aB") --> ambiguous
            SELECT ‸team FROM people, teams --> ambiguous
            SELECT ‸peeple.id FROM people --> PEOPLE
            SELECT ‸v.a FROM docs --> starts with a colon
            SELECT 1 FROM ‸peeple --> PEOPLE
            SELECT ‸$5 FROM people --> the last is $4
            SELECT team, ‸name FROM people GROUP BY team --> neither a key nor in an aggregate
            SELECT id FROM people WHERE ‸COUNT(*) --> use HAVING
            SELECT COUNT(*) FROM people GROUP BY ‸1 --> cannot hold an aggregate
            SELECT id FROM people ORDER BY ‸2 --> no position
            SELECT DISTINCT team FROM people ORDER BY ‸id --> SELECT DISTINCT
            SELECT id FROM people LIMIT ‸-1 --> whole number
            SELECT 1 UNION ALL ‸SELECT 1, 2 --> cannot add 2 columns to 1
            SELECT 1 LIMIT 1 ‸UNION ALL SELECT 2 --> in brackets
            SELECT (‸SELECT id FROM people) --> more than one row
            SELECT * FROM VALUES (1), ‸(2, 3) --> has 2 values
            SELECT 1 FROM people JOIN teams USING (‸id) --> no column ID
            SELECT 1 FROM docs, LATERAL FLATTEN(v, ‸OUTTER => TRUE) --> OUTER
            SELECT id, 10 ‸/ (id - 3) FROM people --> division by zero
            SELECT SUM(name‸::INT) FROM people --> 'Ann' cannot be cast
        """)
        self.assertEqual(self.error_of("SELECT id,\r\n  -- é\n\t'é' || nope\nFROM people")[:2], (3, 9))

    def test_other_constructs_are_refused_by_name(self):
        self.check_errors("""
            SELECT 1 FROM people ‸RIGHT JOIN teams USING (team) --> RIGHT JOIN
            SELECT 1 FROM people p ‸FULL OUTER JOIN teams USING (team) --> FULL JOIN
            SELECT 1 FROM people ‸NATURAL JOIN teams --> NATURAL JOIN
            SELECT 1 FROM people ‸ANTI JOIN teams USING (team) --> ANTI JOIN
            SELECT 1 FROM people ‸ASOF JOIN teams MATCH_CONDITION (1 > 2) --> ASOF JOIN
            SELECT 1 FROM docs ‸LEFT JOIN LATERAL FLATTEN(v) --> OUTER => TRUE
            SELECT 1 ‸UNION SELECT 1 --> UNION without ALL
            SELECT 1 ‸EXCEPT SELECT 1 --> EXCEPT is not supported
            SELECT * FROM people ‸PIVOT (SUM(id) FOR team IN (1)) --> PIVOT
            SELECT * FROM people ‸SAMPLE (10) --> SAMPLE
            SELECT * FROM people ‸AT (OFFSET => -60) --> time travel
            SELECT ‸TOP 1 id FROM people --> use LIMIT
            SELECT 1 FROM people GROUP BY ‸ROLLUP (team) --> ROLLUP
            SELECT COUNT(*) ‸FILTER (WHERE TRUE) --> FILTER
            WITH ‸RECURSIVE r AS (SELECT 1) SELECT 1 --> WITH RECURSIVE
            WITH people AS (SELECT 1 id UNION ALL SELECT id FROM ‸people) SELECT 1 --> recursive WITH
            SELECT (SELECT 1 FROM teams WHERE team = ‸p.team) FROM people p --> correlated
            SELECT 1 FROM people, LATERAL (SELECT ‸id) --> correlated
        """)


class Functions(QueryTest):
    setup = """
        CREATE FUNCTION area(w NUMBER(9, 1), h NUMBER(9, 1) DEFAULT 2) RETURNS NUMBER(9, 1) AS 'w * h';
        CREATE FUNCTION what(x INT) RETURNS TEXT AS $$ SELECT 'number' $$;
        CREATE FUNCTION what(x TEXT) RETURNS TEXT STRICT AS $$ 'text' $$;
        CREATE FUNCTION what() RETURNS TEXT AS $$ SELECT MAX($1) FROM VALUES (what(1)), (what('a')) $$;
        CREATE FUNCTION inverse(x INT) RETURNS FLOAT AS '1 / x';
        CREATE SCHEMA other;
        CREATE FUNCTION other.inverse(x INT) RETURNS FLOAT AS '-public.inverse(x)';
        USE SCHEMA public"""

    def test_calls(self):
        self.check_rows({
            "SELECT area(1.5, 1.5), area(3)": [[Decimal("2.3"), 6]],
            "SELECT what(1), what('a'), what(NULL::TEXT), what()": [["number", "text", None, "text"]],
            "SELECT area(SUM($1)), other.inverse(MAX($1)) FROM VALUES (1), (2)": [[6, -0.5]],
        })  # fmt: skip

    def test_errors(self):
        self.check_errors("""
            SELECT 1, ‸inverse($1) FROM VALUES (0) --> division by zero
            SELECT ‸area(1, 2, 3) --> AREA(NUMBER, NUMBER)
            SELECT ‸what(NULL) --> more than one function
            SELECT ‸invers(1) --> INVERSE
            CREATE FUNCTION f(x INT) RETURNS INT AS ‸'y' --> no column Y
            CREATE FUNCTION f(x INT) RETURNS DATE AS ‸'x' --> cannot be cast to DATE
            CREATE FUNCTION f(x INT) RETURNS INT AS ‸'SUM(x)' --> aggregate
            CREATE FUNCTION f(x INT) RETURNS INT AS ‸'f(x - 1)' --> recursion
            CREATE OR REPLACE FUNCTION inverse(x INT) RETURNS FLOAT AS ‸'other.inverse(x)' --> recursion
            CREATE FUNCTION f(x INT) RETURNS INT AS ‸'SELECT MAX($1) FROM VALUES (1) WHERE $1 = x' --> parameter
        """)


@unittest.skipUnless("js" in COMPONENTS, "needs firn::js")
class JavaScriptFunctions(QueryTest):
    setup = """
        CREATE FUNCTION half(x FLOAT) RETURNS FLOAT LANGUAGE JAVASCRIPT AS 'if (X < 0) throw "low"; return X / 2'
    """

    def test_a_call_as_a_key(self):
        self.check_rows({"SELECT half($1), COUNT(*) FROM VALUES (3), (3) GROUP BY half($1)": [[1.5, 2]]})

    def test_a_throw(self):
        self.check_errors("""
            SELECT 1, ‸half(-1) --> low
        """)


def steps(count, first, step):
    """A WITH in which each query reads the one before it, as {0}."""
    more = "".join(f", c{i + 1} AS ({step.format(f'c{i}')})" for i in range(count))
    return f"WITH c0 AS ({first}){more} SELECT * FROM c{count}"


class Limits(QueryTest):
    def test_long_and_deep_queries_run(self):
        many = range(3000)
        self.check_rows({
            "SELECT " + "(" * 240 + "1" + ")" * 240: [[1]],
            "SELECT " + "ABS(" * 240 + "$1" + ")" * 240 + " FROM VALUES (-1)": [[1]],
            "SELECT " + " + ".join(["$1"] * 240) + " FROM VALUES (1)": [[240]],
            "SELECT * FROM (" * 100 + "SELECT 1" + ")" * 100: [[1]],
            "SELECT (" * 100 + "SELECT 1" + ")" * 100: [[1]],
            "SELECT " + " OR ".join(f"$1 = {i}" for i in many) + " FROM VALUES (2999)": [[True]],
            "SELECT LENGTH(" + " || ".join("$1" for _ in many) + ") FROM VALUES ('a')": [[3000]],
            f"SELECT $1 IN {tuple(many)} FROM VALUES (7), (-7)": [[True], [False]],
            "SELECT SUM($1) FROM (" + " UNION ALL ".join(f"SELECT {i}" for i in range(1000)) + ")": [[499500]],
            steps(250, "SELECT 0 x", "SELECT x + 1 x FROM {0}"): [[250]],
            steps(60, "SELECT 1 x", "SELECT (SELECT x FROM {0}) + (SELECT x FROM {0}) x"): [[2**60]],
        })  # fmt: skip

    def test_longer_and_deeper_ones_are_refused(self):
        count = 3000
        doubling = "".join(f"CREATE FUNCTION f{i + 1}() RETURNS INT AS 'f{i}() + f{i}()';" for i in range(6))
        wide = "CREATE FUNCTION g() RETURNS INT AS '" + " + ".join(["f6()"] * 100) + "'"
        for statement, saying in [
            *((f"SELECT {opener * count}1", "250 levels")
              for opener in ["(", "NOT ", "- ", "[", "f(", "CASE ", "(SELECT "]),
            *((f"SELECT a{link * count}", "250 levels") for link in [" + 1", "::INT", ":a", " IS NULL"]),
            ("SELECT 1 FROM " + "(" * count, "250 levels"),
            ("SELECT 1 FROM t" + ", t" * count, "250 levels"),
            ("WITH a AS (" * count, "250 levels"),
            ("SELECT 1::" + "ARRAY(" * count + ")" * count, "1024"),
            ("SELECT " + "NULLIF(" * 40 + "$1" + ", 0)" * 40 + " FROM VALUES (1)", "200000 parts"),
            (steps(400, "SELECT 0 x", "SELECT x FROM {0}"), "300 steps"),
            (steps(60, "SELECT 0 x", "SELECT x FROM {0} UNION ALL SELECT x FROM {0}"), "10000 in all"),
            (steps(60, "SELECT 0 x", "SELECT l.x FROM {0} l, {0} r"), "10000 in all"),
            (steps(60, "SELECT 0 x", "SELECT " + "*, " * 17 + "* FROM {0}"), "100000 columns"),
            (steps(60, "SELECT [REPEAT('a', 9999)] x", "SELECT [x, x, x, x] x FROM {0}"), "128 MB"),
            (f"CREATE FUNCTION f0() RETURNS INT AS '1'; {doubling} {wide}", "10000 others"),
        ]:  # fmt: skip
            with self.subTest(statement[:80]):
                self.assertIn(saying, self.error_of(statement)[2])
