// firn help, and the man page.

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <firn/core/option_table.hpp>
#include <firn/version.hpp>

#include "../session.hpp"
#include "../text.hpp"

namespace cli {
namespace {

constexpr std::size_t text_column = 26;
constexpr std::string_view purpose = "infers the schema of data files, loads them into tables and evolves those";
constexpr std::string_view about_operands =
    "A PATH is a file, a folder, a glob, an s3:// prefix, or - for standard input.\n"
    "A DB is a folder, or :memory:.\n";
constexpr std::string_view about_status =
    "The exit status is 0 when done, 1 if the data or the store was refused,\nand 2 for wrong usage.\n";

std::string synopsis(const flag& f) {
  return fmt::format("{}--{}{}{}", f.letter != '\0' ? fmt::format("-{}, ", f.letter) : "", f.name,
                     f.value.empty() ? "" : " ", f.value);
}

/// A name, and beside it a text that is wrapped to a screen of the usual width.
std::string entry(std::string_view name, std::string_view text, std::size_t indent) {
  constexpr std::size_t width = 80;
  std::string lines = fmt::format("  {}", name);
  std::size_t used = lines.size() + 2 > indent ? width : lines.size();
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    if (used + 1 + word.size() > width) {
      lines += '\n';
      used = 0;
    }
    const std::size_t spaces = used < indent ? indent - used : 1;
    lines.append(spaces, ' ').append(word);
    used += spaces + word.size();
  }
  return lines + '\n';
}

std::string with_remark(std::string_view help, std::string_view remark) {
  return remark.empty() ? std::string(help) : fmt::format("{} ({})", help, remark);
}

std::string flag_lines(std::string_view title, const std::vector<flag>& flags) {
  std::string text = flags.empty() ? "" : fmt::format("\n{}:\n", title);
  for (const flag& f : flags) text += entry(synopsis(f), with_remark(f.help, f.choices), text_column);
  return text;
}

std::string example_lines(const command& named) {
  std::string text = named.examples.size() == 1 ? "\nExample:\n" : "\nExamples:\n";
  for (const std::string_view example : named.examples) text += fmt::format("  firn {}\n", example);
  return text;
}

std::string option_lines(const command& named) {
  std::string text = named.options.empty() ? "" : "\nMost used with --set, and their defaults:\n";
  const auto all = firn::list_options();
  for (const std::string_view name : words_of(named.options)) {
    for (const firn::option_info& option : all) {
      if (option.name != name) continue;
      text +=
          entry(fmt::format("{}={}", name, option.default_value), with_remark(option.help, option.takes), text_column);
    }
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
  return fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(name), roff(with_remark(help, remark)));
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
    for (const std::string_view example : each.examples) text += fmt::format(".PP\nExample: firn {}\n", roff(example));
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
    return fmt::format("Usage: firn {} {} [FLAGS]\n\n{}.\n{}{}{}{}\n{}", named->name, named->operands, named->summary,
                       example_lines(*named), flag_lines("Flags", named->flags), option_lines(*named),
                       flag_lines("Common flags", common_flags()), about_operands);
  }
  std::string text = fmt::format("firn {}.\n\nUsage: firn COMMAND [OPERANDS] [FLAGS]\n\nCommands:\n", purpose);
  for (const command& each : commands()) {
    text += entry(fmt::format("{} {}", each.name, each.operands), each.summary, text_column);
  }
  return fmt::format("{}{}\n{}{}", text, flag_lines("Common flags", common_flags()), about_operands, about_status);
}

int run_help(session& job) {
  const command* asked = job.given.operands.empty() ? nullptr : &command_named(job.given.operands.front());
  job.out.print(job.given.has("man") ? man_page() : help_text(asked));
  return exit_done;
}

}  // namespace cli
