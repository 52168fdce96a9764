#pragma once

#include <bzlib.h>

#include <memory>
#include <string_view>
#include <vector>

#include <firn/io/bytes.hpp>
#include <firn/io/codecs/streaming.hpp>

namespace firn {
namespace detail {

struct bzip2_format : format_defaults {
  static constexpr std::string_view name = "BZ2";
  static std::vector<std::string_view> endings() { return {".bz2"}; }
  /// `BZh` could begin a text, so the mark of a block or of the end must follow the level's digit.
  static bool recognises(std::string_view head) {
    if (head.size() < 10 || !head.starts_with("BZh")) return false;
    return head.substr(4, 6) == "1AY&SY" || head.substr(4, 6) == "\x17\x72\x45\x38\x50\x90";
  }

  class decoder : interface {
   public:
    decoder() { require_memory(BZ2_bzDecompressInit(&stream_, 0, 0) == BZ_OK); }
    ~decoder() override { BZ2_bzDecompressEnd(&stream_); }

    bool step(codec_window& window) {
      const int status = window.run<char>(stream_, [&] { return BZ2_bzDecompress(&stream_); });
      require_memory(status != BZ_MEM_ERROR);
      if (status == BZ_DATA_ERROR_MAGIC) throw_undecodable(name, "a stream has no valid header");
      if (status < 0) throw_undecodable(name, "a block or its checksum is wrong");
      return status == BZ_STREAM_END;
    }

   private:
    bz_stream stream_{};
  };

  class encoder : interface {
   public:
    encoder() { require_memory(BZ2_bzCompressInit(&stream_, 9, 0, 0) == BZ_OK); }
    ~encoder() override { BZ2_bzCompressEnd(&stream_); }

    bool step(codec_window& window) {
      const int action = window.last ? BZ_FINISH : BZ_RUN;
      return window.run<char>(stream_, [&] { return BZ2_bzCompress(&stream_, action); }) == BZ_STREAM_END;
    }

   private:
    bz_stream stream_{};
  };
};

}  // namespace detail

namespace codecs {

/// `BZ2`: `.bz2`.
inline std::shared_ptr<const codec> bzip2() { return detail::make_codec<detail::bzip2_format>(); }

}  // namespace codecs
}  // namespace firn
