#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <firn/core/nearest_name.hpp>
#include <firn/core/schema.hpp>
#include <firn/expr/node.hpp>

namespace firn::detail {

struct scope_column {
  std::string name{};
  firn::type type{};
  std::string qualifier{};
  bool inferred = false;  ///< See `expr_node::inferred`.

  friend bool operator==(const scope_column&, const scope_column&) = default;
};

/// The columns that an expression can name.
struct scope : std::vector<scope_column> {
  /// As in SQL: text is read as the number, date or truth that its place asks for, even if it is no constant.
  bool reads_text = false;

  static scope of(const schema& columns, const std::string& qualifier = {}) {
    scope result;
    for (const field& f : columns) result.push_back({f.name, f.type, qualifier, !f.declared});
    return result;
  }

  [[nodiscard]] term at(std::size_t index) const {
    return column_term(index, (*this)[index].name, (*this)[index].type, (*this)[index].inferred);
  }

  /// What `qualifier.*` stands for.
  [[nodiscard]] terms star(const std::string& qualifier = {}) const {
    terms all;
    for (const std::size_t index : under(qualifier)) all.push_back(at(index));
    return all;
  }

  [[nodiscard]] schema shown() const {
    schema result;
    for (const scope_column& c : *this) result.fields.push_back({c.name, c.type});
    return result;
  }

  /// The columns of exactly this name or, failing that, those that equal it ignoring case.
  [[nodiscard]] std::vector<std::size_t> named(const expr_node& wanted) const {
    const std::vector<std::size_t> candidates = under(wanted.qualifier);
    std::vector<std::size_t> found;
    for (const std::size_t index : candidates) {
      if ((*this)[index].name == wanted.name) found.push_back(index);
    }
    if (!found.empty()) return found;
    const std::string folded = case_folded(wanted.name);
    for (const std::size_t index : candidates) {
      if (case_folded((*this)[index].name) == folded) found.push_back(index);
    }
    return found;
  }

  [[nodiscard]] term find(const expr_node& wanted) const {
    if (wanted.index) {
      const terms all = star(wanted.qualifier);
      if (*wanted.index < all.size()) return all[*wanted.index];
      throw_usage(fmt::format("there is no column {}", wanted.name), fmt::format("the last is ${}", all.size()));
    }
    const std::vector<std::size_t> found = named(wanted);
    if (found.size() == 1) return at(found.front());
    const std::string name = shortened(wanted.name);
    if (!found.empty())
      throw_usage(fmt::format("the column name \"{}\" is ambiguous", name), "qualify it with an alias");
    std::vector<std::string_view> names;
    for (const std::size_t index : under(wanted.qualifier)) names.push_back((*this)[index].name);
    throw_usage(fmt::format("there is no column \"{}\"", name),
                names.empty() ? "" : fmt::format("the nearest name is \"{}\"", nearest_name(wanted.name, names)));
  }

 private:
  [[nodiscard]] std::vector<std::size_t> under(const std::string& qualifier) const {
    std::vector<std::size_t> found;
    for (const bool exactly : {true, false}) {
      for (std::size_t i = 0; i < size(); ++i) {
        const std::string& own = (*this)[i].qualifier;
        if (qualifier.empty() || (exactly ? own == qualifier : equals_ignoring_case(own, qualifier)))
          found.push_back(i);
      }
      if (!found.empty() || qualifier.empty()) return found;
    }
    throw_usage(fmt::format("there is no table or alias \"{}\"", shortened(qualifier)));
  }
};

}  // namespace firn::detail
