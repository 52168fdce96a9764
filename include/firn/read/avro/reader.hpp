#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include <firn/read/avro/columns.hpp>
#include <firn/read/avro/container.hpp>
#include <firn/read/avro/decoder.hpp>
#include <firn/read/avro/schema.hpp>
#include <firn/read/reader.hpp>

namespace firn::detail {

class avro_reader final : public batch_reader {
 public:
  avro_reader(const opened_file& file, const options& opts, const context& ctx)
      : opts_(&opts), ctx_(&ctx), file_(file.bytes, opts), types_(file_.schema_json()), columns_(types_.root(), opts) {}

  [[nodiscard]] const firn::schema& schema() const override { return columns_.schema; }
  [[nodiscard]] std::vector<diagnostic> notes() const override { return columns_.notes; }
  [[nodiscard]] std::size_t parts() const override { return starts().size(); }

  void read(std::size_t part, const std::function<void(batch)>& deliver) override {
    auto [offset, row] = starts().at(part);
    const std::uint64_t end = part + 1 < starts().size() ? starts()[part + 1].offset : file_.end();
    avro_decoder decoder(columns_, *opts_);
    while (offset < end) {
      const avro_block block = file_.block_at(offset);
      const std::string records = file_.records(block, *ctx_);
      decoder.start_block(records);
      for (std::uint64_t i = 0; i < block.rows; ++i) {
        decoder.read_row(++row);
        if (decoder.is_full()) deliver(decoder.take());
      }
      decoder.end_block();
      offset = block.end;
    }
    if (decoder.rows() != 0) deliver(decoder.take());
  }

 private:
  struct part_start {
    std::uint64_t offset;
    std::uint64_t rows_before;
  };

  /// Found on first use, as inference needs only the header.
  const std::vector<part_start>& starts() const {
    const std::scoped_lock lock(mutex_);
    if (starts_.empty()) starts_ = find_starts();
    return starts_;
  }

  [[nodiscard]] std::vector<part_start> find_starts() const {
    const std::uint64_t part_size = ctx_->block_size != 0 ? ctx_->block_size : std::uint64_t{1} << 20U;
    part_start at{file_.first_block(), 0};
    std::vector found{at};
    while (at.offset < file_.end()) {
      if (at.offset - found.back().offset >= part_size) found.push_back(at);
      const avro_block block = file_.block_at(at.offset);
      at = {block.end, at.rows_before + block.rows};
    }
    return found;
  }

  const options* opts_;
  const context* ctx_;
  avro_container file_;
  avro_schema types_;
  avro_columns columns_;
  mutable std::mutex mutex_;
  mutable std::vector<part_start> starts_;
};

}  // namespace firn::detail
