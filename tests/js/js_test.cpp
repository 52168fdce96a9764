#include <doctest/doctest.h>

#include <span>
#include <string>

#include <firn/expr/bind.hpp>
#include <firn/js.hpp>

namespace js_test {

using namespace firn;

/// The result as text, or the error.
std::string outcome(const char* body, const type& result, const expr& argument = lit(value()),
                    const type& of = type::variant(), const js::function_options& opts = {}) {
  try {
    const expr applied = js::function("f", {{"X", of}}, result, body, opts)(argument);
    return to_string(detail::evaluate(detail::bind_term(node_of(applied), {}), {batch{.rows = 1}}).at(0));
  } catch (const error& failure) {
    return failure.what();
  }
}

TEST_CASE("values cross into JavaScript and back") {
  CHECK(outcome("return X * 2", type::number(3, 1), lit(1.26), type::real()) == "2.5");
  CHECK(outcome("return X + 'ß'", type::text(), lit("ö"), type::text()) == "öß");
  CHECK(outcome("return {n: X.a.length}", type::object(), lit(parse_json(R"({"a":[1,2]})"))) == R"({"n":2})");
  CHECK(outcome("return X.reverse()", type::binary(), lit("01FF"), type::binary()) == "FF01");
  CHECK(outcome("return new Date(+X + 864e5)", type::date(), lit("2024-02-28"), type::date()) == "2024-02-29");
  CHECK(outcome("return !X", type::boolean(), lit(true), type::boolean()) == "false");
}

TEST_CASE("SQL's NULL is undefined, and JSON's is null") {
  CHECK(outcome("return X === undefined", type::boolean()) == "true");
  CHECK(outcome("return X === null", type::boolean(), lit(parse_json("null"))) == "true");
  CHECK(outcome("return null", type::text()) == "NULL");
  CHECK(outcome("return null", type::variant()) == "null");
  CHECK(outcome("return 1", type::real(), lit(value()), type::real(), {.strict = true}) == "NULL");
}

TEST_CASE("a function that fails ends the query with the cause") {
  const auto failure = [](const char* body, const js::function_options& opts = {}) {
    return outcome(body, type::text(), lit(1), type::real(), opts);
  };
  CHECK(failure("throw new Error('no')") == "the function f failed: Error: no");
  CHECK(failure("return (").starts_with("SyntaxError"));
  CHECK(failure("for (;;) try { for (;;); } catch (e) {}", {.time_limit = std::chrono::milliseconds(300)})
            .ends_with("300 ms; make the function do less or, in C++, raise time_limit"));
  CHECK(failure("return new Uint8Array(1e8)").ends_with("raise memory_limit"));
  CHECK(failure("const f = () => f() + 1; return f()").ends_with("stack overflow"));
  CHECK(failure("return [typeof std, typeof os, typeof require, typeof fetch].join()") ==
        "undefined,undefined,undefined,undefined");
}

}  // namespace js_test
