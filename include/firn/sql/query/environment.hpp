#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/expr/function.hpp>
#include <firn/frame/frame.hpp>
#include <firn/io/bytes.hpp>
#include <firn/sql/syntax/tree.hpp>

// What a query asks of its session. An error that has no place gets that of the name which was asked for.
namespace firn::detail::sql {

class environment;

/// A table, or a view.
struct relation {
  std::optional<frame> rows{};
  std::string view_query{};                 ///< If there are no `rows`.
  std::vector<std::string> view_columns{};  ///< Names in place of the query's own, if there are any.
  /// Where the view's names are looked up. Null is the environment that gave it.
  std::shared_ptr<const environment> home{};
  bool has_metadata = false;  ///< Whether `*` leaves out the columns whose names start with `METADATA$`.
};

/// An argument of a table function, which is constant.
struct call_argument {
  std::string name{};  ///< In upper case. Empty if it is given by position.
  place at{};
  /// One, unless it is a list such as `('a', 'b')`. A bare name, as in `VALIDATE(db.s.t)`, is text for `name_in`.
  std::vector<value> values{};
};

struct table_call {
  qualified_name name{};
  std::vector<call_argument> arguments{};
};

struct function_parameter {
  std::string name{};
  firn::type type{};
  std::string default_text{};  ///< An expression. Empty if the argument must be given.
};

/// Overloads differ in their kinds of type, not in sizes.
inline std::string signature_of(const std::vector<function_parameter>& parameters) {
  std::vector<std::string> kinds;
  for (const function_parameter& each : parameters)
    kinds.emplace_back(kind_names.at(static_cast<std::size_t>(each.type.kind)));
  return '(' + joined(kinds, ", ") + ')';
}

struct function_definition {
  std::string name{};
  std::vector<function_parameter> parameters{};
  firn::type result{};
  std::string body{};
  bool javascript = false;
  std::string schema{};  ///< With its database. It tells functions of one name apart.
  bool strict = false;   ///< Whether a NULL argument gives NULL at once.
  /// Where the names of a SQL body are looked up. Null is the environment that gave it.
  std::shared_ptr<const environment> home{};
};

/// Compiles a definition in JavaScript, or throws.
using javascript_factory = std::function<scalar_function(const function_definition&)>;

class environment : public interface {
 public:
  /// Throws if there is none.
  [[nodiscard]] virtual relation table(const qualified_name& name) const = 0;
  /// Any but FLATTEN. Throws if there is none.
  [[nodiscard]] virtual frame table_function(const table_call& call) const = 0;
  /// Columns `$1`, `$2` and so on, at least as far as `last_position`, then those named `METADATA$...`.
  [[nodiscard]] virtual frame stage(const stage_path& files, const std::vector<setting>& settings,
                                    std::size_t last_position) const = 0;
  /// All the user's functions of this name. It is asked only if no built-in function has the name.
  [[nodiscard]] virtual std::vector<function_definition> functions(const qualified_name& name) const = 0;
  /// Of the session's functions and the user's, for a misspelled call.
  [[nodiscard]] virtual std::vector<std::string> function_names() const = 0;
  /// A call of CURRENT_ROLE, GENERATE_COLUMN_DESCRIPTION, SYSTEM$PIPE_STATUS or the like, as `lit(value)` or as a call
  /// of a `scalar_function`. Nothing if the name is none of them. A constant argument's node has its value in `folded`.
  [[nodiscard]] virtual std::optional<expr> session_function(const std::string& name,
                                                             const std::vector<expr>& arguments) const = 0;
  /// The value of `?` or `:number`, counted from 1. Nothing if fewer were given.
  [[nodiscard]] virtual std::optional<value> parameter(std::size_t number) const = 0;
  /// Empty if the session was lent none.
  [[nodiscard]] virtual javascript_factory javascript() const = 0;
  [[nodiscard]] virtual const context& ctx() const = 0;
};

}  // namespace firn::detail::sql
