#pragma once

#include <memory>
#include <optional>

#include <firn/core/options.hpp>
#include <firn/write/any_sink.hpp>
#include <firn/write/screen_table.hpp>

#include "session.hpp"

namespace cli {

/// What fits a table on the terminal, or nothing if standard output is none or `--to` asks for the whole table.
std::optional<firn::screen_table_style> screen_style(const session& job);

/// The sink that `--to`, `--output` and `--limit` ask for. `format` holds the options of the output.
std::unique_ptr<firn::any_sink> open_output(session& job, firn::options format);

}  // namespace cli
