#pragma once

#include <utility>

#include <firn/column/sink.hpp>

namespace cli {

/// Any sink, so that the engine is compiled for one type of sink only.
class row_sink {
 public:
  row_sink() = default;
  row_sink(const row_sink&) = delete;
  row_sink& operator=(const row_sink&) = delete;
  virtual ~row_sink() = default;

  virtual void begin(const firn::schema& columns) = 0;
  virtual void write(const firn::batch& rows) = 0;
  virtual void commit() = 0;
  virtual void abort() noexcept = 0;
  /// Whether it wants no more rows.
  [[nodiscard]] virtual bool full() const { return false; }
};

template <firn::sink Sink>
class row_sink_for final : public row_sink {
 public:
  template <class... Arguments>
  explicit row_sink_for(Arguments&&... arguments) : sink_(std::forward<Arguments>(arguments)...) {}

  void begin(const firn::schema& columns) override { sink_.begin(columns); }
  void write(const firn::batch& rows) override { sink_.write(rows); }
  void commit() override { sink_.commit(); }
  void abort() noexcept override { sink_.abort(); }

 private:
  Sink sink_;
};

}  // namespace cli
