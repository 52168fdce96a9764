#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/core/schema.hpp>
#include <firn/infer/ddl/names.hpp>

namespace firn::detail {

/// Keywords, and the lower-case macros and namespaces that the generated code must live with.
inline bool is_reserved_in_cpp(const std::string& word) {
  constexpr std::string_view reserved =
      " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class "
      "co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue "
      "contract_assert "
      "decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto if "
      "inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public "
      "register reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch "
      "template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void "
      "volatile wchar_t while xor xor_eq boost errno firn fmt hana_accessors_impl i386 linux math_errhandling "
      "sched_priority std stderr stdin stdout unix ";
  return reserved.find(' ' + word + ' ') != std::string_view::npos;
}

/// A name in capitals is put in lower case, as it might be a macro.
inline std::string cpp_identifier(std::string_view name) {
  const bool capitals = upper_case(name) == name;
  std::string result;
  for (const char c : name) {
    if (is_letter(c) || is_digit(c)) {
      result += capitals ? to_lower(c) : c;
    } else if (!result.empty() && result.back() != '_') {
      result += '_';
    }
  }
  if (result.ends_with('_')) result.pop_back();
  if (result.empty() || is_digit(result.front())) result.insert(0, "c");
  return is_reserved_in_cpp(result) ? result + "_value" : result;
}

inline std::string cpp_string(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    const bool plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    result += plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return result + '"';
}

inline std::string cpp_type(const field& f) {
  const bool whole = f.type.kind == kind::number && f.type.scale == 0 && f.type.precision <= 18;
  const std::string_view name = cpp_type_of(whole ? kind::bigint : f.type.kind);
  return f.nullable ? fmt::format("std::optional<{}>", name) : std::string(name);
}

/// Hana's macro takes few members, and names each as its identifier. The long form has neither limit.
inline std::string cpp_struct(const schema& columns, std::string_view name) {
  constexpr std::size_t max_macro_members = 39;
  const std::string row = cpp_identifier(name);
  std::vector<std::string> members{row};
  for (const field& f : columns) members.push_back(cpp_identifier(f.name));
  members = distinct_names(std::move(members), {.ignores_case = true});
  bool fits_macro = columns.size() <= max_macro_members;
  std::string arguments;
  std::string declarations;
  std::vector<std::string> accessors;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::string& member = members[i + 1];
    fits_macro = fits_macro && equals_ignoring_case(member, columns[i].name);
    arguments += fmt::format(",\n    ({}, {})", cpp_type(columns[i]), member);
    declarations += fmt::format("  {} {};\n", cpp_type(columns[i]), member);
    accessors.push_back(
        fmt::format("\n      boost::hana::make_pair(BOOST_HANA_STRING({}), [](auto&& row) -> auto&& {{ return "
                    "decltype(row)(row).{}; }})",
                    cpp_string(columns[i].name), member));
  }
  constexpr std::string_view includes =
      "#include <boost/hana.hpp>\n#include <cstdint>\n#include <firn/core/value.hpp>\n#include <optional>\n"
      "#include <string>\n";
  if (fits_macro)
    return fmt::format("{0}\nstruct {1} {{\n  BOOST_HANA_DEFINE_STRUCT({1}{2});\n}};\n", includes, row, arguments);
  return fmt::format(
      "{}\nstruct {} {{\n{}\n  struct hana_accessors_impl {{\n    static constexpr auto apply() {{ "
      "return boost::hana::make_tuple({});\n    }}\n  }};\n}};\n",
      includes, row, declarations, joined(accessors, ","));
}

}  // namespace firn::detail
