#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include <firn/core/small.hpp>
#include <firn/scan/column_goal.hpp>
#include <firn/scan/file_profile.hpp>
#include <firn/scan/nested_support.hpp>

namespace firn::detail {

inline std::optional<type> declared_type(const column_goal& goal) {
  return goal.wanted.by_option ? std::optional(goal.wanted.held.type) : std::nullopt;
}

/// What one field of a file has shown so far, in file order.
struct field_tally {
  explicit field_tally(const column_goal& aim) : goal(&aim), state(aim.start) {}

  /// Moves to a state that `text` led to, and remembers the value if it changed the type.
  [[FIRN_SMALL]] void advance(state_ptr next, std::string_view text, std::uint64_t line) {
    state = std::move(next);
    const type now = goal->reading(*state, false).value_or(candidate{}).type;
    if (forced_by && forced_by->type == now) return;
    if (forced_by && forced_by->type.kind != now.kind) earlier = forced_by;
    forced_by = witness{.value = shortened(text), .line = line, .type = now};
  }

  /// One cell, with no kernel. Returns false, and changes nothing, if the column cannot take it.
  bool observe(std::string_view text, cell_kind kind, std::uint64_t line) {
    const cell_content found = goal->rules.content_of(text, kind);
    state_ptr next = found == cell_content::value ? state->after(text, kind, goal->rules.spelled) : nullptr;
    if (next && !goal->reading(*next, false)) return false;
    if (next) advance(std::move(next), text, line);
    values += found == cell_content::value ? 1 : 0;
    markers += found == cell_content::marker ? 1 : 0;
    return true;
  }

  [[nodiscard, FIRN_SMALL]] field_profile profile(field_origin origin) const {
    field_profile result{.name = goal->name,
                         .key = goal->key,
                         .own_name = goal->own_name,
                         .origin = origin,
                         .declared = declared_type(*goal),
                         .kinds = state->kinds(),
                         .candidates = state->candidates(),
                         .spelling_imposed = goal->spelling_imposed || goal->rules.spelled.json,
                         .values = values,
                         .markers = markers,
                         .forced_by = forced_by,
                         .earlier = earlier};
    if (result.kinds != 0 && result.candidates.empty()) result.values += std::exchange(result.markers, 0);
    for (candidate& item : result.candidates) {
      if (goal->rules.spelled.json && is_decimal_mark(item.spelling) && goal->wanted.fixed_type() == nullptr)
        item.spelling = spelling::none;
    }
    return result;
  }

  const column_goal* goal;
  state_ptr state;
  std::uint64_t values = 0;
  std::uint64_t markers = 0;
  std::optional<witness> forced_by;
  std::optional<witness> earlier;
  shape_ptr shape;
};

}  // namespace firn::detail
