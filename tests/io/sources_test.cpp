#include <doctest/doctest.h>

#include <memory>
#include <random>
#include <string>

#include <firn/io/content_hash.hpp>
#include <firn/io/source.hpp>
#include <firn/io/spool.hpp>
#include <firn/io/stream_window.hpp>

namespace sources_test {

using namespace firn;
using namespace firn::detail;

inline std::string noise(std::size_t size) {
  std::mt19937 random(5);
  std::string text(size, '\0');
  for (char& c : text) c = static_cast<char>(random());
  return text;
}

inline std::unique_ptr<byte_stream> stream_of(const std::string& text) {
  return std::make_unique<source_stream>(bytes(text).open());
}

TEST_CASE("a spool and a window give any range of a stream") {
  const std::string text = noise(300'000);
  spool kept(stream_of(text), 100'000);
  stream_window window(stream_of(text));
  for (const std::size_t offset : {299'000U, 0U, 99'990U, 65'536U, 300'000U}) {
    CHECK((read_range(kept, offset, 70'000) == text.substr(offset, 70'000)));
    CHECK((read_range(window, offset, 70'000) == text.substr(offset, 70'000)));
  }
  CHECK(kept.size() == text.size());
}

TEST_CASE("the content hash does not depend on how the file was read") {
  std::string text = noise(100'001);
  const uint128 unread = hashing_source(bytes(text).open()).finish();
  hashing_source hashed(bytes(text).open());
  for (const std::size_t offset : {70'000U, 5U, 5U}) read_range(hashed, offset, 40'000);
  CHECK((hashed.finish() == unread));
  CHECK((hashing_source(std::make_shared<spool>(stream_of(text))).finish() == unread));
  text.back() ^= 1;
  CHECK((hashing_source(bytes(text).open()).finish() != unread));
}

}  // namespace sources_test
