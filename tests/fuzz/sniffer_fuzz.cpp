// The first byte picks some options. The rest is the file.

#include <optional>
#include <string>
#include <string_view>

#include <firn/core/describe.hpp>

#include "support/csv_file.hpp"
#include "support/require.hpp"

namespace sniffer_fuzz {

firn::options options_for(unsigned bits) {
  firn::options opts;
  opts.error_on_column_count_mismatch = (bits & 1U) == 0;
  opts.trim_space = (bits & 2U) != 0;
  opts.skip_footer = (bits >> 2U) & 1U;
  opts.skip_blank_lines = (bits & 8U) == 0;
  if ((bits & 16U) != 0) opts.skip_header = 1;
  if ((bits & 64U) != 0) opts.parse_header = false;
  if ((bits & 128U) != 0) opts.escape_unenclosed_field = "\\";
  return opts;
}

void run(std::string_view input) {
  using namespace firn::testing;
  if (input.empty()) return;
  const std::string text(input.substr(1));
  std::optional<csv_file> detected;
  try {
    detected.emplace(text, options_for(static_cast<unsigned char>(input.front())));
  } catch (const firn::error& refusal) {
    require(!refusal.details().option.empty(), "a refusal names an option");
    require(describe(refusal.details()).find('\x1B') == std::string::npos, "a message is safe for a terminal");
    return;
  }
  const csv_file told(text, detected->passed_back());
  require(told.layout().names == detected->layout().names, "options that are passed back give the same names");
  require(told.records() == detected->records(), "options that are passed back give the same rows");
}

}  // namespace sniffer_fuzz
