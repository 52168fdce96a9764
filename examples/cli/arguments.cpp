#include "arguments.hpp"

#include <fmt/format.h>
#include <getopt.h>

#include <algorithm>
#include <charconv>
#include <cstddef>

#include <firn/core/error.hpp>

#include "text.hpp"

namespace cli {
namespace {

const flag* flag_named(const std::vector<flag>& flags, std::string_view name) {
  const auto found = std::find_if(flags.begin(), flags.end(), [&](const flag& f) { return f.name == name; });
  return found == flags.end() ? nullptr : &*found;
}

/// Every command's flags, as getopt_long takes them. Flags may come before the command, so it is not yet known.
struct getopt_table {
  static constexpr int first_code = 256;  // Past those of letters.

  std::vector<const flag*> flags;
  std::vector<option> names;
  std::string letters = "-:";  // Operands come back in their places, and a missing value as ':'.

  getopt_table() {
    add(common_flags());
    for (const command& each : commands()) add(each.flags);
    names.push_back({});
  }

  void add(const std::vector<flag>& more) {
    for (const flag& f : more) {
      const int code = f.letter != '\0' ? f.letter : first_code + static_cast<int>(flags.size());
      flags.push_back(&f);
      names.push_back({f.name.data(), f.value.empty() ? no_argument : required_argument, nullptr, code});
      if (f.letter != '\0') letters.append(1, f.letter).append(f.value.empty() ? "" : ":");
    }
  }

  [[nodiscard]] const flag* with_code(int code) const {
    for (std::size_t i = 0; i < flags.size(); ++i) {
      if (names[i].val == code) return flags[i];
    }
    return nullptr;
  }
};

std::string help_for(const command* named) {
  return named != nullptr ? fmt::format("see firn {} --help", named->name) : "see firn --help";
}

void add_operand(arguments& given, const char* word) {
  if (given.named == nullptr) {
    given.named = &command_named(word);
  } else {
    given.operands.emplace_back(word);
  }
}

/// Points each flag at its command's own entry, and checks its value.
void check_flags(arguments& given) {
  for (auto& [used, value] : given.flags) {
    const flag* own = flag_named(common_flags(), used->name);
    if (own == nullptr && given.named != nullptr) own = flag_named(given.named->flags, used->name);
    if (own == nullptr) refuse_usage(fmt::format("--{} does not apply here", used->name), help_for(given.named));
    used = own;
    if (own->choices.empty()) continue;
    const auto choices = words_of(own->choices);
    value = lower_case(value);
    if (std::find(choices.begin(), choices.end(), value) == choices.end()) {
      refuse_usage(fmt::format("--{} cannot be \"{}\"", own->name, value), fmt::format("it takes: {}", own->choices));
    }
  }
}

void check_operands(const command& named, const std::vector<std::string>& operands) {
  const auto wanted = words_of(named.operands);
  const std::size_t count = operands.size();
  const std::string usage = fmt::format("write firn {} {}", named.name, named.operands);
  if (count < wanted.size() && !wanted[count].starts_with('[')) {
    refuse_usage(fmt::format("{} is missing", wanted[count].substr(0, wanted[count].find('.'))), usage);
  }
  if (count > wanted.size() && named.operands.find("...") == std::string_view::npos) {
    refuse_usage(fmt::format("\"{}\" is one word too many", operands[wanted.size()]), usage);
  }
}

}  // namespace

void refuse_usage(std::string cause, std::string remedy) {
  throw firn::error({.fault = firn::fault::usage, .cause = std::move(cause), .remedy = std::move(remedy)});
}

const command& command_named(std::string_view name) {
  std::string names;
  for (const command& each : commands()) {
    if (each.name == name) return each;
    names.append(names.empty() ? "" : ", ").append(each.name);
  }
  refuse_usage(fmt::format("there is no command \"{}\"", name), "the commands are " + names);
}

std::optional<std::string> arguments::value(std::string_view name) const {
  const auto last = std::find_if(flags.rbegin(), flags.rend(), [&](const auto& f) { return f.first->name == name; });
  return last == flags.rend() ? std::nullopt : std::optional(last->second);
}

std::optional<std::uint64_t> arguments::number(std::string_view name) const {
  const auto text = value(name);
  if (!text) return std::nullopt;
  std::uint64_t result = 0;
  const auto [end, problem] = std::from_chars(text->data(), text->data() + text->size(), result);
  if (problem != std::errc{} || end != text->data() + text->size()) {
    refuse_usage(fmt::format("--{} cannot be \"{}\"", name, *text), "it takes a whole number");
  }
  return result;
}

arguments parse_arguments(int count, char** words) {
  const getopt_table table;
  arguments given;
  while (optind < count) {
    const std::string_view word = words[optind];
    if (word.starts_with("--") && word.find_first_of(" \n") < word.find('=')) {  // SQL that begins with a comment.
      add_operand(given, words[optind++]);
      continue;
    }
    const std::string_view spelled = word.substr(0, word.find('='));
    const int code = getopt_long(count, words, table.letters.c_str(), table.names.data(), nullptr);
    if (code == -1) break;
    if (code == 1) {
      add_operand(given, optarg);
      continue;
    }
    if (code == ':') refuse_usage(fmt::format("{} needs a value", word), help_for(given.named));
    const flag* used = table.with_code(code);
    // An abbreviation is refused, as a later flag could change its meaning.
    if (used == nullptr || (word.starts_with("--") && spelled.substr(2) != used->name)) {
      refuse_usage(fmt::format("there is no flag {}", word), help_for(given.named));
    }
    given.flags.emplace_back(used, used->value.empty() ? "" : optarg);
  }
  for (; optind < count; ++optind) add_operand(given, words[optind]);
  check_flags(given);
  if (given.has("help") || given.has("version")) return given;
  if (given.named != nullptr) check_operands(*given.named, given.operands);
  return given;
}

}  // namespace cli
