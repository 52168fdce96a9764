#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <firn/store/segment_view.hpp>
#include <firn/store/typed_access.hpp>

// The ranges that a snapshot gives. Each range and iterator keeps its data alive, and holds one segment at a time.
namespace firn::detail {

/// Some columns of one version of a table.
struct table_scan {
  pinned_table table;
  std::vector<std::size_t> columns;
};

/// Walks a scan segment by segment.
class batch_cursor {
 public:
  using value_type = batch;

  batch_cursor() = default;
  explicit batch_cursor(std::shared_ptr<const table_scan> scan) : scan_(std::move(scan)) { load(); }

  [[nodiscard]] const table_scan& scan() const { return *scan_; }
  [[nodiscard]] bool at_end() const { return !scan_ || segment_ == scan_->table.state->segments.size(); }
  [[nodiscard]] const batch& current() const { return batch_; }
  [[nodiscard]] std::uint64_t position() const { return segment_; }
  void advance() {
    ++segment_;
    load();
  }

 private:
  void load() { batch_ = at_end() ? batch{} : segment_view(scan_->table, segment_).read(scan_->columns); }

  std::shared_ptr<const table_scan> scan_;
  std::size_t segment_ = 0;
  batch batch_;
};

/// Walks a scan row by row.
class row_cursor {
 public:
  row_cursor() = default;
  explicit row_cursor(std::shared_ptr<const table_scan> scan) : batches_(std::move(scan)) {}

  [[nodiscard]] bool at_end() const { return batches_.at_end(); }
  [[nodiscard]] std::uint64_t position() const { return table_row_; }
  void advance() {
    ++table_row_;
    if (++row_ < batches_.current().rows) return;
    row_ = 0;
    batches_.advance();
  }
  /// This row's value in the scan's column `index`.
  [[nodiscard]] cell at(std::size_t index) const {
    const table_scan& scan = batches_.scan();
    return {batches_.current().columns[index], row_, (*scan.table.state->columns)[scan.columns[index]], table_row_};
  }

 private:
  batch_cursor batches_;
  std::size_t row_ = 0;
  std::uint64_t table_row_ = 0;
};

template <class T>
struct value_cursor : row_cursor {
  using value_type = std::optional<T>;
  using row_cursor::row_cursor;
  [[nodiscard]] value_type current() const { return at(0).template as<value_type>(); }
};

/// Defined in `firn/store/rows.hpp`.
template <class Struct>
struct struct_cursor;

template <class Cursor>
class scan_range {
 public:
  class iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = typename Cursor::value_type;
    using difference_type = std::ptrdiff_t;
    using reference = decltype(std::declval<const Cursor&>().current());
    using pointer = void;

    iterator() = default;
    explicit iterator(std::shared_ptr<const table_scan> scan) : cursor_(std::move(scan)) {}

    reference operator*() const { return cursor_.current(); }
    iterator& operator++() {
      cursor_.advance();
      return *this;
    }
    iterator operator++(int) {
      iterator before = *this;
      ++*this;
      return before;
    }
    friend bool operator==(const iterator& a, const iterator& b) {
      if (a.cursor_.at_end() || b.cursor_.at_end()) return a.cursor_.at_end() == b.cursor_.at_end();
      return a.cursor_.position() == b.cursor_.position();
    }

   private:
    Cursor cursor_;
  };

  scan_range(pinned_table table, std::vector<std::size_t> columns)
      : scan_(std::make_shared<const table_scan>(table_scan{std::move(table), std::move(columns)})) {}

  [[nodiscard]] iterator begin() const { return iterator(scan_); }
  [[nodiscard]] iterator end() const { return {}; }

 private:
  std::shared_ptr<const table_scan> scan_;
};

}  // namespace firn::detail
