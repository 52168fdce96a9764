#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <firn/column/typed_values.hpp>
#include <firn/core/context.hpp>
#include <firn/core/options.hpp>
#include <firn/io/bytes.hpp>
#include <firn/io/source.hpp>
#include <firn/read/avro/cursor.hpp>

namespace firn::detail {

inline constexpr std::string_view avro_signature = "Obj\x01";

struct avro_block {
  std::uint64_t rows;
  std::uint64_t offset;  ///< Of its records.
  std::uint64_t size;    ///< Of its records, as stored.
  std::uint64_t end;
};

/// The header and the blocks of an object container file. Each length is checked against the file before it is used.
class avro_container {
 public:
  avro_container(std::shared_ptr<byte_source> bytes, const options& opts)
      : bytes_(std::move(bytes)), size_(bytes_->size().value()), max_block_(max_block_size(opts)) {
    if (read_range(*bytes_, 0, avro_signature.size()) != avro_signature) {
      throw error({.cause = "the file does not begin as an Avro container file does",
                   .option = "TYPE",
                   .remedy = "set TYPE to its real format"});
    }
    read_header();
  }

  [[nodiscard]] const std::string& schema_json() const { return schema_json_; }
  [[nodiscard]] std::uint64_t first_block() const { return first_block_; }
  [[nodiscard]] std::uint64_t end() const { return size_; }

  [[nodiscard]] avro_block block_at(std::uint64_t offset) const {
    const auto [rows, size] =
        read_numbers(offset, [](avro_cursor& in) { return std::array{in.length(), in.length()}; });
    check_extent(offset, size);
    check_extent(offset + size, sync_size);
    return {rows, offset, size, offset + size + sync_size};
  }

  /// The block's records, decompressed.
  [[nodiscard]] std::string records(const avro_block& block, const context& ctx) const {
    std::string stored = read_range(*bytes_, block.offset, block.size + sync_size);
    if (stored.size() != block.size + sync_size || !stored.ends_with(sync_)) {
      throw_damaged_avro("a block does not end in the file's marker");
    }
    stored.resize(block.size);
    return codec_name_ == "null" ? std::move(stored) : decompressed(stored, block_codec(ctx));
  }

 private:
  static constexpr std::size_t sync_size = 16;

  /// Runs `read` on the one or two numbers at `offset`, and moves it past them.
  template <class Read>
  std::invoke_result_t<Read, avro_cursor&> read_numbers(std::uint64_t& offset, const Read& read) const {
    const std::string bytes = read_range(*bytes_, offset, 2 * avro_cursor::max_number_size);
    avro_cursor in(bytes);
    const auto result = read(in);
    offset += bytes.size() - in.left();
    return result;
  }

  void check_extent(std::uint64_t offset, std::uint64_t size) const {
    if (size > size_ - offset) throw_damaged_avro("the file ends within its header or a block");
    if (size > max_block_) throw_block_too_large(max_block_);
  }

  std::string read_fixed(std::uint64_t& offset, std::uint64_t size) const {
    check_extent(offset, size);
    return read_range(*bytes_, std::exchange(offset, offset + size), size);
  }
  std::string read_bytes(std::uint64_t& offset) const {
    return read_fixed(offset, read_numbers(offset, [](avro_cursor& in) { return in.length(); }));
  }

  void read_header() {
    std::uint64_t offset = avro_signature.size();
    while (std::uint64_t entries = read_numbers(offset, [](avro_cursor& in) { return in.item_count(); })) {
      for (; entries > 0; --entries) {
        const std::string key = read_bytes(offset);
        std::string content = read_bytes(offset);
        if (key == "avro.schema" || key == "avro.codec")
          (key == "avro.codec" ? codec_name_ : schema_json_).swap(content);
      }
    }
    sync_ = read_fixed(offset, sync_size);
    first_block_ = offset;
  }

  [[nodiscard]] const codec& block_codec(const context& ctx) const {
    using names = std::pair<std::string_view, std::string_view>;
    for (const auto& [in_file, in_firn] : {names{"deflate", "RAW_DEFLATE"}, names{"snappy", "AVRO_SNAPPY"},
                                           names{"zstandard", "ZSTD"}, names{"bzip2", "BZ2"}, names{"xz", "XZ"}}) {
      if (in_file != codec_name_) continue;
      for (const auto& lent : ctx.codecs) {
        if (lent->name() == in_firn) return *lent;
      }
      throw error(
          {.cause = fmt::format("its blocks are compressed with {}, and there is no codec for that", in_file),
           .remedy = "use a build with firn::codecs (in C++, add those of <firn/io/codecs.hpp> to the context)"});
    }
    throw error({.cause = fmt::format("its blocks have the unknown codec \"{}\"", shortened(codec_name_)),
                 .remedy = "have it written with deflate, snappy, zstandard, bzip2 or xz"});
  }

  [[nodiscard]] std::string decompressed(std::string_view stored, const codec& format) const {
    const auto stream = format.decoder(std::make_unique<source_stream>(std::make_shared<memory_source>(stored)));
    std::string plain;
    std::size_t size = 0;
    for (std::size_t count = 1; count != 0; size += count) {
      if (size > max_block_) throw_block_too_large(max_block_);
      if (size == plain.size()) plain.resize(std::min<std::uint64_t>(2 * (size + stored.size() + 256), max_block_ + 1));
      count = stream->read({plain.data() + size, plain.size() - size});
    }
    plain.resize(size);
    return plain;
  }

  std::shared_ptr<byte_source> bytes_;
  std::uint64_t size_;
  std::uint64_t max_block_;
  std::string schema_json_;
  std::string codec_name_ = "null";
  std::string sync_;
  std::uint64_t first_block_ = 0;
};

}  // namespace firn::detail
