// What detecting a CSV dialect costs: alone, and as a share of inferring a 200 MB file.

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <chrono>
#include <cstddef>
#include <random>
#include <string>

#include <firn/firn.hpp>

namespace sniff_benchmark {

/// Semicolons, decimal commas and quoted text, so that several delimiters compete.
std::string table(std::size_t columns, std::size_t bytes) {
  std::mt19937 random(1);
  std::string text;
  for (std::size_t row = 0; row < 3 || text.size() < bytes; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      const auto number = random();
      if (row == 0) {
        text += fmt::format("column {}", column);
      } else if (column % 3 == 0) {
        text += fmt::format("{},{:02}", number % 10'000, number % 97);
      } else if (column % 3 == 1) {
        text += fmt::format("2024-{:02}-{:02}", 1 + (number % 12), 1 + (number % 28));
      } else {
        text += fmt::format("\"part {}; boxed\"", number % 1000);
      }
      text += column + 1 == columns ? '\n' : ';';
    }
  }
  return text;
}

void sniff_once(const std::string& text) {
  const firn::input source = firn::bytes(text);
  const firn::opened_file file{"table.csv", text.substr(0, 1U << 16U), source.open(), source.open};
  const firn::options opts;
  const firn::context ctx;
  benchmark::DoNotOptimize(firn::csv::open(file, opts, ctx));
}

void sniff(benchmark::State& state) {
  const std::string text = table(static_cast<std::size_t>(state.range(0)), static_cast<std::size_t>(state.range(1)));
  while (state.KeepRunning()) sniff_once(text);
}
BENCHMARK(sniff)
    ->ArgNames({"columns", "bytes"})
    ->Args({9, 2000})
    ->Args({9, 8'000'000})
    ->Args({900, 8'000'000})
    ->Args({100'000, 8'000'000})
    ->Unit(benchmark::kMicrosecond);

void sniff_share_of_infer(benchmark::State& state) {
  using clock = std::chrono::steady_clock;
  const std::string text = table(9, 200'000'000);
  std::chrono::duration<double> sniffing{};
  std::chrono::duration<double> inferring{};
  while (state.KeepRunning()) {
    const auto start = clock::now();
    sniff_once(text);
    const auto middle = clock::now();
    benchmark::DoNotOptimize(firn::infer(firn::bytes(text)));
    sniffing += middle - start;
    inferring += clock::now() - middle;
  }
  state.counters["percent"] = 100 * (sniffing / inferring);
}
BENCHMARK(sniff_share_of_infer)->Iterations(5)->Unit(benchmark::kMillisecond);

}  // namespace sniff_benchmark
