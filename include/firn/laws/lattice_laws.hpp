#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/variant.hpp>
#include <firn/convert/column_converter.hpp>
#include <firn/core/options.hpp>
#include <firn/lattice/dynamic.hpp>
#include <firn/laws/broken_law.hpp>

namespace firn {
namespace detail {

/// One text several times over as the cells of a column, which is enough for kernels that take a few at once.
class repeated_cells {
 public:
  static constexpr std::size_t count = 9;

  explicit repeated_cells(std::string_view text) : bytes_(cell_padding, '7') {
    for (std::size_t i = 0; i <= count; ++i) {
      bounds_.push_back(static_cast<std::uint32_t>(bytes_.size()));
      bytes_.append(",").append(i < count ? text : std::string(cell_padding, '7'));
    }
  }

  [[nodiscard]] cells view() const { return {.text = bytes_.data(), .bounds = bounds_.data(), .size = count}; }
  [[nodiscard]] cell_run run() const { return run_of(view(), {0, count}); }

 private:
  std::string bytes_;
  std::vector<std::uint32_t> bounds_;
};

/// The laws that need no lattice's type. Each is reported once, for the first values on which it breaks.
class lattice_laws {
 public:
  lattice_laws(any_lattice rules, const options& opts)
      : lattice_(std::move(rules)), cells_(opts, {}, false, *lattice_.start, true) {}

  [[nodiscard]] const rule_options& spelled() const { return cells_.spelled; }
  [[nodiscard]] bool is_value(std::string_view text) const {
    return cells_.content_of(text, cell_kind::bare) == cell_content::value;
  }

  void report(std::string_view law, std::vector<std::string> values, std::string found) {
    const auto is_it = [&](const broken_law& earlier) { return earlier.law == law; };
    if (std::none_of(broken.begin(), broken.end(), is_it))
      broken.push_back({std::string(law), std::move(values), std::move(found)});
  }

  /// For the state that `values` lead to, with each of `next` after them.
  void check_state(const std::vector<std::string>& values, std::span<const std::string> next) {
    state_ptr state = lattice_.start;
    for (const std::string& text : values) {
      if (state_ptr after = state->after(text, cell_kind::bare, spelled())) state = std::move(after);
    }
    if (state->candidates().empty()) return;
    for (const std::string& text : next) {
      std::vector<std::string> all = values;
      if (std::find(all.begin(), all.end(), text) == all.end()) all.push_back(text);
      check_next(*state, all, text);
    }
  }

  std::vector<broken_law> broken;

 private:
  static std::string type_text(const candidate& as) { return to_string(as.type); }

  void check_next(const column_state& state, const std::vector<std::string>& values, const std::string& text) {
    const repeated_cells column(text);
    const bool known = !state.after(text, cell_kind::bare, spelled());
    std::size_t nulls = 0;
    if (!known && cells_.value_kernels() && state.check(column.run(), spelled(), nulls) != 0) {
      report("a kernel takes only values that leave its rule's state as it is", values, "it took '" + text + "'");
    }
    for (const candidate& as : known ? std::span(state.candidates()) : std::span<const candidate>()) {
      value stored;
      try {
        stored = convert_cell(text, cell_kind::bare, as, cells_);
      } catch (const std::exception&) {
        report("every value converts under each candidate", values, "'" + text + "' is no " + type_text(as));
        continue;
      }
      check_kernel(state, as, column, values, stored);
      check_print(as, values, stored);
    }
  }

  void check_kernel(const column_state& state, const candidate& as, const repeated_cells& texts,
                    const std::vector<std::string>& values, const value& stored) {
    arena memory;
    column_converter converter(texts.view(), {as, &cells_, &state, lattice_.make_reader}, memory);
    converter.convert({0, repeated_cells::count});
    const column made = converter.finish(repeated_cells::count);
    for (std::size_t row = 0; row < made.size(); ++row) {
      if (to_string(made.at(row)) == to_string(stored)) continue;
      report("a kernel stores what its rule converts to", values,
             "it gave " + to_string(made.at(row)) + " and the rule " + to_string(stored));
    }
  }

  void check_print(const candidate& as, const std::vector<std::string>& values, const value& stored) {
    const value_printer print = lattice_.find_printer(as.type);
    if (print == nullptr) return;
    const std::string text = print(stored, as.type);
    const state_ptr read = lattice_.start->only_for(as.type)->after(text, cell_kind::bare, spelled());
    std::string found = "which the rule refuses";
    if (read && !read->candidates().empty() && read->candidates().front().type.extension() == as.type.extension()) {
      const value again = cast_value(convert_cell(text, cell_kind::bare, read->candidates().front(), cells_), as.type)
                              .value_or(value());
      if (to_string(again) == to_string(stored)) return;
      found = "which reads as " + to_string(again);
    }
    report("a printed value reads back", values, to_string(stored) + " prints as '" + text + "', " + found);
  }

  any_lattice lattice_;
  cell_rules cells_;
};

}  // namespace detail

/// The laws that a lattice breaks on a CSV column of any one, any two, or all of these values. Give it values of your
/// rules' types, with their extremes and near misses.
template <lattice_policy Lattice>
[[nodiscard]] std::vector<broken_law> check_lattice(std::vector<std::string> samples, const options& opts = {}) {
  detail::lattice_laws laws(detail::any_lattice::for_converting<Lattice>(), opts);
  std::erase_if(samples, [&](const std::string& text) { return !laws.is_value(text); });
  std::vector<typename Lattice::state> checked;
  const auto check = [&](const std::vector<std::string>& values) {
    typename Lattice::state forwards;
    typename Lattice::state backwards;
    for (const std::string& text : values) Lattice::observe(forwards, text, laws.spelled());
    for (std::size_t i = values.size(); i-- > 0;) Lattice::observe(backwards, values[i], laws.spelled());
    if (forwards != backwards)
      laws.report("the order of values does not matter", values, "backwards they give another state");
    typename Lattice::state twice = forwards;
    for (const std::string& text : values) Lattice::observe(twice, text, laws.spelled());
    if (forwards != twice) laws.report("a value that comes again changes nothing", values, "the state changed");
    if (std::find(checked.begin(), checked.end(), forwards) != checked.end()) return;
    checked.push_back(forwards);
    laws.check_state(values, samples);
  };
  for (const std::string& text : samples) check({text});
  for (std::size_t i = 0; i < samples.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) check({samples[j], samples[i]});
  }
  check(samples);
  return std::move(laws.broken);
}

}  // namespace firn
