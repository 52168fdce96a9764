#include <fmt/format.h>

#include <string>

#include <firn/core/option_table.hpp>

#include "../report.hpp"
#include "../session.hpp"
#include "../text.hpp"

namespace cli {

int run_options(session& job) {
  const std::string word = job.given.operands.empty() ? "" : lower_case(job.given.operands.front());
  report found;
  std::string text;
  for (const auto& [group, name, takes, default_value, help] : firn::list_options()) {
    if (lower_case(fmt::format("{} {} {}", group, name, help)).find(word) == std::string::npos) continue;
    found.rows.push_back({{"group", std::string(group)},
                          {"name", std::string(name)},
                          {"takes", std::string(takes)},
                          {"default", std::string(default_value)},
                          {"help", std::string(help)}});
    if (!takes.empty()) text += fmt::format("{}={}  ({})\n    {}\n", name, default_value, takes, help);
  }
  if (found.rows.empty()) refuse_usage(fmt::format("no option mentions \"{}\"", word), "firn options lists them all");
  job.out.print(job.wants_json() ? found.json() + '\n' : text);
  return exit_done;
}

}  // namespace cli
