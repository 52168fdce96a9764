#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <firn/core/entry_point.hpp>
#include <firn/core/error.hpp>
#include <firn/core/small.hpp>
#include <firn/core/type.hpp>
#include <firn/core/unicode.hpp>

namespace firn {

/// How to read values that could be read in two ways. Stored data holds these numbers.
enum class spelling : std::uint8_t {
  none = 0,
  decimal_point = 1,
  decimal_comma = 2,
  day_first = 3,
  month_first = 4,
  undecided = 5,  ///< Files disagree, so only values that read one way are safe.
  /// Of a column whose values all read both ways, such as `2.500`, and were read with this mark because it is usual.
  assumed_point = 6,
  assumed_comma = 7,
};

/// A column of a schema, or a member of a structured type.
struct field {
  std::string name{};
  firn::type type{};
  bool nullable = true;
  /// Whether a user chose the type. Such a column never widens, and takes what a cast takes.
  bool declared = false;
  /// The spelling that loads have shown so far. It settles later files that could be read in two ways.
  firn::spelling spelling = firn::spelling::none;
  /// Given by a table, from 1. It outlasts renames and is never used twice.
  std::uint32_t id = 0;
  /// With `INFER_NESTED_TYPES`: an OBJECT's members, or an ARRAY's one element.
  std::vector<field> children{};

  friend bool operator==(const field&, const field&) = default;
};

struct schema {
  std::vector<field> fields{};

  [[nodiscard]] std::size_t size() const { return fields.size(); }
  [[nodiscard]] const field& operator[](std::size_t index) const { return fields[index]; }
  /// The column that `index_of` finds.
  [[nodiscard]] const field& operator[](std::string_view name) const { return fields[index_of(name)]; }
  [[nodiscard]] auto begin() const { return fields.begin(); }
  [[nodiscard]] auto end() const { return fields.end(); }

  /// The column of exactly this name or, failing that, the only one that equals it ignoring case.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const {
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (fields[i].name == name) return i;
    }
    const std::string folded = detail::case_folded(name);
    std::optional<std::size_t> found;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (!detail::folds_to(fields[i].name, folded)) continue;
      if (found) return std::nullopt;
      found = i;
    }
    return found;
  }

  /// As `find`, but throws a usage error that lists the columns.
  [[nodiscard, gnu::noinline]] std::size_t index_of(std::string_view name) const {
    if (const auto found = find(name)) return *found;
    std::string names;
    for (const field& f : fields) names += (names.empty() ? "" : ", ") + f.name;
    detail::throw_usage(fmt::format("there is no column \"{}\"", name),
                        "the columns are " + detail::shortened(names, 200));
  }

  friend bool operator==(const schema&, const schema&) = default;
};

namespace detail {

/// 0, 1, 2 and so on, as for all of `count` columns.
inline std::vector<std::size_t> first_positions(std::size_t count) {
  std::vector<std::size_t> positions(count);
  for (std::size_t i = 0; i < count; ++i) positions[i] = i;
  return positions;
}

inline std::string double_quoted(std::string_view name) {
  std::string result = "\"";
  for (const char c : name) result.append(c == '"' ? 2 : 1, c);
  return result + '"';
}

inline bool is_plain_name(std::string_view name) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
  return !name.empty() && name.front() > '9' && name.find_first_not_of(allowed) == std::string_view::npos;
}

}  // namespace detail

/// A field's type with its members: `OBJECT(id NUMBER(3,0), tags ARRAY(TEXT))`.
FIRN_ENTRY_POINT std::string type_name(const field& f);
/// One line a column, aligned and safe for a terminal.
FIRN_ENTRY_POINT std::string to_string(const schema& s);

#ifdef FIRN_DEFINES_ENGINE

[[FIRN_SMALL]] std::string type_name(const field& f) {
  if (f.children.empty()) return to_string(f.type);
  if (f.type.kind == kind::array) return fmt::format("ARRAY({})", type_name(f.children.front()));
  std::string members;
  for (const field& child : f.children) {
    members += fmt::format("{}{} {}", members.empty() ? "" : ", ",
                           detail::is_plain_name(child.name) ? child.name : detail::double_quoted(child.name),
                           type_name(child));
  }
  return fmt::format("OBJECT({})", members);
}

[[FIRN_SMALL]] std::string to_string(const schema& s) {
  std::size_t width = 0;
  for (const field& f : s) width = std::max(width, std::min<std::size_t>(detail::printable(f.name).size(), 40));
  std::string text;
  for (const field& f : s) {
    text += fmt::format("{:<{}}  {}{}\n", detail::printable(f.name), width, detail::printable(type_name(f)),
                        f.nullable ? "" : " NOT NULL");
  }
  return text;
}

#endif

}  // namespace firn

template <>
struct fmt::formatter<firn::schema> : firn::detail::string_formatter<firn::schema> {};
