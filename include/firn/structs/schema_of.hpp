#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include <firn/core/schema.hpp>
#include <firn/structs/members.hpp>

namespace firn {

/// The column that a member stands for.
struct struct_field {
  std::string_view name{};
  firn::type type{};
  bool nullable = false;

  friend constexpr bool operator==(const struct_field&, const struct_field&) = default;
};

/// A schema that is known at compile time: an array of `struct_field` that converts to `schema`.
template <std::size_t Size>
struct struct_schema : std::array<struct_field, Size> {
  operator schema() const {
    schema result;
    for (const struct_field& own : *this) result.fields.push_back({std::string(own.name), own.type, own.nullable});
    return result;
  }
};

/// A column for each member. Only those of a `std::optional` or a `firn::value` are nullable.
template <class Struct>
[[nodiscard]] constexpr auto schema_of() {
  struct_schema<detail::reflection<Struct>::size> result{};
  detail::for_each_member<Struct>([&]<class Member>(Member /*tag*/) {
    result[Member::index] = {Member::name, detail::column_type_of<typename Member::held>(),
                             detail::takes_null<typename Member::type>};
  });
  return result;
}

template <std::size_t Size>
std::string to_string(const struct_schema<Size>& columns) {
  return to_string(schema(columns));
}

}  // namespace firn

template <std::size_t Size>
struct fmt::formatter<firn::struct_schema<Size>> : firn::detail::string_formatter<firn::struct_schema<Size>> {};
