#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <variant>

#include <firn/column/variant/assembler.hpp>
#include <firn/column/variant/scalar_writer.hpp>
#include <firn/column/variant/view.hpp>
#include <firn/column/variant/walk.hpp>
#include <firn/core/value.hpp>

namespace firn::detail {

/// Encodes nested values, one after another. Keep one for each column: it is fastest on values like the last.
/// Inside an object, call `key` before each value. The same calls always give the same bytes.
class variant_builder : public variant_scalar_writer<variant_assembler> {
 public:
  void begin_object() { parts_.begin_container(); }
  void key(std::string_view name) { parts_.key(name); }
  /// Takes a key out of the open object, if it is there.
  void remove_key(std::string_view name) {
    key(name);
    parts_.no_value();
  }
  /// Returns false if a key was repeated. Its last value stays.
  bool end_object() { return parts_.end_object(); }
  void begin_array() { parts_.begin_container(); }
  void end_array() { parts_.end_array(); }

  using variant_scalar_writer::add;
  /// Another nested value, or a part of one. Damaged bytes throw.
  void add(const nested_view& item) { walker_.walk(item, *this); }

  /// NULL becomes a JSON null.
  void add(const std::same_as<value> auto& item) {
    std::visit([this](const auto& held) { this->add(held); }, item);
  }

  /// Ends the value and returns the bytes of a `firn::nested`, which last until the next `finish`.
  std::string_view finish() {
    if (parts_.has_gaps()) [[unlikely]]
      close_gaps();
    const std::string_view bytes = parts_.assemble();
    parts_.clear();
    return bytes;
  }
  /// Forgets a value that was left unfinished.
  void clear() { parts_.clear(); }

 private:
  [[gnu::noinline]] void close_gaps() {
    const nested_view with_gaps(parts_.assemble());
    parts_.clear();
    add(with_gaps);
  }

  variant_walker walker_;
};

}  // namespace firn::detail
