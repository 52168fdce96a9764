// The JSON reader gives the same records wherever blocks are cut, and accepts what simdjson's validating parser does.

#include <simdjson.h>

#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <firn/column/variant.hpp>
#include <firn/io/source.hpp>
#include <firn/io/stream_window.hpp>
#include <firn/read/json.hpp>
#include <firn/read/json/record_path.hpp>

#include "../support/dripping_stream.hpp"
#include "../support/json_records.hpp"

namespace json_fuzz {

void require(bool holds) {
  if (!holds) std::abort();
}

firn::options options_for(unsigned bits) {
  firn::options opts{.allow_duplicate = (bits & 1U) != 0,
                     .enable_octal = (bits & 2U) != 0,
                     .max_nesting = 40,
                     .multi_line = (bits & 4U) == 0,
                     .record_column = (bits & 8U) != 0 ? "v" : "",
                     .replace_invalid_characters = (bits & 16U) != 0,
                     .strip_null_values = (bits & 32U) != 0};
  if ((bits & 128U) != 0) opts.strip_outer_array = false;
  return opts;
}

void check_framing(std::string_view text, const firn::options& opts, std::size_t step) {
  require(support::json_records(text, opts, step) == support::json_records(text, opts, text.size() + 1));
  require(support::json_records(text, opts, step, false) ==
          support::json_records(text, opts, text.size() + 1, true, false));
  const std::size_t guess = support::open_json(text, opts)->guess_record_start(text);
  require(guess == std::string_view::npos || guess < text.size());
  require(firn::json::claims({.head = std::string(text)}) != firn::claim::by_name);
}

void check_value(std::string_view text) {
  static const firn::options opts{.allow_duplicate = true, .max_nesting = 100'000};
  static simdjson::dom::parser reference;
  const simdjson::error_code verdict = reference.parse(text.data(), text.size()).error();
  try {
    const std::string printed = to_string(firn::parse_json(text, opts));
    // simdjson refuses numbers that 64 bits do not hold, and those that JSON lacks.
    const bool non_finite =
        text.find("NaN") != std::string_view::npos || text.find("Infinity") != std::string_view::npos;
    require(verdict == simdjson::SUCCESS || non_finite || verdict == simdjson::DEPTH_ERROR ||
            std::string_view(simdjson::error_message(verdict)).find("NUMBER_ERROR") != std::string_view::npos ||
            std::string_view(simdjson::error_message(verdict)).find("BIGINT_ERROR") != std::string_view::npos);
    require(!to_string(firn::parse_json(printed, opts)).empty());
  } catch (const firn::error&) {
    require(verdict != simdjson::SUCCESS || text.starts_with("\xEF\xBB\xBF") ||
            text.find('\0') != std::string_view::npos);
  }
}

/// With `RECORD_PATH`, the text is refused or becomes one array, however it is cut into pieces.
void check_record_path(std::string_view text) {
  const auto records = [](std::unique_ptr<firn::byte_stream> pieces) {
    const firn::options opts{.max_nesting = 40, .record_path = "r.s", .skip_byte_order_mark = false};
    firn::detail::stream_window array(std::make_unique<firn::detail::record_path_stream>(std::move(pieces), opts));
    try {
      return firn::detail::read_range(array, 0, 1U << 16U);
    } catch (const firn::error& refusal) {
      return refusal.details().cause;
    }
  };
  require(records(std::make_unique<firn::detail::source_stream>(firn::bytes(text).open())) ==
          records(std::make_unique<firn::testing::dripping_stream>(text, 3)));
}

/// The first byte chooses the options and the second the block size.
void run(std::string_view input) {
  if (input.size() < 2) return;
  const std::string_view text = input.substr(2);
  check_framing(text, options_for(static_cast<unsigned char>(input[0])),
                1 + static_cast<unsigned char>(input[1]) + (text.size() / 32));
  check_value(text);
  if ((input[0] & 64) != 0) check_record_path(text);
  try {
    require(!to_string(firn::nested_view(text)).empty());
  } catch (const firn::error& refusal) {
    require(refusal.details().fault == firn::fault::data);
  }
}

}  // namespace json_fuzz
