#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/core/small.hpp>
#include <firn/lattice/column_state.hpp>
#include <firn/lattice/spellings.hpp>
#include <firn/text/word_filter.hpp>

namespace firn::detail {

enum class cell_content : std::uint8_t { value, null, marker };

/// All `column_options` that name one field, put together. It borrows from them.
struct column_overrides {
  std::string_view date_format{};
  std::string_view decimal_separator{};
  std::string_view rename_to{};
  std::string_view time_format{};
  std::string_view timestamp_format{};
  const firn::type* type = nullptr;
  bool any = false;

  void add(const column_options& own) {
    if (!own.date_format.empty()) date_format = own.date_format;
    if (!own.decimal_separator.empty()) decimal_separator = own.decimal_separator;
    if (!own.rename_to.empty()) rename_to = own.rename_to;
    if (!own.time_format.empty()) time_format = own.time_format;
    if (!own.timestamp_format.empty()) timestamp_format = own.timestamp_format;
    if (own.type) type = &*own.type;
    any = true;
  }
};

/// How one column's cells are read: which are missing, and how the others are spelled. It borrows from the options.
class cell_rules {
 public:
  /// `start` is the state before any value.
  [[FIRN_SMALL]] cell_rules(const options& opts, const column_overrides& own, bool json, const column_state& start,
                            bool simd, bool takes_markers = true)
      : null_if_(opts.null_if),
        empty_is_null_(opts.empty_field_as_null),
        quoted_nulls_(opts.null_if_quoted.value_or(opts.null_if.size() != 1 || opts.null_if[0] != default_null)) {
    const auto pick = [](std::string_view mine, std::string_view all) { return mine.empty() ? all : mine; };
    const std::string_view mark = pick(own.decimal_separator, opts.decimal_separator);
    if (!mark.empty() && mark != "." && mark != ",") throw_usage("DECIMAL_SEPARATOR is '.' or ','");
    if (opts.two_digit_century_start > 9900U) throw_usage("TWO_DIGIT_CENTURY_START is a year up to 9900");
    spelled = {.date_format = pick(own.date_format, opts.date_format),
               .time_format = pick(own.time_format, opts.time_format),
               .timestamp_format = pick(own.timestamp_format, opts.timestamp_format),
               .true_values = opts.true_values,
               .false_values = opts.false_values,
               .binary_format = opts.binary_format,
               .century_start = static_cast<int>(opts.two_digit_century_start.value_or(0)),
               .json = json};
    if (!mark.empty()) spelled.decimal_mark = mark == "," ? spelling::decimal_comma : spelling::decimal_point;
    spelled.date_order = order_of_format(spelled.date_format);
    if (spelled.date_order == spelling::none) spelled.date_order = order_of_format(spelled.timestamp_format);
    has_markers_ = takes_markers && start.traits().forgiving && !json;
    if (has_markers_) markers_ = opts.null_markers;

    text_kernels_ = simd && has_simd() && empty_is_null_ && !is_null_word("");
    value_kernels_ = text_kernels_;
    for (const std::string& word : null_if_) {
      null_words_.add(word);
      if (is_typed(word, start)) typed_null_words_.add(word);
    }
    for (const std::string& word : markers_) value_kernels_ = value_kernels_ && !is_typed(word, start);
  }

  [[nodiscard]] cell_content content_of(std::string_view text, cell_kind kind) const {
    if (kind == cell_kind::null) return cell_content::null;
    if (kind == cell_kind::bare && text.empty()) return empty_is_null_ ? cell_content::null : cell_content::value;
    if (kind < cell_kind::object && is_null_word(text)) {
      if (quoted_nulls_ || (kind != cell_kind::quoted && kind != cell_kind::string)) return cell_content::null;
      if (has_markers_) return cell_content::marker;  // Some writers quote every field, even among numbers.
    }
    const bool written = kind == cell_kind::bare || kind == cell_kind::quoted;
    return written && is_marker(text, markers_) ? cell_content::marker : cell_content::value;
  }

  /// Whether the kernels for text, and for other types, may run. They take only an empty cell for NULL, and whatever
  /// has the column's type for a value, so a marker that is a number turns them off.
  [[nodiscard]] bool text_kernels() const { return text_kernels_; }
  [[nodiscard]] bool value_kernels() const { return value_kernels_; }
  [[nodiscard]] const word_filter& null_words() const { return null_words_; }

  /// As many cells as a kernel for values may see: up to one that could be a NULL with a type, as `-999` is.
  [[nodiscard]] cell_run before_typed_nulls(cell_run cells) const {
    std::size_t empty = 0;
    if (!typed_null_words_.empty()) cells.size = typed_null_words_.check_run(cells, empty);
    return cells;
  }

  /// Leaves one spelling, or for `undecided` only the values that read one way.
  void settle(spelling how) {
    const bool mark = is_decimal_mark(how);
    if (mark || (how == spelling::undecided && spelled.decimal_mark == spelling::none)) spelled.decimal_mark = how;
    if (!mark && how != spelling::none) spelled.date_order = how;
  }

  rule_options spelled;

 private:
  [[nodiscard]] bool is_null_word(std::string_view text) const {
    for (const std::string& word : null_if_) {
      if (word == text) return true;
    }
    return false;
  }

  [[nodiscard]] bool is_typed(std::string_view word, const column_state& start) const {
    const state_ptr alone = start.after(word, cell_kind::bare, spelled);
    for (std::size_t i = 0; alone && i < alone->candidates().size(); ++i) {
      if (alone->candidates()[i].type != type::text()) return true;
    }
    return false;
  }

  std::span<const std::string> null_if_;
  std::span<const std::string> markers_;
  bool empty_is_null_;
  bool quoted_nulls_;
  bool has_markers_ = false;
  word_filter null_words_;
  word_filter typed_null_words_;
  bool text_kernels_ = false;
  bool value_kernels_ = false;
};

}  // namespace firn::detail
