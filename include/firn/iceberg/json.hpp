#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <firn/column/cast.hpp>
#include <firn/column/variant.hpp>
#include <firn/core/binary_io.hpp>

// Reading the records of Iceberg's JSON and Avro files, and changing JSON without losing what other engines put there.
namespace firn::detail::iceberg {

/// A part of a metadata file. Asking it for what it does not have throws. It borrows the value and the file's name.
class node {
 public:
  node(nested_view item, std::string_view file) : item_(item), file_(file) {}

  /// Nothing for a member that is missing or null.
  [[nodiscard]] std::optional<node> find(std::string_view key) const {
    const auto found = item_.find(key);
    return found && !found->is_null() ? std::optional(node(*found, file_)) : std::nullopt;
  }
  [[nodiscard]] node operator[](std::string_view key) const {
    if (const auto found = find(key)) return *found;
    throw_damaged(file_, fmt::format("\"{}\" is missing", key));
  }
  /// The elements of an array that is a member, if it is there.
  [[nodiscard]] std::vector<node> list(std::string_view key) const {
    std::vector<node> items;
    const auto array = item_.find(key);
    while (const auto next = array ? array->element(items.size()) : std::nullopt) items.emplace_back(*next, file_);
    return items;
  }
  /// The element of such an array that has this id.
  [[nodiscard]] node with_id(std::string_view key, std::string_view id_key, std::int64_t id) const {
    for (const node& item : list(key)) {
      if (item[id_key].number() == id) return item;
    }
    throw_damaged(file_, fmt::format("\"{}\" has no {} {}", key, id_key, id));
  }

  [[nodiscard]] std::int64_t number() const {
    const value held = item_.scalar();
    if (const auto* whole = std::get_if<std::int64_t>(&held)) return *whole;
    const auto* exact = std::get_if<decimal>(&held);
    if (exact == nullptr || exact->scale != 0 || exact->unscaled != static_cast<std::int64_t>(exact->unscaled)) {
      refuse("a whole number");
    }
    return static_cast<std::int64_t>(exact->unscaled);
  }
  [[nodiscard]] std::int64_t number_or(std::string_view key, std::int64_t otherwise) const {
    const auto found = find(key);
    return found ? found->number() : otherwise;
  }
  /// A count or an id.
  [[nodiscard]] std::uint64_t natural(std::int64_t most = INT64_MAX) const {
    if (number() < 0 || number() > most) refuse("in range");
    return static_cast<std::uint64_t>(number());
  }
  [[nodiscard]] std::string text() const {
    if (const auto found = item_.text()) return std::string(*found);
    refuse("a string");
  }
  [[nodiscard]] std::string bytes() const {
    value held = item_.scalar();
    if (auto* found = std::get_if<binary>(&held)) return std::move(found->bytes);
    refuse("bytes");
  }
  [[nodiscard]] const nested_view& view() const { return item_; }

 private:
  [[noreturn]] void refuse(std::string_view wanted) const {
    throw_damaged(file_, fmt::format("{} is not {}", shortened(to_string(item_)), wanted));
  }

  nested_view item_;
  std::string_view file_;
};

class json_object {
 public:
  json_object() = default;
  explicit json_object(const std::optional<node>& from) {
    if (!from) return;
    for (const auto& [key, item] : from->view().members()) members_.emplace_back(key, to_string(item));
  }

  json_object& json(std::string_view key, std::string written) {
    member(key) = std::move(written);
    return *this;
  }
  json_object& text(std::string_view key, std::string_view content) { return json(key, json_quoted(content)); }
  json_object& number(std::string_view key, std::int64_t whole) { return json(key, std::to_string(whole)); }
  json_object& erase(std::string_view key) {
    std::erase_if(members_, [&](const auto& each) { return each.first == key; });
    return *this;
  }

  /// Adds to an array, which it makes if need be.
  json_object& append(std::string_view key, const json_object& item) {
    std::string& array = member(key);
    if (!array.starts_with('[')) array = "[]";
    array.insert(array.size() - 1, (array == "[]" ? "" : ",") + item.str());
    return *this;
  }

  [[nodiscard]] std::string str() const {
    std::string written = "{";
    for (const auto& [key, item] : members_) {
      if (written.size() > 1) written += ',';
      append_json_string(written, key);
      written.append(1, ':').append(item);
    }
    return written + '}';
  }

 private:
  std::string& member(std::string_view key) {
    const auto found = std::find_if(members_.begin(), members_.end(), [&](const auto& m) { return m.first == key; });
    return found != members_.end() ? found->second : members_.emplace_back(key, "").second;
  }

  std::vector<std::pair<std::string, std::string>> members_;
};

}  // namespace firn::detail::iceberg
