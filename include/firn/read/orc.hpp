#pragma once

#include <firn/io/arrow_with_qt.hpp>

#include <arrow/adapters/orc/adapter.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include <firn/read/arrow_reader.hpp>
#include <firn/read/signatures.hpp>

namespace firn {
namespace detail {

class orc_reader final : public arrow_reader {
 public:
  orc_reader(const opened_file& file, const options& opts) : arrow_reader(file, "ORC") {
    auto first = take_file();
    set_columns(columns_of(*errors()->run([&] { return first->ReadSchema(); }), opts), opts);
    for (std::int64_t i = 0; i < first->NumberOfStripes(); ++i) {
      if (const auto stripe = first->GetStripeInformation(i); stripe.num_rows != 0) stripes_.push_back(stripe);
    }
    idle_.push_back(std::move(first));
  }

  [[nodiscard]] std::size_t parts() const override { return stripes_.size(); }

  bool keep_columns(std::span<const std::size_t> indexes) override {
    for (const std::size_t index : indexes) kept_.push_back(static_cast<int>(index));
    importer().keep_columns(indexes);
    return true;
  }

  void read(std::size_t part, const std::function<void(batch)>& deliver) override {
    const auto& stripe = stripes_.at(part);
    auto file = take_file();
    errors()->run([&] { return file->Seek(stripe.first_row_id); });
    const auto batches =
        errors()->run([&] { return file->NextStripeReader(batch_rows(stripe.num_rows, stripe.length), kept_); });
    std::int64_t done = 0;
    while (batches) {
      const auto next = next_from(*batches);
      if (!next) break;
      const auto rows_before =
          static_cast<std::uint64_t>(stripe.first_row_id + std::exchange(done, done + next->num_rows()));
      deliver(importer().import(exported(*next), rows_before));
    }
    check_row_count(done, stripe.num_rows);
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(file));
  }

 private:
  using orc_file = arrow::adapters::orc::ORCFileReader;

  /// Each has a position, so threads cannot share one.
  std::unique_ptr<orc_file> take_file() {
    if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
      auto file = std::move(idle_.back());
      idle_.pop_back();
      return file;
    }
    return errors()->run([&] { return orc_file::Open(input(), arrow::default_memory_pool()); });
  }

  std::vector<arrow::adapters::orc::StripeInformation> stripes_;
  std::vector<int> kept_;  // Empty for all.
  std::mutex mutex_;
  std::vector<std::unique_ptr<orc_file>> idle_;
};

}  // namespace detail

/// Reads ORC files, a stripe on each thread. Needs the target firn::arrow.
struct orc : orc_signature {
  [[nodiscard]] static std::unique_ptr<batch_reader> open(const opened_file& file, const options& opts,
                                                          const context& /*ctx*/) {
    return std::make_unique<detail::orc_reader>(file, opts);
  }
};

}  // namespace firn
