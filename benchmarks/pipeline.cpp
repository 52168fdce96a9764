// The pipeline on one thread and 8 MB of CSV in memory: each stage, and each policy with the others at their defaults.
// A stage's time includes those before it, as they share one pass.

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/firn.hpp>

namespace pipeline_benchmark {

using cell_maker = std::string (*)(std::uint64_t bits);

std::string integer(std::uint64_t bits) { return fmt::format("{}", bits % 1'000'000); }
std::string decimal(std::uint64_t bits) { return fmt::format("{}.{:02}", bits % 1000, bits % 97); }
std::string real(std::uint64_t bits) { return fmt::format("{:.15e}", static_cast<double>(bits) / 7e17); }
std::string date(std::uint64_t bits) { return fmt::format("2024-{:02}-{:02}", 1 + (bits % 12), 1 + (bits % 23)); }
std::string timestamp(std::uint64_t bits) { return fmt::format("{} {:02}:{:02}:00", date(bits), bits % 19, bits % 59); }
std::string words(std::uint64_t bits) { return std::string("the order arrived late again").substr(0, 3 + (bits % 25)); }

struct table_shape {
  std::vector<cell_maker> makers{integer, decimal, real, date, timestamp, words};
  std::size_t columns = 12;
  std::size_t bytes = 8'000'000;
};

std::string csv_of(const table_shape& shape) {
  std::mt19937_64 random(1);
  std::string text;
  for (std::size_t row = 0; row < 3 || text.size() < shape.bytes; ++row) {
    for (std::size_t i = 0; i < shape.columns; ++i) {
      text += row == 0 ? fmt::format("Column {}", i) : shape.makers[i % shape.makers.size()](random());
      text += i + 1 == shape.columns ? '\n' : ',';
    }
  }
  return text;
}

firn::options with_header() { return {.parse_header = true}; }
firn::context one_thread(bool simd = true) { return {.threads = 1, .simd = simd}; }

using step = std::function<void()>;
/// Sets a case up, outside its time, for a text that outlives the step.
using preparation = std::function<step(std::string_view text)>;

void add(const std::string& name, const table_shape& shape, const preparation& prepare) {
  // NOLINTNEXTLINE(readability-redundant-string-cstr): Google Benchmark 1.7 takes no std::string.
  benchmark::RegisterBenchmark(name.c_str(), [shape, prepare](benchmark::State& state) {
    const std::string text = csv_of(shape);
    const step work = prepare(text);
    while (state.KeepRunning()) work();
    state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(text.size()));
  })->Unit(benchmark::kMillisecond);
}

preparation splitting(bool simd) {
  return [simd](std::string_view text) -> step {
    const firn::input source = firn::bytes(text);
    const firn::opened_file file{"table.csv", std::string(text.substr(0, 1U << 16U)), source.open(), source.open};
    const std::shared_ptr parser = firn::csv::open(file, with_header(), one_thread(simd));
    return [parser, text, block = std::make_shared<firn::detail::block_state>()] {
      constexpr std::size_t block_size = std::size_t{256} << 10U;
      for (std::size_t at = parser->layout().first_byte; at < text.size();) {
        block->reset(text.substr(at, block_size), parser->layout().names.size());
        at += parser->parse(*block, at + block_size >= text.size());
        block->seal();
        benchmark::DoNotOptimize(block->rows());
      }
    };
  };
}

template <class... Policies>
preparation inferring(bool simd, const Policies&... policies) {
  return [=](std::string_view text) -> step {
    return [=] {
      benchmark::DoNotOptimize(firn::pipeline{policies...}.infer(firn::bytes(text), with_header(), one_thread(simd)));
    };
  };
}

template <class... Policies>
preparation reading(bool simd, const Policies&... policies) {
  return [=](std::string_view text) -> step {
    return [=] {
      benchmark::DoNotOptimize(firn::pipeline{policies...}.read(firn::bytes(text), with_header(), one_thread(simd)));
    };
  };
}

/// Copies into an empty table that has the file's columns, after `alter` has changed them.
preparation copying(
    const firn::matching::dynamic& matching, const firn::evolution::dynamic& evolution,
    void (*alter)(firn::schema&) = [](firn::schema& /*columns*/) {}) {
  return [=](std::string_view text) -> step {
    firn::schema columns = firn::infer(firn::bytes(text), with_header()).schema();
    alter(columns);
    return [=] {
      const firn::table target = firn::database::in_memory().create("t", columns);
      benchmark::DoNotOptimize(
          firn::pipeline{matching, evolution}.copy_into(target, firn::bytes(text), with_header(), one_thread()));
    };
  };
}

void add_stages() {
  for (const bool simd : {true, false}) {
    const std::string code = simd ? "simd" : "scalar";
    add("stage/split/" + code, {}, splitting(simd));
    add("stage/check/" + code, {}, inferring(simd));
    add("stage/convert/" + code, {}, reading(simd));
  }
  const std::vector<std::pair<std::string, cell_maker>> kinds{{"integer", integer},     {"decimal", decimal},
                                                              {"real", real},           {"date", date},
                                                              {"timestamp", timestamp}, {"text", words}};
  for (const auto& [name, maker] : kinds) {
    add("stage/check/" + name, {.makers = {maker}}, inferring(true));
    add("stage/convert/" + name, {.makers = {maker}}, reading(true));
  }
}

template <class Lattice>
void add_lattice(const std::string& name) {
  add("lattice/" + name + "/infer", {}, inferring(true, Lattice{}));
  add("lattice/" + name + "/read", {}, reading(true, Lattice{}));
}

void add_sampling() {
  for (const std::string name : {"all", "head", "spread", "reservoir"}) {
    add("sampling/" + name, {}, inferring(true, firn::sampling::dynamic::named(name, 1000)));
  }
}

/// Many columns and two rows, so that names count for more than values.
void add_matching() {
  namespace matching = firn::matching;
  const auto add_one = [](const std::string& name, const auto& policy) {
    add("matching/" + name, {.columns = 2000, .bytes = 0},
        copying(matching::dynamic(policy), firn::evolution::dynamic()));
  };
  add_one("ignore_case", matching::ignore_case{});
  add_one("exact", matching::exact{});
  add_one("by_position", matching::by_position{});
  add_one("normalized", matching::normalized{});
  add_one("aliased", matching::aliased({{"Former name", "Column 0"}}));
}

void add_evolution() {
  namespace evolution = firn::evolution;
  const firn::matching::dynamic by_name;
  const auto add_one = [&](const std::string& name, const auto& policy, bool takes_new_columns) {
    const evolution::dynamic held(policy);
    add("evolution/" + name + "/fits", {}, copying(by_name, held));
    if (!takes_new_columns) return;
    add("evolution/" + name + "/new_column", {},
        copying(by_name, held, [](firn::schema& columns) { columns.fields.pop_back(); }));
  };
  add_one("widening", evolution::widening{}, true);
  add_one("additive", evolution::additive{}, true);
  add_one("rescue", evolution::rescue{}, true);
  add_one("frozen", evolution::frozen{}, false);
  add("evolution/widening/wider_column", {}, copying(by_name, evolution::dynamic(), [](firn::schema& columns) {
        columns.fields.front().type = firn::type::number(2);
      }));
}

const bool registered = [] {
  add_stages();
  add_lattice<firn::lattice::lossless>("lossless");
  add_lattice<firn::lattice::rich>("rich");
  add_lattice<firn::lattice::machine>("machine");
  add_lattice<firn::lattice::snowflake>("snowflake");
  add_lattice<firn::lattice::text>("text");
  add_sampling();
  add_matching();
  add_evolution();
  return true;
}();

}  // namespace pipeline_benchmark
