#pragma once

#include <lzma.h>

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include <firn/core/error.hpp>
#include <firn/io/bytes.hpp>
#include <firn/io/codecs/streaming.hpp>

namespace firn {
namespace detail {

struct xz_format : format_defaults {
  static constexpr std::string_view name = "XZ";
  static constexpr bool zero_padded = true;
  static std::vector<std::string_view> endings() { return {".xz"}; }
  static bool recognises(std::string_view head) { return head.starts_with(std::string_view("\3757zXZ\0", 6)); }

  class coder : interface {
   public:
    ~coder() override { lzma_end(&stream_); }

    bool step(codec_window& window) {
      const lzma_action action = window.last ? LZMA_FINISH : LZMA_RUN;
      const lzma_ret status = window.run(stream_, [&] { return lzma_code(&stream_, action); });
      if (status == LZMA_OK || status == LZMA_BUF_ERROR || status == LZMA_STREAM_END) return status == LZMA_STREAM_END;
      require_memory(status != LZMA_MEM_ERROR);
      if (status == LZMA_MEMLIMIT_ERROR) {
        throw error({.fault = fault::limit,
                     .cause = "the XZ data asks for a dictionary of over 256 MB",
                     .remedy = "decompress the file first"});
      }
      throw_undecodable(
          name, status == LZMA_FORMAT_ERROR ? "a stream has no valid header" : "a block or its checksum is wrong");
    }

   protected:
    lzma_stream* stream() { return &stream_; }

   private:
    lzma_stream stream_{};
  };

  struct decoder : coder {
    static constexpr std::uint64_t max_memory = std::uint64_t{257} << 20U;  // `xz -9` needs 65 MB.
    decoder() { require_memory(lzma_stream_decoder(stream(), max_memory, 0) == LZMA_OK); }
  };

  struct encoder : coder {
    encoder() { require_memory(lzma_easy_encoder(stream(), 3, LZMA_CHECK_CRC64) == LZMA_OK); }
  };
};

}  // namespace detail

namespace codecs {

/// `XZ`: `.xz`.
inline std::shared_ptr<const codec> xz() { return detail::make_codec<detail::xz_format>(); }

}  // namespace codecs
}  // namespace firn
