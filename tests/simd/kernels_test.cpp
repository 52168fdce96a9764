#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include <firn/convert/column_converter.hpp>
#include <firn/lattice/shipped.hpp>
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

/// Values of the rich lattice, and of the kinds that leave a number in doubt.
inline std::string other_value(testing::random_values& random, unsigned family) {
  const auto digits = [&](unsigned below) { return std::to_string(random.below(below)); };
  const auto amount = [&] {
    return digits(1200) + random.one_of<8>({"", "", ".5", ".25", ",5", ",250", ".250", ",250.75"});
  };
  switch (family % 8) {
    case 0: return random.one_of<8>({"yes", "No", "YES", "no", "y", "off", "t", "true"});
    case 1: return random.one_of<3>({"", "", "-"}) + amount() + random.one_of<3>({"%", "%", " %"});
    case 2: return random.one_in(2) ? random.one_of<4>({"$", "$", "-$", "$-"}) + amount() : "($" + amount() + ")";
    case 3: return digits(260) + '.' + digits(260) + ".100." + digits(260);
    case 4: return std::to_string(20240101 + random.below(29) + (100 * random.below(13)));
    case 5: return random.one_of<4>({"", "", "+", "-"}) + digits(20) + random.one_of<5>({"", ",1", ",25", ",05", "E1"});
    case 6: return digits(1000) + random.one_of<4>({" 123 456", ".123.456", ".123", ",123"});
    default:
      return random.one_of<3>({"0b8f6c1e-52a4-4c53-9d1b-7e3a90c4f2d6", "0B8F6C1E-52A4-4C53-9D1B-7E3A90C4F2DG", "::1"});
  }
}

inline std::vector<std::string> values_of(testing::random_values& random, unsigned family, unsigned odds) {
  const bool other = random.one_in(3);
  std::vector<std::string> values(1 + random.below(other ? 12 : 60));
  for (std::string& text : values) {
    text = other ? other_value(random, family) : random.mostly(random.one_in(20) ? 0 : family, odds);
  }
  return values;
}

inline any_lattice random_lattice(testing::random_values& random) {
  const std::vector<type> declared{type::number(6, 3), type::number(30, 11),  type::bigint(),       type::real(),
                                   type::date(),       type::timestamp_ntz(), type::timestamp_tz(), type::boolean()};
  if (random.one_in(3)) return {std::make_shared<declared_state>(declared[random.below(8)])};
  return lattice_in(
      lattice::dynamic::named(random.one_of<5>({"lossless", "lossless", "machine", "rich", "snowflake"})));
}

TEST_CASE("a kernel passes only over values that would not change the state" * doctest::skip(!has_simd())) {
  testing::random_values random(11);
  std::size_t passed = 0;
  for (int round = 0; round < 3000; ++round) {
    const std::vector<std::string> values = values_of(random, random.below(15), 4);
    const one_column column(values);
    const rule_options opts{.delimiter = ",;\t"[random.below(3)], .trailing_zeros_count = !random.one_in(8)};
    state_ptr state = random_lattice(random).start;
    for (std::size_t i = 0; i < values.size(); ++i) {
      std::size_t nulls = 0;
      const cell_run rest = run_of(column.view(), {i, values.size()});
      const std::size_t stop = i + (state->candidates().empty() ? 0 : state->check(rest, opts, nulls));
      for (; i < stop; ++i, ++passed) {
        INFO(values[i], " among ", joined(values, " | "));
        REQUIRE((values[i].empty() ? nulls-- != 0 : !state->after(values[i], cell_kind::bare, opts)));
      }
      REQUIRE(nulls == 0);
      const state_ptr next =
          i < values.size() && !values[i].empty() ? state->after(values[i], cell_kind::bare, opts) : nullptr;
      if (next && !next->candidates().empty()) state = next;
    }
  }
  CHECK(passed > 10'000);
}

TEST_CASE("kernels convert as the scalar reference does") {
  testing::random_values random(12);
  const options opts;
  arena memory;
  int with_kernel = 0;
  for (int round = 0; round < 1500; ++round) {
    const std::vector<std::string> values = values_of(random, random.below(random.families), 60);
    const one_column from(values);
    const any_lattice types = random_lattice(random);
    state_ptr state = types.start;
    const cell_rules rules(opts, {}, false, *state, true);
    for (const std::string& text : values) {
      if (rules.content_of(text, cell_kind::bare) != cell_content::value) continue;
      if (const state_ptr next = state->after(text, cell_kind::bare, {})) state = next;
    }
    std::vector<candidate> readings = state->candidates();
    if (!readings.empty() && readings[0].type.kind == kind::number && readings[0].type.precision < 30) {
      candidate& wider = readings.emplace_back(candidate(readings[0]));
      wider.type = type::number(wider.type.precision + 8, wider.type.scale + 2).named(wider.type.extension());
    }
    readings.push_back({type::text()});
    for (const candidate& as : readings) {
      column_converter converter(from.view(), {as, &rules, state.get(), types.make_reader}, memory);
      with_kernel += converter.has_kernel() ? 1 : 0;
      converter.convert({0, values.size() / 3});
      converter.convert({values.size() / 3, values.size()});
      const column made = converter.finish(values.size());
      REQUIRE(made.type() == as.type);
      for (std::size_t i = 0; i < values.size(); ++i) {
        INFO(values[i], " as ", to_string(as.type), " among ", joined(values, " | "));
        REQUIRE(to_string(made.at(i)) == to_string(convert_cell(values[i], cell_kind::bare, as, rules)));
      }
    }
  }
  CHECK((with_kernel > 500) == has_simd());
}

TEST_CASE("counting a byte") {
  testing::random_values random(13);
  std::string text;
  for (int size = 0; size < 300; ++size, text += random.one_in(3) ? '\n' : 'x') {
    REQUIRE(count_byte(text, '\n') == static_cast<std::uint64_t>(std::count(text.begin(), text.end(), '\n')));
  }
}

}  // namespace kernels_test
