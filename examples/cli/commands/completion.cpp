#include <fmt/format.h>

#include <string>
#include <string_view>
#include <vector>

#include <firn/core/option_table.hpp>

#include "../session.hpp"
#include "../text.hpp"

namespace cli {
namespace {

/// The values to offer after a flag, separated by spaces.
std::string offered_values(const flag& f) {
  std::string words;
  for (const std::string_view choice : words_of(f.choices)) words += fmt::format(" {}", choice);
  if (f.name != "set") return words;
  for (const firn::option_info& option : firn::list_options()) {
    if (!option.takes.empty()) words += fmt::format(" {}=", option.name);
  }
  return words;
}

std::string bash_script() {
  std::string names;
  std::string values;
  std::string flags;
  const auto add = [&](std::string_view owner, const std::vector<flag>& list) {
    std::string words;
    for (const flag& f : list) {
      words += fmt::format(" --{}", f.name);
      const std::string offered = offered_values(f);
      if (!offered.empty()) values += fmt::format("    {}:--{}) words='{}' ;;\n", owner, f.name, offered);
    }
    return words;
  };
  const std::string common = add("*", common_flags());
  for (const command& each : commands()) {
    names += fmt::format(" {}", each.name);
    flags += fmt::format("    {}:-*) words='{}{}' ;;\n", each.name, add(each.name, each.flags), common);
  }
  return fmt::format(R"(_firn_words() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  case ${{COMP_WORDS[1]}}:${{COMP_WORDS[COMP_CWORD-1]}} in
{}  esac
  case ${{COMP_WORDS[1]}}:$word in
{}  esac
  if ((COMP_CWORD == 1)); then words='{} --help --version'; fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
  if [[ ${{COMPREPLY[*]}} == *= ]]; then compopt -o nospace 2>/dev/null; fi
}}
complete -o default -F _firn_words firn
)",
                     values, flags, names);
}

std::string zsh_flags(const std::vector<flag>& flags) {
  std::string text;
  for (const flag& f : flags) {
    const std::string offered = offered_values(f);
    const std::string action = !offered.empty() ? fmt::format("compadd -S ''{}", offered) : "_files";
    const std::string value = f.value.empty() ? "" : fmt::format(":{}:{}", f.value, action);
    text += ' ' + shell_word(fmt::format("*--{}[{}]{}", f.name, f.help, value));
  }
  return text;
}

std::string zsh_script() {
  std::string names;
  std::string cases;
  for (const command& each : commands()) {
    names += fmt::format(" {}", each.name);
    cases += fmt::format("  {}) flags+=({} ) ;;\n", each.name, zsh_flags(each.flags));
  }
  return fmt::format(
      "#compdef firn\nlocal -a flags=({} )\ncase $words[2] in\n{}esac\n"
      "_arguments $flags '1:command:({} )' '*:path:_files'\n",
      zsh_flags(common_flags()), cases, names);
}

std::string fish_flags(std::string_view condition, const std::vector<flag>& flags) {
  std::string text;
  for (const flag& f : flags) {
    text += fmt::format("complete -c firn{} -l {} -d {}", condition, f.name, shell_word(f.help));
    if (f.letter != '\0') text += fmt::format(" -s {}", f.letter);
    const std::string offered = offered_values(f);
    if (!f.value.empty()) text += offered.empty() ? " -r" : fmt::format(" -x -a '{}'", offered);
    text += '\n';
  }
  return text;
}

std::string fish_script() {
  std::string text = fish_flags("", common_flags());
  for (const command& each : commands()) {
    text +=
        fmt::format("complete -c firn -n __fish_use_subcommand -f -a {} -d {}\n", each.name, shell_word(each.summary));
    text += fish_flags(fmt::format(" -n '__fish_seen_subcommand_from {}'", each.name), each.flags);
  }
  return text;
}

}  // namespace

int run_completion(session& job) {
  const std::string& shell = job.given.operands.front();
  if (shell == "bash") {
    job.out.print(bash_script());
  } else if (shell == "zsh") {
    job.out.print(zsh_script());
  } else if (shell == "fish") {
    job.out.print(fish_script());
  } else {
    refuse_usage(fmt::format("there is no completion for \"{}\"", shell), "choose bash, zsh or fish");
  }
  return exit_done;
}

}  // namespace cli
