#include <doctest/doctest.h>

#include <string>
#include <variant>
#include <vector>

#include <firn/convert/convert_cell.hpp>
#include <firn/lattice/rich.hpp>
#include <firn/lattice/snowflake.hpp>

#include "../../examples/own_type.hpp"
#include "support/random_values.hpp"

namespace laws_test {

using namespace firn;

template <class Lattice>
typename Lattice::state state_of(const std::vector<std::string>& values) {
  typename Lattice::state seen;
  for (const std::string& text : values) Lattice::observe(seen, text);
  return seen;
}

/// A few values that are mostly of one family, so that their state is seldom just TEXT.
inline std::vector<std::string> some_values(testing::random_values& random, unsigned family) {
  std::vector<std::string> values;
  for (unsigned left = random.below(4); left > 0; --left) {
    std::string text = family == random.families
                           ? random.one_of<3>({"123e4567-e89b-12d3-a456-426614174000", "ja", "nein"})
                           : random.mostly(family, 6);
    if (!text.empty() && text != "\\N" && !detail::is_marker(text, detail::default_markers)) values.push_back(text);
  }
  return values;
}

TEST_CASE_TEMPLATE("a lattice keeps the laws", Lattice, lattice::lossless, lattice::machine, lattice::snowflake,
                   lattice::text, lattice::rich, own_type::lattice) {
  testing::random_values random(7);
  const options opts;
  const detail::cell_rules rules(opts, {}, false, detail::state_under<Lattice>(), false);
  int converted = 0;
  for (int round = 0; round < 1500; ++round) {
    const unsigned family = random.below(random.families + 1);
    const auto nearby = [&] { return some_values(random, random.one_in(3) ? random.below(8) : family); };
    std::vector<std::string> values = nearby();
    const std::vector<std::string> more = nearby();
    values.insert(values.end(), more.begin(), more.end());
    INFO(detail::joined(values, " | "));
    const auto seen = state_of<Lattice>(values);
    std::vector<std::string> backwards_twice(values.rbegin(), values.rend());
    backwards_twice.insert(backwards_twice.end(), values.rbegin(), values.rend());
    REQUIRE((seen == state_of<Lattice>(backwards_twice)));
    Lattice::for_each_candidate(seen, [&](const candidate& as) {
      for (const std::string& text : values) {
        REQUIRE(!std::holds_alternative<std::monostate>(detail::convert_cell(text, cell_kind::bare, as, rules)));
        ++converted;
      }
    });
  }
  CHECK((converted > 500) == !std::is_same_v<Lattice, lattice::text>);
}

}  // namespace laws_test
