#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <firn/core/options.hpp>
#include <firn/lattice/column_state.hpp>
#include <firn/text/text_kernels.hpp>

namespace firn::detail {

enum class cell_content : std::uint8_t { value, null, marker };

/// How one column's cells are read: which are missing, and how the others are spelled. It borrows from the options.
class cell_rules {
 public:
  /// `own` may be null. `start` is the state before any value.
  cell_rules(const options& opts, const column_options* own, bool json, const column_state& start, bool simd)
      : null_if_(opts.null_if), empty_is_null_(opts.empty_field_as_null) {
    const auto pick = [&](std::string column_options::* mine, const std::string& all) -> std::string_view {
      return own != nullptr && !(own->*mine).empty() ? own->*mine : all;
    };
    const std::string_view mark = pick(&column_options::decimal_separator, opts.decimal_separator);
    if (!mark.empty() && mark != "." && mark != ",") throw_usage("DECIMAL_SEPARATOR is '.' or ','");
    spelled = {.date_format = pick(&column_options::date_format, opts.date_format),
               .time_format = pick(&column_options::time_format, opts.time_format),
               .timestamp_format = pick(&column_options::timestamp_format, opts.timestamp_format),
               .true_values = opts.true_values,
               .false_values = opts.false_values,
               .binary_format = opts.binary_format,
               .json = json};
    if (!mark.empty()) spelled.decimal_mark = mark == "," ? spelling::decimal_comma : spelling::decimal_point;
    spelled.date_order = order_of_format(spelled.date_format);
    if (spelled.date_order == spelling::none) spelled.date_order = order_of_format(spelled.timestamp_format);
    if (start.habits().forgiving && !json) markers_ = opts.null_markers;
    for (const std::string& word : null_if_) null_words_.add(word);
    text_kernels_ = simd && has_simd() && empty_is_null_ && !holds(null_if_, "");
    value_kernels_ = text_kernels_ && !any_is_typed(null_if_, start) && !any_is_typed(markers_, start);
  }

  [[nodiscard]] cell_content content_of(std::string_view text, cell_kind kind) const {
    if (kind == cell_kind::null) return cell_content::null;
    if (kind == cell_kind::bare && text.empty()) return empty_is_null_ ? cell_content::null : cell_content::value;
    const bool written = kind == cell_kind::bare || kind == cell_kind::quoted;
    if (kind != cell_kind::object && kind != cell_kind::array && holds(null_if_, text)) return cell_content::null;
    return written && is_marker(text, markers_) ? cell_content::marker : cell_content::value;
  }

  /// Whether the kernels for text, and for other types, may run. They take only an empty cell for NULL, and whatever
  /// has the column's type for a value, so `NULL_IF=-999` turns them off.
  [[nodiscard]] bool text_kernels() const { return text_kernels_; }
  [[nodiscard]] bool value_kernels() const { return value_kernels_; }
  [[nodiscard]] const word_filter& null_words() const { return null_words_; }

  /// Leaves one spelling, or for `undecided` only the dates that read one way.
  void pin(spelling how) {
    if (how == spelling::decimal_point || how == spelling::decimal_comma) {
      spelled.decimal_mark = how;
    } else if (how != spelling::none) {
      spelled.date_order = how;
    }
  }

  rule_options spelled;

 private:
  static bool holds(std::span<const std::string> words, std::string_view text) {
    return std::find(words.begin(), words.end(), text) != words.end();
  }

  [[nodiscard]] bool any_is_typed(std::span<const std::string> words, const column_state& start) const {
    return std::any_of(words.begin(), words.end(), [&](const std::string& word) {
      const state_ptr alone = start.after(word, cell_kind::bare, spelled);
      return alone && std::any_of(alone->candidates().begin(), alone->candidates().end(),
                                  [](const candidate& c) { return c.type != type::text(); });
    });
  }

  std::span<const std::string> null_if_;
  std::span<const std::string> markers_;
  bool empty_is_null_;
  word_filter null_words_;
  bool text_kernels_ = false;
  bool value_kernels_ = false;
};

}  // namespace firn::detail
