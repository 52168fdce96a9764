#include "session.hpp"

#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <stop_token>
#include <string_view>
#include <thread>
#include <utility>

#include <firn/core/option_table.hpp>
#include <firn/io/output_guard.hpp>

#include "engine.hpp"
#include "reload_command.hpp"

namespace cli {
namespace {

constexpr std::uint64_t max_threads = 1024;

std::atomic<int> received_signal = 0;

/// Applies `--set`, `--type` or `--rename`. A type has no `=`, so there a column's name may.
void apply_setting(firn::options& options, const flag& used, std::string_view word) {
  const std::size_t sign = used.name == "type" ? word.rfind('=') : word.find('=');
  if (sign == std::string_view::npos) {
    refuse_usage(fmt::format("--{} cannot be \"{}\"", used.name, word),
                 fmt::format("write --{} {}", used.name, used.value));
  }
  const std::string prefix = used.name == "set" ? "" : fmt::format("{}.", used.name);
  firn::set_option(options, prefix + std::string(word.substr(0, sign)), word.substr(sign + 1));
}

/// `--key a --key b` is `--key a,b`.
void add_key(firn::options& options, const std::string& columns) {
  firn::options given;
  firn::set_option(given, "KEY", columns);
  if (given.key.empty()) refuse_usage("--key needs a column", "write --key id, or --key shop,day");
  options.key.insert(options.key.end(), given.key.begin(), given.key.end());
}

}  // namespace

session::session(arguments words, console& terminal) : given(std::move(words)), out(terminal), ctx(lent_by_command()) {
  for (const auto& [used, value] : given.flags) {
    if (used->name == "set" || used->name == "type" || used->name == "rename") apply_setting(options, *used, value);
    if (used->name == "key") add_key(options, value);
  }
  if (given.has("dry-run")) options.dry_run = true;
  if (given.has("quiet")) out.be_quiet();
  ctx.threads = std::min(given.number("threads").value_or(0), max_threads);
  ctx.on_progress = [this](const firn::progress& now) { out.show_progress(now); };
}

pipeline session::lattice() const { return pipeline_for(given.value("lattice").value_or("lossless")); }

std::vector<firn::input> session::list_inputs(const std::vector<std::string>& paths) const {
  firn::file_listing found = firn::list_source(paths, options, ctx);
  out.notes(found.notes);
  require_safe_outputs(found.files);
  return std::move(found.files);
}

void session::require_safe_outputs(const std::vector<firn::input>& inputs) const {
  for (const char* output : {"output", "profile"}) {
    const auto place = given.value(output);
    if (place && given.value("to") != "iceberg") firn::require_safe_output(*place, inputs, ctx);
  }
}

void session::offer_reloads() {
  ctx.reload_command = [this](const std::string& file, const firn::column_options& change) {
    return reload_command(given, file, change);
  };
}

void session::stop_on_signals(int patience_seconds) {
  if (ctx.stop.stop_possible()) return;
  sigset_t awaited;
  sigemptyset(&awaited);
  for (const int number : {SIGHUP, SIGINT, SIGTERM}) {
    struct sigaction inherited{};
    if (sigaction(number, nullptr, &inherited) == 0 && inherited.sa_handler != SIG_IGN) sigaddset(&awaited, number);
  }
  pthread_sigmask(SIG_BLOCK, &awaited, nullptr);
  const std::stop_source stop;
  ctx.stop = stop.get_token();
  std::thread([awaited, source = stop, patience_seconds]() mutable {
    int number = 0;
    sigwait(&awaited, &number);
    received_signal = number;
    source.request_stop();
    pthread_sigmask(SIG_UNBLOCK, &awaited, nullptr);  // So a second signal ends the command at once.
    std::this_thread::sleep_for(std::chrono::seconds(patience_seconds));
    std::raise(number);
  }).detach();
}

int stopping_signal() { return received_signal; }

}  // namespace cli
