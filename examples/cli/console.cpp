#include "console.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <string>
#include <utility>

#include <firn/core/describe.hpp>
#include <firn/io/output.hpp>
#include <firn/write/text_table.hpp>

namespace cli {
namespace {

/// The sinks write whole lines, so no character is split between two calls.
class terminal_sink final : public firn::byte_sink {
 public:
  explicit terminal_sink(console& owner) : owner_(&owner) {}

  void write(std::string_view bytes) override {
    owner_->end_progress();
    std::string shown;
    while (!bytes.empty()) {
      const std::size_t end = std::min(bytes.find_first_of("\t\n"), bytes.size());
      shown.append(firn::printable(bytes.substr(0, end))).append(bytes.substr(end, 1));
      bytes.remove_prefix(std::min(end + 1, bytes.size()));
    }
    target_->write(shown);
  }
  void finish() override { target_->finish(); }

 private:
  console* owner_;
  std::unique_ptr<firn::byte_sink> target_ = firn::create_file("-");
};

std::string megabytes(std::uint64_t bytes) { return fmt::format("{:.1f} MB", static_cast<double>(bytes) / (1 << 20)); }

std::string bar(const firn::progress& now) {
  constexpr std::uint64_t width = 24;
  if (now.bytes_total == 0 || now.bytes_done > now.bytes_total) return megabytes(now.bytes_done);
  return fmt::format("[{:<{}}] {:3}% of {}", std::string(width * now.bytes_done / now.bytes_total, '#'), width,
                     100 * now.bytes_done / now.bytes_total, megabytes(now.bytes_total));
}

/// Puts a label before each message. A message's later lines are indented.
std::string labelled(const std::vector<firn::diagnostic>& all, std::string_view label) {
  std::string text;
  for (const char c : firn::describe(all)) {
    if (text.empty() || (text.back() == '\n' && c != ' ')) text.append(label).append(": ");
    text += c;
  }
  return text.empty() ? text : text + '\n';
}

void write_to_standard_error(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

std::optional<std::size_t> terminal_width(int descriptor) {
  constexpr std::size_t usual_width = 80;
  winsize size{};
  if (::ioctl(descriptor, TIOCGWINSZ, &size) != 0) return std::nullopt;
  return size.ws_col != 0 ? size.ws_col : usual_width;
}

bool reader_has_gone(const firn::error& failure) {
  pollfd output{.fd = STDOUT_FILENO, .events = 0, .revents = 0};
  return failure.details().file == "<stdout>" && ::poll(&output, 1, 0) == 1 &&
         (output.revents & (POLLERR | POLLHUP)) != 0;
}

void print_after(std::string_view what_stands, const std::function<void()>& print) {
  try {
    print();
  } catch (const firn::error& failure) {
    firn::diagnostic problem = failure.details();
    if (problem.file != "<stdout>") throw;
    problem.cause = fmt::format("{}, but printing its result failed: {}", what_stands, problem.cause);
    throw firn::error(std::move(problem));
  }
}

std::unique_ptr<firn::byte_sink> console::text_output() {
  if (terminal_width(STDOUT_FILENO)) return std::make_unique<terminal_sink>(*this);
  return firn::create_file("-");
}

void console::print(std::string_view text) {
  try {
    text_output()->write(text);
  } catch (const firn::error& failure) {
    if (!reader_has_gone(failure)) throw;
  }
}

void console::notes(const std::vector<firn::diagnostic>& all) {
  if (!quiet_) to_standard_error(labelled(all, "note"));
}

void console::remark(std::string_view text) {
  if (!quiet_) warn(text);
}

void console::warn(std::string_view text) { to_standard_error(firn::printable(text) + '\n'); }

void console::errors(const std::vector<firn::diagnostic>& all) { to_standard_error(labelled(all, "error")); }

void console::skipped(const std::vector<firn::diagnostic>& all) { to_standard_error(labelled(all, "skipped")); }

void console::aside(std::string_view text) {
  if (!quiet_) to_standard_error(text);
}

void console::show_progress(const firn::progress& now) {
  const std::scoped_lock lock(mutex_);
  if (quiet_ || !bar_allowed_ || clock::now() < next_drawing_) return;
  next_drawing_ = clock::now() + std::chrono::milliseconds(100);
  const auto width = terminal_width(STDERR_FILENO);
  bar_shown_ = bar_allowed_ = width.has_value();
  if (width) write_to_standard_error(fmt::format("\r{}\x1b[K", bar(now).substr(0, *width - 1)));
}

void console::end_progress() {
  const std::scoped_lock lock(mutex_);
  erase_bar();
  bar_allowed_ = false;
}

void console::allow_progress() {
  const std::scoped_lock lock(mutex_);
  bar_allowed_ = true;
  next_drawing_ = clock::now() + patience;
}

void console::to_standard_error(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  erase_bar();
  write_to_standard_error(text);
}

void console::erase_bar() {
  if (bar_shown_) write_to_standard_error("\r\x1b[K");
  bar_shown_ = false;
}

}  // namespace cli
