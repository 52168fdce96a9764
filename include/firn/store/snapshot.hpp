#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <firn/column/sink.hpp>
#include <firn/core/change.hpp>
#include <firn/core/entry_point.hpp>
#include <firn/store/ranges.hpp>
#include <firn/store/records.hpp>
#include <firn/store/segment_reads.hpp>
#include <firn/store/shared_list.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/store/table_state.hpp>
#endif

namespace firn {

/// A table as one commit left it. It stays readable whatever happens to the table later, in any process.
/// Copies are cheap, and any thread may use them.
class snapshot {
 public:
  explicit snapshot(detail::pinned_table table) : table_(std::move(table)) {}

  [[nodiscard]] const firn::schema& schema() const& { return detail::columns_of(table_); }
  [[nodiscard]] firn::schema schema() const&& { return detail::columns_of(table_); }
  [[nodiscard]] FIRN_ENTRY_POINT table_settings settings() const;
  /// The columns by which loads replace rows. Empty if there are none.
  [[nodiscard]] FIRN_ENTRY_POINT std::vector<std::string> key() const;
  /// The number of rows.
  [[nodiscard]] FIRN_ENTRY_POINT std::uint64_t size() const;
  /// Oldest first.
  [[nodiscard]] FIRN_ENTRY_POINT shared_list<schema_change> changes() const;
  /// Oldest first.
  [[nodiscard]] FIRN_ENTRY_POINT shared_list<load_record> loads() const;

  /// All rows in order, as a range of `batch` in the schema's types.
  [[nodiscard]] auto batches() const {
    return detail::scan_range<detail::batch_cursor>(table_, detail::first_positions(schema().size()));
  }
  /// The same with only the named columns, in that order. The others are not read.
  [[nodiscard]] auto batches(const std::vector<std::string>& names) const {
    std::vector<std::size_t> selected;
    for (const std::string& name : names) selected.push_back(schema().index_of(name));
    return detail::scan_range<detail::batch_cursor>(table_, std::move(selected));
  }

  /// A range of `std::optional<T>`. `T` is `firn::value`, a type that it holds, an integer, a type of `std::chrono`,
  /// a `std::vector` or a Hana struct. Throws at once if `T` does not suit the column's type, and at a value that it
  /// would change.
  template <class T>
  [[nodiscard]] auto column(std::string_view name) const {
    const std::size_t index = schema().index_of(name);
    detail::require_holds<T>(schema()[index]);
    return detail::scan_range<detail::value_cursor<T>>(table_, {index});
  }

  /// A range of a Hana struct, whose members are read as by `column`, by their names or else as `matching::normalized`
  /// would pair them. A NULL for a member that is no `std::optional` throws. Include `firn/store/rows.hpp`.
  template <class Struct>
  [[nodiscard]] auto rows() const {
    using cursor = detail::struct_cursor<Struct>;
    return detail::scan_range<cursor>(table_, cursor::columns_in(schema()));
  }

  template <class Sink>
    requires sink<std::remove_reference_t<Sink>>
  void write_to(Sink&& target) const {
    detail::fill_sink(target, schema(), [&](const auto& write) {
      for (const batch& rows : batches()) write(rows);
    });
  }

 private:
  friend const detail::pinned_table& pinned(const snapshot& s) { return s.table_; }

  detail::pinned_table table_;
};

#ifdef FIRN_DEFINES_ENGINE

table_settings snapshot::settings() const { return table_.state->settings; }
std::vector<std::string> snapshot::key() const { return detail::key_of(*table_.state); }
std::uint64_t snapshot::size() const { return table_.state->rows; }
shared_list<schema_change> snapshot::changes() const { return table_.state->changes; }
shared_list<load_record> snapshot::loads() const { return table_.state->loads; }

#endif

}  // namespace firn
