#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/context.hpp>
#include <firn/core/options.hpp>
#include <firn/io/source.hpp>
#include <firn/write/any_sink.hpp>

namespace firn {
class database;
class profile;
struct load_report;
}  // namespace firn

namespace cli {

/// A pipeline with every reader, whose lattice is chosen at run time.
class engine {
 public:
  engine() = default;
  engine(const engine&) = delete;
  engine& operator=(const engine&) = delete;
  virtual ~engine() = default;

  [[nodiscard]] virtual firn::profile infer(const firn::source& from, const firn::options& opts,
                                            const firn::context& ctx) const = 0;
  [[nodiscard]] virtual std::vector<std::pair<std::string, firn::value>> sniff(const firn::source& from,
                                                                               const firn::options& opts,
                                                                               const firn::context& ctx) const = 0;
  virtual firn::profile convert(const firn::source& from, firn::any_sink& target, const firn::options& opts,
                                const firn::context& ctx) const = 0;
  virtual firn::load_report load(const firn::database& db, const std::string& table, const firn::source& from,
                                 const firn::options& opts, const firn::context& ctx) const = 0;
  virtual void watch(const firn::database& db, const std::string& table, const std::string& location,
                     const std::function<void(const firn::load_report&)>& on_load, const firn::options& opts,
                     const firn::context& ctx) const = 0;
};

/// By the value of `--lattice`.
const engine& engine_for(std::string_view lattice);

/// The codecs and file systems that this build has.
firn::context lent_by_command();

}  // namespace cli
