#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "support/loaded.hpp"
#include "support/random_values.hpp"

// The same files must give the same results however the work is split.
namespace property_test {

using namespace firn;
using namespace firn::testing;

inline std::string random_csv(random_values& random, const std::vector<unsigned>& families, unsigned odds,
                              bool bad_rows) {
  const std::string line_end = random.one_in(3) ? "\r\n" : "\n";
  const bool quote_all = random.one_in(4);
  std::string text = "id";
  for (std::size_t i = 0; i < families.size(); ++i) text += fmt::format(",f{}", i);
  text += line_end;
  for (unsigned row = 0, rows = 1 + random.below(90); row < rows; ++row) {
    text += std::to_string(row);
    for (const unsigned family : families) {
      const std::string cell = random.mostly(family, odds);
      text +=
          ',' + (quote_all || cell.find_first_of(",\"\n") != std::string::npos ? detail::double_quoted(cell) : cell);
    }
    text += (bad_rows && random.one_in(30) ? ",extra" : "") + line_end;
  }
  return text;
}

inline std::string random_json(random_values& random, const std::vector<unsigned>& families, unsigned odds) {
  std::string text;
  for (unsigned row = 0, rows = 1 + random.below(60); row < rows; ++row) {
    text += fmt::format("{{\"id\":{}", row);
    for (std::size_t i = 0; i < families.size(); ++i) {
      if (random.one_in(5)) continue;
      const unsigned family = random.one_in(odds) ? random.below(random.families) : families[i];
      text += fmt::format(",\"f{}\":", i);
      if (family > 4 && family < 8) text += random.one_of<3>({"{\"a\":[1,2.50]}", "{}", "null"});
      if (family <= 4) text += random.of_family(family);
      if (family >= 8) detail::append_json_string(text, random.of_family(family));
    }
    text += "}\n";
  }
  return text;
}

inline std::vector<unsigned> random_families(random_values& random) {
  std::vector<unsigned> families(1 + random.below(4));
  for (unsigned& family : families) family = random.below(random.families);
  return families;
}

inline const context reference{.threads = 1, .simd = false};
inline const std::vector<context> splits{{.threads = 1},
                                         {.threads = 4, .block_size = 23},
                                         {.threads = 4, .simd = false, .block_size = 300},
                                         {.threads = 4, .block_size = 700}};

inline std::string explained(const profile& found) {
  std::string text = lines_of(found.notes()) + lines_of(found.errors());
  for (const column_profile& own : found.columns()) {
    text += fmt::format("{} {} {} {} {} {}\n", own.field.name, own.field.type, own.values, own.nulls, own.markers,
                        own.forced_by.value_or(witness{}));
  }
  return text;
}

TEST_SUITE("threads") {
  TEST_CASE("SIMD, threads and block size change no schema, row or message") {
    const options opts = with({"ON_ERROR=CONTINUE", "PARSE_HEADER=true"});
    for (unsigned seed = 0; seed < 40; ++seed) {
      random_values random(seed);
      const std::vector<unsigned> families = random_families(random);
      const std::string first =
          seed % 3 == 0 ? random_json(random, families, 80) : random_csv(random, families, 80, true);
      const source files{bytes(first, "a"), bytes(random_csv(random, families, 200, false), "b")};
      INFO("seed ", seed);
      const std::string expected = table_text(read(files, opts, reference));
      const std::string reasons = explained(infer(files, opts, reference));
      for (const context& ctx : splits) {
        text_sink converted;
        REQUIRE(explained(pipeline{}.convert(files, converted, opts, ctx)) == reasons);
        REQUIRE(converted.text == expected);
        REQUIRE(table_text(read(files, opts, ctx)) == expected);
      }
    }
  }

  TEST_CASE("nor do they change which rows a table refuses, or how it evolves") {
    std::size_t refused = 0;
    for (unsigned seed = 100; seed < 140; ++seed) {
      random_values random(seed);
      const std::vector<unsigned> families = random_families(random);
      const std::string first = random_csv(random, families, 1000, false);
      const std::string second =
          seed % 4 == 0 ? random_json(random, families, 9) : random_csv(random, families, 9, true);
      options opts = with({"ON_ERROR=CONTINUE", "PARSE_HEADER=true"});
      opts.evolution = random.one_of<4>({"widening", "widening", "additive", "rescue"});
      const auto outcome = [&](const context& ctx) {
        const database db = database::in_memory();
        load(db, "t", bytes(first), opts, ctx);
        const load_report report = load(db, "t", bytes(second), opts, ctx);
        refused += report.errors.size();
        return table_text(db.table("t").snapshot()) + lines_of(report.errors) + lines_of(report.changes);
      };
      INFO("seed ", seed);
      const std::string expected = outcome(reference);
      for (const context& ctx : splits) REQUIRE(outcome(ctx) == expected);
    }
    CHECK(refused > 500);
  }
}

TEST_CASE("profiles merge in any order into what one call gives") {
  for (unsigned seed = 200; seed < 220; ++seed) {
    random_values random(seed);
    const std::vector<unsigned> families = random_families(random);
    const input a = bytes(random_csv(random, families, 100, false), "a");
    const input b = bytes(random_json(random, families, 100), "b");
    const input c = bytes(random_csv(random, random_families(random), 100, false), "c");
    const profile whole = infer({c, a, b});
    REQUIRE(merge(infer(c), merge(infer(a), infer(b))) == whole);
    REQUIRE(merge(merge(infer(b), infer(c)), merge(infer(a), infer(b))) == whole);
    REQUIRE(merge(whole, profile()).schema() == whole.schema());
  }
}

}  // namespace property_test
