#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/entry_point.hpp>
#include <firn/core/error.hpp>
#include <firn/io/bytes.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/io/spool.hpp>
#endif

namespace firn {
namespace detail {

class spool;

/// Gets a function `of` for ranges of structs, in <firn/structs/from_rows.hpp>.
template <class T>
struct as_input {};

}  // namespace detail

/// What to read: any mix of locations and inputs. A location is a file, a folder, a glob, a URL, or `-` for standard
/// input. Every call that takes a source also takes any of the things that it is made from.
class source {
 public:
  source(const char* location) : locations_{location} {}
  source(std::string_view location) : locations_{std::string(location)} {}
  source(std::string location) : locations_{std::move(location)} {}
  /// From a `std::filesystem::path`.
  template <class Path>
    requires requires(const Path& path) { path.generic_string(); }
  source(const Path& path) : locations_{path.string()} {}
  source(std::vector<std::string> locations) : locations_(std::move(locations)) {}
  source(input one) : inputs_{std::move(one)} {}
  source(std::vector<input> inputs) : inputs_(std::move(inputs)) {}
  /// From a range of structs, as `from_rows` takes it.
  template <class Rows>
    requires requires { &detail::as_input<Rows>::of; }
  source(Rows&& rows) : inputs_{detail::as_input<Rows>::of(std::forward<Rows>(rows))} {}
  source(std::initializer_list<source> parts) {
    for (const source& part : parts) {
      locations_.insert(locations_.end(), part.locations_.begin(), part.locations_.end());
      inputs_.insert(inputs_.end(), part.inputs_.begin(), part.inputs_.end());
    }
  }

  [[nodiscard]] const std::vector<std::string>& locations() const { return locations_; }
  [[nodiscard]] const std::vector<input>& inputs() const { return inputs_; }

 private:
  std::vector<std::string> locations_;
  std::vector<input> inputs_;
};

namespace detail {

class memory_source final : public byte_source {
 public:
  explicit memory_source(std::string_view borrowed) : bytes_(borrowed) {}
  explicit memory_source(std::string&& owned) : owned_(std::move(owned)), bytes_(owned_) {}

  std::size_t read_at(std::uint64_t offset, std::span<char> out) override {
    return offset < bytes_.size() ? bytes_.copy(out.data(), out.size(), offset) : 0;
  }
  [[nodiscard]] std::optional<std::uint64_t> size() const override { return bytes_.size(); }

 private:
  std::string owned_;
  std::string_view bytes_;
};

template <class Stream>
class standard_stream final : public byte_stream {
 public:
  explicit standard_stream(Stream& stream) : stream_(&stream) {}

  std::size_t read(std::span<char> out) override {
    stream_->read(out.data(), static_cast<std::ptrdiff_t>(out.size()));
    if (stream_->bad() || (stream_->fail() && !stream_->eof())) {
      throw error({.fault = fault::system, .cause = "cannot read the stream"});
    }
    return static_cast<std::size_t>(stream_->gcount());
  }

 private:
  Stream* stream_;
};

inline input shared_input(std::string name, std::shared_ptr<byte_source> bytes) {
  const auto size = bytes->size();
  return {.name = std::move(name), .size = size, .open = [held = std::move(bytes)] { return held; }};
}

/// For rows that are typed already and have no bytes.
inline input typed_input(std::string name, decltype(input::open_batches) open) {
  input result = shared_input(std::move(name), std::make_shared<memory_source>(std::string_view()));
  result.size.reset();
  result.open_batches = std::move(open);
  return result;
}

}  // namespace detail

/// A file's content in memory, which must outlive the call that reads it. `name` may hint at the format.
inline input bytes(std::string_view content, std::string name = "<bytes>") {
  return detail::shared_input(std::move(name), std::make_shared<detail::memory_source>(content));
}

/// The same, keeping a string that is moved in.
template <std::same_as<std::string> String>
input bytes(String&& content, std::string name = "<bytes>") {
  return detail::shared_input(std::move(name), std::make_shared<detail::memory_source>(std::forward<String>(content)));
}

/// A stream of your own. What is read is kept, from 16 MB on in a temporary file, as firn may need it twice.
FIRN_ENTRY_POINT input stream(std::unique_ptr<byte_stream> content, std::string name = "<stream>");

/// A `std::istream`, which must outlive the call that reads it.
template <class Stream>
  requires requires(Stream& s) { s.gcount(); }
input stream(Stream& content, std::string name = "<stream>") {
  return stream(std::make_unique<detail::standard_stream<Stream>>(content), std::move(name));
}

/// For callers who push: feed a file's bytes in pieces of any size, then read what `finish` returns.
class feeder {
 public:
  FIRN_ENTRY_POINT explicit feeder(std::string name = "<feeder>");

  FIRN_ENTRY_POINT void feed(std::string_view piece);
  /// Leaves the feeder empty, ready for another file.
  [[nodiscard]] FIRN_ENTRY_POINT input finish();

 private:
  std::string name_;
  std::shared_ptr<detail::spool> held_;
};

#ifdef FIRN_DEFINES_ENGINE

input stream(std::unique_ptr<byte_stream> content, std::string name) {
  return detail::shared_input(std::move(name), std::make_shared<detail::spool>(std::move(content)));
}

feeder::feeder(std::string name) : name_(std::move(name)), held_(std::make_shared<detail::spool>()) {}
void feeder::feed(std::string_view piece) { held_->append(piece); }
input feeder::finish() { return detail::shared_input(name_, std::exchange(held_, std::make_shared<detail::spool>())); }

#endif

}  // namespace firn
