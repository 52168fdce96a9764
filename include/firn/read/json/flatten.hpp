#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <firn/core/function_ref.hpp>
#include <firn/read/field_block.hpp>
#include <firn/read/json/scanner.hpp>
#include <firn/read/json/tokens.hpp>

namespace firn::detail {

/// `FLATTEN_OBJECTS`: finds the values inside a record's objects, and names each by its keys with points between them.
/// A point or a backslash within a key gets a backslash before it, so that no two paths have the same name.
class json_flattener {
 public:
  /// Gets a name and the start of its value, and returns the value's end.
  using taker = function_ref<const char*(std::string_view name, const char* at)>;

  explicit json_flattener(json_scanner& scanner) : scanner_(scanner) {}

  /// Returns the end of the object at `at`, or null after a fault. Nulls are passed over, as one may stand for an
  /// object, which has no column.
  const char* walk(const char* at, taker take) {
    if (scanner_.check(at, 0) == nullptr) return nullptr;
    name_.clear();
    return members(at, take);
  }

 private:
  /// An object with a longer name stays whole. That bounds the depth, and the room that the names take.
  static constexpr std::size_t max_prefix = 255;

  /// Calls `use(key, value)` for each member of a valid object. Both return the end of what they took.
  template <class Use>
  const char* for_each_member(const char* at, const Use& use) {
    for (at = skip_json_space(at + 1); *at != '}';) {
      json_scalar key;
      at = scanner_.colon(scanner_.key(at, key));
      at = skip_json_space(use(scanner_.decoded(key), at));
      if (*at == ',') at = skip_json_space(at + 1);
    }
    return at + 1;
  }

  const char* members(const char* object, taker take) {
    string_map<const char*> last_values;
    if (scanner_.rules().allow_duplicate) {
      for_each_member(object, [&](std::string_view key, const char* at) {
        last_values[std::string(key)] = at;
        return scanner_.check(at, 0);
      });
    }
    const std::size_t prefix = name_.size();
    return for_each_member(object, [&](std::string_view key, const char* at) {
      if (*at == 'n' || (!last_values.empty() && last_values.find(key)->second != at)) return scanner_.check(at, 0);
      name_.resize(prefix);
      for (const char c : key) {
        if (c == '.' || c == '\\') name_ += '\\';
        name_ += c;
      }
      if (*at != '{' || name_.size() > max_prefix) return take(name_, at);
      name_ += '.';
      return members(at, take);
    });
  }

  json_scanner& scanner_;
  std::string name_;
};

}  // namespace firn::detail
