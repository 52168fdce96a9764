#pragma once

#include <array>
#include <string>
#include <string_view>

#include <firn/sql/syntax/cursor.hpp>

// The words that are no names, and the constructs that are refused by name.
namespace firn::detail::sql {

/// Such a word starts no expression and names no table.
inline bool is_reserved(const token& word) {
  return word.kind == token_kind::word &&
         is_among(
             word.text,
             " ALL ALTER AND ANY AS BETWEEN BY CONNECT CREATE DELETE DISTINCT DROP ELSE FOR FROM GRANT GROUP HAVING"
             " IN INTERSECT INTO IS JOIN MINUS ON OR ORDER QUALIFY REVOKE SELECT SET SOME TABLE THEN UNION UPDATE"
             " USING VALUES WHEN WHERE WITH ");
}

/// Whether it may be an alias with no AS before it.
inline bool may_be_alias(const token& word) {
  if (word.kind != token_kind::word) return word.kind == token_kind::quoted_name;
  return !is_reserved(word) &&
         !is_among(
             word.text,
             " ANTI ASOF CASE COLLATE CROSS END ESCAPE EXCEPT FALSE FETCH FULL ILIKE INNER INSERT ISNULL LATERAL LEFT"
             " LIKE LIMIT NATURAL NOT NOTNULL NULL OFFSET OUTER OVER PIVOT POSITIONAL REGEXP RIGHT RLIKE SAMPLE SEMI"
             " TABLESAMPLE TRUE UNPIVOT WINDOW ");
}

struct refused_construct {
  std::string_view phrase;
  std::string_view name = {};  ///< Empty is the phrase.
  std::string_view remedy = {};
};

template <std::size_t Count>
void refuse_any(const cursor& in, const std::array<refused_construct, Count>& constructs) {
  for (const auto& [phrase, name, remedy] : constructs) {
    if (in.at(phrase)) throw_unsupported(in.here(), name.empty() ? phrase : name, std::string(remedy));
  }
}

/// What may follow an operand.
inline void refuse_suffixes(const cursor& in) {
  static constexpr auto constructs = std::to_array<refused_construct>({
      {"OVER", "OVER in this place", "it follows a call, as in SUM(x) OVER (...)"},
      {"IGNORE NULLS"},
      {"FILTER ( WHERE", "FILTER", "put IFF or CASE in the aggregate"},
      {"COLLATE", {}, "compare with UPPER or ILIKE"},
      {"AT TIME ZONE"},
      {"SIMILAR TO", {}, "use LIKE"},
      {"ISNULL", {}, "write IS NULL"},
      {"NOTNULL", {}, "write IS NOT NULL"},
      {"( + )", "the outer join mark (+)", "use LEFT JOIN"},
      {"->", "a lambda (->)", "a path is written v:a.b"},
      {"->>", "the pipe operator (->>)", "a path is written v:a.b"},
      {"=>", "a named argument of a scalar function", "give the arguments in order"},
      {"^", "the operator ^", "use POWER"},
  });
  refuse_any(in, constructs);
}

/// What may follow a table or a clause.
inline void refuse_clauses(const cursor& in) {
  static constexpr auto constructs = std::to_array<refused_construct>({
      {"RIGHT", "RIGHT JOIN", "swap the tables and use LEFT JOIN"},
      {"FULL", "FULL JOIN"},
      {"NATURAL", "NATURAL JOIN", "name the columns with USING"},
      {"ASOF", "ASOF JOIN"},
      {"SEMI", "SEMI JOIN", "use IN with a subquery"},
      {"ANTI", "ANTI JOIN", "use NOT IN with a subquery"},
      {"LEFT SEMI", "SEMI JOIN", "use IN with a subquery"},
      {"LEFT ANTI", "ANTI JOIN", "use NOT IN with a subquery"},
      {"POSITIONAL", "POSITIONAL JOIN"},
      {"CROSS APPLY", {}, "use LATERAL FLATTEN"},
      {"OUTER", "OUTER without LEFT", "write LEFT JOIN"},
      {"PIVOT"},
      {"UNPIVOT"},
      {"SAMPLE", {}, "use LIMIT"},
      {"TABLESAMPLE", {}, "use LIMIT"},
      {"MATCH_RECOGNIZE (", "MATCH_RECOGNIZE"},
      {"RESAMPLE (", "RESAMPLE"},
      {"AT (", "time travel (AT)"},
      {"BEFORE (", "time travel (BEFORE)"},
      {"CHANGES (", "CHANGES"},
      {"START WITH", "a hierarchy (START WITH)"},
      {"CONNECT BY", "a hierarchy (CONNECT BY)"},
      {"WINDOW", "a named window (WINDOW)", "write it out after each OVER"},
      {"INTERSECT", {}, "use IN with a subquery"},
      {"EXCEPT", {}, "use NOT IN with a subquery"},
      {"MINUS", {}, "use NOT IN with a subquery"},
      {"UNION ALL BY NAME"},
      {"INTO", "SELECT INTO", "use CREATE TABLE ... AS"},
      {"FOR UPDATE"},
  });
  refuse_any(in, constructs);
}

}  // namespace firn::detail::sql
