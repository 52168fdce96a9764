"""Seeded random window queries, MERGE, UPDATE and DELETE give the rows that DuckDB gives for the same text."""

import datetime
import os

from sql_cases import QueryTest
from sql_random_test import COLUMNS, LITERALS, TYPES, Generator
from support import needs

SEEDS = range(int(os.environ.get("FIRN_SQL_SEEDS", 2)))
ALL_ROWS = "SELECT * FROM t1 ORDER BY 1, 2, 3, 4, 5"


def scope_of(alias):
    return [(f"{alias}.{name}", kind) for name, kind in COLUMNS.items()]


class ChangeGenerator(Generator):
    def bounds(self):
        if self.chance(0.3):
            first = self.pick.choice(["UNBOUNDED PRECEDING", "CURRENT ROW"])
            return f"RANGE BETWEEN {first} AND {self.pick.choice(['UNBOUNDED FOLLOWING', 'CURRENT ROW'])}"
        ends = ["UNBOUNDED PRECEDING", "3 PRECEDING", "1 PRECEDING", "CURRENT ROW", "1 FOLLOWING", "2 FOLLOWING"]
        first = self.pick.randrange(len(ends))
        return f"ROWS BETWEEN {ends[first]} AND {self.pick.choice([*ends[max(first, 1) :], 'UNBOUNDED FOLLOWING'])}"

    def window(self, scope):
        """A call and its kind. Where ties would matter, all columns order the rows, so ties are equal rows."""
        names = [name for name, _ in scope]
        kind = self.pick.choice(list(TYPES))
        item, number = self.expression(kind, scope, 1), self.expression("number", scope, 1)
        shift = f"{self.pick.choice(['LAG', 'LEAD'])}({item}, {self.pick.randint(-1, 3)}"
        calls = [
            "ROW_NUMBER()",
            "RANK()",
            "DENSE_RANK()",
            f"{shift})",
            f"{shift}, NULL)",
            f"MIN({item})",
            f"MAX({item})",
        ]
        call = self.pick.choice([*calls, f"SUM({number})", f"COUNT({item})", "COUNT(*)", f"COUNT(DISTINCT {item})"])
        clauses = [f"PARTITION BY {', '.join(self.pick.sample(names, self.pick.randint(1, 2)))}"] * self.chance(0.7)
        is_aggregate = call.startswith(("MIN", "MAX", "SUM", "COUNT"))
        if "DISTINCT " not in call[:15] and (not is_aggregate or self.chance(0.8)):
            bounds = self.bounds() if is_aggregate and self.chance(0.7) else ""
            breaks_ties = bounds.startswith("ROWS") or call.startswith(("ROW", "LAG", "LEAD"))
            keys = self.pick.sample(names, len(names) if breaks_ties else self.pick.randint(1, 2))
            ways = ["", " DESC", " NULLS FIRST", " DESC NULLS LAST"]
            clauses += ["ORDER BY " + ", ".join(key + self.pick.choice(ways) for key in keys), bounds]
        is_number = call.startswith(("ROW", "RANK", "DENSE", "SUM", "COUNT"))
        return f"{call} OVER ({' '.join(clauses)})", "number" if is_number else kind

    def window_query(self):
        source = "(SELECT DISTINCT * FROM (SELECT * FROM t1 UNION ALL SELECT * FROM t2 UNION ALL SELECT * FROM t3)) a"
        scope = scope_of("a")
        source += f" WHERE {self.expression('truth', scope, 1)}" * self.chance(0.3)
        if self.chance(0.25):
            scope = [("a.k", "number"), ("a.s", "text"), ("a.b", "truth"), ("SUM(a.n)", "number"), ("MAX(a.d)", "date")]
            source += " GROUP BY a.k, a.s, a.b"
        items = ", ".join([name for name, _ in scope] + [f"{self.window(scope)[0]} AS w{i}" for i in range(2)])
        if self.chance(0.4):
            call, kind = self.window(scope)
            source += f" QUALIFY {call} <= {self.pick.choice(LITERALS[kind])} OR w0 IS NULL"
        return f"SELECT {items} FROM {source} ORDER BY 1, 2, 3, 4, 5"

    def new_value(self, name, scope):
        """It fits the column, as DuckDB would round."""
        text = self.expression(COLUMNS[name], scope, 1)
        return f"CAST(({text}) % 5 AS DECIMAL(9, 0))" if COLUMNS[name] == "number" else text

    def assignments(self, scope):
        names = self.pick.sample(list(COLUMNS), self.pick.randint(1, 3))
        return "SET " + ", ".join(f"{name} = {self.new_value(name, scope)}" for name in names)

    def merge_clauses(self, both):
        actions = self.pick.sample(["UPDATE", "UPDATE", "DELETE", "INSERT", "INSERT"], self.pick.randint(1, 4))
        for i, action in enumerate(actions):
            inserts = action == "INSERT"
            scope = scope_of("u") if inserts else both
            is_last = all((later == "INSERT") != inserts for later in actions[i + 1 :])
            test = f"(u.b IS NULL OR {self.expression('truth', scope, 1)})"
            when = (
                f"WHEN {'NOT ' * inserts}MATCHED {'' if is_last and self.chance(0.6) else 'AND ' + test} THEN {action}"
            )
            names = self.pick.sample(list(COLUMNS), self.pick.randint(2, 5))
            values = f"({', '.join(names)}) VALUES ({', '.join(self.new_value(name, scope) for name in names)})"
            yield f"{when} {values if inserts else self.assignments(both) * (action == 'UPDATE')}"

    def change(self):
        """A source that may update has one row for each key, as DuckDB would take any of several."""
        own, both = scope_of("t"), scope_of("t") + scope_of("u")
        key, table = self.pick.choice(["k", "n", "s"]), self.pick.choice(["t1", "t2", "t3"])
        unique = f"(SELECT * FROM {table} QUALIFY ROW_NUMBER() OVER (PARTITION BY {key} ORDER BY k, n, s, d, b) = 1) u"
        on = f"t.{key} {self.pick.choice(['=', '=', 'IS NOT DISTINCT FROM'])} u.{key}"
        on += f" AND ({self.expression('truth', both, 1)})" * self.chance(0.4)
        return self.pick.choice(
            [
                f"UPDATE t1 t {self.assignments(own)} WHERE {self.expression('truth', own)}",
                f"UPDATE t1 t {self.assignments(both)} FROM {unique} WHERE {on}",
                f"DELETE FROM t1 t WHERE t.b AND {self.expression('truth', own)}",
                f"DELETE FROM t1 t USING {table} u, t2 v WHERE {on} AND u.d = v.d",
                *[f"MERGE INTO t1 t USING {unique} ON {on} {' '.join(self.merge_clauses(both))}"] * 4,
            ]
        )


class RandomChanges(QueryTest):
    def begin(self, seed):
        made = ChangeGenerator(seed)
        self.setup = ";\n".join(made.tables())
        config = {"default_null_order": "nulls_last_on_asc_first_on_desc", "threads": 1}
        self.peer = needs("duckdb").connect(config=config)
        self.peer.execute(self.setup)
        return made

    def peer_rows(self, statement):
        rows = self.peer.execute(statement).fetchall()
        return [[str(v) if isinstance(v, datetime.date) else v for v in row] for row in rows]

    def test_windows_give_duckdbs_rows(self):
        for seed in SEEDS:
            made = self.begin(seed)
            cases = {query: self.peer_rows(query) for query in (made.window_query() for _ in range(100))}
            self.assertGreater(sum(map(bool, cases.values())), 70)
            self.check_rows(cases)

    def test_changes_leave_duckdbs_rows_and_counts(self):
        for seed in SEEDS:
            made = self.begin(seed)
            steps = []
            while len(steps) < 80:
                refills = len(self.peer_rows(ALL_ROWS)) < 6
                statement = "INSERT INTO t1 SELECT * FROM t3" if refills else made.change()
                if statement.startswith("MERGE") and "(select" in statement:
                    continue  # DuckDB takes no subquery in most of its places.
                steps.append((statement, self.peer_rows(statement)[0][0], self.peer_rows(ALL_ROWS)))
            self.assertGreater(sum(count > 0 for _, count, _ in steps), 35)
            found = iter(self.results(*(text for step in steps for text in (step[0], ALL_ROWS))))
            for statement, count, rows in steps:
                self.assertEqual((sum(next(found)["rows"][0]), next(found)["rows"]), (count, rows), statement)
