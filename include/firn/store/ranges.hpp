#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <firn/store/segment_reads.hpp>
#include <firn/structs/column_reader.hpp>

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
  [[nodiscard]] bool at_end() const { return !scan_ || segment_ == segment_count(scan_->table); }
  [[nodiscard]] const batch& current() const { return batch_; }
  [[nodiscard]] std::uint64_t position() const { return segment_; }
  void advance() {
    ++segment_;
    load();
  }

 private:
  void load() { batch_ = at_end() ? batch{} : read_segment(scan_->table, segment_, scan_->columns); }

  std::shared_ptr<const table_scan> scan_;
  std::size_t segment_ = 0;
  batch batch_;
};

/// The batch that a row cursor stands in. Copies of the cursor share it.
struct scanned_batch {
  batch_cursor batches;
  std::uint64_t first_row = 0;
  std::vector<placed_column> columns{};

  /// Null at the end.
  [[gnu::noinline]] static std::shared_ptr<const scanned_batch> at(batch_cursor batches, std::uint64_t first_row) {
    if (batches.at_end()) return nullptr;
    const auto made = std::make_shared<scanned_batch>(scanned_batch{std::move(batches), first_row});
    const table_scan& scan = made->batches.scan();
    for (const column& values : made->batches.current().columns) {
      made->columns.push_back({values, columns_of(scan.table)[scan.columns[made->columns.size()]].name, first_row});
    }
    return made;
  }

  [[nodiscard, gnu::cold, gnu::noinline]] std::shared_ptr<const scanned_batch> next() const {
    batch_cursor after = batches;
    after.advance();
    return at(std::move(after), first_row + batches.current().rows);
  }
};

/// Walks a scan row by row. No call that is out of line gets its address, so that a loop can keep it in registers.
template <class Reader, class Value>
class row_cursor {
 public:
  using value_type = Value;

  row_cursor() = default;
  explicit row_cursor(std::shared_ptr<const table_scan> scan) {
    enter(scanned_batch::at(batch_cursor(std::move(scan)), 0));
  }

  [[nodiscard]] bool at_end() const { return rows_ == 0; }
  [[nodiscard]] std::uint64_t position() const { return batch_->first_row + row_; }
  [[nodiscard, gnu::always_inline]] Value current() const {
    Value result{};
    reader_.read(row_, result);
    return result;
  }
  [[gnu::always_inline]] void advance() {
    if (++row_ == rows_) [[unlikely]]
      enter(batch_->next());
  }

 private:
  [[gnu::always_inline]] void enter(std::shared_ptr<const scanned_batch> next) {
    batch_ = std::move(next);
    row_ = 0;
    rows_ = batch_ ? batch_->batches.current().rows : 0;
    if (batch_) reader_.bind(batch_->columns.data());
  }

  std::shared_ptr<const scanned_batch> batch_;
  std::size_t row_ = 0;
  std::size_t rows_ = 0;
  Reader reader_;
};

template <class T>
using value_cursor = row_cursor<column_reader<std::optional<T>>, std::optional<T>>;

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

    [[gnu::always_inline]] reference operator*() const { return cursor_.current(); }
    [[gnu::always_inline]] iterator& operator++() {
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
