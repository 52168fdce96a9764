#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include <firn/core/context.hpp>
#include <firn/core/error.hpp>
#include <firn/io/bytes.hpp>

namespace cli {

/// The columns of the terminal behind a file descriptor, or nothing if it is no terminal.
std::optional<std::size_t> terminal_width(int descriptor);

/// Whether the error says no more than that the reader of standard output has gone, as `head` does.
bool reader_has_gone(const firn::error& failure);

/// For the result of work that is done. If printing fails, the error says `what_stands`, so that nobody does it twice.
void print_after(std::string_view what_stands, const std::function<void()>& print);

/// Standard output and standard error. Any thread may use it.
class console {
 public:
  console() = default;
  console(const console&) = delete;
  console& operator=(const console&) = delete;
  ~console() { end_progress(); }

  void be_quiet() { quiet_ = true; }

  /// Standard output, for text. On a terminal, control characters other than tabs and line ends are escaped.
  std::unique_ptr<firn::byte_sink> text_output();
  /// A result, to `text_output`. It is no failure if nobody reads it.
  void print(std::string_view text);

  void notes(const std::vector<firn::diagnostic>& all);
  /// A line that `--quiet` hides.
  void remark(std::string_view text);
  /// A line that it does not.
  void warn(std::string_view text);
  void errors(const std::vector<firn::diagnostic>& all);
  /// The rows and files that `ON_ERROR` left out.
  void skipped(const std::vector<firn::diagnostic>& all);
  /// Text that has its line ends and is safe for a terminal, on standard error. `--quiet` hides it.
  void aside(std::string_view text);

  /// Draws a bar on a terminal, once the work has proved to be slow.
  void show_progress(const firn::progress& now);
  /// Erases the bar, until `allow_progress` says that new work begins.
  void end_progress();
  void allow_progress();

 private:
  using clock = std::chrono::steady_clock;

  static constexpr std::chrono::milliseconds patience{300};

  void to_standard_error(std::string_view text);
  void erase_bar();

  std::mutex mutex_;
  bool quiet_ = false;
  bool bar_allowed_ = true;
  bool bar_shown_ = false;
  clock::time_point next_drawing_ = clock::now() + patience;
};

}  // namespace cli
