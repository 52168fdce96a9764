#include <fmt/format.h>

#include <string>
#include <variant>

#include <firn/column/variant.hpp>
#include <firn/write/text_table.hpp>

#include "../report.hpp"
#include "../session.hpp"
#include "../text.hpp"

namespace cli {
namespace {

/// A detected value as `--set` takes it.
std::string as_setting(const firn::value& detected) {
  if (std::holds_alternative<std::monostate>(detected)) return "NONE";
  const std::string raw = firn::to_string(detected);
  std::string text;
  for (const char c : raw) {
    if (c == '\t' || c == '\n' || c == '\r') {
      text += firn::printable({&c, 1});
    } else if (static_cast<unsigned char>(c) < ' ' || (c == '\\' && raw.size() > 1)) {
      text += fmt::format("\\x{:02X}", static_cast<unsigned char>(c));
    } else {
      text += c;
    }
  }
  return text;
}

}  // namespace

int run_sniff(session& job) {
  const named_values detected = job.lattice().sniff(job.given.operands.front(), job.options, job.ctx);
  std::string text;
  for (const auto& [name, value] : detected) text += fmt::format("--set {}={}\n", name, shell_word(as_setting(value)));
  job.out.print(job.wants_json() ? json_object(detected) + '\n' : text);
  return exit_done;
}

}  // namespace cli
