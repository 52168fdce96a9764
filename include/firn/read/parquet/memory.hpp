#pragma once

#include <arrow/array.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>

#include <firn/column/typed_values.hpp>
#include <firn/io/arrow_files.hpp>

// A Parquet file's size says little about the memory that its rows take.
namespace firn::detail {

/// Refuses any one allocation over a limit, as Parquet allocates whatever size a page's header states.
class checked_pool final : public arrow::ProxyMemoryPool {
 public:
  /// With no `errors`, a refusal is not the file's fault, and only `has_refused` tells of it.
  checked_pool(std::uint64_t limit, std::shared_ptr<arrow_errors> errors)
      : ProxyMemoryPool(arrow::default_memory_pool()), limit_(limit), errors_(std::move(errors)) {}

  using ProxyMemoryPool::Allocate;
  using ProxyMemoryPool::Reallocate;

  arrow::Status Allocate(std::int64_t size, std::int64_t alignment, std::uint8_t** out) override {
    return allows(size) ? ProxyMemoryPool::Allocate(size, alignment, out) : refusal();
  }
  arrow::Status Reallocate(std::int64_t old_size, std::int64_t size, std::int64_t alignment,
                           std::uint8_t** bytes) override {
    return allows(size) ? ProxyMemoryPool::Reallocate(old_size, size, alignment, bytes) : refusal();
  }

  [[nodiscard]] bool has_refused() const { return refused_; }

 private:
  [[nodiscard]] bool allows(std::int64_t size) const { return static_cast<std::uint64_t>(size) <= limit_; }
  arrow::Status refusal() {
    if (errors_) return errors_->guard([&] { throw_block_too_large(limit_); });
    refused_ = true;
    return arrow::Status::OutOfMemory("the batch is too large");
  }

  std::uint64_t limit_;
  std::shared_ptr<arrow_errors> errors_;
  std::atomic<bool> refused_ = false;
};

/// Where the rows from `first` on must be cut so that the texts of their dictionary columns take about `size` bytes.
/// Arrow leaves such columns packed, and firn does not.
inline std::int64_t end_within(const arrow::RecordBatch& rows, std::int64_t first, std::uint64_t size) {
  std::int64_t end = rows.num_rows();
  for (int i = 0; i < rows.num_columns(); ++i) {
    if (rows.column_data(i)->type->id() != arrow::Type::DICTIONARY) continue;
    const arrow::DictionaryArray packed(rows.column_data(i));
    const auto texts = std::dynamic_pointer_cast<arrow::BinaryArray>(packed.dictionary());
    if (!texts || static_cast<std::uint64_t>(texts->total_values_length() * (end - first)) <= size) continue;
    std::uint64_t taken = 0;
    for (std::int64_t row = first; row < end; ++row) {
      const std::int64_t index = packed.IsNull(row) ? -1 : packed.GetValueIndex(row);
      if (index >= 0 && index < texts->length()) taken += static_cast<std::uint64_t>(texts->value_length(index));
      if (taken > size) end = row + 1;
    }
  }
  return end;
}

}  // namespace firn::detail
