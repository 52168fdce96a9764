#pragma once

#include <cstdint>
#include <string>

// What a frame's steps and actions take.
namespace firn {

enum class join_kind : std::uint8_t { inner, left };

enum class flatten_mode : std::uint8_t { both, object, array };

struct flatten_options {
  std::string path{};      ///< What to flatten within the input: `a.b[0]`.
  bool outer = false;      ///< Whether an input with nothing in it gives a row of NULLs.
  bool recursive = false;  ///< Depth first.
  flatten_mode mode = flatten_mode::both;
  std::string alias{};  ///< Of the six new columns.
};

enum class save_mode : std::uint8_t { error_if_exists, append, overwrite };

}  // namespace firn
