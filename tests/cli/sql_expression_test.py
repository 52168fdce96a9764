"""SQL's literals, operators and functions, with answers worked out by hand, and patterns against DuckDB's."""

import random

from sql_cases import QueryTest
from support import needs


class Expressions(QueryTest):
    def test_a_real_is_rounded_only_if_it_has_digits_to_drop(self):
        self.check_values("""
            [ROUND(2.5::FLOAT), FLOOR(-1.5::FLOAT), TRUNC(-1.9::FLOAT), ROUND(1250::FLOAT, -2)] --> [3, -2, -1, 1300]
            [ROUND(-1.25::FLOAT, 1), CEIL(1.21::FLOAT, 1), FLOOR(0.299::FLOAT, 2)] --> [-1.3, 1.3, 0.29]
            [FLOOR(0.29::FLOAT, 2), CEIL(1.1::FLOAT, 2), TRUNC(4.35::FLOAT, 2)] --> [0.29, 1.1, 4.35]
            ROUND(1e308::FLOAT, 5) --> 1e308""")

    def test_literals(self):
        self.check_values(r"""
            'it''s' --> "it's"
            'a\tb\x41\101\u00e9\q\\\'' --> "a\tbAAéq\\'"
            '\ud83d\ude00' --> "😀"
            $$a\n';--b$$ --> "a\\n';--b"
            1 /* ; */ + 2 --> 3
            .5 --> 0.5
            5. --> 5
            15e-3 --> 0.015
            1.5E3 --> 1500
            0e5 --> 0
            1e40 --> 1e40
            99999999999999999999999999999999999999 --> 99999999999999999999999999999999999999
            X'4a4B' --> "4A4B"
            DATE '2024-02-29' --> "2024-02-29"
            TIME '10:20:30' --> "10:20:30"
            YEAR(TIMESTAMP '2024-02-29 10:20:30') --> 2024
            [1, 'a', [], NULL] --> [1, "a", [], null]
            {'a': {'b': 1.50}, 'c': NULL} --> {"a": {"b": 1.50}}
        """)

    def test_arithmetic_is_exact(self):
        self.check_values("""
            0.1 + 0.2 --> 0.3
            1 + 2 * 3 - 4 --> 3
            10 - 2 - 3 --> 5
            2 / 3 --> 0.666667
            1.10 * 1.1 --> 1.210
            -7 % 3 --> -1
            - - 1 --> 1
            -2.5::INT --> -3
            9007199254740993 + 1 --> 9007199254740994
            '2' * 3 --> 6
            DATE '2024-03-01' - 1 --> "2024-02-29"
            DATE '2024-03-01' - DATE '2024-01-01' --> 60
            DATE '2024-01-31' + INTERVAL '1 month, 2 days' --> "2024-03-02"
            DATE '2024-01-31' - INTERVAL '1' YEAR --> "2023-01-31"
        """)

    def test_logic_has_three_values(self):
        long_list = ", ".join(map(str, range(10, 60)))
        self.check_values(f"""
            NULL AND FALSE --> false
            NULL AND TRUE --> null
            NULL OR TRUE --> true
            TRUE OR FALSE AND FALSE --> true
            NOT 1 = 2 --> true
            NOT FALSE AND FALSE --> false
            NULL = NULL --> null
            NULL IS NOT DISTINCT FROM NULL --> true
            1 IS DISTINCT FROM NULL --> true
            1 + NULL IS NOT NULL --> false
            NULL IS NOT TRUE --> true
            1 IN (2, NULL) --> null
            1 NOT IN (1, NULL) --> false
            20.0 IN ({long_list}) --> true
            20.5 IN ({long_list}) --> false
            5 NOT IN ({long_list}, NULL) --> null
            PARSE_JSON('20') IN ({long_list}) --> true
            PARSE_JSON('2e1') IN ({long_list}) --> true
            PARSE_JSON('null') IN ({long_list}) --> null
            NULL IN (SELECT 1 WHERE FALSE) --> false
            2 BETWEEN 1 AND 3 AND FALSE --> false
            5 NOT BETWEEN NULL AND 3 --> true
            'Été' ILIKE 'ét_' --> true
            'a%' LIKE 'a!%' ESCAPE '!' --> true
            'ab' NOT LIKE 'a!%' ESCAPE '!' --> true
            CASE 2 WHEN 1 THEN 'a' WHEN 2 THEN 'b' END --> "b"
            CASE NULL WHEN NULL THEN 1 END --> null
            CASE WHEN FALSE THEN 1 / 0 ELSE 1.5 END --> 1.500000
        """)

    def test_casts_and_paths(self):
        self.check_values("""
            CAST('1.255' AS DECIMAL(5, 2)) --> 1.26
            TRY_CAST('x' AS DOUBLE PRECISION) --> null
            '2024-01-02 03:04:05'::TIMESTAMP_NTZ(9)::DATE --> "2024-01-02"
            12::VARCHAR(10) || 'a' --> "12a"
            'yes'::BOOLEAN --> true
            PARSE_JSON('{"a":{"b":[5,{"c d":6}]}}'):a.b[1]."c d"::NUMBER --> 6
            PARSE_JSON('{"a":{"from":1}}')['a']:from --> 1
            PARSE_JSON('{"a":1}'):A --> null
            PARSE_JSON('{"a":null}'):a IS NULL --> false
            PARSE_JSON('{"a":null}'):a::STRING IS NULL --> true
            [10, 20][2 - 1] --> 20
            {'ab': 1}['a' || 'b'] --> 1
            TYPEOF(PARSE_JSON('[1.5]')[0]) --> "DECIMAL"
            XMLGET({'@': 'r', '$': [{'@': 'x', '$': 1}, {'@': 'x', '$': 2}]}, 'x', 1):"$" --> 2
        """)

    def test_text_functions(self):
        self.check_values(r"""
            INITCAP('éLAN vital-FORCE') --> "Élan Vital-Force"
            TRANSLATE('péché', 'éh', 'e') --> "pece"
            INSERT('abcdef', 3, 2, 'zzz') --> "abzzzef"
            STRTOK('a..b@c', '.@', 2) --> "b"
            STRTOK('a b', ' ', 3) --> null
            CHR(233) || CHAR(65) || SPACE(2) --> "éA  "
            [ASCII('A'), UNICODE('é'), ASCII('')] --> [65, 233, 0]
            [OCTET_LENGTH('é'), LENGTH('é'), LENGTH(X'0102')] --> [2, 1, 2]
            POSITION('b' IN 'abc') + POSITION('c', 'abc') --> 5
            LEFT('abc', 2) || RIGHT('abc', 1) --> "abc"
            HEX_ENCODE('é') || HEX_DECODE_STRING('41') || BASE64_DECODE_STRING('Zmlybg==') --> "C3A9Afirn"
            [TO_BINARY('A', 'utf-8')::TEXT, TRY_TO_BINARY('*', 'BASE64')] --> ["41", null]
            'abc' RLIKE 'b' --> false
            'ab' REGEXP 'a|ab' --> true
            REGEXP_SUBSTR('abc', 'a|ab') --> "ab"
            REGEXP_SUBSTR('b', '(a)?b', 1, 1, 'e') --> null
            REGEXP_REPLACE('aéb', 'x*', '-') --> "-a-é-b-"
            REGEXP_LIKE('*?é', '[]*?][[:punct:]*?]\\*?\\pL') --> true
            REGEXP_LIKE('É\nB', 'é.b', 'is') --> true
            REGEXP_COUNT('a\nb', '^[a-z]$', 1, 'm') --> 2
            REGEXP_SUBSTR('a1 b22 c333', '[a-z](\\d+)', 1, 2, 'e') --> "22"
            REGEXP_SUBSTR('a1 b22', '\\w+', 3) --> "b22"
            REGEXP_SUBSTR('a', '[[:digit:]]') --> null
            REGEXP_REPLACE('Doe, Jo', '(.*), (.*)', '\\2 \\1') --> "Jo Doe"
            REGEXP_REPLACE('+1 (55) 5-é', '\\D') --> "1555"
            REGEXP_REPLACE('a a a', '\\ba', 'b', 1, 2) --> "a b a"
            REGEXP_REPLACE('a-b.c]\\d 1', '[\\-\\.\\]\\\\\\d]') --> "abcd "
            REGEXP_LIKE(REPEAT('a', 2000), '(a*)*(a|aa)*b') --> false
        """)

    def test_number_and_date_functions(self):
        self.check_values("""
            TO_NUMBER('-$1,234.567', '$9,999.999', 9, 2) --> -1234.57
            TRY_TO_NUMBER('1,5', '9,999') --> null
            [GREATEST(1, 2.5, 2), LEAST('b', 'a'), LEAST(1, NULL)] --> [2.5, "a", null]
            [DIV0NULL(1, NULL) = 0, NULLIFZERO(0), SQUARE(3) = 9, CBRT(8) = 2] --> [true, null, true, true]
            [BITAND(12, 10), BITOR(12, 10), BITXOR(12, 10)] --> [8, 14, 6]
            (SIN(PI() / 6) + COS(0) + TAN(RADIANS(45)))::NUMBER(9, 6) --> 2.500000
            DEGREES(ASIN(1) + ACOS(0.5) + ATAN(1) + ATAN2(1, 0))::INT --> 285
            DATEADD(month, 1, '2024-01-31'::DATE) --> "2024-02-29"
            DATEDIFF(hrs, '2024-01-01 00:59', '2024-01-01 01:00') --> 1
            EXTRACT(doy FROM DATE '2024-12-31') --> 366
            LAST_DAY(DATE '2024-05-05', quarter) --> "2024-06-30"
            TRUNC(DATE '2024-05-05', 'MONTH') --> "2024-05-01"
            TIME_FROM_PARTS(25, -1, 0) --> "00:59:00"
            TIMESTAMP_FROM_PARTS(2024, 2, 29, 25, 0, 1) = '2024-03-01 01:00:01' --> true
            TIMESTAMP_FROM_PARTS(DATE '2024-02-29', TIME '01:02:03.5') = '2024-02-29 01:02:03.5' --> true
            TO_DATE('2024-01-02', 'auto') --> "2024-01-02"
            TO_CHAR(TO_DATE('31/01/2024', 'DD/MM/YYYY'), 'YYYY MON') --> "2024 Jan"
            CURRENT_TIMESTAMP = (SELECT GETDATE()) AND CURRENT_DATE = SYSDATE()::DATE --> true
        """)

    def test_functions_of_arrays_and_objects(self):
        self.check_values("""
            ARRAY_PREPEND(ARRAY_APPEND([1], 'z'), NULL) --> [null, 1, "z"]
            ARRAY_CAT([1], [[2]]) --> [1, [2]]
            [ARRAY_SLICE([0, 1, 2, 3], 1, -1), ARRAY_SLICE([0, 1], 2, 1)] --> [[1, 2], []]
            ARRAY_DISTINCT([1, 1.0, 'a', 1]) --> [1, "a"]
            ARRAY_CONSTRUCT_COMPACT(1, NULL, 2) --> [1, 2]
            [TO_ARRAY(1), TO_ARRAY([1])] --> [[1], [1]]
            OBJECT_INSERT(OBJECT_INSERT({'a': 1}, 'b', 2), 'a', 3, TRUE) --> {"b": 2, "a": 3}
            [OBJECT_DELETE({'a': 1, 'b': 2}, 'a'), OBJECT_PICK({'a': 1, 'b': 2}, 'a', 'c')] --> [{"b": 2}, {"a": 1}]
            [OBJECT_KEYS({'b': 1, 'a': 2}), OBJECT_KEYS([1]) IS NULL] --> [["a", "b"], true]
            (SELECT [GET({'a': 1}, $1), GET([5, 6], $2), GET([5], $1) IS NULL] FROM VALUES ('a', 1)) --> [1, 6, true]
            GET_PATH({'a b': 1}, '[''a b'']') --> 1
            STRIP_NULL_VALUE(PARSE_JSON('null')) IS NULL --> true
            [IS_INTEGER(1.5), IS_DECIMAL(1), IS_DOUBLE(1.5)] --> [false, true, true]
            [IS_VARCHAR('1'), IS_BOOLEAN(1)] --> [true, false]
            JSON_EXTRACT_PATH_TEXT('{"a":["x"]}', 'a[0]') --> "x"
        """)

    def test_errors(self):
        self.check_errors(r"""
            SELECT 'é', ‸'abc --> string is not closed
            SELECT 1 ‸/* x --> comment is not closed
            SELECT '‸\xZ' --> hexadecimal digits
            SELECT ‸1st --> neither a number nor a name
            SELECT ‸“a” --> cannot stand here
            SELECT 1 + ‸; --> expected an expression
            SELECT ‸123456789012345678901234567890123456789 --> out of range
            SELECT 99999999999999999999999999999999999999 ‸+ 1 --> does not fit
            SELECT 1::‸INTEGR --> INTEGER
            SELECT 1 + 'x'‸::INT --> 'x' cannot be cast
            SELECT TRUE ‸+ 1 --> needs a number
            SELECT ‸SUBSTRNG('a', 1) --> SUBSTR
            SELECT ‸UPPER('a', 'b') --> takes 1 argument
            SELECT ‸UPPER(X'61') --> is BINARY
            SELECT ‸TO_CHAR(1.5, '9.99') --> with a format is not supported
            SELECT ‸REGEXP_LIKE('a', 'a{1,2}?') --> lazy repeats
            SELECT ‸REGEXP_LIKE('a', 'a*?') --> lazy repeats
            SELECT ‸REGEXP_LIKE('a', '((a{99}){99}){99}') --> invalid repetition size
            SELECT ‸OBJECT_INSERT({'a': 1}, 'a', 2) --> already
            SELECT ‸? --> parameter 1
            SELECT ‸$name --> session variable
            SELECT ‸(1, 2) IN (SELECT 1, 2) --> row of values
            SELECT 1 = ‸ANY (SELECT 1) --> ANY is not supported
            SELECT 'a' ‸COLLATE 'en' --> COLLATE is not supported
        """)

    def test_patterns_match_as_in_duckdb(self):
        duckdb = needs("duckdb")
        pick = random.Random(8)

        def pattern(depth):
            atoms = ["a", "b", "é", ".", "[ab]", "[^a]", "[[:digit:]]", r"\d", r"\W"]
            parts = []
            for _ in range(pick.randint(1, 3)):
                grouped = depth and pick.random() < 0.3
                part = f"({pattern(depth - 1)}|{pattern(depth - 1)})" if grouped else pick.choice(atoms)
                parts.append(part + pick.choice(["", "", "*", "?", "+", "{2}", "{0,2}", "{2,}"]))
            return pick.choice(["", "", "", "", "^"]) + "".join(parts) + pick.choice(["", "", "", "", "$"])

        cases = [("".join(pick.choices("aabé1", k=pick.randint(0, 5))), pattern(2)) for _ in range(1500)]
        rows = ", ".join(f"($${text}$$, $$({each})$$)" for text, each in cases)
        tests = "SELECT {}(t, p), {} FROM (VALUES " + rows.replace("{", "{{").replace("}", "}}") + ") v (t, p)"
        wanted = duckdb.sql(tests.format("regexp_full_match", "regexp_matches(t, p)")).fetchall()
        found = self.results(tests.format("REGEXP_LIKE", "REGEXP_COUNT(t, p) > 0"))[0]["rows"]
        self.assertEqual([case for case, a, b in zip(cases, found, wanted, strict=True) if tuple(a) != b], [])
        self.assertGreater(sum(whole for whole, _ in wanted), 100)
