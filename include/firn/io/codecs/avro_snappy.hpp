#pragma once

#include <snappy.h>
#include <zlib.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <firn/io/bytes.hpp>
#include <firn/io/codecs/streaming.hpp>

namespace firn {
namespace detail {

/// One Snappy block and the CRC-32 of what it holds. Snappy cannot work in steps, so both ways take all input first.
struct avro_snappy_format : format_defaults {
  static constexpr std::string_view name = "AVRO_SNAPPY";
  static constexpr std::size_t checksum_size = 4;
  static std::vector<std::string_view> endings() { return {}; }

  static std::string checksum_of(std::string_view bytes) {
    const auto sum = crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    return {static_cast<char>(sum >> 24U), static_cast<char>(sum >> 16U), static_cast<char>(sum >> 8U),
            static_cast<char>(sum)};
  }

  static std::string pack(std::string_view plain) {
    std::string packed;
    snappy::Compress(plain.data(), plain.size(), &packed);
    return packed + checksum_of(plain);
  }

  static std::string unpack(std::string_view packed) {
    if (packed.size() <= checksum_size) throw_undecodable(name, "a block is cut off");
    const std::size_t size = packed.size() - checksum_size;
    std::string plain;
    // Checked first, as `Uncompress` allocates whatever size the block states.
    if (!snappy::IsValidCompressedBuffer(packed.data(), size) || !snappy::Uncompress(packed.data(), size, &plain)) {
      throw_undecodable(name, "a block is not valid");
    }
    if (checksum_of(plain) != packed.substr(size)) throw_undecodable(name, "its checksum is wrong");
    return plain;
  }

  template <std::string (*Convert)(std::string_view)>
  class at_once {
   public:
    bool step(codec_window& window) {
      input_ += window.in;
      window.in = {};
      if (!window.last) return false;
      if (!output_) output_ = Convert(input_);
      const std::size_t count = output_->copy(window.out.data(), window.out.size(), given_);
      window.out = window.out.subspan(count);
      given_ += count;
      return given_ == output_->size();
    }

   private:
    std::string input_;
    std::optional<std::string> output_;
    std::size_t given_ = 0;
  };

  using decoder = at_once<unpack>;
  using encoder = at_once<pack>;
};

}  // namespace detail

namespace codecs {

/// `AVRO_SNAPPY`: Snappy as the blocks of an Avro file have it. It is not a format for whole files.
inline std::shared_ptr<const codec> avro_snappy() { return detail::make_codec<detail::avro_snappy_format>(); }

}  // namespace codecs
}  // namespace firn
