#include "reload_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include <firn/core/error.hpp>

#include "text.hpp"

namespace cli {
namespace {

/// `is_one_file` if the command gets another source than it had.
bool is_passed_on(const flag& used, const std::string& value, bool is_one_file) {
  if (used.name == "dry-run" || used.name == "json" || used.name == "quiet") return false;
  if (used.name != "set") return true;
  const std::string key = lower_case(value.substr(0, value.find('=')));
  const auto is_among = [&](std::string_view names) {
    const auto all = words_of(names);
    return std::find(all.begin(), all.end(), key) != all.end();
  };
  return !is_among("dry_run validation_mode settle_seconds") &&
         !(is_one_file && is_among("files force max_file_count pattern size_limit"));
}

}  // namespace

std::string reload_command(const arguments& given, const std::string& file, const firn::column_options& change) {
  std::vector<std::string> operands = given.operands;
  if (!file.empty()) {
    operands.resize(2);
    operands.push_back(file);
  }
  std::string flags;
  const auto add_flag = [&](std::string_view name, const std::string& value) {
    flags += fmt::format(" --{} {}", name, shell_word(value));
  };
  for (const auto& [used, value] : given.flags) {
    if (is_passed_on(*used, value, !file.empty())) add_flag(used->name, value);
  }
  if (change.type) add_flag("type", fmt::format("{}={}", change.name, *change.type));
  if (!change.rename_to.empty()) add_flag("rename", change.name + '=' + change.rename_to);

  std::string rest;
  for (const std::string& operand : operands) rest += ' ' + shell_word(operand);
  const auto looks_like_flag = [](const std::string& word) { return word.size() > 1 && word.front() == '-'; };
  const bool needs_mark = std::any_of(operands.begin(), operands.end(), looks_like_flag);
  return "firn reload" + (needs_mark ? flags + " --" + rest : rest + flags);
}

}  // namespace cli
