#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <firn/core/error.hpp>
#include <firn/core/type.hpp>
#include <firn/io/bytes.hpp>
#include <firn/structs/value_steps.hpp>

// What one pass over files is asked for, and what it gives.
namespace firn::detail {

struct policies;

/// A column whose type is known before any file is opened: a struct's member, or one that an option declares.
struct wanted_column {
  std::string name{};
  firn::type type{};  ///< What text is converted to. Unknown takes it as it is written.
  bool nullable = true;
  /// The rest is for members. A column of a type that suits one is not cast.
  bool (*suits)(const firn::type&) = nullptr;
  /// Moves `row` on to the end, or throws with it at a value that the member would change. Null if there can be none.
  void (*check)(const placed_column&, std::size_t& row) = nullptr;
  /// Puts the member's own rule in place of the lattice.
  void (*use_own_rule)(policies&) = nullptr;

  [[nodiscard]] bool is_member() const { return suits != nullptr; }
};

/// One column for each that is wanted. They may be longer than `rows`.
struct streamed_rows {
  std::size_t rows = 0;
  std::vector<placed_column> columns{};
};

class one_pass : public interface {
 public:
  /// At least one row, or null at the end and after it has thrown. They last until the next call.
  virtual const streamed_rows* next() = 0;

  [[nodiscard]] virtual std::vector<diagnostic> errors() const = 0;
  [[nodiscard]] virtual std::uint64_t errors_seen() const = 0;
  [[nodiscard]] virtual std::vector<diagnostic> notes() const = 0;
};

}  // namespace firn::detail
