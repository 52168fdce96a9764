#include <doctest/doctest.h>

#include <cstddef>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <firn/core/unicode.hpp>

namespace unicode_test {

namespace kernel = firn::detail::utf8_kernel;

std::size_t by_utf8proc(std::string_view text) {
  std::size_t at = 0;
  while (at < text.size() && firn::detail::first_code_point(text.substr(at)).value >= 0)
    at += firn::detail::first_code_point(text.substr(at)).size;
  return at;
}

/// The kernel must pass all that is valid, or it would only be slow, and nothing else.
bool agrees(const std::string& text) {
  const std::size_t expected = by_utf8proc(text);
  const bool valid = expected == text.size();
  return firn::detail::first_invalid_byte(text) == expected &&
         (kernel::well_formed_prefix(text) == text.size()) == valid &&
         (kernel::first_faulty_step<kernel::lanes16>(text) == std::string_view::npos) == valid;
}

TEST_CASE("the UTF-8 kernel agrees with utf8proc on every lead byte, with the bytes at the edges of each range") {
  for (int lead = 0x7F; lead <= 0xFF; ++lead) {
    for (const char second : std::string_view("\x7F\x80\x8F\x90\x9F\xA0\xBF\xC0")) {
      for (const char* rest : {"", "a", "\x80", "\xBF\x80", "\x80\x80\x80", "\xC2\x80", "\x80\xC0"}) {
        REQUIRE(agrees(std::string{static_cast<char>(lead), second} + rest));
      }
    }
  }
}

TEST_CASE("the UTF-8 kernel finds a fault at any place") {
  const std::vector<std::string> pieces{"a", "é", "\u0800", "\uD7FF", "\U00010000", "\U0010FFFF"};
  std::mt19937 random(1);
  for (std::size_t size = 0; size < 3 * kernel::step; size += size < 130 || size % 64 < 3 || size % 64 > 59 ? 1 : 8) {
    for (const std::string& piece : pieces) {
      REQUIRE(agrees(std::string(size, 'x') + piece));
      REQUIRE(agrees(std::string(size, 'x') + piece.substr(0, piece.size() - 1) + std::string(size % 2 * 200, 'x')));
    }
    std::string text = "x";
    while (text.size() < size) text += pieces[random() % pieces.size()];
    REQUIRE(agrees(text));
    text[random() % text.size()] = static_cast<char>(random());
    REQUIRE(agrees(text));
  }
}

}  // namespace unicode_test
