"""MERGE, UPDATE and DELETE, and the window functions that prepare their sources."""

import unittest

from evolving import open_table, rows_in
from sql_cases import QueryTest
from sql_scripts import SqlTest
from support import COMPONENTS

SETUP = """
    CREATE TABLE t (id INT NOT NULL, state VARCHAR(6) DEFAULT 'new', price NUMBER(3, 1));
    INSERT INTO t (id) VALUES (1), (2), (3);
    CREATE TABLE news (id INT, state TEXT, seq INT);
    INSERT INTO news VALUES (2, 'packed', 1), (2, 'sent', 2), (3, 'void', 3), (4, 'new', 4)"""
MERGE = "MERGE INTO t USING news n ON t.id = n.id "


class Changes(SqlTest):
    def setUp(self):
        super().setUp()
        self.sql(SETUP)

    def table(self):
        return self.values("SELECT id, state FROM t ORDER BY id")

    def test_results_have_a_count_for_each_kind_of_clause(self):
        clauses = "WHEN MATCHED AND seq = 3 THEN DELETE WHEN MATCHED AND seq = 2 THEN UPDATE SET t.state = n.state"
        counts = self.sql(MERGE + clauses + " WHEN NOT MATCHED THEN INSERT (t.id) VALUES (id)")
        self.assertEqual(
            list(counts[0].items()), [(f"number of rows {did}", 1) for did in ("inserted", "updated", "deleted")]
        )
        self.assertEqual(self.table(), [(1, "new"), (2, "sent"), (4, "new")])
        self.assertEqual(
            self.sql(MERGE + "WHEN NOT MATCHED AND FALSE THEN INSERT VALUES (9, DEFAULT, 1)"),
            [{"number of rows inserted": 0}],
        )
        self.assertEqual(
            self.sql("UPDATE t SET state = DEFAULT WHERE id = 2"),
            [{"number of rows updated": 1, "number of multi-joined rows updated": 0}],
        )
        self.assertEqual(self.table(), [(1, "new"), (2, "new"), (4, "new")])
        self.assertEqual(self.sql("DELETE FROM t"), [{"number of rows deleted": 3}])

    def test_a_row_that_matches_twice_is_refused_unless_the_outcome_is_certain(self):
        before = self.table()
        for statement in [
            MERGE + "WHEN MATCHED THEN UPDATE SET state = 'x' WHEN NOT MATCHED THEN INSERT (id) VALUES (n.id)",
            MERGE + "WHEN MATCHED AND seq = 1 THEN DELETE WHEN MATCHED THEN UPDATE SET state = 'x'",
            MERGE + "WHEN MATCHED AND seq = 2 THEN DELETE WHEN MATCHED THEN UPDATE SET state = 'x'",
            "UPDATE t SET state = n.state FROM news n WHERE t.id = n.id",
        ]:
            self.fails(statement, "Duplicate row detected during DML action", "[2, new, NULL]")
            self.assertEqual(self.table(), before)
        self.assertEqual(self.values("UPDATE t SET price = n.id FROM news n WHERE t.id = n.id"), [(2, 1)])
        self.assertEqual(self.values(MERGE + "WHEN MATCHED THEN DELETE"), [(2,)])
        self.assertEqual(self.table(), [(1, "new")])

    def test_constraints_hold_and_a_failure_changes_nothing(self):
        before = self.sql("SELECT * FROM t")
        self.fails("UPDATE t SET id = NULLIF(id, 3)", '"ID"', "NOT NULL")
        self.fails("UPDATE t SET state = 'too long'", '"STATE"', "length of 6")
        self.fails("UPDATE t SET price = id / 4", "'0.250000' does not fit NUMBER(3,1)")
        self.fails(MERGE + "WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT (state) VALUES ('x')", "NOT NULL")
        self.assertEqual(self.sql("SELECT * FROM t"), before)

    def test_a_value_is_computed_only_for_the_rows_of_its_clause(self):
        self.sql("UPDATE t SET price = 1 / (id - 1) WHERE id > 1")
        self.sql(MERGE + "WHEN MATCHED AND seq = 3 THEN UPDATE SET price = 4 / (seq - 1)")
        self.assertEqual(self.column("SELECT price FROM t ORDER BY id"), [None, 1, 2])

    def test_each_clause_needs_its_privilege(self):
        self.sql("CREATE ROLE r; GRANT SELECT ON t TO r; GRANT UPDATE ON t TO r")
        self.fails("USE ROLE r; DELETE FROM t", "lacks DELETE")
        self.fails("USE ROLE r; UPDATE t SET price = 1 FROM news", "lacks SELECT on table FIRN.PUBLIC.NEWS")
        self.sql("GRANT SELECT ON news TO r")
        self.fails("USE ROLE r;" + MERGE + "WHEN NOT MATCHED THEN INSERT (id) VALUES (5)", "lacks INSERT")
        self.assertEqual(
            self.values("USE ROLE r;" + MERGE + "WHEN MATCHED AND seq > 1 THEN UPDATE SET price = 1"), [(2,)]
        )

    def test_a_stage_is_a_source_and_its_text_finds_numbers(self):
        self.stage({"a.csv": "03,sent\n5,new\n"})
        self.sql(
            "MERGE INTO t USING @s f ON t.id = f.$1 WHEN MATCHED THEN UPDATE SET state = f.$2"
            " WHEN NOT MATCHED THEN INSERT (id, state) VALUES ($1, $2)"
        )
        self.assertEqual(self.table(), [(1, "new"), (2, "new"), (3, "sent"), (5, "new")])

    def test_keys_that_one_double_stands_for_stay_apart(self):
        self.sql("INSERT INTO t (id) VALUES (9007199254740992), (9007199254740993)")
        self.sql("DELETE FROM t USING (VALUES ('9007199254740993'), ('1'), ('2'), ('3')) v WHERE id = v.$1")
        self.assertEqual(self.table(), [(9007199254740992, "new")])

    def test_all_by_name(self):
        source = "MERGE INTO t USING (SELECT state, id FROM news WHERE seq > 1) n ON t.id = n.id "
        self.sql(source + "WHEN MATCHED THEN UPDATE ALL BY NAME WHEN NOT MATCHED THEN INSERT ALL BY NAME")
        self.assertEqual(self.table(), [(1, "new"), (2, "sent"), (3, "void"), (4, "new")])
        self.fails(MERGE + "WHEN NOT MATCHED THEN INSERT ALL BY NAME", 'no column "SEQ"')

    def test_a_loaded_table_keeps_its_history_and_its_columns_with_no_type(self):
        self.firn("load", "db", "u", self.write("a.csv", "id,note,more\n1,,\n2,,\n"))
        self.sql("UPDATE u SET note = 'x' WHERE id = 1; DELETE FROM u WHERE id = 2")
        self.firn("load", "db", "u", "a.csv", self.write("b.csv", "id,note,more\n3,y,7\n"))
        self.assertEqual(self.values("SELECT * FROM u"), [(1, "x", None), (3, "y", 7)])

    @unittest.skipUnless("arrow" in COMPONENTS, "needs arrow")
    def test_another_engine_sees_the_changes_to_an_iceberg_table(self):
        self.sql(f"""
            CREATE ICEBERG TABLE i (n INT AUTOINCREMENT, id INT, state TEXT) BASE_LOCATION = 'file://{self.folder}/i';
            INSERT INTO i (id, state) SELECT id, state FROM t; DELETE FROM i WHERE id = 1;
            MERGE INTO i USING news ON i.id = news.id WHEN MATCHED AND seq = 2 THEN UPDATE SET state = news.state
            WHEN NOT MATCHED THEN INSERT (id) VALUES (id)""")
        found = rows_in(open_table(str(self.folder / "i"), {}).scan())
        rows = sorted((row["N"], row["ID"], row.get("STATE")) for row in found)
        self.assertEqual(rows, [(2, 2, "sent"), (3, 3, "new"), (4, 4, None)])

    def test_many_rows_in_several_segments(self):
        for part in range(3):
            rows = "".join(f"{part * 6000 + i},0\n" for i in range(6000))
            self.firn("load", "db", "u", self.write(f"{part}.csv", "id,n\n" + rows))
        merge = (
            "MERGE INTO u USING (SELECT id + 9000 AS id FROM u) v ON u.id = v.id WHEN MATCHED AND u.id % 2 = 0 THEN"
            " DELETE WHEN MATCHED THEN UPDATE SET n = 1 WHEN NOT MATCHED THEN INSERT VALUES (v.id, 2)"
        )
        self.assertEqual(self.values(merge), [(9000, 4500, 4500)])
        wanted = [range(9000), range(9001, 18000, 2), range(18000, 27000)]
        found = self.values("SELECT COUNT(*), SUM(id) FROM u GROUP BY n ORDER BY n")
        self.assertEqual(found, [(len(ids), sum(ids)) for ids in wanted])


class Windows(QueryTest):
    setup = SETUP

    def test_rows(self):
        self.check_rows(
            {
                "SELECT seq FROM news QUALIFY ROW_NUMBER() OVER (PARTITION BY (id, id) ORDER BY NULL) = 1": [
                    [1],
                    [3],
                    [4],
                ],
                "SELECT RANK() OVER (ORDER BY id) r FROM news QUALIFY r > 1 ORDER BY r DESC": [[4], [3]],
                "SELECT LAG(state, 2, 'n' || seq) OVER (ORDER BY seq) FROM news": [
                    ["n1"],
                    ["n2"],
                    ["packed"],
                    ["sent"],
                ],
                "SELECT AVG(seq) OVER (ORDER BY seq ROWS 1 PRECEDING) FROM news": [[1], [1.5], [2.5], [3.5]],
                "SELECT DISTINCT LISTAGG(state, '>') WITHIN GROUP (ORDER BY -seq) OVER (PARTITION BY id) FROM news": [
                    ["sent>packed"],
                    ["void"],
                    ["new"],
                ],
                "SELECT id, SUM(COUNT(*)) OVER (ORDER BY id) FROM news GROUP BY ALL": [[2, 2], [3, 3], [4, 4]],
                "SELECT n FROM (SELECT seq, COUNT(*) OVER () n FROM news) WHERE seq = 1": [[4]],
                "SELECT SUM(seq) OVER (ORDER BY id) FROM news WHERE FALSE": [],
                # A sum that took 1e30 out again would have lost the small values.
                "SELECT SUM($2) OVER (ORDER BY $1 ROWS 1 PRECEDING) = 3 FROM VALUES (1, 1e30::REAL), (2, 1), (3, 2)": [
                    [False],
                    [False],
                    [True],
                ],
            }
        )

    def test_errors(self):
        self.check_errors("""
            SELECT ‸ROW_NUMBER() FROM t --> ROW_NUMBER needs a window … OVER
            SELECT ‸NTILE(2) OVER (ORDER BY id) FROM t --> the window function NTILE is not supported
            SELECT id FROM t WHERE ‸RANK() OVER (ORDER BY id) --> WHERE cannot hold a window function … QUALIFY
            SELECT 1 FROM t GROUP BY ‸RANK() OVER (ORDER BY id) --> GROUP BY cannot hold a window function
            SELECT ‸SUM(RANK() OVER (ORDER BY id)) FROM t --> SUM cannot hold a window function
            SELECT ‸MAX(RANK() OVER (ORDER BY id)) OVER () FROM t --> another window function
            SELECT id FROM t QUALIFY id ‸= 1 --> QUALIFY needs a window function … WHERE
            SELECT ‸LAG(id, id) OVER (ORDER BY id) FROM t --> the offset of LAG must be a constant
            SELECT LAG(id) ‸IGNORE NULLS OVER (ORDER BY id) FROM t --> IGNORE NULLS is not supported
            SELECT ‸COUNT(DISTINCT id) OVER (ORDER BY id) FROM t --> DISTINCT over a part of a partition
            SELECT ‸SUM(id) OVER (ORDER BY id RANGE 2 PRECEDING) FROM t --> RANGE with a distance
            SELECT ‸SUM(id) OVER (ORDER BY id ROWS 2 FOLLOWING) FROM t --> end before they begin
            SELECT ‸RANK() OVER (ORDER BY id ROWS 2 PRECEDING) FROM t --> RANK takes no ROWS
            UPDATE t SET id = ‸RANK() OVER (ORDER BY id) --> SET cannot hold a window function
            UPDATE t SET id = 1, ‸t.id = 2 --> named twice
            UPDATE t SET ‸n.id = 1 FROM news n --> there is no table or alias N
            DELETE FROM t USING news WHERE ‸id = 1 --> ambiguous
            MERGE INTO t USING news n ON TRUE WHEN NOT MATCHED THEN INSERT (id) VALUES (‸t.id) --> no table or alias T
            MERGE INTO t USING news ON TRUE ‸WHEN NOT MATCHED THEN INSERT VALUES (1) --> must have 3 values, not 1
            MERGE INTO t USING news ON TRUE WHEN MATCHED THEN DELETE ‸WHEN MATCHED THEN DELETE --> no row can reach
            MERGE INTO t USING news ON TRUE WHEN NOT MATCHED ‸BY SOURCE THEN DELETE --> BY SOURCE is not supported
        """)
