#pragma once

#include <fmt/format.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <firn/column/variant.hpp>
#include <firn/expr/expr.hpp>

namespace firn {
namespace detail {

/// How a C++ type is passed to and from a function.
template <class T>
struct passed_as {
  static constexpr bool is_whole = std::is_integral_v<T> && !std::is_same_v<T, bool>;
  /// Whether it takes its argument's own type.
  static constexpr bool is_open = std::is_same_v<T, decimal> || std::is_same_v<T, value>;
  static constexpr bool takes_null = std::is_same_v<T, value>;

  static type sql_type() {
    if constexpr (is_open) {
      return {};
    } else if constexpr (is_whole) {
      return std::is_unsigned_v<T> && sizeof(T) == 8 ? type::number(20) : type::bigint();
    } else if constexpr (std::is_same_v<T, nested_view>) {
      return type::variant();
    } else {
      static_assert(literal_type<T>, "firn: a function takes and returns numbers, text and the types of firn::value");
      return type_holding(to_value(T{}));
    }
  }

  static bool accepts(const type& given) {
    const bool exact = given.kind == kind::number || given.kind == kind::bigint;
    if (given.kind == kind::unknown || std::is_same_v<T, value>) return true;
    if (std::is_same_v<T, decimal>) return exact;
    const kind own = sql_type().kind;
    if (given.kind == kind::variant || own == kind::variant) return is_nested(given.kind);
    if (is_whole) return exact && given.scale == 0;
    return given.kind == own || (exact && own == kind::real) ||
           (given.kind == kind::date && own == kind::timestamp_ntz);
  }

  static T from(const value& item) {
    if constexpr (std::is_same_v<T, value>) {
      return item;
    } else if constexpr (std::is_same_v<T, decimal>) {
      return decimal_in(item);
    } else if constexpr (is_whole) {
      const int128 whole = decimal_in(item).unscaled;
      if (static_cast<T>(whole) != whole) throw_data(fmt::format("{} is out of its parameter's range", whole));
      return static_cast<T>(whole);
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(std::get<double>(item));
    } else if constexpr (std::is_same_v<T, std::string_view>) {
      return std::get<std::string>(item);
    } else if constexpr (std::is_same_v<T, nested_view>) {
      return std::get<nested>(item);
    } else {
      return std::get<T>(item);
    }
  }

  static value to(const T& item) {
    if constexpr (std::is_same_v<T, nested_view>) {
      return to_nested(item);
    } else {
      return to_value(item);
    }
  }
};

template <>
struct passed_as<const char*> : passed_as<std::string_view> {};

template <class T>
struct passed_as<std::optional<T>> : passed_as<T> {
  static constexpr bool takes_null = true;
  static std::optional<T> from(const value& item) {
    return is_null(item) ? std::nullopt : std::optional<T>(passed_as<T>::from(item));
  }
  static value to(const std::optional<T>& item) { return item ? passed_as<T>::to(*item) : value(); }
};

template <class T>
using passed = passed_as<std::remove_cvref_t<T>>;

template <class Result, class... Parameters>
user_function deduced_function(std::string name, std::function<Result(Parameters...)> callable, type result) {
  if (result.kind == kind::unknown) result = passed<Result>::sql_type();
  auto body = [held = std::move(callable)](std::span<const value> arguments) {
    return [&]<std::size_t... at>(std::index_sequence<at...>) {
      if (((is_null(arguments[at]) && !passed<Parameters>::takes_null) || ...)) return value();
      return passed<Result>::to(held(passed<Parameters>::from(arguments[at])...));
    }(std::index_sequence_for<Parameters...>());
  };
  return {std::move(name),
          {passed<Parameters>::sql_type()...},
          result,
          std::move(body),
          [](std::size_t parameter, const type& given) {
            return std::array<bool, sizeof...(Parameters) + 1>{passed<Parameters>::accepts(given)...}[parameter];
          }};
}

}  // namespace detail

/// A function of your own, for use in expressions. Several threads may call it at once. If it throws, the query ends.
class scalar_function {
 public:
  /// From any callable with one signature. It is not called for a NULL, unless the parameter is a `std::optional` or a
  /// `firn::value`. Give `result` if it returns a `decimal` or a `value`.
  template <class Callable>
  scalar_function(std::string name, Callable callable, const type& result = {})
      : scalar_function(detail::deduced_function(std::move(name), std::function(std::move(callable)), result)) {}

  /// With types that are known only at run time. Arguments and the result are cast, and NULLs are passed on.
  scalar_function(std::string name, std::vector<type> parameters, const type& result,
                  std::function<value(std::span<const value>)> body)
      : scalar_function(detail::user_function{std::move(name), std::move(parameters), result, std::move(body)}) {}

  [[nodiscard]] expr call(const std::vector<expr>& arguments) const { return applied(detail::nodes_of(arguments)); }
  template <class... Arguments>
  expr operator()(const Arguments&... arguments) const {
    return applied({detail::operand(arguments).node...});
  }

 private:
  explicit scalar_function(detail::user_function made)
      : function_(std::make_shared<const detail::user_function>(std::move(made))) {
    if (function_->result.kind != kind::unknown) return;
    detail::throw_usage(fmt::format("the result type of {} is not known", function_->name),
                        "pass it after the callable");
  }

  [[nodiscard]] expr applied(detail::terms arguments) const {
    return expr(detail::make_term({.form = detail::expr_form::call,
                                   .name = function_->name,
                                   .arguments = std::move(arguments),
                                   .user = function_}));
  }

  std::shared_ptr<const detail::user_function> function_;
};

}  // namespace firn
