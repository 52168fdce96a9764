// firn help, and the man page.

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <vector>

#include <firn/core/option_table.hpp>
#include <firn/version.hpp>

#include "../session.hpp"

namespace cli {
namespace {

constexpr std::string_view purpose = "infers the schema of data files, loads them into tables and evolves the tables";
constexpr std::string_view about_operands =
    "A PATH is a file, a folder, a glob, an s3:// prefix, or - for standard input.\n"
    "A DB is a folder, or :memory:.\n";
constexpr std::string_view about_status =
    "The exit status is 0 when done, 1 if the data or the store was refused, and 2 for wrong usage.\n";

std::string synopsis(const flag& f) {
  return fmt::format("{}--{}{}{}", f.letter != '\0' ? fmt::format("-{}, ", f.letter) : "", f.name,
                     f.value.empty() ? "" : " ", f.value);
}

std::string flag_lines(std::string_view title, const std::vector<flag>& flags) {
  std::string text = flags.empty() ? "" : fmt::format("\n{}:\n", title);
  for (const flag& f : flags) {
    text += fmt::format("  {:<20}{}\n", synopsis(f), f.help);
    if (!f.choices.empty()) text += fmt::format("  {:<20}({})\n", "", f.choices);
  }
  return text;
}

/// A text that roff shows as it is.
std::string roff(std::string_view text) {
  std::string result = "\\&";
  for (const char c : text) result += c == '\\' ? "\\e" : (c == '-' ? "\\-" : std::string(1, c));
  return result;
}

std::string roff_item(std::string_view name, std::string_view help, std::string_view remark) {
  return fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(name),
                     roff(remark.empty() ? std::string(help) : fmt::format("{} ({})", help, remark)));
}

std::string roff_flags(const std::vector<flag>& flags) {
  std::string text;
  for (const flag& f : flags) text += roff_item(synopsis(f), f.help, f.choices);
  return text;
}

std::string man_page() {
  std::string text = fmt::format(
      ".TH FIRN 1 \"\" \"firn {}\"\n.SH NAME\nfirn \\- {}\n.SH SYNOPSIS\n\\fBfirn\\fR COMMAND [OPERANDS] [FLAGS]\n"
      ".SH DESCRIPTION\n{}{}\n.SH COMMANDS\n",
      firn::version, purpose, roff(about_operands),
      "Results go to standard output; notes and errors to standard error.");
  for (const command& each : commands()) {
    text +=
        fmt::format(".SS firn {} {}\n{}.\n{}", each.name, each.operands, roff(each.summary), roff_flags(each.flags));
  }
  text += ".SH COMMON FLAGS\n" + roff_flags(common_flags()) + ".SH OPTIONS\n";
  for (const firn::option_info& option : firn::list_options()) {
    if (option.takes.empty()) continue;
    text += roff_item(fmt::format("{}={}", option.name, option.default_value), option.help, option.takes);
  }
  return fmt::format("{}.SH EXIT STATUS\n{}", text, about_status);
}

}  // namespace

std::string help_text(const command* named) {
  if (named != nullptr) {
    return fmt::format("Usage: firn {} {} [FLAGS]\n\n{}.\n{}{}\n{}", named->name, named->operands, named->summary,
                       flag_lines("Flags", named->flags), flag_lines("Common flags", common_flags()), about_operands);
  }
  std::string text = fmt::format("firn {}.\n\nUsage: firn COMMAND [OPERANDS] [FLAGS]\n\nCommands:\n", purpose);
  for (const command& each : commands()) {
    text += fmt::format("  {:<24}{}\n", fmt::format("{} {}", each.name, each.operands), each.summary);
  }
  return fmt::format("{}{}\n{}{}", text, flag_lines("Common flags", common_flags()), about_operands, about_status);
}

int run_help(session& job) {
  const command* asked = job.given.operands.empty() ? nullptr : &command_named(job.given.operands.front());
  job.out.print(job.given.has("man") ? man_page() : help_text(asked));
  return exit_done;
}

}  // namespace cli
