#include <doctest/doctest.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <firn/lattice/rich.hpp>
#include <firn/lattice/snowflake.hpp>
#include <firn/laws.hpp>

#include "../../examples/own_ipv4.hpp"
#include "../../examples/own_type.hpp"
#include "support/random_values.hpp"
#include "support/refusals.hpp"

namespace laws_test {

using namespace firn;

inline std::string told(const std::vector<broken_law>& broken) {
  std::string lines;
  for (const broken_law& law : broken) lines += to_string(law) + '\n';
  return lines;
}

TEST_CASE_TEMPLATE("a lattice keeps the laws", Lattice, lattice::lossless, lattice::machine, lattice::snowflake,
                   lattice::text, lattice::rich, own_type::lattice) {
  testing::random_values random(7);
  for (unsigned round = 0; round < 150; ++round) {
    // Mostly of one family, so that their state is seldom just TEXT.
    std::vector<std::string> values(6);
    for (std::string& text : values) text = random.mostly(round % random.families, 6);
    REQUIRE(told(check_lattice<Lattice>(values)) == "");
  }
  CHECK(told(check_lattice<Lattice>({"123e4567-e89b-12d3-a456-426614174000", "ja", "nein", "yes", "no", "5%", "-12,5 %",
                                     "0.125%", "$1,200.00", "($5)", "-$0.25", "12,50 €", "::1", "20240331"})) == "");
}

TEST_CASE_TEMPLATE("kernels that take four numbers at once keep the laws at each length", Lattice, lattice::lossless,
                   lattice::machine) {
  std::vector<std::string> values{"0", "-0.0", "0123456789", "12345678x0", "1e5", "0.1234567"};
  for (std::size_t digits = 1; digits <= 18; ++digits) {
    const std::string whole = std::string("987654321098765432").substr(0, digits);
    values.push_back(whole);
    if (digits < 8) values.push_back('-' + whole + ".3");
  }
  CHECK(told(check_lattice<Lattice>(values)) == "");
}

using address = own_type::ipv4::rule;

struct last_length {
  using state = std::size_t;
  static bool observe(state& seen, std::string_view text, const rule_options& /*opts*/) {
    return (seen = text.size()) != 0;
  }
  static candidate_list candidates(state /*seen*/) { return {{type::text().named("LAST")}}; }
};
struct counting : last_length {
  static bool observe(state& seen, std::string_view /*text*/, const rule_options& /*opts*/) { return ++seen != 0; }
};
struct too_narrow : address {
  static constexpr firn::type type = firn::type::number(9).named("IPV4");
};
struct misprinting : address {
  static std::string print(std::uint32_t bits) { return address::print(bits & ~1U); }
};
struct eager : address {
  struct kernel {
    using stored = std::int64_t;
    static bool read(padded_text text, std::int64_t& item) { return (item = convert(text)) >= 0; }
  };
};
struct signed_bits : address {
  struct kernel {
    using stored = std::int64_t;
    static bool read(padded_text text, std::int64_t& item) {
      item = static_cast<std::int32_t>(convert(text));
      return accepts(text);
    }
  };
};

template <class Rule>
std::string broken_by() {
  return told(check_lattice<lattice::of<Rule>>({"10.0.0.1", "255.0.0.0", "1.2.3"}));
}

TEST_CASE("each law names the values on which a rule breaks it") {
  using testing::mentions;
  CHECK(broken_by<address>() == "");
  CHECK(mentions(broken_by<last_length>(), "the order of values does not matter\" breaks on '10.0.0.1', '255.0.0.0'"));
  CHECK(mentions(broken_by<counting>(), "comes again changes nothing\" breaks on '10.0.0.1'"));
  CHECK(mentions(broken_by<too_narrow>(), "'255.0.0.0' is no IPV4"));
  CHECK(mentions(broken_by<misprinting>(), "167772161 prints as '10.0.0.0', which reads as 167772160"));
  if (!detail::has_simd()) return;
  CHECK(mentions(broken_by<eager>(), "it took '1.2.3'"));
  CHECK(mentions(broken_by<signed_bits>(), "it gave -16777216 and the rule 4278190080"));
}

}  // namespace laws_test
