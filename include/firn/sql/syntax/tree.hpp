#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <firn/expr/window_bounds.hpp>
#include <firn/sql/syntax/settings.hpp>

// Expressions and queries as they were written. Nothing here has been looked up.
namespace firn::detail::sql {

struct expression;
struct query;
struct table_reference;
using expression_ptr = std::shared_ptr<const expression>;
using query_ptr = std::shared_ptr<const query>;
using table_ptr = std::shared_ptr<const table_reference>;

struct order_item {
  expression_ptr key{};
  bool descending = false;
  bool nulls_first = false;
};

/// OVER
struct window_syntax {
  std::vector<expression_ptr> partition{};
  std::vector<order_item> order{};
  std::optional<window_bounds> bounds{};
};

enum class expression_form : std::uint8_t {
  null,
  boolean,    ///< `text` is TRUE or FALSE.
  number,     ///< `text`
  string,     ///< `text`
  hex,        ///< `text`
  parameter,  ///< `number`, from 1.
  variable,   ///< `held`
  column,     ///< `name`, whose last part is the column's.
  position,   ///< `$number`. `name` is the table's, if it has parts.
  star,       ///< `name` is the table's, if it has parts.
  operation,  ///< `text` is the operator, as the executor names it.
  call,       ///< `name`, `distinct`, `order` and `over`.
  cast,       ///< To `type`. `text` is the first number in its brackets, if it has any.
  try_cast,
  subscript,    ///< `a[b]`. `a:b` is `a['b']`.
  interval,     ///< `text`
  subquery,     ///< `rows`
  exists,       ///< `rows`
  in_subquery,  ///< One argument, and `rows`.
};

struct expression {
  expression_form form = expression_form::null;
  place at{};
  std::string text{};
  std::vector<expression_ptr> arguments{};
  qualified_name name{};
  std::size_t number = 0;
  firn::type type{};
  value held{};
  bool distinct = false;
  std::vector<order_item> order{};  ///< WITHIN GROUP
  std::optional<window_syntax> over{};
  std::vector<identifier> excluded{};  ///< `* EXCLUDE (a, b)`
  query_ptr rows{};
  std::size_t depth = 1;  ///< Of the tree, subqueries included.
};

struct select_item {
  expression_ptr value{};
  std::optional<identifier> alias{};
  std::string written{};
};

/// Of a table function.
struct argument {
  std::string name{};  ///< In upper case. Empty if it is given by position.
  place at{};
  std::vector<expression_ptr> values{};  ///< One, unless it is a list such as `('a', 'b')`.
};

enum class table_form : std::uint8_t { named, subquery, values, function, stage, inner_join, left_join };

struct table_reference {
  table_form form = table_form::named;
  place at{};
  qualified_name name{};  ///< Of a table or a function.
  std::optional<identifier> alias{};
  std::vector<identifier> column_aliases{};
  query_ptr rows{};
  std::vector<std::vector<expression_ptr>> values{};
  std::vector<argument> arguments{};
  stage_path stage{};
  std::vector<setting> settings{};  ///< `@s (FILE_FORMAT => f, PATTERN => '.*')`
  table_ptr left{};
  table_ptr right{};
  expression_ptr condition{};        ///< A cross join has neither this
  std::vector<identifier> shared{};  ///< nor the names of USING.
  std::size_t depth = 1;
};

/// One SELECT, or a query in brackets.
struct select_block {
  place at{};
  query_ptr nested{};  ///< If set, nothing below is.
  bool distinct = false;
  std::vector<select_item> items{};
  table_ptr from{};
  expression_ptr where{};
  std::vector<expression_ptr> group_by{};
  bool group_by_all = false;
  expression_ptr having{};
  expression_ptr qualify{};
  std::size_t last_position = 0;  ///< The highest `$n` in it.
};

struct common_table {
  identifier name{};
  std::vector<identifier> columns{};
  query_ptr rows{};
};

struct query {
  place at{};
  std::vector<common_table> with{};
  std::vector<select_block> blocks{};  ///< Joined by UNION ALL.
  std::vector<order_item> order{};
  expression_ptr limit{};
  expression_ptr offset{};
  std::size_t depth = 1;
};

}  // namespace firn::detail::sql
