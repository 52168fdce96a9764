#pragma once

#include <isa-l/igzip_lib.h>

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include <firn/io/bytes.hpp>
#include <firn/io/codecs/streaming.hpp>

namespace firn {
namespace detail {

/// Through ISA-L, which inflates two to three times as fast as zlib.
struct gzip_format : format_defaults {
  static constexpr std::string_view name = "GZIP";
  static constexpr bool zero_padded = true;
  static std::vector<std::string_view> endings() { return {".gz", ".gzip"}; }
  static bool recognises(std::string_view head) { return head.starts_with("\x1F\x8B\x08"); }

  class decoder {
   public:
    decoder() {
      isal_inflate_init(&state_);
      isal_gzip_header_init(&header_);
      state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    }

    bool step(codec_window& window) {
      // `isal_inflate` can read the header too, but forgets its flags when it spans two inputs.
      if (in_header_) {
        const int status = window.run(state_, [&] { return isal_read_gzip_header(&state_, &header_); });
        if (status == ISAL_END_INPUT) return false;
        if (status != ISAL_DECOMP_OK) throw_undecodable(name, "a member has no valid header");
        in_header_ = false;
      }
      const int status = window.run(state_, [&] { return isal_inflate(&state_); });
      if (status == ISAL_INCORRECT_CHECKSUM) throw_undecodable(name, "its checksum is wrong");
      if (status != ISAL_DECOMP_OK) throw_undecodable(name, "a block is not valid");
      return state_.block_state == ISAL_BLOCK_FINISH;
    }

   private:
    inflate_state state_{};
    isal_gzip_header header_{};
    bool in_header_ = true;
  };

  class encoder : interface {
   public:
    encoder() {
      isal_deflate_init(&stream_);
      stream_.gzip_flag = IGZIP_GZIP;
      stream_.level = 2;
      stream_.level_buf = scratch_.data();
      stream_.level_buf_size = ISAL_DEF_LVL2_DEFAULT;
    }

    bool step(codec_window& window) {
      stream_.end_of_stream = window.last ? 1 : 0;
      require_memory(window.run(stream_, [&] { return isal_deflate(&stream_); }) == COMP_OK);
      return stream_.internal_state.state == ZSTATE_END;
    }

   private:
    isal_zstream stream_{};
    std::vector<std::uint8_t> scratch_ = std::vector<std::uint8_t>(ISAL_DEF_LVL2_DEFAULT);
  };
};

}  // namespace detail

namespace codecs {

/// `GZIP`: `.gz`, of one member or several.
inline std::shared_ptr<const codec> gzip() { return detail::make_codec<detail::gzip_format>(); }

}  // namespace codecs
}  // namespace firn
