#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/core/entry_point.hpp>
#include <firn/core/error.hpp>
#include <firn/core/schema.hpp>
#include <firn/core/witness.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <algorithm>

#include <firn/infer/profile_facts.hpp>
#include <firn/plan/make_plan.hpp>
#include <firn/scan/optional_parts.hpp>
#endif

namespace firn {
namespace detail {
struct profile_facts;
}  // namespace detail

/// What inference saw of one column.
struct column_profile {
  firn::field field{};
  std::vector<std::string> files{};  ///< Those that have it.
  std::string expression{};          ///< How SQL reads it from the first of them: `$3::TEXT`, `$1:name::TEXT`.
  /// Counted in text formats only. Markers count as values where they are kept.
  std::uint64_t values = 0;
  std::uint64_t nulls = 0;
  std::uint64_t markers = 0;
  std::optional<witness> forced_by{};  ///< Nothing if no value did: the type is declared, or there is none.
  std::optional<witness> earlier{};    ///< What had given it another kind of type before.
};

/// What inference found in some files. It is kept file by file, so profiles merge in any order, and the result is
/// what inferring all those files at once gives. Copies are cheap.
class profile {
 public:
  FIRN_ENTRY_POINT profile();
  explicit profile(std::shared_ptr<const detail::profile_facts> facts) : facts_(std::move(facts)) {}

  [[nodiscard]] FIRN_ENTRY_POINT const firn::schema& schema() const&;
  [[nodiscard]] FIRN_ENTRY_POINT firn::schema schema() const&&;
  [[nodiscard]] FIRN_ENTRY_POINT std::vector<diagnostic> notes() const;
  /// The rows and files that `ON_ERROR` skipped: up to `MAX_ERRORS_KEPT` of the `errors_seen`.
  [[nodiscard]] FIRN_ENTRY_POINT std::vector<diagnostic> errors() const;
  [[nodiscard]] FIRN_ENTRY_POINT std::uint64_t errors_seen() const;
  /// The files that `ON_ERROR` skipped whole.
  [[nodiscard]] FIRN_ENTRY_POINT std::uint64_t files_skipped() const;
  /// The good rows that were read. Typed formats are inferred without reading any.
  [[nodiscard]] FIRN_ENTRY_POINT std::uint64_t rows() const;

  /// Whether sampling left records unread, so that the schema is a guess.
  [[nodiscard]] FIRN_ENTRY_POINT bool sampled() const;
  [[nodiscard]] FIRN_ENTRY_POINT std::uint64_t bytes_read() const;
  /// Nothing if a stream or a compressed file was not read to its end.
  [[nodiscard]] FIRN_ENTRY_POINT std::optional<std::uint64_t> bytes() const;

  /// In the schema's order.
  [[nodiscard]] FIRN_ENTRY_POINT std::vector<column_profile> columns() const;

  [[nodiscard]] FIRN_ENTRY_POINT bool operator==(const profile& other) const;

 private:
  friend const detail::profile_facts& facts_of(const profile& own) { return *own.facts_; }

  std::shared_ptr<const detail::profile_facts> facts_;
};

/// Associative, commutative and idempotent: a file that both have, with the same findings, counts once.
FIRN_ENTRY_POINT profile merge(const std::vector<profile>& parts);
FIRN_ENTRY_POINT profile merge(const profile& a, const profile& b);
FIRN_ENTRY_POINT std::string to_string(const profile& found);

#ifdef FIRN_DEFINES_ENGINE

namespace detail {

std::shared_ptr<const profile_facts> facts_from(std::vector<file_profile> files) {
  auto made = std::make_shared<profile_facts>();
  made->files = std::move(files);
  std::vector<const file_profile*> all;
  for (const file_profile& file : made->files) all.push_back(&file);
  made->plan = make_plan(all, nullptr, nested_values());
  made->columns = made->plan.schema();
  return made;
}

inline std::uint64_t sum_over(const profile& found, std::uint64_t (*count)(const file_profile&)) {
  std::uint64_t total = 0;
  for (const file_profile& file : files_of(found)) total += count(file);
  return total;
}

/// The keys in the name of a column that `FLATTEN_OBJECTS` made, as SQL writes a path.
inline std::string flattened_path(std::string_view name) {
  std::vector<std::string> keys(1);
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (name[i] == '.') {
      keys.emplace_back();
    } else {
      keys.back() += name[name[i] == '\\' && i + 1 < name.size() ? ++i : i];
    }
  }
  for (std::string& key : keys) key = is_plain_name(key) ? key : double_quoted(key);
  return joined(keys, ".");
}

inline std::string expression_of(const joined_column& column, const std::vector<file_profile>& files) {
  const member_field first = column.members.front();
  const file_profile& file = files[first.file];
  const std::string& name = file.fields[first.field].own_name;
  const std::string cast = "::" + type_name(column.field);
  if (file.fixed_width) return fmt::format("${}{}", first.field + 1, cast);
  if (file.in_capitals && is_plain_name(name))
    return fmt::format("GET_IGNORE_CASE($1, '{}'){}", column.field.name, cast);
  if (file.flattened && file.format == "JSON") return fmt::format("$1:{}{}", flattened_path(name), cast);
  return fmt::format("$1:{}{}", is_plain_name(name) ? name : double_quoted(name), cast);
}

}  // namespace detail

profile::profile() : facts_(std::make_shared<const detail::profile_facts>()) {}

const schema& profile::schema() const& { return facts_->columns; }
schema profile::schema() const&& { return facts_->columns; }

std::vector<diagnostic> profile::notes() const {
  std::vector<diagnostic> all;
  for (const detail::file_profile& file : facts_->files) {
    for (const diagnostic& note : file.notes) all.push_back(note);
  }
  if (facts_->files.empty()) all.emplace_back().cause = "there were no files to read";
  for (const diagnostic& note : facts_->plan.notes) all.push_back(note);
  return all;
}

std::vector<diagnostic> profile::errors() const {
  std::vector<diagnostic> all;
  for (const detail::file_profile& file : facts_->files) {
    for (const diagnostic& problem : file.errors) all.push_back(problem);
  }
  return all;
}

std::uint64_t profile::errors_seen() const {
  return detail::sum_over(*this, [](const auto& file) { return file.bad_rows; });
}
std::uint64_t profile::files_skipped() const {
  return detail::sum_over(*this, [](const auto& file) -> std::uint64_t { return file.failed ? 1 : 0; });
}
std::uint64_t profile::rows() const {
  return detail::sum_over(*this, [](const auto& file) -> std::uint64_t { return file.failed ? 0 : file.rows; });
}
bool profile::sampled() const {
  return detail::sum_over(*this, [](const auto& file) -> std::uint64_t { return file.sampled ? 1 : 0; }) != 0;
}
std::uint64_t profile::bytes_read() const {
  return detail::sum_over(*this, [](const auto& file) { return file.bytes_read; });
}

std::optional<std::uint64_t> profile::bytes() const {
  for (const detail::file_profile& file : facts_->files) {
    if (file.sampled && !file.bytes) return std::nullopt;
  }
  return detail::sum_over(*this, [](const auto& file) { return file.bytes.value_or(0); });
}

std::vector<column_profile> profile::columns() const {
  std::vector<column_profile> result;
  const std::uint64_t all_rows = rows();
  for (const detail::joined_column& column : facts_->plan.columns) {
    column_profile own{.field = column.field,
                       .expression = detail::expression_of(column, facts_->files),
                       .forced_by = column.forced_by,
                       .earlier = column.earlier};
    for (const detail::member_field member : column.members) {
      const detail::file_profile& file = facts_->files[member.file];
      own.files.push_back(file.name);
      own.values += file.fields[member.field].values;
      (column.field.type.kind == kind::text ? own.values : own.markers) += file.fields[member.field].markers;
    }
    own.nulls = all_rows - std::min(all_rows, own.values + own.markers);
    result.push_back(std::move(own));
  }
  return result;
}

bool profile::operator==(const profile& other) const { return facts_->files == other.facts_->files; }

profile merge(const std::vector<profile>& parts) {
  // Files of one name, such as two machines' standard input, are ordered by what they hold.
  std::vector<std::pair<std::string, const detail::file_profile*>> all;
  for (const profile& part : parts) {
    for (const detail::file_profile& file : detail::files_of(part)) {
      std::string order = fmt::format("{}{}{} {}", file.name, '\0', file.rows, file.bytes_read);
      for (const detail::field_profile& own : file.fields) {
        order += fmt::format(" {} {} {}", own.name, own.values, own.forced_by.value_or(witness{}).value);
      }
      all.emplace_back(std::move(order), &file);
    }
  }
  std::sort(all.begin(), all.end());
  std::vector<detail::file_profile> files;
  for (const auto& entry : all) {
    if (files.empty() || files.back() != *entry.second) files.push_back(*entry.second);
  }
  return profile(detail::facts_from(std::move(files)));
}

profile merge(const profile& a, const profile& b) { return merge(std::vector{a, b}); }

std::string to_string(const profile& found) {
  if (!found.sampled()) return to_string(found.schema());
  const auto total = found.bytes();
  return fmt::format("{}(a guess from {} sampled rows; {} {}bytes were read)\n", found.schema(), found.rows(),
                     found.bytes_read(), total ? fmt::format("of {} ", *total) : "");
}

#endif

}  // namespace firn

template <>
struct fmt::formatter<firn::profile> : firn::detail::string_formatter<firn::profile> {};
