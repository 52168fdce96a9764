#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/core/schema.hpp>
#include <firn/expr/functions/arithmetic.hpp>
#include <firn/expr/path.hpp>
#include <firn/expr/sql_dialect.hpp>

namespace firn::detail {

/// Writes expressions as SQL.
class sql_printer {
 public:
  using column_namer = std::function<std::string(const expr_node& column)>;

  sql_printer(sql_dialect dialect, column_namer name_of)
      : duck_(dialect == sql_dialect::duckdb), name_of_(std::move(name_of)) {}

  std::string operator()(const term& tree) const {
    std::vector<std::string> arguments;
    for (const term& argument : tree->arguments) arguments.push_back((*this)(argument));
    return print(*tree, std::move(arguments));
  }

  [[nodiscard]] std::string quoted(std::string_view text) const {
    std::string result = "'";
    for (const char c : text) result.append(c == '\'' || (c == '\\' && !duck_) ? 2 : 1, c);
    return result + '\'';
  }

  [[nodiscard]] std::string type_text(const type& t) const {
    constexpr std::array<std::string_view, 14> duckdb{"VARCHAR", "BOOLEAN", "",          "BIGINT",      "DOUBLE",
                                                      "DATE",    "TIME",    "TIMESTAMP", "TIMESTAMPTZ", "VARCHAR",
                                                      "BLOB",    "JSON",    "JSON",      "JSON"};
    if (!duck_) return to_string(t.physical());
    return t.kind == kind::number ? fmt::format("DECIMAL({},{})", t.precision, t.scale)
                                  : std::string(duckdb[static_cast<std::size_t>(t.kind)]);
  }

  [[nodiscard]] std::string literal(const value& item, const type& of) const {
    if (is_null(item)) return of.kind == kind::unknown ? "NULL" : cast("NULL", of);
    const std::string text = to_string(item);
    if (of.kind == kind::boolean) return upper_case(text);
    if (of.kind == kind::text) return quoted(text);
    if (is_exact_number(of.kind) && !duck_) return text.starts_with('-') ? "(" + text + ")" : text;
    if (is_nested(of.kind) && !duck_) return "PARSE_JSON(" + quoted(text) + ")";
    return of.kind == kind::binary && duck_ ? "unhex(" + quoted(text) + ")" : cast(quoted(text), of);
  }

  static std::string ordered(const std::string& key, ordering order) {
    return fmt::format("{}{} NULLS {}", key, order.descending ? " DESC" : "", order.nulls_first ? "FIRST" : "LAST");
  }

  [[noreturn]] static void throw_no_form(std::string_view what) {
    throw_usage(fmt::format("{} has no form in DuckDB's SQL", what), "ask for Snowflake's");
  }

 private:
  using texts = std::vector<std::string>;

  [[nodiscard]] std::string cast(const std::string& text, const type& to) const {
    return fmt::format("CAST({} AS {})", text, type_text(to));
  }

  [[nodiscard, gnu::noinline]] std::string print(const expr_node& node, texts a) const {
    switch (node.form) {
      case expr_form::literal: return literal(node.constant, node.type);
      case expr_form::column: return name_of_(node);
      case expr_form::star: return "*";
      case expr_form::path: return path(node, a[0]);
      case expr_form::aggregate: return aggregate(node, std::move(a));
      case expr_form::window: return window(node, std::move(a));
      case expr_form::call: return duck_ && !node.user ? duckdb_call(node, std::move(a)) : plain_call(node, a);
      default: return conversion(node, a[0]);
    }
  }

  [[nodiscard]] std::string path(const expr_node& node, std::string text) const {
    if (!duck_ && node.arguments[0]->form != expr_form::column)
      return fmt::format("GET_PATH({}, {})", text, quoted(path_text(node.path)));
    if (!duck_) return text + (node.path.front().index() == 0 ? ":" : "") + path_text(node.path);
    std::string steps = "$";
    for (const expr_step& step : node.path) {
      const auto* key = std::get_if<std::string>(&step);
      if (key == nullptr) {
        append_step(steps, step);
        continue;
      }
      steps += ".\"";
      for (const char c : *key) steps.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
      steps += '"';
    }
    return fmt::format("json_extract({}, {})", text, quoted(steps));
  }

  [[nodiscard]] std::string conversion(const expr_node& node, std::string text) const {
    const kind from = node.arguments[0]->type.kind;
    const kind to = node.type.kind;
    if (duck_ && is_nested(to) && !is_nested(from)) return "to_json(" + text + ")";
    if (duck_ && is_nested(from) && !is_nested(to)) text = fmt::format("json_extract_string({}, '$')", text);
    // Snowflake's TRY_CAST takes only text.
    if (!duck_ && node.form == expr_form::try_cast && node.bound && from != kind::text) text = cast(text, type::text());
    return (node.form == expr_form::try_cast ? "TRY_" : "") + cast(text, node.type);
  }

  static std::string bound_text(const std::optional<std::int64_t>& rows, std::string_view side) {
    if (!rows) return fmt::format("UNBOUNDED {}", side);
    if (*rows == 0) return "CURRENT ROW";
    return *rows < 0 ? std::to_string(*rows).substr(1) + " PRECEDING" : std::to_string(*rows) + " FOLLOWING";
  }

  [[nodiscard]] std::string window(const expr_node& node, texts a) const {
    const window_clause& over = *node.over;
    texts keys(a.end() - static_cast<std::ptrdiff_t>(over.order.size()), a.end());
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = ordered(keys[i], over.order[i]);
    a.resize(a.size() - keys.size());
    const texts partition(a.end() - static_cast<std::ptrdiff_t>(over.partition_keys), a.end());
    a.resize(a.size() - partition.size());
    // Snowflake asks for an order wherever one could matter.
    if (keys.empty() && (over.has_own_bounds || is_window_name(node.name))) keys.emplace_back("NULL");
    texts clauses;
    if (!partition.empty()) clauses.push_back("PARTITION BY " + joined(partition, ", "));
    if (!keys.empty()) clauses.push_back("ORDER BY " + joined(keys, ", "));
    if (over.has_own_bounds) {
      clauses.push_back(fmt::format("{} BETWEEN {} AND {}", over.bounds.with_ties ? "RANGE" : "ROWS",
                                    bound_text(over.bounds.first, "PRECEDING"),
                                    bound_text(over.bounds.last, "FOLLOWING")));
    }
    const std::string clause = fmt::format(" OVER ({})", joined(clauses, " "));
    if (!is_window_name(node.name)) return aggregate(node, std::move(a), clause);
    const std::string text = fmt::format("{}({}){}", node.name, joined(a, ", "), clause);
    return duck_ && a.empty() ? cast(text, node.type) : text;
  }

  [[nodiscard]] std::string aggregate(const expr_node& node, texts a, const std::string& over = {}) const {
    texts keys(a.end() - static_cast<std::ptrdiff_t>(node.order.size()), a.end());
    a.resize(a.size() - keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = ordered(keys[i], node.order[i]);
    const std::string order = keys.empty() ? "" : "ORDER BY " + joined(keys, ", ");
    if (duck_ && node.name == "LISTAGG") a.resize(2, "''");
    const std::string head = fmt::format("{}({}{}", node.name, node.distinct ? "DISTINCT " : "", joined(a, ", "));
    if (!duck_) return head + (order.empty() ? ")" : ") WITHIN GROUP (" + order + ")") + over;
    if (node.name == "LISTAGG") return fmt::format("coalesce({} {}){}, '')", head, order, over);
    if (node.name != "ARRAY_AGG") return cast(head + ")" + over, node.type);
    return fmt::format("coalesce(to_json({} {}) FILTER (WHERE {} IS NOT NULL){}), '[]')", head, order, a[0], over);
  }

  static std::string plain_call(const expr_node& node, const texts& a) {
    const std::string& name = node.name;
    if (node.user) return fmt::format("{}({})", is_plain_name(name) ? name : double_quoted(name), joined(a, ", "));
    if (a.size() == 1 && name == "IS NULL") return "(" + a[0] + " IS NULL)";
    if (a.size() == 1 && (name == "NOT" || name == "NEGATE")) return (name == "NOT" ? "(NOT " : "(- ") + a[0] + ")";
    if (a.size() == 3 && name.ends_with("LIKE")) return fmt::format("({} {} {} ESCAPE {})", a[0], name, a[1], a[2]);
    if (name == "TEXT AS NUMBER") return a[0];
    if (name == "WITHOUT FORMAT") return fmt::format("TRANSLATE({}, '$,', '')", a[0]);
    if (name == "CONCAT") return "(" + joined(a, " || ") + ")";
    if (name == "AND" || name == "OR" || name.ends_with("LIKE") || !is_plain_name(name))
      return "(" + joined(a, " " + name + " ") + ")";
    if (name != "CASE" || a.empty()) return fmt::format("{}({})", name, joined(a, ", "));
    std::string text = "CASE";
    for (std::size_t i = 0; i + 1 < a.size(); i += 2) text += fmt::format(" WHEN {} THEN {}", a[i], a[i + 1]);
    return fmt::format("{} ELSE {} END", text, a.back());
  }

  /// DuckDB divides in floating point, so this divides whole numbers, with one more digit to round by.
  [[nodiscard]] std::string exact_division(const expr_node& node, const texts& a) const {
    const auto whole = [&](std::size_t i) {
      return fmt::format("CAST(replace(CAST({} AS VARCHAR), '.', '') AS HUGEINT)", cast(a[i], node.arguments[i]->type));
    };
    const int scale = node.type.scale + 1;
    const int shift = scale + node.arguments[1]->type.scale - node.arguments[0]->type.scale;
    return fmt::format("(CAST({} * 1{} // {} AS DECIMAL(38,0)) * {})", whole(0),
                       std::string(static_cast<std::size_t>(shift), '0'), whole(1), to_string(decimal{1, scale}));
  }

  /// Fills in `{0}`, `{*}` and `{2|text if it is left out}`.
  [[nodiscard]] std::string filled(const expr_node& node, const texts& a) const {
    std::string text;
    std::size_t used = 0;
    std::string_view rest = node.function->duckdb;
    for (std::size_t at = rest.find('{'); at != std::string_view::npos; at = rest.find('{')) {
      const std::size_t end = rest.find('}');
      const auto index = static_cast<std::size_t>(rest[at + 1] - '0');
      text += rest.substr(0, at);
      if (rest[at + 1] == '*') {
        text += joined(a, ", ");
        used = a.size();
      } else {
        text += index < a.size() ? a[index] : quoted(rest.substr(at + 3, end - at - 3));
        used = std::max(used, index + 1);
      }
      rest.remove_prefix(end + 1);
    }
    if (used < a.size() || text.empty()) throw_no_form(node.name);
    return text.append(rest);
  }

  [[nodiscard]] std::string duckdb_call(const expr_node& node, texts a) const {
    const bool computes = node.function->for_columns == arithmetic;
    if (computes && node.name == "/" && node.type.kind == kind::number) return cast(exact_division(node, a), node.type);
    for (std::size_t i = 0; i < a.size(); ++i) {
      const type& own = node.arguments[i]->type;
      // DuckDB overflows on narrow operands, and takes the remainder of wide ones of two scales in floating point.
      const int scale = node.name == "*" ? own.scale : node.type.scale;
      if (computes)
        a[i] = cast(a[i], node.type.kind == kind::real ? node.type : type::number(type::max_precision, scale));
      if (i == 1 && node.function->parameters[0] == arg::number && node.function->parameters[1] == arg::whole)
        a[i] = to_string(node.arguments[1]->folded ? node.arguments[1]->folded->at(0) : value(a[i]));
      if (node.function->parameters == takes(arg::any, arg::any) && is_nested(own.kind) &&
          is_numeric(node.arguments[1 - i]->type.kind)) {
        a[i] = fmt::format("CAST(json_extract_string({}, '$') AS DOUBLE)", a[i]);
      }
    }
    const std::string text = node.function->duckdb == "=" ? plain_call(node, a) : filled(node, a);
    return is_numeric(node.type.kind) || is_moment(node.type.kind) ? cast(text, node.type) : text;
  }

  bool duck_;
  column_namer name_of_;
};

/// For people to read, and as the name of a column that was given none.
inline std::string plain_text(const term& tree) {
  const std::string text = sql_printer(sql_dialect::snowflake, [](const expr_node& c) { return c.name; })(tree);
  return tree->form == expr_form::call && text.starts_with('(') ? text.substr(1, text.size() - 2) : text;
}
inline std::string brief_text(const term& tree) { return shortened(plain_text(tree)); }

/// The same for two bound trees only if they compute the same.
inline std::string fingerprint(const term& tree) {
  if (tree->form == expr_form::column) return std::to_string(*tree->index);
  std::string text =
      sql_printer(sql_dialect::snowflake, [](const expr_node& c) { return fmt::format("${}", *c.index); })(tree);
  all_parts(tree, [&](const expr_node& part) {
    text += part.user ? fmt::format(" {}", static_cast<const void*>(part.user.get())) : " " + to_string(part.type);
    return true;
  });
  return text;
}

}  // namespace firn::detail
