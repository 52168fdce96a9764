// Each line is a value of one column. The first is also tried as a date format for the others.

#include <cmath>
#include <ranges>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <firn/lattice/rich.hpp>
#include <firn/lattice/snowflake.hpp>
#include <firn/text/format.hpp>
#include <firn/text/moment_format.hpp>
#include <firn/text/parse.hpp>
#include <firn/text/real.hpp>

#include "support/require.hpp"

namespace spellings_fuzz {

using firn::testing::require;
using namespace firn::detail;

template <class T>
void check_printing(const firn::value& read, const firn::type& as) {
  const T* item = std::get_if<T>(&read);
  require(item == nullptr || parse_as(as_text(*item), as) == read, "a printed value reads back as itself");
}

void check_value(std::string_view text, const firn::candidate& way) {
  const firn::value read = way.convert != nullptr ? way.convert(text) : parse_as(text, way.type, way.spelling);
  require(!std::holds_alternative<std::monostate>(read), "a value converts under the type that it helped to infer");
  check_printing<firn::decimal>(read, way.type);
  check_printing<firn::date>(read, way.type);
  check_printing<firn::time_of_day>(read, way.type);
  check_printing<firn::timestamp>(read, way.type);
  check_printing<firn::zoned_timestamp>(read, way.type);
  const auto* exact = std::get_if<firn::decimal>(&read);
  if (exact != nullptr && text.find_first_not_of("+-0123456789") == std::string_view::npos) {
    require(nearest_double(*exact) == nearest_double(text), "a whole number agrees with fast_float");
  }
}

template <class Lattice>
void check_column(const std::vector<std::string>& values) {
  typename Lattice::state in_order;
  typename Lattice::state reversed;
  for (const std::string& text : values) Lattice::observe(in_order, text);
  for (const std::string& text : std::views::reverse(values)) Lattice::observe(reversed, text);
  require(reversed == in_order, "the order of the values is no matter");
  Lattice::for_each_candidate(in_order, [&](const firn::candidate& way) {
    for (const std::string& text : values) check_value(trimmed(text), way);
  });
}

void run(std::string_view input) {
  std::vector<std::string> values = split(input, '\n');
  std::erase_if(values, [](const std::string& text) { return trimmed(text).empty(); });
  check_column<firn::lattice::lossless>(values);
  check_column<firn::lattice::machine>(values);
  check_column<firn::lattice::rich>(values);
  check_column<firn::lattice::snowflake>(values);
  for (const std::string& text : values) {
    const format_reader reader(text, values.front());
    require(reader.matches() || (!reader.moment() && !reader.time()), "only a text in the format has a value");
  }
}

}  // namespace spellings_fuzz
