#pragma once

#include <array>
#include <cerrno>
#include <cstddef>
#include <exception>
#include <memory>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include <firn/column/arrow_c/abi.hpp>
#include <firn/column/arrow_c/export.hpp>
#include <firn/core/options.hpp>
#include <firn/store/lookups.hpp>

namespace firn {
namespace detail {

/// What an exported `ArrowArrayStream` points to.
class snapshot_stream {
 public:
  snapshot_stream(snapshot rows, arrow_exporter exporter) : rows_(std::move(rows)), exporter_(std::move(exporter)) {}

  static ArrowArrayStream attach(std::unique_ptr<snapshot_stream> state) {
    return {
        .get_schema =
            [](ArrowArrayStream* from, ArrowSchema* out) {
              return of(from).guarded([&] { of(from).exporter_.schema().move_to(out); });
            },
        .get_next = [](ArrowArrayStream* from,
                       ArrowArray* out) { return of(from).guarded([&] { of(from).next().move_to(out); }); },
        .get_last_error = [](ArrowArrayStream* from) { return of(from).last_error_.c_str(); },
        .release =
            [](ArrowArrayStream* done) {
              delete &of(done);
              done->release = nullptr;
            },
        .private_data = state.release(),
    };
  }

 private:
  static snapshot_stream& of(ArrowArrayStream* stream) { return *static_cast<snapshot_stream*>(stream->private_data); }

  arrow_handle<ArrowArray> next() {
    if (done_ == segment_count(rows_)) return {};
    auto result = exporter_.array(open_segment(rows_, done_).read());
    ++done_;
    return result;
  }

  /// No exception may pass through a C interface.
  template <class Call>
  int guarded(const Call& call) noexcept {
    try {
      call();
      return 0;
    } catch (const std::bad_alloc&) {
      last_error_ = "out of memory";
      return ENOMEM;
    } catch (const std::exception& thrown) {
      last_error_ = thrown.what();
      return EIO;
    }
  }

  snapshot rows_;
  arrow_exporter exporter_;
  std::size_t done_ = 0;
  std::string last_error_;
};

/// Passes each segment's part of one column to `look`.
template <class Look>
void for_each_part(const snapshot& rows, std::size_t index, const Look& look) {
  for (std::size_t i = 0; i < segment_count(rows); ++i) look(open_segment(rows, i).read(std::array{index}).columns[0]);
}

}  // namespace detail

/// Fills `out` with a stream of the rows, which the caller or its consumer must release. The stream and each array keep
/// their data alive, and share it with the table where the layouts agree. Returns notes on what Arrow's types lose, and
/// throws if a value would change: see `TIMESTAMP_EXPORT`. Needs no Arrow library.
inline std::vector<diagnostic> to_arrow(const snapshot& rows, ArrowArrayStream* out, const options& opts = {}) {
  detail::arrow_exporter exporter(rows.schema(), opts);
  for (std::size_t i = 0; i < rows.schema().size(); ++i) {
    detail::arrow_column_export& one = exporter[i];
    for (std::size_t part = 0; one.needs_all_rows() && part < detail::segment_count(rows); ++part) {
      one.foresee(detail::open_segment(rows, part).read(std::array{i}).columns[0]);
    }
    if (!detail::has_clock(rows.schema()[i].type.kind) || opts.timestamp_export == timestamp_export::text) continue;
    if (one.undecided()) detail::for_each_part(rows, i, [&](const column& part) { one.foresee(part); });
    detail::for_each_part(rows, i, [&](const column& part) { one.array(part); });  // For its notes and errors.
  }
  std::vector<diagnostic> notes = exporter.notes();
  *out = detail::snapshot_stream::attach(std::make_unique<detail::snapshot_stream>(rows, std::move(exporter)));
  return notes;
}

}  // namespace firn
