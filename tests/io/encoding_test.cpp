#include <doctest/doctest.h>

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <firn/io/encoding.hpp>

#include "support/dripping_stream.hpp"

namespace encoding_test {

using firn::testing::dripping_stream;
using namespace std::string_literals;

std::string decode_in_drops(std::string_view bytes, const firn::options& opts, std::size_t drop) {
  const auto stream = firn::detail::decoded(std::make_unique<dripping_stream>(bytes, drop),
                                            firn::detail::encoding_of(bytes, opts), opts.replace_invalid_characters);
  std::string text;
  std::string room(1000, '\0');
  while (const std::size_t count = stream->read(room)) text.append(room, 0, count);
  return text;
}

std::string decode(std::string_view bytes, const firn::options& opts) {
  const std::string whole = decode_in_drops(bytes, opts, bytes.size());
  for (const std::size_t drop : {1, 3}) CHECK(decode_in_drops(bytes, opts, drop) == whole);
  return whole;
}

TEST_CASE("Snowflake's names and iconv's both work") {
  CHECK(decode("2 \x80", {.encoding = "WINDOWS1252"}) == "2 €");
  CHECK(decode("2 \xA4", {.encoding = "iso-8859-15"}) == "2 €");
  CHECK(decode("\xE9", {.encoding = "ISO88591"}) == "é");
  CHECK(decode("\x93\xFA\x96\x7B!", {.encoding = "SHIFTJIS"}) == "日本!");
  CHECK(decode("\xFF\xFE"
               "a\0\x3D\xD8\x00\xDE"s,
               {.encoding = "UTF16"}) == "a😀");
  CHECK(decode("\xFE\xFF\0a\0b\0c"s, {.encoding = "UTF16"}) == "abc");
  CHECK(decode("a\0\0\0"s, {.encoding = "UTF32LE"}) == "a");
  CHECK(decode("viet a", {.encoding = "WINDOWS1258"}) == "viet a");
  for (const char* name : {"BIG5", "EUCJP", "EUCKR", "GB18030", "ISO2022CN", "ISO2022JP", "ISO2022KR", "ISO88599",
                           "KOI8R", "WINDOWS874", "WINDOWS949", "WINDOWS1250", "latin1"}) {
    CHECK(decode("id,1\n", {.encoding = name}) == "id,1\n");
  }
}

TEST_CASE("text that grows as it is decoded loses nothing") {
  CHECK(decode_in_drops(std::string(200'000, '\x80'), {.encoding = "WINDOWS1252"}, 200'000).size() == 600'000);
}

TEST_CASE("bad bytes are refused with their place, or replaced if that is asked for") {
  CHECK_THROWS_WITH(decode("a\0\n\0\x00\xDC"s, {.encoding = "UTF16LE"}), doctest::Contains("line 2: byte 4"));
  CHECK_THROWS_WITH(decode("a\0b"s, {.encoding = "UTF16LE"}), doctest::Contains("REPLACE_INVALID_CHARACTERS"));
  CHECK(decode("\x00\xDC"
               "a\0b"s,
               {.encoding = "UTF16LE", .replace_invalid_characters = true}) == "�a�");
  CHECK(decode("é\xE9😀\xFF€\xC3", {.replace_invalid_characters = true}) == "é�😀�€�");
}

TEST_CASE("nothing is guessed") {
  CHECK_THROWS_WITH(decode("a\0b\0"s, {.encoding = "UTF16"}), doctest::Contains("UTF16LE"));
  CHECK_THROWS_WITH(decode("a", {.encoding = "KLINGON"}), doctest::Contains("no encoding named"));
  CHECK_THROWS_AS(decode("a", {.encoding = "ASCII//IGNORE"}), firn::error);
  CHECK_FALSE(firn::detail::needs_decoding("a", {.encoding = "utf-8"}));
  CHECK_FALSE(firn::detail::needs_decoding("a\0b\0"s, {}));
}

TEST_CASE("a byte-order mark names its encoding") {
  CHECK(decode("\xFF\xFE\xE9\0"s, {}) == "é");
  CHECK(decode("\xFE\xFF\0\xE9"s, {.encoding = "UTF16LE"}) == "é");
  CHECK(decode("\xFF\xFE\0\0\xE9\0\0\0"s, {}) == "é");
  CHECK(decode("\xEF\xBB\xBFé", {.encoding = "WINDOWS1252"}) == "\xEF\xBB\xBFé");
  CHECK(decode("\xFF\xFE", {.encoding = "WINDOWS1252", .skip_byte_order_mark = false}) == "ÿþ");
}

TEST_CASE("an XML declaration names its encoding, unless ENCODING does") {
  const std::string declaration = "<?xml version='1.0' encoding = 'windows-1252'?>";
  CHECK(decode(declaration + "\x80", {.replace_invalid_characters = true}) == declaration + "€");
  CHECK(decode(declaration + "\xA4", {.encoding = "ISO885915"}) == declaration + "€");
  CHECK_FALSE(firn::detail::needs_decoding("<?xml version='1.0'?><a encoding='KOI8-R'/>", {}));
}

TEST_CASE("characters stay what Windows wrote") {
  CHECK(decode("\\~\x95\x5C\x87\x40", {.encoding = "Shift_JIS"}) == "\\~表①");
  CHECK(decode("\xF9\xD1\xE1\xCC", {.encoding = "WINDOWS1255"}) == "\u05E9\u05C1\u05D1\u05BC");
  CHECK(decode("a\xEC", {.encoding = "WINDOWS1258"}) == "a\u0301");
}

}  // namespace encoding_test
