#pragma once

#include <memory>
#include <utility>
#include <vector>

#include <firn/column/sink.hpp>
#include <firn/core/error.hpp>
#include <firn/io/bytes.hpp>

namespace firn {

/// A `sink` that is chosen at run time.
class any_sink : public detail::interface {
 public:
  virtual void begin(const schema& columns) = 0;
  virtual void write(const batch& rows) = 0;
  virtual void commit() = 0;
  virtual void abort() noexcept = 0;
  /// Whether it wants no more rows.
  [[nodiscard]] virtual bool full() const { return false; }
  /// Whether it writes values as text, so that a rule should print those of its type.
  [[nodiscard]] virtual bool is_text() const { return false; }
  /// What its format could not hold. Ask after `commit`.
  [[nodiscard]] virtual std::vector<diagnostic> notes() const { return {}; }
};

namespace detail {

template <sink Sink>
class erased_sink final : public any_sink {
 public:
  template <class... Arguments>
  explicit erased_sink(Arguments&&... arguments) : sink_(std::forward<Arguments>(arguments)...) {}

  void begin(const schema& columns) override { sink_.begin(columns); }
  void write(const batch& rows) override { sink_.write(rows); }
  void commit() override { sink_.commit(); }
  void abort() noexcept override { sink_.abort(); }
  [[nodiscard]] bool full() const override {
    if constexpr (requires { sink_.full(); }) return sink_.full();
    return false;
  }
  [[nodiscard]] bool is_text() const override {
    if constexpr (requires { sink_.is_text(); }) return sink_.is_text();
    return false;
  }
  [[nodiscard]] std::vector<diagnostic> notes() const override {
    if constexpr (requires { sink_.notes(); }) return sink_.notes();
    return {};
  }

 private:
  Sink sink_;
};

}  // namespace detail

/// A `Sink` made from these arguments.
template <sink Sink, class... Arguments>
std::unique_ptr<any_sink> make_sink(Arguments&&... arguments) {
  return std::make_unique<detail::erased_sink<Sink>>(std::forward<Arguments>(arguments)...);
}

}  // namespace firn
