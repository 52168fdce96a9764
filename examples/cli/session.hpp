#pragma once

#include <chrono>
#include <string>
#include <vector>

#include <firn/core/context.hpp>
#include <firn/core/options.hpp>
#include <firn/io/bytes.hpp>

#include "arguments.hpp"
#include "console.hpp"
#include "pipelines.hpp"

namespace cli {

/// One run of a command: its words, and what the common flags make of them.
class session {
 public:
  session(arguments words, console& terminal);

  [[nodiscard]] bool wants_json() const { return given.has("json"); }
  /// The pipeline that `--lattice` chose.
  [[nodiscard]] pipeline lattice() const;

  /// The files that the paths stand for. It prints what was passed over, and throws if the command's output would
  /// replace one of them.
  [[nodiscard]] std::vector<firn::input> list_inputs(const std::vector<std::string>& paths) const;
  /// Throws if the command's output would replace one of `inputs`, or has no safe place.
  void require_safe_outputs(const std::vector<firn::input>& inputs) const;

  /// For a command whose operands are `DB TABLE PATH...`: errors whose answer is a reload then give its command line.
  void offer_reloads();

  /// From now on SIGHUP, SIGINT and SIGTERM cancel `ctx.stop`, so that drafts of files are removed. A second signal, or
  /// a wait of `patience_seconds`, ends the process at once. Call it before any thread is started.
  void stop_on_signals(int patience_seconds = 2);

  const arguments given;
  console& out;
  firn::options options;
  firn::context ctx;
  const std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
};

/// The signal that cancelled the run, or 0.
int stopping_signal();

/// The help for a command, or for firn if it is null.
std::string help_text(const command* named);

}  // namespace cli
