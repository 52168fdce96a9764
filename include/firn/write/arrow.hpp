#pragma once

#include <firn/io/arrow_with_qt.hpp>

#include <arrow/ipc/writer.h>

#include <cstdint>
#include <memory>
#include <utility>

#include <firn/write/arrow_sink.hpp>

namespace firn {

/// A sink for Arrow's IPC formats, with `notes()` on what they could not hold. Needs the target firn::arrow.
class arrow_writer final : public detail::arrow_sink {
 public:
  enum class layout : std::uint8_t {
    stream,  ///< For a pipe: `.arrows`.
    file,    ///< With an index at the end: `.arrow`, also known as Feather.
  };

  explicit arrow_writer(std::unique_ptr<byte_sink> target, const options& opts = {}, layout wanted = layout::stream)
      : arrow_sink(std::move(target), opts, "Arrow"), layout_(wanted) {}

 private:
  arrow::Status open(const std::shared_ptr<arrow::Schema>& columns,
                     const std::shared_ptr<arrow::io::OutputStream>& output) override {
    auto made = layout_ == layout::file ? arrow::ipc::MakeFileWriter(output, columns)
                                        : arrow::ipc::MakeStreamWriter(output, columns);
    return std::move(made).Value(&writer_);
  }
  arrow::Status encode(const std::shared_ptr<arrow::RecordBatch>& rows, std::uint64_t /*size*/) override {
    return writer_->WriteRecordBatch(*rows);
  }
  arrow::Status close() override { return writer_->Close(); }

  layout layout_;
  std::shared_ptr<arrow::ipc::RecordBatchWriter> writer_;
};

}  // namespace firn
