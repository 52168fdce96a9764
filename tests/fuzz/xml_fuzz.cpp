// Any bytes are either refused with a firn::error or give values that print as UTF-8.

#include <cstddef>
#include <cstdlib>
#include <string>
#include <string_view>

#include <firn/column/variant.hpp>
#include <firn/io/source.hpp>
#include <firn/read/xml.hpp>

namespace xml_fuzz {

/// A nested value that firn made must print, so an exception ends the program.
void check(const firn::batch& rows) noexcept {
  for (std::size_t row = 0; row < rows.rows; ++row) {
    if (!firn::detail::is_utf8(firn::to_string(rows.columns.at(0).at(row)))) std::abort();
  }
}

/// The first byte chooses the options.
void run(std::string_view input) {
  if (input.empty()) return;
  const auto bits = static_cast<unsigned char>(input[0]);
  const std::string_view text = input.substr(1);
  const firn::options opts{.disable_auto_convert = (bits & 1U) != 0,
                           .max_nesting = 40,
                           .max_record_size = 1U << 16U,
                           .preserve_space = (bits & 2U) != 0,
                           .replace_invalid_characters = (bits & 4U) != 0,
                           .strip_outer_element = (bits & 8U) != 0};
  const firn::context ctx;
  const firn::opened_file file{.head = std::string(text), .bytes = firn::bytes(text).open()};
  try {
    firn::xml::open(file, opts, ctx)->read(0, check);
  } catch (const firn::error& refusal) {
    if (refusal.details().cause.empty() || refusal.details().fault == firn::fault::usage) std::abort();
  }
}

}  // namespace xml_fuzz
