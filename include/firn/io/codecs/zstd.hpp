#pragma once

#include <zstd.h>

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include <firn/io/bytes.hpp>
#include <firn/io/codecs/streaming.hpp>

namespace firn {
namespace detail {

struct zstd_format : format_defaults {
  static constexpr std::string_view name = "ZSTD";
  static std::vector<std::string_view> endings() { return {".zst", ".zstd"}; }
  /// A frame, or the skippable frame with which pzstd begins.
  static bool recognises(std::string_view head) {
    return head.starts_with("\x28\xB5\x2F\xFD") || head.starts_with("\x50\x2A\x4D\x18");
  }

  template <class Call>
  static std::size_t run(codec_window& window, const Call& call) {
    ZSTD_inBuffer in{window.in.data(), window.in.size(), 0};
    ZSTD_outBuffer out{window.out.data(), window.out.size(), 0};
    const std::size_t status = call(&out, &in);
    window.leave(in.size - in.pos, out.size - out.pos);
    return status;
  }

  /// The library refuses a frame that asks for a window of over 128 MB.
  class decoder {
   public:
    decoder() { require_memory(state_ != nullptr); }

    bool step(codec_window& window) {
      const std::size_t status =
          run(window, [&](auto* out, auto* in) { return ZSTD_decompressStream(state_.get(), out, in); });
      if (ZSTD_isError(status) != 0) throw_undecodable(name, ZSTD_getErrorName(status));
      return status == 0;
    }

   private:
    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> state_{ZSTD_createDCtx(), &ZSTD_freeDCtx};
  };

  class encoder {
   public:
    encoder() {
      require_memory(state_ != nullptr);
      ZSTD_CCtx_setParameter(state_.get(), ZSTD_c_checksumFlag, 1);
    }

    bool step(codec_window& window) {
      const ZSTD_EndDirective mode = window.last ? ZSTD_e_end : ZSTD_e_continue;
      const std::size_t status =
          run(window, [&](auto* out, auto* in) { return ZSTD_compressStream2(state_.get(), out, in, mode); });
      require_memory(ZSTD_isError(status) == 0);
      return window.last && status == 0;
    }

   private:
    std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> state_{ZSTD_createCCtx(), &ZSTD_freeCCtx};
  };
};

}  // namespace detail

namespace codecs {

/// `ZSTD`: `.zst`.
inline std::shared_ptr<const codec> zstd() { return detail::make_codec<detail::zstd_format>(); }

}  // namespace codecs
}  // namespace firn
