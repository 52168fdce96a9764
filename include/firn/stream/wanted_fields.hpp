#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/assemble.hpp>
#include <firn/column/cast.hpp>
#include <firn/core/ascii.hpp>
#include <firn/io/partitions.hpp>
#include <firn/read/bad_rows.hpp>
#include <firn/scan/job.hpp>
#include <firn/stream/one_pass.hpp>

// What text and typed files share: which field a wanted column is, and which rows its member refuses.
namespace firn::detail {

/// Some rows of a file, in order.
struct found_rows {
  streamed_rows good{};
  std::uint64_t bad_rows = 0;
  std::vector<diagnostic> problems{};  ///< The first ones. Until they are placed, their rows count from 0.
  std::size_t before_problem = 0;      ///< The good rows before the first.
  std::uint64_t bytes = 0;
  bool problems_are_placed = false;
};

/// The rows of one open file.
class file_rows : public interface {
 public:
  /// Nothing at the end.
  virtual std::optional<found_rows> next() = 0;
  [[nodiscard]] virtual std::vector<diagnostic> notes() const = 0;
  /// For each wanted column, whether the file has shown it so far.
  [[nodiscard]] virtual bool has(std::size_t /*wanted*/) const { return true; }
};

/// The wanted columns, for one file.
class wanted_fields {
 public:
  static constexpr std::size_t none = block_state::no_column;
  using refusals = std::map<std::uint32_t, diagnostic>;

  wanted_fields(const job& call, std::span<const wanted_column> wanted, const std::string& path)
      : call_(&call), wanted_(wanted), partitions_(partitions_of(path, call.opts)) {}

  [[nodiscard]] std::size_t size() const { return wanted_.size(); }
  [[nodiscard]] const wanted_column& operator[](std::size_t index) const { return wanted_[index]; }

  /// For each wanted column the index of its field, or `none`. The matching policy comes first, then loose names.
  [[nodiscard]] std::vector<std::size_t> find(std::span<const std::string> own_names) const {
    column_index index;
    std::vector<std::string> names;
    for (const std::string& own_name : own_names) {
      const std::string_view renamed = call_->goals.options_for(own_name, own_name).rename_to;
      names.push_back(renamed.empty() ? call_->rules.matching.renamed(own_name) : std::string(renamed));
      index.add({names.back(), key_of(names.back(), names.size() - 1)}, names.size() - 1);
    }
    std::vector<keyed_name> keyed;
    for (const wanted_column& own : wanted_) keyed.push_back({own.name, key_of(own.name, keyed.size())});
    const std::vector<std::string_view> views(names.begin(), names.end());
    std::vector<std::size_t> found;
    for (std::optional<std::size_t> field : index.match(keyed)) {
      const wanted_column& own = wanted_[found.size()];
      if (!field && own.is_member()) field = find_loosely(own.name, views);
      found.push_back(field.value_or(none));
    }
    return found;
  }

  /// The same for a file that must have them all, or in its path.
  [[nodiscard]] std::vector<std::size_t> require(const std::vector<std::string>& own_names, bool has_header) const {
    std::vector<std::size_t> found = find(own_names);
    for (std::size_t i = 0; i < found.size() && !own_names.empty(); ++i) {
      if (found[i] != none || partition_of(i) != nullptr) continue;
      throw error({.cause = fmt::format("there is no column for the member {}", wanted_[i].name),
                   .reason = "the columns are " + shortened(joined(own_names, ", "), 200),
                   .option = has_header ? "RENAME" : "PARSE_HEADER",
                   .remedy = has_header ? "rename or remove the member, or rename the column with RENAME"
                                        : "set PARSE_HEADER=true if the first row has the names, or "
                                          "MATCHING=by_position if there are none"});
    }
    return found;
  }

  /// The column of one that has no field: its hive partition, or NULLs.
  [[nodiscard]] column without_field(std::size_t index, std::size_t rows) const {
    const std::string* text = partition_of(index);
    return text == nullptr || text->empty() ? column::nulls(rows) : repeated(*text, type::text(), rows);
  }
  [[nodiscard]] bool in_path(std::size_t index) const { return partition_of(index) != nullptr; }

  /// Casts a column unless its type suits, and refuses the rows that do not fit. `place(row, problem)` adds to each.
  template <class Place>
  void fit(std::size_t index, placed_column& own, refusals& refused, const Place& place) const {
    const wanted_column& wanted = wanted_[index];
    const column given = own.values;
    const auto refuse = [&](std::size_t row, std::string cause, std::string remedy) {
      const auto [entry, is_new] = refused.try_emplace(static_cast<std::uint32_t>(row));
      if (!is_new) return;
      entry->second = {.cause = std::move(cause),
                       .value = given.is_null(row) ? "" : to_string(given.at(row)),
                       .option = "ON_ERROR",
                       .remedy = std::move(remedy)};
      name_member(index, entry->second);
      place(row, entry->second);
    };
    if (!wanted.is_member() || !wanted.suits(given.type())) {
      cast_result made = cast(given, wanted.type);
      own.values = std::move(made.values);
      own.least_scale = std::min<int>(own.least_scale, given.type().scale);
      for (const std::uint32_t row : made.failed_rows) {
        refuse(row, fmt::format("'{}' does not fit {}", shortened(to_string(given.at(row))), wanted.type),
               "change the member's type");
      }
    }
    for (std::size_t row = 0; !wanted.nullable && own.values.null_count() != 0 && row < given.size(); ++row) {
      if (own.values.is_null(row)) refuse(row, "the value is NULL", "make the member a std::optional");
    }
    for (std::size_t row = 0; wanted.check != nullptr && row < given.size(); ++row) {
      try {
        wanted.check(own, row);
      } catch (const error& failure) {
        refuse(row, failure.details().cause, failure.details().remedy);
      }
    }
  }

  void name_member(std::size_t index, diagnostic& problem) const {
    if (wanted_[index].is_member()) problem.cause = "member " + wanted_[index].name + ": " + problem.cause;
  }

 private:
  /// Declared columns bear the file's own names, so no policy has to pair them.
  [[nodiscard]] std::string key_of(const std::string& name, std::size_t position) const {
    return wanted_.empty() || wanted_[0].is_member() ? call_->rules.matching.key(name, position) : case_folded(name);
  }

  [[nodiscard]] const std::string* partition_of(std::size_t index) const {
    for (const auto& [name, text] : partitions_) {
      if (matching::normalized::key(name, 0) == matching::normalized::key(wanted_[index].name, 0)) return &text;
    }
    return nullptr;
  }

  const job* call_;
  std::span<const wanted_column> wanted_;
  std::vector<std::pair<std::string, std::string>> partitions_;
};

}  // namespace firn::detail
