// The first four bytes pick a dialect and the fifth a block size. The rest is the text.

#include <cstring>
#include <string_view>

#include "support/csv_rows.hpp"
#include "support/require.hpp"

namespace csv_fuzz {

void run(std::string_view input) {
  using namespace firn::testing;
  if (input.size() < 5) return;
  unsigned number = 0;
  std::memcpy(&number, input.data(), 4);
  const auto [dialect, shape] = numbered_dialect(number);
  const std::string_view text = input.substr(5);
  const std::size_t step = 1 + static_cast<unsigned char>(input[4]) + (text.size() / 64);

  const auto scalar = parser_for(dialect, shape, false);
  const auto simd = parser_for(dialect, shape, true);
  const auto whole = parse_in_steps(scalar, text, text.size());
  require(parse_in_steps(scalar, text, step) == whole, "blocks change nothing");
  require(parse_in_steps(simd, text, step) == whole, "SIMD code agrees in blocks");
  require(parse_in_steps(simd, text, text.size()) == whole, "SIMD code agrees on the whole");
  const std::size_t guess = simd.guess_record_start(text);
  require(guess == std::string_view::npos || guess <= text.size(), "a guess lies in the text");
}

}  // namespace csv_fuzz
