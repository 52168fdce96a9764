#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include <firn/firn.hpp>
#include <firn/frame/frame.hpp>
#include <firn/frame/plan.hpp>

// Frames over files that stay where they are.
namespace firn {
namespace detail {

/// A sink that feeds a query.
struct query_feed {
  const schema& expected;
  batch_taker take;
  bool wanted = true;

  void begin(const schema& found) const {
    const auto same = [](const field& a, const field& b) { return a.name == b.name && a.type == b.type; };
    if (std::equal(found.begin(), found.end(), expected.begin(), expected.end(), same)) return;
    throw_data("the files' columns have changed since the frame was made", "make it again");
  }
  void write(const batch& rows) { wanted = wanted && take(rows); }
  [[nodiscard]] bool full() const { return !wanted; }
  void commit() const {}
  void abort() const {}
};

class files_plan final : public plan {
 public:
  using file_reader = std::function<void(const terms& reads, const batch_taker&, const context&)>;

  files_plan(schema shape, file_reader read) : plan({}), shape_(std::move(shape)), read_(std::move(read)) {
    set_columns(scope::of(shape_));
  }

  std::string sql(sql_steps& /*steps*/) const override {
    throw_usage("a frame over files has no SQL", "load them into a table first");
  }

 private:
  row_stream start(const row_request& request, query_run& run) const override {
    return answered(request, run, is_column, [&](const terms& reads) -> row_stream {
      run.note(fmt::format("read files ({})", listed(reads)));
      return {1, [this, reads, &run](std::size_t /*part*/, const batch_taker& take) {
                bool wanted = true;
                const auto feed = [&](const batch& rows) {
                  return wanted = in_chunks(evaluate(reads, {rows}), run, take);
                };
                read_(reads, feed, run.ctx);
                return wanted;
              }};
    });
  }

  schema shape_;
  file_reader read_;
};

}  // namespace detail

/// Lists the files and infers their schema now, and reads them again for each action. Later files do not show.
template <class Pipeline = decltype(pipeline{})>
[[nodiscard]] frame frame_of_files(const source& from, const options& opts = {}, const context& ctx = {},
                                   const Pipeline& policies = Pipeline()) {
  const source files = list_files(from, opts, ctx);
  const schema found = policies.infer(files, opts, ctx).schema();
  const auto read = [=](const detail::terms& /*reads*/, const detail::batch_taker& take, const context& lent) {
    policies.convert(files, detail::query_feed{found, take}, opts, lent);
  };
  return frame(std::make_shared<detail::files_plan>(found, read)).with_context(ctx);
}

}  // namespace firn
