#pragma once

#include <zlib.h>

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include <firn/io/bytes.hpp>
#include <firn/io/codecs/streaming.hpp>

namespace firn {
namespace detail {

/// `WindowBits` is negative for a stream with neither header nor checksum. ISA-L is not used here, as it reads past the
/// end of such streams.
template <int WindowBits>
struct zlib_format : format_defaults {
  static constexpr std::string_view name = WindowBits > 0 ? "DEFLATE" : "RAW_DEFLATE";
  /// Some Avro writers make a raw stream by cutting down a zlib one, and leave bytes of its checksum.
  static constexpr std::size_t spare_bytes = WindowBits > 0 ? 0 : 4;
  static std::vector<std::string_view> endings() {
    if (WindowBits > 0) return {".deflate", ".zz"};
    return {".raw_deflate"};
  }
  /// The header of the default level. Those of the others could begin a text, with `^`, Ctrl-A or an Arabic letter.
  static bool recognises(std::string_view head) { return WindowBits > 0 && head.starts_with("x\x9C"); }

  class decoder : interface {
   public:
    decoder() { require_memory(inflateInit2(&stream_, WindowBits) == Z_OK); }
    ~decoder() override { inflateEnd(&stream_); }

    bool step(codec_window& window) {
      const int status = window.run(stream_, [&] { return inflate(&stream_, Z_NO_FLUSH); });
      require_memory(status != Z_MEM_ERROR);
      if (status == Z_OK || status == Z_BUF_ERROR || status == Z_STREAM_END) return status == Z_STREAM_END;
      throw_undecodable(name, stream_.msg != nullptr ? stream_.msg : zError(status));
    }

   private:
    z_stream stream_{};
  };

  class encoder : interface {
   public:
    encoder() {
      constexpr int default_memory_level = 8;
      require_memory(deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, WindowBits, default_memory_level,
                                  Z_DEFAULT_STRATEGY) == Z_OK);
    }
    ~encoder() override { deflateEnd(&stream_); }

    bool step(codec_window& window) {
      const int flush = window.last ? Z_FINISH : Z_NO_FLUSH;
      return window.run(stream_, [&] { return deflate(&stream_, flush); }) == Z_STREAM_END;
    }

   private:
    z_stream stream_{};
  };
};

}  // namespace detail

namespace codecs {

/// `DEFLATE`: zlib's format (RFC 1950), `.deflate`.
inline std::shared_ptr<const codec> deflate() { return detail::make_codec<detail::zlib_format<MAX_WBITS>>(); }
/// `RAW_DEFLATE`: RFC 1951, `.raw_deflate`. It has no signature and no checksum.
inline std::shared_ptr<const codec> raw_deflate() { return detail::make_codec<detail::zlib_format<-MAX_WBITS>>(); }

}  // namespace codecs
}  // namespace firn
