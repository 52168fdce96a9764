#pragma once

#include <cstddef>
#include <type_traits>
#include <vector>

#include <firn/column/sink.hpp>
#include <firn/core/entry_point.hpp>
#include <firn/lattice/dynamic.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/column/builder.hpp>
#endif

namespace firn::detail {

/// The rows with each column that has a printer as TEXT.
FIRN_ENTRY_POINT batch printed(batch rows, const std::vector<value_printer>& printers);

#ifdef FIRN_DEFINES_ENGINE
batch printed(batch rows, const std::vector<value_printer>& printers) {
  for (std::size_t i = 0; i < printers.size(); ++i) {
    if (printers[i] == nullptr) continue;
    const column& stored = rows.columns[i];
    column_builder texts(type::text());
    for (std::size_t row = 0; row < rows.rows; ++row) {
      stored.is_null(row) ? texts.append_null() : texts.append(printers[i](stored.at(row), stored.type()));
    }
    rows.columns[i] = texts.finish();
  }
  return rows;
}
#endif

/// `fill_sink`, with users' types as their rules print them if the sink `is_text()`. `produce` gets a function that
/// writes a batch, and returns false once the sink is `full()`.
template <sink Sink, class Produce>
void fill_sink_under(const any_lattice& rules, Sink& target, schema columns, const Produce& produce) {
  std::vector<value_printer> printers;
  if constexpr (requires { target.is_text(); }) {
    for (std::size_t i = 0; i < columns.size() && target.is_text(); ++i) {
      printers.push_back(rules.find_printer(columns[i].type));
      if (printers.back() != nullptr) columns.fields[i].type = type::text();
    }
  }
  fill_sink(target, columns, [&](const auto& write) {
    produce([&](const batch& rows) {
      printers.empty() ? write(rows) : write(printed(rows, printers));
      if constexpr (requires { target.full(); }) return !target.full();
      return true;
    });
  });
}

/// A function of a batch, or of the schema and a batch, as a sink. It may return false to get no more.
template <class Take>
class function_sink {
 public:
  explicit function_sink(Take& take) : take_(&take) {}

  void begin(const schema& columns) { columns_ = columns; }
  void write(const batch& rows) {
    if constexpr (requires { (*take_)(columns_, rows); }) {
      call(columns_, rows);
    } else {
      call(rows);
    }
  }
  void commit() {}
  void abort() noexcept {}
  [[nodiscard]] bool full() const { return full_; }

 private:
  template <class... Arguments>
  void call(const Arguments&... arguments) {
    if constexpr (std::is_same_v<decltype((*take_)(arguments...)), bool>) {
      full_ = !(*take_)(arguments...);
    } else {
      (*take_)(arguments...);
    }
  }

  Take* take_;
  schema columns_;
  bool full_ = false;
};

template <class Take>
concept batch_function =
    std::is_invocable_v<Take&, const schema&, const batch&> || std::is_invocable_v<Take&, const batch&>;

}  // namespace firn::detail
