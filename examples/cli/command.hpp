#pragma once

#include <string_view>
#include <vector>

// What the command can do, as data. The parser, the help, the man page and the completions are all made from it.
namespace cli {

class session;

struct flag {
  std::string_view name;   ///< Without its dashes.
  std::string_view value;  ///< What the help calls its value. Empty if it takes none.
  std::string_view help;
  std::string_view choices{};  ///< The values that it takes, separated by `, `. Empty for any.
  char letter = '\0';
};

struct command {
  std::string_view name;
  /// As the help shows them, which also says how many there may be: `DB [TABLE] PATH...`.
  std::string_view operands;
  std::string_view summary;
  std::vector<flag> flags;
  int (*run)(session&);                      ///< Returns the exit status.
  std::vector<std::string_view> examples{};  ///< Each without the `firn ` before it.
  std::string_view options{};                ///< The most used of `--set`, separated by `, `.
};

const std::vector<command>& commands();
/// Those that every command takes.
const std::vector<flag>& common_flags();

inline constexpr int exit_done = 0;
inline constexpr int exit_refused = 1;
inline constexpr int exit_usage = 2;

int run_infer(session& job);
int run_sniff(session& job);
int run_list(session& job);
int run_cat(session& job);
int run_load(session& job);
int run_reload(session& job);
int run_unload(session& job);
int run_watch(session& job);
int run_undo(session& job);
int run_describe(session& job);
int run_export(session& job);
int run_diff(session& job);
int run_sql(session& job);
int run_check(session& job);
int run_plan(session& job);
int run_write(session& job);
int run_commit(session& job);
int run_options(session& job);
int run_help(session& job);
int run_completion(session& job);

}  // namespace cli
