#include <doctest/doctest.h>

#include <string>
#include <vector>

#include <firn/core/parse_type.hpp>
#include <firn/firn.hpp>
#include <firn/infer/diff.hpp>

namespace diff_test {

using firn::type;

/// `WIDEN`, with `!` if it is refused.
std::string summary(const firn::schema& before, const firn::schema& after, const firn::options& opts = {}) {
  std::string text;
  for (const auto& d : firn::diff(before, after, opts).differences)
    text += to_string(d.drift) + (d.refused.empty() ? " " : "! ");
  return text;
}

TEST_CASE("it foretells what a load does, for each pair of values and each policy") {
  const std::vector<std::string> values{
      "",    "NA", "7", "123", "1.5", "1.5e5", "true", "2024-01-31", "2024-01-31T08:00:00", "2024-01-31T08:00:00Z",
      "word"};
  const auto file = [](const std::string& value) { return firn::bytes("id,v\n1," + value + "\n"); };
  const firn::context ctx{.threads = 1};
  std::vector<firn::schema> schemas;
  for (const std::string& value : values) schemas.push_back(firn::infer(file(value), {}, ctx).schema());
  for (const char* policy : {"widening", "additive"}) {
    const firn::options opts{.evolution = policy, .parse_header = true};
    for (std::size_t a = 0; a < values.size(); ++a) {
      for (std::size_t b = 0; b < values.size(); ++b) {
        INFO(std::string(policy), ": ", values[a], " then ", values[b]);
        const firn::schema_diff foretold = firn::diff(schemas[a], schemas[b], opts);
        const auto table = firn::database::in_memory().create("t", schemas[a]);
        if (!foretold.fits()) {
          CHECK_THROWS_AS(firn::copy_into(table, file(values[b]), opts, ctx), firn::error);
          continue;
        }
        const firn::field expected = foretold.differences.empty() ? schemas[a][1] : *foretold.differences[0].after;
        CHECK(type_name(firn::copy_into(table, file(values[b]), opts, ctx).schema[1]) == type_name(expected));
      }
    }
  }
}

TEST_CASE("new and missing columns") {
  const firn::schema before{{{"Order ID", type::date(), false}}};
  const firn::schema after{{{"order_id", type::date(), false}}};
  CHECK(summary(before, after, {.matching = "normalized"}).empty());
  CHECK(summary(before, after) == "MISSING DROP_NOT_NULL ADD_COLUMN ");
  CHECK(summary(before, after, {.max_new_columns = 0}) == "MISSING DROP_NOT_NULL ADD_COLUMN! ");
  CHECK(summary(before, after, {.evolution = "frozen"}) == "MISSING! DROP_NOT_NULL! ADD_COLUMN! ");
  CHECK(summary(before, after, {.evolution = "rescue"}) == "MISSING DROP_NOT_NULL! ADD_COLUMN ");
}

TEST_CASE("declared and structured types") {
  CHECK(summary({{{.name = "n", .type = type::number(2), .declared = true}}}, {{{"n", type::number(3)}}}) == "WIDEN! ");
  const firn::schema before{{firn::parse_structured_type("OBJECT(a DATE)")}};
  const auto found = firn::diff(before, {{firn::parse_structured_type("OBJECT(b TEXT)")}});
  CHECK(type_name(*found.differences.at(0).after) == "OBJECT(a DATE, b TEXT)");
}

}  // namespace diff_test
