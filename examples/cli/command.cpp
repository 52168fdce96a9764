#include "command.hpp"

#include <vector>

#include <firn/infer/ddl.hpp>

namespace cli {
namespace {

constexpr flag to_flag{"to", "FORMAT", "The format; by default table, or what the ending of the output says",
                       "table, csv, jsonl, arrow, parquet, iceberg"};
constexpr flag output_flag{"output", "FILE", "Writes to a file, whole or not at all, compressed as its ending says", "",
                           'o'};
constexpr flag key_flag{"key", "COLUMNS",
                        "Lets a row replace the one with the same values in these columns, from now on"};
constexpr flag rejects_flag{"rejects", "FILE", "Adds every rejected record to a file that loads once it is mended"};
constexpr flag rename_flag{"rename", "OLD=NEW", "Loads the field OLD into the column NEW, from now on"};
constexpr flag limit_flag{"limit", "N", "Stops after this many rows"};
constexpr std::string_view reading_options =
    "FIELD_DELIMITER, PARSE_HEADER, NULL_IF, DATE_FORMAT, DECIMAL_SEPARATOR, ON_ERROR, SAMPLING";

std::vector<command> file_commands() {
  return {
      {"infer",
       "PATH...",
       "Prints the schema of files or saved profiles",
       {{"explain", "", "Says why each column has its type"},
        {"ddl", "KIND", "Prints the schema as a definition", firn::ddl_kind_names},
        {"name", "NAME", "Names the table or struct of --ddl; by default after the first path"},
        {"profile", "FILE", "Also saves the profile, which can be merged and compared later"}},
       run_infer,
       {"infer sales.csv --explain", "infer data/ --ddl postgres --name sales"},
       reading_options},
      {"sniff",
       "PATH",
       "Prints the detected file format, as options that can be passed back",
       {},
       run_sniff,
       {"sniff sales.csv"},
       "TYPE, ENCODING"},
      {"list",
       "PATH...",
       "Prints the files that would be read, in order, with their sizes",
       {},
       run_list,
       {"list data/ --set PATTERN='.*[.]csv'"},
       "PATTERN, FILES"},
      {"cat",
       "PATH...",
       "Infers, converts and prints the rows",
       {to_flag, output_flag, limit_flag},
       run_cat,
       {"cat sales.csv --limit 10", "cat data/ -o sales.parquet"},
       reading_options},
  };
}

std::vector<command> table_commands() {
  return {
      {"load",
       "DB TABLE PATH...",
       "Loads files into a table, which it creates or evolves",
       {{"dry-run", "", "Shows the changes and errors, and stores nothing"}, key_flag, rejects_flag, rename_flag},
       run_load,
       {"load warehouse sales data/", "load warehouse sales new.csv --set ON_ERROR=CONTINUE --rejects bad.csv"},
       "ON_ERROR, RESCUE, EVOLUTION, NULL_IF, DATE_FORMAT, PATTERN, ON_CHANGED_FILE, PURGE"},
      {"reload",
       "DB TABLE [PATH...]",
       "Reads a table's files again, with these further ones, and swaps the result in",
       {{"dry-run", "", "Shows the changes and errors, and stores nothing"}, key_flag, rejects_flag, rename_flag},
       run_reload,
       {"reload warehouse sales new.csv", "reload warehouse sales --type code=TEXT"},
       "ON_ERROR, NULL_IF, DATE_FORMAT, DECIMAL_SEPARATOR, ON_CHANGED_FILE"},
      {"unload",
       "DB TABLE PATH...",
       "Takes out the rows of files and their load history, so that they can load again",
       {{"dry-run", "", "Counts the rows, and changes nothing"}},
       run_unload,
       {"unload warehouse sales data/monday.csv", "unload warehouse sales 'data/2024-03-*' --dry-run"}},
      {"watch",
       "DB [TABLE] [DIR]",
       "Loads files as they arrive, until it is stopped",
       {key_flag},
       run_watch,
       {"watch warehouse sales incoming/"},
       "ON_ERROR, PATTERN, SETTLE_SECONDS, PURGE"},
      {"undo",
       "DB TABLE",
       "Takes back the table's last commit: its rows, schema changes and load history",
       {{"dry-run", "", "Shows what would be taken back, and changes nothing"},
        {"force", "", "Also undoes the load of a purged file, whose rows are then lost"},
        {"keep", "N", "Undoes nothing, but sets how many commits can be undone; at first 10"}},
       run_undo,
       {"undo warehouse sales --dry-run", "undo warehouse sales --keep 30"}},
      {"describe",
       "DB [TABLE]",
       "Lists the tables, or a table's columns",
       {{"history", "", "Lists the table's loads and schema changes"},
        {"ddl", "KIND", "Prints the table's columns as a definition", firn::ddl_kind_names},
        {"name", "NAME", "Names the table or struct of --ddl; by default TABLE"}},
       run_describe,
       {"describe warehouse", "describe warehouse sales --history"}},
      {"export",
       "DB TABLE",
       "Prints a table's rows",
       {to_flag, output_flag, limit_flag},
       run_export,
       {"export warehouse sales -o sales.parquet", "export warehouse sales --to csv --set FIELD_DELIMITER=';'"},
       "FIELD_DELIMITER, COMPRESSION, ESCAPE_FORMULAS"},
      {"diff",
       "OLD NEW",
       "Reports schema drift, and fails if NEW does not fit OLD",
       {},
       run_diff,
       {"diff january/ february/ --set EVOLUTION=frozen"},
       "EVOLUTION, MAX_NEW_COLUMNS, MATCHING"},
      {"sql",
       "DB [TEXT]",
       "Runs SQL statements from TEXT, a file or standard input",
       {{"file", "FILE", "Runs the script in this file", "", 'f'}, to_flag, output_flag},
       run_sql,
       {"sql warehouse -f load.sql", R"(sql warehouse "SELECT * FROM sales WHERE total > 100" -o large.csv)"},
       "MEMORY_LIMIT, FIELD_DELIMITER, ESCAPE_FORMULAS"},
      {"check", "DB", "Verifies every checksum", {}, run_check, {"check warehouse"}},
  };
}

std::vector<command> other_commands() {
  return {
      {"plan",
       "DB TABLE PATH...",
       "Plans a load on many machines into an Iceberg table, from saved profiles",
       {{"output", "FILE", "Where the plan goes", "", 'o'}},
       run_plan,
       {"plan iceberg:lake sales profiles/ -o sales.plan"},
       "EVOLUTION, MAX_NEW_COLUMNS"},
      {"write",
       "PLAN PATH...",
       "Writes one share of a planned load as data files, and commits nothing",
       {{"output", "FILE", "Where the part goes, which lists them", "", 'o'}},
       run_write,
       {"write sales.plan data/north/ -o parts/north.part"},
       "MEMORY_LIMIT"},
      {"commit", "PART...", "Publishes the parts of a planned load in one commit", {}, run_commit, {"commit parts/"}},
      {"options",
       "[WORD]",
       "Lists the options of --set, or those that mention a word",
       {},
       run_options,
       {"options date"}},
      {"completion",
       "SHELL",
       "Prints the completion script for bash, zsh or fish",
       {},
       run_completion,
       {"completion bash > firn.bash"}},
      {"help", "[COMMAND]", "Explains a command", {{"man", "", "Prints the man page"}}, run_help, {"help load"}},
  };
}

}  // namespace

const std::vector<flag>& common_flags() {
  static const std::vector<flag> all{
      {"set", "KEY=VALUE", "Sets an option; \"firn options\" lists them"},
      {"type", "COLUMN=TYPE", "Declares a column's type instead of inferring it"},
      {"lattice", "NAME", "Which types there are", "lossless, rich, snowflake, machine, text"},
      {"threads", "N", "How many threads to use; by default one for each core"},
      {"json", "", "Prints the result as JSON"},
      {"quiet", "", "Prints no notes, no totals and no progress bar", "", 'q'},
      {"help", "", "Prints this help", "", 'h'},
      {"version", "", "Prints firn's version"},
  };
  return all;
}

const std::vector<command>& commands() {
  static const std::vector<command> all = [] {
    std::vector<command> joined;
    for (const auto& group : {file_commands(), table_commands(), other_commands()}) {
      joined.insert(joined.end(), group.begin(), group.end());
    }
    return joined;
  }();
  return all;
}

}  // namespace cli
