#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include <firn/read/reader.hpp>

namespace firn::detail {

/// All that a reader gave, to be read again.
class held_batches {
 public:
  explicit held_batches(batch_reader& from) : columns_(from.schema()) {
    for (std::size_t part = 0; part < from.parts(); ++part) {
      from.read(part, [&](batch rows) { batches_.push_back(std::move(rows)); });
    }
  }

  [[nodiscard]] bool empty() const { return batches_.empty(); }
  [[nodiscard]] std::size_t bytes() const {
    std::size_t total = 0;
    for (const batch& rows : batches_) {
      for (const column& own : rows.columns) total += own.buffers().values.size() + own.buffers().offsets.size();
    }
    return total;
  }

  /// It borrows the batches.
  [[nodiscard]] std::unique_ptr<batch_reader> reader() const { return std::make_unique<replay>(*this); }

 private:
  class replay final : public batch_reader {
   public:
    explicit replay(const held_batches& held) : held_(&held) {}

    [[nodiscard]] const firn::schema& schema() const override { return held_->columns_; }
    void read(std::size_t /*part*/, const std::function<void(batch)>& deliver) override {
      for (const batch& rows : held_->batches_) deliver(rows);
    }

   private:
    const held_batches* held_;
  };

  schema columns_;
  std::vector<batch> batches_;
};

}  // namespace firn::detail
