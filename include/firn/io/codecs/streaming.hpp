#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/error.hpp>
#include <firn/io/bytes.hpp>

// Turns a compression library's step function into a `firn::codec`. A format names a `decoder` and an `encoder`, each
// with `bool step(codec_window&)`, which returns true at the end of one compressed stream.
namespace firn::detail {

/// What a step may read and write. Both parts are smaller than 4 GB, as most libraries count in 32 bits.
struct codec_window {
  std::string_view in{};
  std::span<char> out{};
  bool last = false;  ///< Whether no input follows `in`.

  /// The libraries do not write to their input, but not all of them say so.
  template <class Byte = std::uint8_t>
  [[nodiscard]] Byte* next_in() const {
    return reinterpret_cast<Byte*>(const_cast<char*>(in.data()));
  }
  template <class Byte = std::uint8_t>
  [[nodiscard]] Byte* next_out() const {
    return reinterpret_cast<Byte*>(out.data());
  }
  void leave(std::size_t in_size, std::size_t out_size) {
    in.remove_prefix(in.size() - in_size);
    out = out.last(out_size);
  }

  /// Runs `call` on a library's stream that has zlib's four members.
  template <class Byte = std::uint8_t, class Stream, class Call>
  auto run(Stream& stream, const Call& call) {
    stream.next_in = next_in<Byte>();
    stream.avail_in = static_cast<std::uint32_t>(in.size());
    stream.next_out = next_out<Byte>();
    stream.avail_out = static_cast<std::uint32_t>(out.size());
    const auto status = call();
    leave(stream.avail_in, stream.avail_out);
    return status;
  }
};

inline constexpr std::size_t codec_buffer_size = std::size_t{128} << 10U;
inline constexpr std::size_t max_codec_window = std::size_t{1} << 30U;

[[noreturn]] inline void throw_undecodable(std::string_view format, std::string_view why) {
  throw error({.cause = fmt::format("the data is damaged, or is not {}: {}", format, why),
               .option = "COMPRESSION",
               .remedy = "get the file again, or set COMPRESSION to what it really has"});
}

/// Starting a library's state with fixed, valid settings fails only for want of memory, as does compressing.
inline void require_memory(bool had) {
  if (!had) throw std::bad_alloc();
}

/// What most formats say. A format hides the members that differ.
struct format_defaults {
  /// Whether zero bytes may follow a stream, as tape archivers and block devices add them.
  static constexpr bool zero_padded = false;
  /// How many bytes at the end of the input may belong to no stream.
  static constexpr std::size_t spare_bytes = 0;
  static bool recognises(std::string_view /*head*/) { return false; }
};

/// Decodes one stream after another, as `cat a.gz b.gz` is a valid file.
template <class Format>
class decoding_stream final : public byte_stream {
 public:
  explicit decoding_stream(std::unique_ptr<byte_stream> packed) : packed_(std::move(packed)) {}

  std::size_t read(std::span<char> out) override {
    out = out.first(std::min(out.size(), max_codec_window));
    window_.out = out;
    while (window_.out.size() == out.size() && (decoder_ || start_next_stream())) step();
    return out.size() - window_.out.size();
  }

 private:
  /// Makes `count` bytes ready, unless the input ends first.
  void fill(std::size_t count) {
    while (window_.in.size() < count && !window_.last) {
      const std::size_t kept = window_.in.size();
      if (kept != 0) std::memmove(buffer_.get(), window_.in.data(), kept);
      const std::size_t added = packed_->read({buffer_.get() + kept, codec_buffer_size - kept});
      window_.in = {buffer_.get(), kept + added};
      window_.last = added == 0;
    }
  }

  void step() {
    fill(1);
    const std::size_t room = window_.in.size() + window_.out.size();
    if (decoder_->step(window_)) {
      decoder_.reset();
    } else if (room == window_.in.size() + window_.out.size()) {
      throw error({.cause = fmt::format("the {} data is cut off before its end", Format::name),
                   .remedy = "get the file again"});
    }
  }

  bool start_next_stream() {
    for (fill(1); Format::zero_padded && window_.in.starts_with('\0'); fill(1)) window_.in.remove_prefix(1);
    fill(Format::spare_bytes + 1);
    if (window_.in.size() <= Format::spare_bytes) return false;
    decoder_.emplace();
    return true;
  }

  std::unique_ptr<byte_stream> packed_;
  std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(codec_buffer_size);
  codec_window window_;
  std::optional<typename Format::decoder> decoder_{std::in_place};
};

template <class Format>
class encoding_sink final : public byte_sink {
 public:
  explicit encoding_sink(std::unique_ptr<byte_sink> packed) : packed_(std::move(packed)) {}

  void write(std::string_view bytes) override {
    while (!bytes.empty()) {
      codec_window window{.in = bytes.substr(0, max_codec_window)};
      bytes.remove_prefix(window.in.size());
      while (!window.in.empty()) step(window);
    }
  }

  void finish() override {
    codec_window window{.in = "", .last = true};
    while (!step(window)) {
    }
    packed_->finish();
  }

 private:
  bool step(codec_window& window) {
    window.out = buffer_;
    const bool ended = encoder_.step(window);
    const std::size_t count = buffer_.size() - window.out.size();
    if (count != 0) packed_->write({buffer_.data(), count});
    return ended;
  }

  std::unique_ptr<byte_sink> packed_;
  std::vector<char> buffer_ = std::vector<char>(codec_buffer_size);
  typename Format::encoder encoder_;
};

template <class Format>
class streaming_codec final : public codec {
 public:
  [[nodiscard]] std::string_view name() const override { return Format::name; }
  [[nodiscard]] std::vector<std::string_view> endings() const override { return Format::endings(); }
  [[nodiscard]] bool recognises(std::string_view head) const override { return Format::recognises(head); }
  [[nodiscard]] std::unique_ptr<byte_stream> decoder(std::unique_ptr<byte_stream> packed) const override {
    return std::make_unique<decoding_stream<Format>>(std::move(packed));
  }
  [[nodiscard]] std::unique_ptr<byte_sink> encoder(std::unique_ptr<byte_sink> packed) const override {
    return std::make_unique<encoding_sink<Format>>(std::move(packed));
  }
};

template <class Format>
std::shared_ptr<const codec> make_codec() {
  return std::make_shared<const streaming_codec<Format>>();
}

}  // namespace firn::detail
