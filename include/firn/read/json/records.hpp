#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/options.hpp>
#include <firn/read/block_state.hpp>
#include <firn/read/field_block.hpp>
#include <firn/read/json/boundaries.hpp>
#include <firn/read/json/cells.hpp>
#include <firn/read/json/fault.hpp>
#include <firn/read/json/scanner.hpp>
#include <firn/read/json/style.hpp>
#include <firn/read/json/tokens.hpp>

namespace firn::detail {

/// Frames the records of one block. A record is consumed together with the separator behind it, so a block needs no
/// state from the one before: in an outer array it always begins where an element or the closing bracket is due.
class json_records {
 public:
  json_records(field_block& block, const json_style& style, const options& opts, bool at_end)
      : block_(block),
        style_(style),
        opts_(opts),
        at_end_(at_end),
        end_(block.text().data() + block.text().size()),
        scanner_(json_rules::of(opts)),
        cells_(block, scanner_) {}

  /// Returns the bytes consumed.
  std::size_t parse() {
    const char* at = skip_separators(block_.text().data());
    while (at != end_) {
      const char* next = style_.outer_array && *at == ']' ? close_array(at) : record(at);
      if (next == nullptr) break;
      at = skip_separators(next);
    }
    if (at_end_ && style_.outer_array && !end_seen_) reject(end_, end_, {json_flaw::array_cut_off, end_});
    return static_cast<std::size_t>(at - block_.text().data());
  }

 private:
  /// A fault this near the end of the text may be a token that goes on: a pair of `\u` escapes is the longest.
  static constexpr std::ptrdiff_t longest_token = 16;
  static constexpr std::ptrdiff_t far_behind = 64;

  [[nodiscard]] const char* skip_separators(const char* at) const {
    at = skip_json_space(at);
    while (*at == ',' && !style_.outer_array) at = skip_json_space(at + 1);
    return at;
  }

  /// Returns the place after the record and its separator, or null if more text is needed.
  const char* record(const char* begin) {
    const char* end = next_unclosed_ == unclosed_.size() ? add_cells(begin) : add_cells_among_broken(begin);
    const char* next = end != nullptr ? after_record(begin, end) : nullptr;
    if (next == nullptr) [[unlikely]]
      return recover(begin);
    if (const std::string_view text = between(begin, end); !opts_.multi_line && text.find('\n') != text.npos) {
      reject(begin, end, {json_flaw::several_lines, begin + text.find('\n')});
    } else if (*begin != style_.opener && opts_.record_column.empty()) {
      reject(begin, end, {style_.opener == '{' ? json_flaw::not_an_object : json_flaw::not_an_array, begin});
    } else if (elements_ != style_.names.size() && opts_.error_on_column_count_mismatch) {
      reject_length(text);
    } else {
      block_.end_record(text);
    }
    return next;
  }

  const char* add_cells(const char* begin) {
    if (!opts_.record_column.empty()) return cells_.add_whole(begin, opts_.record_column);
    if (*begin != style_.opener) return scanner_.check(begin, 0);
    if (*begin != '{') return cells_.add_elements(begin, style_.names, elements_);
    return opts_.flatten_objects ? cells_.add_flattened(begin) : cells_.add_members(begin);
  }

  /// Lines that break off inside an array each hold the next, so each would be scanned down to `MAX_NESTING`. One that
  /// is known to be broken may go no deeper than its own text does.
  [[gnu::cold, gnu::noinline]] const char* add_cells_among_broken(const char* begin) {
    while (next_unclosed_ != unclosed_.size() && unclosed_[next_unclosed_] < begin) ++next_unclosed_;
    if (next_unclosed_ == unclosed_.size() || unclosed_[next_unclosed_] != begin) return add_cells(begin);
    const std::string_view rest = between(begin, end_);
    std::uint64_t levels = 0;
    for (const char c : rest.substr(0, broken_record_size(rest, style_, at_end_).value_or(rest.size())))
      levels += c == '{' || c == '[' ? 1 : 0;
    scanner_.set_max_nesting(std::min(levels, opts_.max_nesting));
    const char* end = add_cells(begin);
    scanner_.set_max_nesting(opts_.max_nesting);
    return end;
  }

  /// Checks what follows a value. Without that, the start of a line with one `}` too many would pass as a row.
  const char* after_record(const char* begin, const char* end) {
    if (style_.outer_array) {
      end = skip_json_space(end);
      if (*end == ',' || *end == ']') return *end == ',' ? end + 1 : end;
      return scanner_.fail(end == end_ ? json_flaw::array_cut_off : json_flaw::no_comma, end);
    }
    if (*end == '\n' || (!style_.indent && *begin == style_.opener)) return end;
    const char* next = end;
    while (*next == ' ' || *next == '\t' || *next == '\r' || *next == ',') ++next;
    const bool separate = *next == '\n' || *next == '{' || *next == '[' || (!style_.indent && next != end);
    return (next == end_ ? at_end_ : separate) ? next : scanner_.fail(json_flaw::no_record_end, next);
  }

  /// Another array may follow, as it does where files were joined.
  const char* close_array(const char* bracket) {
    const char* next = skip_json_space(bracket + 1);
    if (*next == '[') return next + 1;
    if (next != end_) {
      scanner_.fail(json_flaw::after_array, next);
      return recover(bracket);
    }
    end_seen_ = at_end_;
    return at_end_ ? end_ : nullptr;
  }

  [[gnu::noinline]] const char* recover(const char* begin) {
    cells_.discard_record();
    if (!at_end_ && end_ - scanner_.fault().at < longest_token) return nullptr;
    const auto size = broken_record_size(between(begin, end_), style_, at_end_);
    if (!size) return nullptr;
    const char* next = begin + *size;
    if (scanner_.fault().at - next > far_behind && !std::exchange(sought_unclosed_, true)) {
      unclosed_ = unclosed_brackets(between(next, end_), at_end_, opts_.max_nesting);
    }
    const char* end = next;
    while (end - begin > 1 && is_json_space(end[-1])) --end;
    if (end - begin > 1 && end[-1] == ',' && style_.outer_array) --end;
    reject(begin, end, scanner_.fault());
    end_seen_ = next == end_;
    return next;
  }

  [[gnu::cold]] void reject_length(std::string_view record) {
    cells_.discard_record();
    block_.reject_record(
        record,
        json_problem_with_option(
            fmt::format("the array has {} elements, and the file's first has {}", elements_, style_.names.size()),
            "ERROR_ON_COLUMN_COUNT_MISMATCH=false",
            "fill short ones with NULL and cut long ones, or RECORD_COLUMN=name to keep each whole"));
  }

  void reject(const char* begin, const char* end, const json_fault& fault) {
    cells_.discard_record();
    const std::string_view text = between(begin, end);
    block_state::of(block_).add_bad_record(text, [&] { return describe(fault, text, scanner_.rules()); });
  }

  field_block& block_;
  const json_style& style_;
  const options& opts_;
  bool at_end_;
  const char* end_;
  json_scanner scanner_;
  json_cells cells_;
  std::vector<const char*> unclosed_;
  std::size_t next_unclosed_ = 0;
  bool sought_unclosed_ = false;
  std::size_t elements_ = 0;  // Of the last record that was an array.
  bool end_seen_ = false;     // Whether the outer array was closed, or a broken record reached the end of the file.
};

}  // namespace firn::detail
