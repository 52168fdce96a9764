#include "command.hpp"

#include <vector>

#include <firn/infer/ddl.hpp>

namespace cli {

const std::vector<flag>& common_flags() {
  static const std::vector<flag> all{
      {"set", "KEY=VALUE", "Sets an option; \"firn options\" lists them"},
      {"type", "COLUMN=TYPE", "Declares a column's type instead of inferring it"},
      {"lattice", "NAME", "Which types there are", "lossless, rich, snowflake, machine, text"},
      {"threads", "N", "How many threads to use; by default one for each core"},
      {"json", "", "Prints the result as JSON"},
      {"quiet", "", "Prints no notes and no progress bar", "", 'q'},
      {"help", "", "Prints this help", "", 'h'},
      {"version", "", "Prints firn's version"},
  };
  return all;
}

const std::vector<command>& commands() {
  constexpr flag to{"to", "FORMAT", "The format; by default table, or what the ending of the output says",
                    "table, csv, jsonl, arrow, parquet, iceberg"};
  constexpr flag output{"output", "FILE", "Writes to a file, whole or not at all, compressed as its ending says", "",
                        'o'};
  constexpr flag limit{"limit", "N", "Stops after this many rows"};

  static const std::vector<command> all{
      {"infer",
       "PATH...",
       "Prints the schema of files or saved profiles",
       {{"explain", "", "Says why each column has its type"},
        {"ddl", "KIND", "Prints the schema as a definition", firn::ddl_kind_names},
        {"name", "NAME", "Names the table or struct of --ddl; by default after the first path"},
        {"profile", "FILE", "Also saves the profile, which can be merged and compared later"}},
       run_infer},
      {"sniff", "PATH", "Prints the detected file format, as options that can be passed back", {}, run_sniff},
      {"list", "PATH...", "Prints the files that would be read, in order, with their sizes", {}, run_list},
      {"cat", "PATH...", "Infers, converts and prints the rows", {to, output, limit}, run_cat},
      {"load",
       "DB TABLE PATH...",
       "Loads files into a table, which it creates or evolves",
       {{"dry-run", "", "Shows the changes and errors, and stores nothing"},
        {"rejects", "FILE", "Adds every rejected record to a file that loads once it is mended"},
        {"rename", "OLD=NEW", "Loads the field OLD into the column NEW"}},
       run_load},
      {"watch", "DB [TABLE] [DIR]", "Loads files as they arrive, until it is stopped", {}, run_watch},
      {"describe",
       "DB [TABLE]",
       "Lists the tables, or a table's columns",
       {{"history", "", "Lists the table's loads and schema changes"}},
       run_describe},
      {"export", "DB TABLE", "Prints a table's rows", {to, output, limit}, run_export},
      {"diff", "OLD NEW", "Reports schema drift, and fails if NEW does not fit OLD", {}, run_diff},
      {"sql",
       "DB [TEXT]",
       "Runs SQL statements from TEXT, a file or standard input",
       {{"file", "FILE", "Runs the script in this file", "", 'f'}},
       run_sql},
      {"check", "DB", "Verifies every checksum", {}, run_check},
      {"plan",
       "DB TABLE PATH...",
       "Plans a load on many machines into an Iceberg table, from saved profiles",
       {{"output", "FILE", "Where the plan goes", "", 'o'}},
       run_plan},
      {"write",
       "PLAN PATH...",
       "Writes one share of a planned load as data files, and commits nothing",
       {{"output", "FILE", "Where the part goes, which lists them", "", 'o'}},
       run_write},
      {"commit", "PART...", "Publishes the parts of a planned load in one commit", {}, run_commit},
      {"options", "[WORD]", "Lists the options of --set, or those that mention a word", {}, run_options},
      {"completion", "SHELL", "Prints the completion script for bash, zsh or fish", {}, run_completion},
      {"help", "[COMMAND]", "Explains a command", {{"man", "", "Prints the man page"}}, run_help},
  };
  return all;
}

}  // namespace cli
