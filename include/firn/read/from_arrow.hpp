#pragma once

#include <fmt/format.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include <firn/column/arrow_c/abi.hpp>
#include <firn/column/arrow_c/import.hpp>
#include <firn/io/source.hpp>
#include <firn/read/reader.hpp>

namespace firn {
namespace detail {

/// A stream that was taken from its producer. Its schema can be read often, and its rows once.
class taken_arrow_stream {
 public:
  explicit taken_arrow_stream(ArrowArrayStream* stream) : stream_(stream) {
    check(stream_->get_schema(stream_.get(), schema_.get()));
  }

  [[nodiscard]] const ArrowSchema& schema() const { return *schema_; }

  void read(arrow_importer& importer, const std::function<void(batch)>& deliver) {
    if (used_.exchange(true)) throw_usage("an Arrow stream can be read only once", "make a new one for each call");
    for (std::uint64_t rows_before = 0;;) {
      arrow_handle<ArrowArray> next;
      check(stream_->get_next(stream_.get(), next.get()));
      if (next->release == nullptr) return;
      batch rows = importer.import(std::move(next), rows_before);
      rows_before += rows.rows;
      if (rows.rows != 0) deliver(std::move(rows));
    }
  }

 private:
  void check(int code) {
    if (code == 0) return;
    const char* message = stream_->get_last_error(stream_.get());
    throw error({.fault = fault::system,
                 .cause = fmt::format("the Arrow stream failed: {}",
                                      message != nullptr ? message : std::generic_category().message(code))});
  }

  arrow_handle<ArrowArrayStream> stream_;
  arrow_handle<ArrowSchema> schema_;
  std::atomic<bool> used_ = false;
};

class arrow_stream_reader final : public batch_reader {
 public:
  arrow_stream_reader(std::shared_ptr<taken_arrow_stream> stream, const options& opts)
      : stream_(std::move(stream)), importer_(read_arrow_columns(stream_->schema(), opts), opts) {}

  [[nodiscard]] const firn::schema& schema() const override { return importer_.schema(); }
  [[nodiscard]] std::vector<diagnostic> notes() const override { return importer_.notes(); }
  void read(std::size_t /*part*/, const std::function<void(batch)>& deliver) override {
    stream_->read(importer_, deliver);
  }

 private:
  std::shared_ptr<taken_arrow_stream> stream_;
  arrow_importer importer_;
};

}  // namespace detail

/// Takes over a stream of record batches, which any call that takes a source can then read, once. Buffers whose layout
/// agrees with firn's are borrowed, not copied. Needs no Arrow library.
inline input from_arrow(ArrowArrayStream* stream, std::string name = "<arrow>") {
  if (stream == nullptr || stream->release == nullptr) detail::throw_usage("the Arrow stream was released already");
  return detail::typed_input(std::move(name),
                             [taken = std::make_shared<detail::taken_arrow_stream>(stream)](const options& opts) {
                               return std::make_unique<detail::arrow_stream_reader>(taken, opts);
                             });
}

}  // namespace firn
