#include "engine.hpp"

#include <firn/firn.hpp>

#ifdef FIRN_COMMAND_HAS_CODECS
#include <firn/io/codecs.hpp>
#endif

#include "arrow_module.hpp"
#include "pipelines.hpp"

namespace cli {
namespace {

template <class Lattice>
class engine_of final : public engine {
 public:
  [[nodiscard]] firn::profile infer(const firn::source& from, const firn::options& opts,
                                    const firn::context& ctx) const override {
    return pipeline_.infer(from, opts, ctx);
  }
  [[nodiscard]] std::vector<std::pair<std::string, firn::value>> sniff(const firn::source& from,
                                                                       const firn::options& opts,
                                                                       const firn::context& ctx) const override {
    return pipeline_.sniff(from, opts, ctx);
  }
  firn::profile convert(const firn::source& from, firn::any_sink& target, const firn::options& opts,
                        const firn::context& ctx) const override {
    return pipeline_.convert(from, target, opts, ctx);
  }
  firn::load_report load(const firn::database& db, const std::string& table, const firn::source& from,
                         const firn::options& opts, const firn::context& ctx) const override {
    return pipeline_.load(db, table, from, opts, ctx);
  }
  void watch(const firn::database& db, const std::string& table, const std::string& location,
             const std::function<void(const firn::load_report&)>& on_load, const firn::options& opts,
             const firn::context& ctx) const override {
    pipeline_.watch(db, table, location, on_load, opts, ctx);
  }

 private:
  static constexpr auto pipeline_ = pipeline_for(Lattice{});
};

template <class Lattice>
const engine& the_engine() {
  static const engine_of<Lattice> one;
  return one;
}

}  // namespace

const engine& engine_for(std::string_view lattice) {
  return with_lattice(lattice, [](auto found) -> const engine& { return the_engine<decltype(found)>(); });
}

firn::context lent_by_command() {
  firn::context ctx{.file_systems = {arrow_module::s3()}, .formats = {arrow_module::parquet_format()}};
#ifdef FIRN_COMMAND_HAS_CODECS
  ctx.codecs = firn::codecs::all();
#endif
  return ctx;
}

}  // namespace cli
