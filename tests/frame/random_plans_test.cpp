#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <random>
#include <string>
#include <vector>

#include <firn/expr/functions/nested.hpp>
#include <firn/frame.hpp>

#include "store/support.hpp"

// Runs seeded plans in firn, and has DuckDB run their SQL.
namespace random_plans_test {

using namespace firn;

/// Every step gives these columns again, so that steps follow each other in any order.
const schema shape{{{"k", type::bigint()},
                    {"m", type::number(9, 2)},
                    {"s", type::text()},
                    {"d", type::date()},
                    {"v", type::variant()}}};

class plan_maker {
 public:
  std::vector<frame::row> rows(int count) {
    const std::vector<std::string> words{"", "a", "Ab", " b ", "it's", "größer als acht", "a long common word"};
    std::vector<frame::row> made;
    for (int i = 0; i < count; ++i) {
      const std::string json =
          fmt::format(R"({{"n":{},"t":"{}","l":{}}})", below(5) == 0 ? "null" : to_string(decimal{below(900), 1}),
                      words[below(7)], std::array{"[]", "[1,2]", R"([{"n":3},null])", R"({"x":4})", "5"}[below(5)]);
      made.push_back({std::int64_t{below(12) - 3}, decimal{below(4000) - 2000, 2}, words[below(7)],
                      date{19'700 + below(90)}, parse_json(json)});
      for (value& item : made.back()) item = below(7) == 0 ? value() : item;
    }
    return made;
  }

  frame plan(const frame& base, int steps) {
    if (steps == 0) return base;
    const frame in = plan(base, steps - 1);
    switch (below(11)) {
      case 0: return in.with_column("m", number(3).try_cast(type::number(9, 2))).with_column("s", text(2));
      case 1:
        return in
            .sort({order("m"), order("k"), order("s"), order("d"), col("v").cast(type::text()), col("v").is_null()})
            .limit(40, below(4));
      case 2:
        return in.with_column("k", col("k") % 2)
            .with_column("m", call("sign", {col("m")}))
            .with_column("v", col("v")["l"])
            .distinct();
      case 3: return in.union_all(plan(base, 1));
      case 4: return joined(in, plan(base, 1));
      case 5: return grouped(in);
      case 6: return flattened(in);
      case 7:
      case 8: return windowed(in);
      default: return in.filter(condition(2));
    }
  }

  frame finished(const frame& in) {
    return in.select({all_columns(), number(2).as("x"), condition(2).as("y"), text(2).as("z")});
  }

 private:
  int below(int end) { return static_cast<int>(random_() % static_cast<unsigned>(end)); }
  sort_key order(const char* name) { return sort_key{col(name), below(2) == 0}.nulls_first(below(2) == 0); }
  expr pick(const std::vector<expr>& choices) { return choices[below(static_cast<int>(choices.size()))]; }

  expr plain_number() {
    return pick({col("k"), col("m"), lit(below(9) - 2), lit(decimal{below(500), 2}),
                 col("v")["n"].cast(type::number(6, below(2))), call("length", {col("s")}), call("month", {col("d")}),
                 col("d") - date{19'723}});
  }

  expr number(int depth) {
    if (depth == 0) return plain_number();
    const expr a = number(depth - 1);
    const expr b = plain_number().cast(type::number(9, 2));
    const expr divisor = call("nullif", {b, lit(0)});
    return pick({a + b, a - col("k"), a * b, a / divisor, a % divisor, -a, call("abs", {a}), call("round", {a, lit(1)}),
                 call("floor", {a}), call("coalesce", {a, b}), call("iff", {condition(0), a, b})})
        .cast(type::number(20, below(5)));
  }

  expr text(int depth) {
    if (depth == 0) return pick({col("s"), col("v")["t"].cast(type::text()), lit("a\\'"), col("k").cast(type::text())});
    const expr a = text(depth - 1);
    return pick({call("||", {a, text(0)}), call("lower", {a}), call("trim", {a}), call("substr", {a, lit(2), lit(9)}),
                 call("reverse", {a}), call("replace", {a, lit("a")}), call("lpad", {a, lit(6), lit("xy")}),
                 call("right", {a, lit(3)}), call("coalesce", {a, lit("-")})});
  }

  expr condition(int depth) {
    if (depth == 0) {
      const char* comparison = std::array{"=", "<>", "<", "<=", ">", ">="}[below(6)];
      return pick({call(comparison, {plain_number(), plain_number()}), call(comparison, {text(0), text(0)}),
                   call(comparison, {col("d") + 3, lit("2024-01-20")}), call(comparison, {col("v")["n"], lit(40)}),
                   col("k").in({1, 2, value()}), col("m").between(-5, 12), text(0).like("%a_%"),
                   col("v")["l"][0].is_null()});
    }
    const expr a = condition(depth - 1);
    const expr b = condition(depth - 1);
    return pick({a && b, a || b, !a, a, call("is distinct from", {a, b})});
  }

  frame joined(const frame& left, const frame& right) {
    const expr keys =
        pick({col("l", "k") == col("r", "k"), col("l", "s") == col("r", "s") && col("r", "k") == col("l", "k"),
              col("l", "m") == col("r", "k")});
    const expr on = pick({keys, keys && col("l", "m") < col("r", "m"), col("l", "m") > col("r", "m") + 30});
    return left.alias("l")
        .join(right.alias("r"), on, below(2) == 0 ? join_kind::left : join_kind::inner)
        .select({col("l", "k"), col("r", "m"), col("l", "s"), col("r", "d"), col("r", "v")});
  }

  frame grouped(const frame& in) {
    const expr m = col("m");
    const expr total = pick({agg::sum(m), agg::avg(m), agg::min(m), agg::count(), agg::count(m),
                             agg::count(col("d")).distinct(), agg::sum(col("k")).distinct()});
    const expr list = pick({agg::array(col("k")).within_group({order("k")}), call("to_variant", {agg::max(col("s"))})});
    return in.group_by({col("k"), col("s")})
        .select({col("k"), total.as("m"), col("s"), agg::max(col("d")).as("d"), list.cast(type::variant()).as("v")});
  }

  /// Rows that tie get the same results, so it does not matter how DuckDB orders them.
  frame windowed(const frame& in) {
    const expr m = col("m");
    const window_spec whole{.partition_by = {col("s")}};
    const window_spec ordered{{col("k") % 2}, {order("d")}};
    const window_spec rest{{}, {order("k")}, window_bounds{.first = 0, .with_ties = true}};
    const expr list = pick({agg::array(col("k")).over({{col("k")}}), agg::max(col("s")).over(ordered)});
    return in.select(
        {pick({win::rank(), win::dense_rank(), agg::count(m)}).over(ordered).as("k"),
         pick({agg::sum(m), agg::avg(m), agg::min(m)}).over(std::array{whole, ordered, rest}[below(3)]).as("m"),
         col("s"), col("d"), list.cast(type::variant()).as("v")});
  }

  frame flattened(const frame& in) {
    return in.flatten(col("v"), {.path = "l", .outer = below(2) == 0, .mode = static_cast<flatten_mode>(below(3))})
        .select({col("index").as("k"), col("m"), call("coalesce", {col("key"), col("path")}).as("s"), col("d"),
                 col("value").as("v")});
  }

  std::mt19937 random_{7};
};

void write_case(std::ofstream& out, const std::string& sql, const std::vector<frame::row>& rows) {
  std::vector<value> all{sql};
  for (frame::row row : rows) {
    for (value& item : row) item = firn::is_null(item) ? item : value(to_string(item));
    all.push_back(detail::array_of(row));
  }
  out << to_string(detail::array_of(all)) << '\n';
}

TEST_CASE("random plans give the rows that their SQL gives in DuckDB") {
  const char* python = std::getenv("FIRN_TEST_PYTHON");
  if (python == nullptr || std::system(fmt::format("'{}' -c 'import duckdb' 2>/dev/null", python).c_str()) != 0) {
    MESSAGE("skipped: FIRN_TEST_PYTHON has no duckdb");
    return;
  }
  const store_support::scratch_folder folder;
  std::ofstream cases(folder / "cases.jsonl");
  const database db = database::in_memory();
  plan_maker maker;
  for (int segment = 0; segment < 3; ++segment) {
    const frame rows = frame::of_rows(shape, maker.rows(30));
    rows.save_as_table(db, "t", save_mode::append);
    write_case(cases, (segment == 0 ? "CREATE TABLE t AS " : "INSERT INTO t ") + rows.to_sql(sql_dialect::duckdb), {});
  }
  for (int i = 0; i < 200; ++i) {
    const frame plan = maker.finished(maker.plan(frame(db.table("t")), i % 4));
    write_case(cases, plan.to_sql(sql_dialect::duckdb), plan.collect());
  }
  cases.close();
  const std::string script = std::filesystem::path(__FILE__).replace_filename("duckdb_rows.py").string();
  CHECK(std::system(fmt::format("'{}' '{}' '{}'", python, script, folder / "cases.jsonl").c_str()) == 0);
}

}  // namespace random_plans_test
