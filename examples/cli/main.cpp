// The firn command. command.cpp lists what it can do.

#include <fmt/format.h>

#include <csignal>
#include <exception>
#include <new>
#include <utility>

#include <firn/core/error.hpp>
#include <firn/version.hpp>

#include "arguments.hpp"
#include "console.hpp"
#include "session.hpp"

namespace cli {
namespace {

int run(arguments given, console& out) {
  if (given.has("version")) {
    out.print(fmt::format("firn {}\n", firn::version));
    return exit_done;
  }
  if (given.has("help")) {
    out.print(help_text(given.named));
    return exit_done;
  }
  if (given.named == nullptr) refuse_usage("a command is missing", "try firn infer FILE, or see firn --help");
  session job(std::move(given), out);
  return job.given.named->run(job);
}

int status_after(const firn::error& failure, console& out) {
  constexpr int shells_signal_base = 128;
  if (reader_has_gone(failure)) return exit_done;
  if (stopping_signal() != 0) return shells_signal_base + stopping_signal();
  out.errors({failure.details()});
  return failure.details().fault == firn::fault::usage ? exit_usage : exit_refused;
}

}  // namespace
}  // namespace cli

int main(int argc, char** argv) {
  // A closed pipe and a file that is too large become errors that the writer sees.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  cli::console out;
  try {
    return cli::run(cli::parse_arguments(argc, argv), out);
  } catch (const firn::error& failure) {
    return cli::status_after(failure, out);
  } catch (const std::bad_alloc&) {
    out.errors(
        {{.cause = "there is not enough memory", .remedy = "lower MEMORY_LIMIT or --threads, or load into a folder"}});
  } catch (const std::exception& failure) {
    out.errors({{.cause = failure.what()}});
  }
  return cli::exit_refused;
}
