#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <firn/infer/plan.hpp>

namespace firn {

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
  profile() : profile(std::vector<detail::file_profile>{}) {}
  explicit profile(std::vector<detail::file_profile> files) {
    auto made = std::make_shared<facts>();
    made->files = std::move(files);
    std::vector<const detail::file_profile*> all;
    for (const detail::file_profile& file : made->files) {
      all.push_back(&file);
      made->notes.insert(made->notes.end(), file.notes.begin(), file.notes.end());
      made->errors.insert(made->errors.end(), file.errors.begin(), file.errors.end());
    }
    if (all.empty()) made->notes.push_back({.cause = "there were no files to read"});
    detail::table_plan plan = detail::planner(all, {}, {.max_columns = UINT64_MAX}).run();
    made->notes.insert(made->notes.end(), plan.notes.begin(), plan.notes.end());
    made->columns = plan.schema();
    made->united = std::move(plan.columns);
    facts_ = std::move(made);
  }

  [[nodiscard]] const firn::schema& schema() const& { return facts_->columns; }
  [[nodiscard]] firn::schema schema() const&& { return facts_->columns; }
  [[nodiscard]] std::vector<diagnostic> notes() const { return facts_->notes; }
  /// The rows and files that `ON_ERROR` skipped: up to `MAX_ERRORS_KEPT` of the `errors_seen`.
  [[nodiscard]] std::vector<diagnostic> errors() const { return facts_->errors; }
  [[nodiscard]] std::uint64_t errors_seen() const {
    return sum([](const auto& file) { return file.bad_rows; });
  }

  /// The files that `ON_ERROR` skipped whole.
  [[nodiscard]] std::uint64_t files_skipped() const {
    return sum([](const auto& file) { return file.failed ? 1U : 0U; });
  }

  /// The good rows that were read. Typed formats are inferred without reading any.
  [[nodiscard]] std::uint64_t rows() const {
    return sum([](const auto& file) { return file.failed ? 0 : file.rows; });
  }
  /// Whether sampling left records unread, so that the schema is a guess.
  [[nodiscard]] bool sampled() const {
    return sum([](const auto& file) { return file.sampled ? 1U : 0U; }) != 0;
  }
  [[nodiscard]] std::uint64_t bytes_read() const {
    return sum([](const auto& file) { return file.bytes_read; });
  }
  /// Nothing if a stream or a compressed file was not read to its end.
  [[nodiscard]] std::optional<std::uint64_t> bytes() const {
    if (sum([](const auto& file) { return file.sampled && !file.bytes ? 1U : 0U; }) != 0) return std::nullopt;
    return sum([](const auto& file) { return file.bytes.value_or(0); });
  }

  /// In the schema's order.
  [[nodiscard]] std::vector<column_profile> columns() const {
    std::vector<column_profile> result;
    const std::uint64_t all_rows = rows();
    for (const detail::united_column& column : facts_->united) {
      column_profile own{.field = column.field,
                         .expression = expression_of(column),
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

  /// Associative, commutative and idempotent: a file that both have, with the same findings, counts once.
  friend profile merge(const std::vector<profile>& parts);
  friend bool operator==(const profile& a, const profile& b) { return a.facts_->files == b.facts_->files; }

 private:
  struct facts {
    std::vector<detail::file_profile> files;
    firn::schema columns;
    std::vector<detail::united_column> united;
    std::vector<diagnostic> notes;
    std::vector<diagnostic> errors;
  };

  friend const std::vector<detail::file_profile>& files_of(const profile& p) { return p.facts_->files; }

  template <class Count>
  [[nodiscard]] std::uint64_t sum(const Count& count) const {
    std::uint64_t total = 0;
    for (const detail::file_profile& file : facts_->files) total += count(file);
    return total;
  }

  [[nodiscard]] std::string expression_of(const detail::united_column& column) const {
    const detail::member_field first = column.members.front();
    const detail::file_profile& file = facts_->files[first.file];
    const std::string& name = file.fields[first.field].own_name;
    const std::string cast = "::" + type_name(column.field);
    if (file.fixed_width) return fmt::format("${}{}", first.field + 1, cast);
    if (file.in_capitals && detail::is_plain_name(name))
      return fmt::format("GET_IGNORE_CASE($1, '{}'){}", column.field.name, cast);
    return fmt::format("$1:{}{}", detail::is_plain_name(name) ? name : detail::double_quoted(name), cast);
  }

  std::shared_ptr<const facts> facts_;
};

inline profile merge(const std::vector<profile>& parts) {
  // Files of one name, such as two machines' standard input, are ordered by what they hold.
  std::vector<std::pair<std::string, const detail::file_profile*>> all;
  for (const profile& part : parts) {
    for (const detail::file_profile& file : files_of(part)) {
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
  return profile(std::move(files));
}

inline profile merge(const profile& a, const profile& b) { return merge(std::vector{a, b}); }

inline std::string to_string(const profile& found) {
  if (!found.sampled()) return to_string(found.schema());
  const auto total = found.bytes();
  return fmt::format("{}(a guess from {} sampled rows; {} {}bytes were read)\n", found.schema(), found.rows(),
                     found.bytes_read(), total ? fmt::format("of {} ", *total) : "");
}

}  // namespace firn

template <>
struct fmt::formatter<firn::profile> : firn::detail::string_formatter<firn::profile> {};
