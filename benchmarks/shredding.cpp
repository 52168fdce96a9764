// A filter and a sum on a shredded path, against the same on a plain column and on whole nested values.

#include <benchmark/benchmark.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <firn/frame.hpp>
#include <firn/store/transaction.hpp>

#include "store/shred/nested_data.hpp"

namespace shredding_benchmark {

using firn::col;
using firn::frame;
using firn::type;

constexpr std::size_t segment_rows = 10'000;
constexpr std::size_t segments = 200;

/// A table on disk with each user's `id` both in an object and in a column of its own, and the same objects in memory.
/// Those are never shredded, and are spared the reading and decoding that the table's columns pay for.
struct users {
  users() {
    const firn::schema columns{{{"user", type::object()}, {"id", type::number(9)}}};
    firn::detail::transaction change(firn::database::open(folder), "users");
    firn::detail::commit_request request{.columns = columns};
    std::vector<firn::batch> batches;
    for (std::uint64_t seed = 0; seed < segments; ++seed) {
      const firn::column objects = nested_data::users(segment_rows, seed);
      firn::column_builder ids(columns[1].type);
      for (std::size_t row = 0; row < segment_rows; ++row) {
        ids.append(firn::nested_view(objects.get<std::string_view>(row)).find("id")->scalar());
      }
      batches.push_back({segment_rows, {objects, ids.finish()}});
      request.rows.push_back({change.stage(batches.back())});
    }
    stored = frame(change.commit(std::move(request)).after);
    whole = frame(columns, std::move(batches));
    std::filesystem::remove_all(folder);  // The snapshot holds its files open.
  }

  std::string folder = (std::filesystem::temp_directory_path() / fmt::format("firn-shredding-{}", ::getpid())).string();
  frame stored{firn::schema{}, {}};
  frame whole = stored;
};

frame filter_and_sum(const frame& from, const firn::expr& id) {
  return from.filter(id < 500'000).select({firn::agg::sum(id)});
}

void path_query(benchmark::State& state) {
  const users data;
  const firn::expr path = col("user")["id"].cast(type::number(9));
  const std::array queries{filter_and_sum(data.stored, path), filter_and_sum(data.stored, col("id")),
                           filter_and_sum(data.whole, path)};
  const auto expected = queries.back().collect();
  std::array<double, 3> best{1e9, 1e9, 1e9};
  for ([[maybe_unused]] auto _ : state) {
    for (std::size_t i = 0; i < queries.size(); ++i) {
      const auto start = std::chrono::steady_clock::now();
      if (queries[i].collect() != expected) state.SkipWithError("the sums differ");
      best[i] = std::min(best[i], std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
  }
  const auto [shredded, plain, unshredded] = best;
  state.counters["shredded_ms"] = shredded * 1000;
  state.counters["shredded_over_plain"] = shredded / plain;
  state.counters["unshredded_over_shredded"] = unshredded / shredded;
}
BENCHMARK(path_query)->Name("shredding/filter_and_sum")->Iterations(15)->Unit(benchmark::kMillisecond);

}  // namespace shredding_benchmark
