#pragma once

#include <fmt/format.h>

#include <charconv>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <firn/os/disk.hpp>

namespace firn::detail {

/// The names of a store's files. None is made from a table's or a column's name.
struct store_folder {
  static constexpr std::string_view log_name = "firn.log";
  static constexpr std::string_view draft_name = "firn.log.new";

  std::shared_ptr<disk> io;
  std::string path;

  [[nodiscard]] std::string inside(std::string_view name) const { return child_path(path, name); }
  [[nodiscard]] std::string log() const { return inside(log_name); }
  [[nodiscard]] std::string draft() const { return inside(draft_name); }
  [[nodiscard]] std::string segments(std::uint64_t number) const { return inside(segments_name(number)); }

  static std::string segments_name(std::uint64_t number) { return fmt::format("{:010}.segments", number); }
  /// Nothing for any name that a store would not have given.
  static std::optional<std::uint64_t> number_in(std::string_view name) {
    std::uint64_t number = 0;
    std::from_chars(name.data(), name.data() + name.size(), number);
    return name == segments_name(number) ? std::optional(number) : std::nullopt;
  }
};

}  // namespace firn::detail
