#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

#include <firn/core/small.hpp>
#include <firn/core/type.hpp>
#include <firn/core/unicode.hpp>

namespace firn {

enum class fault : std::uint8_t {
  data,       ///< The input or the store holds something that was refused.
  usage,      ///< The call was wrong: an unknown option, column or type.
  system,     ///< Reading, writing or a service failed.
  limit,      ///< A stated limit was passed.
  cancelled,  ///< The context's stop token was set.
};

/// What an error, a rejected row or a note says. Parts that do not apply are empty or 0.
struct diagnostic {
  firn::fault fault = firn::fault::data;
  std::string cause{};  ///< What happened, with no full stop.
  std::string file{};
  std::uint64_t line = 0;                      ///< From 1, header lines included.
  std::uint64_t row = 0;                       ///< From 1, among the file's records.
  std::optional<std::uint64_t> byte_offset{};  ///< From 0, after decompression and decoding.
  std::string column{};
  std::string value{};
  std::string record{};           ///< The whole record, as written.
  std::size_t record_offset = 0;  ///< Where in `record` the fault begins.
  std::string reason{};           ///< Why something else was expected.
  std::string option{};           ///< The option that helps most.
  std::string remedy{};           ///< The way out, with no full stop. It names `option`.

  friend bool operator==(const diagnostic&, const diagnostic&) = default;
};

namespace detail {

/// `1 row`, `2 rows`.
[[FIRN_SMALL]] inline std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// `file:3` or `file, row 2`; with no file, `line 3` or `row 2`.
[[FIRN_SMALL]] inline std::string place_text(const diagnostic& d, const std::string& file) {
  if (d.line != 0) return fmt::format("{}{}{}", file, file.empty() ? "line " : ":", d.line);
  return d.row != 0 ? fmt::format("{}{}row {}", file, file.empty() ? "" : ", ", d.row) : file;
}

}  // namespace detail

/// One line that is safe for a terminal: place, cause and way out.
[[FIRN_SMALL]] inline std::string to_string(const diagnostic& d) {
  std::string text = detail::place_text(d, d.file);
  if (!text.empty()) text += ": ";
  if (!d.column.empty()) text += fmt::format("column \"{}\": ", detail::shortened(d.column));
  text += d.cause;
  if (!d.reason.empty()) text += fmt::format(" ({})", d.reason);
  if (!d.remedy.empty()) text += fmt::format("; {}", d.remedy);
  return detail::printable(text);
}

/// Every failure of the library.
class error : public std::runtime_error {
 public:
  [[gnu::cold, gnu::noinline]] explicit error(diagnostic details)
      : std::runtime_error(to_string(details)), details_(std::make_shared<const diagnostic>(std::move(details))) {}

  [[nodiscard]] const diagnostic& details() const noexcept { return *details_; }

 private:
  std::shared_ptr<const diagnostic> details_;  // Shared, as copying an exception must not throw.
};

namespace detail {

[[noreturn, gnu::cold, gnu::noinline]] inline void throw_usage(std::string cause, std::string remedy = {}) {
  throw error({.fault = fault::usage, .cause = std::move(cause), .remedy = std::move(remedy)});
}

[[noreturn, gnu::cold, gnu::noinline]] inline void refuse_option(std::string_view name, std::string cause,
                                                                 std::string remedy) {
  throw error(
      {.fault = fault::usage, .cause = std::move(cause), .option = std::string(name), .remedy = std::move(remedy)});
}

/// For a bad row that ends a call. Only then is `ON_ERROR` a way out: a row that was skipped has taken it already.
[[noreturn, gnu::cold, gnu::noinline]] inline void throw_bad_row(diagnostic problem) {
  if (problem.option.empty()) problem.option = "ON_ERROR";
  problem.remedy += problem.remedy.empty() ? "" : "; or ";
  problem.remedy += "set ON_ERROR=CONTINUE to leave such rows out";
  throw error(std::move(problem));
}

/// For a failed system call: `throw_system("cannot read", path, errno)`.
[[noreturn, gnu::cold, gnu::noinline]] inline void throw_system(std::string_view action, std::string file, int code) {
  throw error({.fault = fault::system,
               .cause = fmt::format("{}: {}", action, std::generic_category().message(code)),
               .file = std::move(file)});
}

}  // namespace detail
}  // namespace firn

template <>
struct fmt::formatter<firn::diagnostic> : firn::detail::string_formatter<firn::diagnostic> {};
