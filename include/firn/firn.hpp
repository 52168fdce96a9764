#pragma once

#include <string>

#include <firn/core/describe.hpp>
#include <firn/lattice/snowflake.hpp>
#include <firn/load/dataset.hpp>
#include <firn/pipeline.hpp>
#include <firn/read/json.hpp>
#include <firn/store/database.hpp>
#include <firn/store/rows.hpp>
#include <firn/store/shred/paths.hpp>
#include <firn/version.hpp>

// The calls of `pipeline`, with every policy at its default.
namespace firn {

[[nodiscard]] inline profile infer(const source& from, const options& chosen = {}, const context& host = {}) {
  return pipeline{}.infer(from, chosen, host);
}

[[nodiscard]] inline dataset read(const source& from, const options& chosen = {}, const context& host = {}) {
  return pipeline{}.read(from, chosen, host);
}

inline load_report copy_into(const table& target, const source& from, const options& chosen = {},
                             const context& host = {}) {
  return pipeline{}.copy_into(target, from, chosen, host);
}

inline load_report load(const database& target, const std::string& table, const source& from,
                        const options& chosen = {}, const context& host = {}) {
  return pipeline{}.load(target, table, from, chosen, host);
}

}  // namespace firn
