#pragma once

#include <brotli/decode.h>
#include <brotli/encode.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include <firn/io/bytes.hpp>
#include <firn/io/codecs/streaming.hpp>

namespace firn {
namespace detail {

struct brotli_format : format_defaults {
  static constexpr std::string_view name = "BROTLI";
  static std::vector<std::string_view> endings() { return {".br", ".brotli"}; }

  /// What `codec_window::run` needs of a stream.
  struct cursors {
    const std::uint8_t* next_in = nullptr;
    std::size_t avail_in = 0;
    std::uint8_t* next_out = nullptr;
    std::size_t avail_out = 0;
  };

  class decoder {
   public:
    decoder() { require_memory(state_ != nullptr); }

    bool step(codec_window& window) {
      cursors at;
      const BrotliDecoderResult status = window.run(at, [&] {
        return BrotliDecoderDecompressStream(state_.get(), &at.avail_in, &at.next_in, &at.avail_out, &at.next_out,
                                             nullptr);
      });
      if (status == BROTLI_DECODER_RESULT_ERROR) throw_undecodable(name, "a block is not valid");
      return status == BROTLI_DECODER_RESULT_SUCCESS;
    }

   private:
    std::unique_ptr<BrotliDecoderState, decltype(&BrotliDecoderDestroyInstance)> state_{
        BrotliDecoderCreateInstance(nullptr, nullptr, nullptr), &BrotliDecoderDestroyInstance};
  };

  class encoder {
   public:
    encoder() {
      require_memory(state_ != nullptr);
      BrotliEncoderSetParameter(state_.get(), BROTLI_PARAM_QUALITY, 5);  // The default, 11, is for small assets.
    }

    bool step(codec_window& window) {
      const BrotliEncoderOperation mode = window.last ? BROTLI_OPERATION_FINISH : BROTLI_OPERATION_PROCESS;
      cursors at;
      const auto status = window.run(at, [&] {
        return BrotliEncoderCompressStream(state_.get(), mode, &at.avail_in, &at.next_in, &at.avail_out, &at.next_out,
                                           nullptr);
      });
      require_memory(status == BROTLI_TRUE);
      return BrotliEncoderIsFinished(state_.get()) == BROTLI_TRUE;
    }

   private:
    std::unique_ptr<BrotliEncoderState, decltype(&BrotliEncoderDestroyInstance)> state_{
        BrotliEncoderCreateInstance(nullptr, nullptr, nullptr), &BrotliEncoderDestroyInstance};
  };
};

}  // namespace detail

namespace codecs {

/// `BROTLI`: `.br`. It has no signature and no checksum.
inline std::shared_ptr<const codec> brotli() { return detail::make_codec<detail::brotli_format>(); }

}  // namespace codecs
}  // namespace firn
