// Scan, filter and group on 10 million rows in memory. peers/frame.py runs the same in DuckDB.

#include <benchmark/benchmark.h>

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include <firn/column/builder.hpp>
#include <firn/frame.hpp>

namespace frame_benchmark {

using firn::col;
constexpr std::int64_t row_count = 10'000'000;

firn::frame make_sales() {
  using firn::type;
  constexpr std::array<std::string_view, 5> kinds{"books", "garden", "electronics", "toys", "groceries"};
  const firn::schema columns{{{"shop", type::number(4)},
                              {"kind", type::text()},
                              {"quantity", type::number(2)},
                              {"price", type::number(7, 2)}}};
  std::vector<firn::batch> batches;
  for (std::int64_t row = 0; row < row_count;) {
    std::vector<firn::column_builder> out;
    for (const firn::field& f : columns) out.emplace_back(f.type);
    for (const std::int64_t end = row + 100'000; row < end; ++row) {
      const std::int64_t mixed = ((row * row % 1'000'000'007) * 48'271) % 2'147'483'647;
      out[0].append(firn::decimal{mixed % 1000});
      out[1].append(kinds[mixed / 1000 % 5]);
      out[2].append(firn::decimal{mixed / 5000 % 50});
      out[3].append(firn::decimal{mixed % 99'991, 2});
    }
    batches.push_back({100'000, {out[0].finish(), out[1].finish(), out[2].finish(), out[3].finish()}});
  }
  return firn::frame(firn::frame(columns, batches).save_as_table(firn::database::in_memory(), "sales"));
}

void query(benchmark::State& state, bool filters, const std::vector<firn::expr>& keys) {
  static const firn::frame sales = make_sales();
  const firn::frame rows = filters ? sales.filter(col("quantity") < 25) : sales;
  const firn::frame totals = rows.group_by(keys).agg({firn::agg::count(), firn::agg::sum(col("price"))});
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(totals.collect());
  state.SetItemsProcessed(state.iterations() * row_count);
}

const auto in_milliseconds = [](auto* timed) {
  timed->Unit(benchmark::kMillisecond)->MeasureProcessCPUTime()->UseRealTime();
};

BENCHMARK_CAPTURE(query, scan, false, {})->Apply(in_milliseconds);
BENCHMARK_CAPTURE(query, filter, true, {})->Apply(in_milliseconds);
BENCHMARK_CAPTURE(query, group_by_number, true, {col("shop")})->Apply(in_milliseconds);
BENCHMARK_CAPTURE(query, group_by_text, true, {col("kind")})->Apply(in_milliseconds);

}  // namespace frame_benchmark
