#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include <firn/lattice/convert.hpp>
#include <firn/lattice/lossless.hpp>
#include <firn/read/block_state.hpp>
#include <firn/simd/count.hpp>

#include "support/random_values.hpp"

// The kernels against the scalar rules. These tests also run on NEON.
namespace kernels_test {

using namespace firn;
using namespace firn::detail;

/// One column whose cells touch each other, so that a kernel which reads past a cell's end sees digits.
class one_column {
 public:
  explicit one_column(const std::vector<std::string>& values) {
    block_.reset(joined(values, ""), 1);
    std::size_t at = 0;
    for (const std::string& text : values) {
      const std::string_view cell = block_.text().substr(at, text.size());
      block_.add(0, cell);
      block_.end_record(cell);
      at += text.size();
    }
  }
  [[nodiscard]] cells view() const { return block_.column(0); }

 private:
  block_state block_;
};

inline std::vector<std::string> values_of(testing::random_values& random, unsigned family, unsigned odds) {
  std::vector<std::string> values(1 + random.below(60));
  for (std::string& text : values) text = random.mostly(random.one_in(20) ? 0 : family, odds);
  return values;
}

inline state_ptr random_start(testing::random_values& random) {
  const std::vector<type> declared{type::number(6, 3), type::number(30, 11),  type::bigint(),       type::real(),
                                   type::date(),       type::timestamp_ntz(), type::timestamp_tz(), type::boolean()};
  if (random.one_in(3)) return std::make_shared<declared_state>(declared[random.below(8)]);
  if (random.one_in(3)) return std::make_shared<state_under<lattice::machine>>();
  return std::make_shared<state_under<lattice::lossless>>();
}

TEST_CASE("a kernel passes only over values that would not change the state" * doctest::skip(!has_simd())) {
  testing::random_values random(11);
  std::size_t passed = 0;
  for (int round = 0; round < 1200; ++round) {
    const std::vector<std::string> values = values_of(random, random.below(15), 4);
    const one_column column(values);
    const rule_options opts{.trailing_zeros_count = !random.one_in(8)};
    state_ptr state = random_start(random);
    for (std::size_t i = 0; i < values.size(); ++i) {
      null_counter nulls;
      const known_values known = state->candidates().empty() ? known_values{} : state->known(opts);
      const std::size_t stop = known.any() ? check_known(column.view(), {i, values.size()}, known, nulls) : i;
      for (; i < stop; ++i, ++passed) {
        INFO(values[i], " among ", joined(values, " | "));
        REQUIRE((values[i].empty() ? nulls.count-- != 0 : !state->after(values[i], cell_kind::bare, opts)));
      }
      REQUIRE(nulls.count == 0);
      const state_ptr next =
          i < values.size() && !values[i].empty() ? state->after(values[i], cell_kind::bare, opts) : nullptr;
      if (next && !next->candidates().empty()) state = next;
    }
  }
  CHECK(passed > 5000);
}

TEST_CASE("kernels convert as the scalar reference does") {
  testing::random_values random(12);
  const options opts;
  arena memory;
  int typed = 0;
  for (int round = 0; round < 600; ++round) {
    const std::vector<std::string> values = values_of(random, random.below(random.families), 60);
    const one_column from(values);
    state_ptr state = random_start(random);
    const cell_rules rules(opts, nullptr, false, *state, true);
    for (const std::string& text : values) {
      if (rules.content_of(text, cell_kind::bare) != cell_content::value) continue;
      if (const state_ptr next = state->after(text, cell_kind::bare, {})) state = next;
    }
    std::vector<candidate> readings = state->candidates();
    typed += readings.empty() ? 0 : 1;
    readings.push_back({type::text()});
    for (const candidate& as : readings) {
      column_converter converter(from.view(), as, rules, memory);
      converter.convert({0, values.size() / 3});
      converter.convert({values.size() / 3, values.size()});
      const column made = converter.finish(values.size());
      for (std::size_t i = 0; i < values.size(); ++i) {
        INFO(values[i], " as ", to_string(as.type));
        REQUIRE(to_string(made.at(i)) == to_string(convert_cell(values[i], cell_kind::bare, as, rules)));
      }
    }
  }
  CHECK(typed > 150);
}

TEST_CASE("counting a byte") {
  testing::random_values random(13);
  std::string text;
  for (int size = 0; size < 300; ++size, text += random.one_in(3) ? '\n' : 'x') {
    REQUIRE(count_byte(text, '\n') == static_cast<std::uint64_t>(std::count(text.begin(), text.end(), '\n')));
  }
}

}  // namespace kernels_test
