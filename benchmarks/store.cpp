// The store's stages, and whether its costs grow with its history.

#include <benchmark/benchmark.h>
#include <unistd.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>

#include <firn/store/database.hpp>
#include <firn/store/lookups.hpp>
#include <firn/store/transaction.hpp>

#include "store/round_trip.hpp"
#include "store/sample.hpp"

namespace store_benchmark {

using firn::detail::transaction;

/// About as many rows as a thread takes at a time.
firn::batch sample_column(const char* name) {
  static const auto data = store_sample::every_type(10'000);
  return {data.rows.rows, {data.rows.columns[data.columns.index_of(name)]}};
}

void count_work(benchmark::State& state, const firn::batch& rows, std::size_t encoded_size) {
  const std::uint64_t weight = firn::detail::weight_of(rows);
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(rows.rows));
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(weight));
  state.counters["size_ratio"] = static_cast<double>(encoded_size) / static_cast<double>(weight);
}

void encode(benchmark::State& state, const char* name) {
  const firn::batch rows = sample_column(name);
  firn::detail::segment_encoder encoder;
  firn::detail::segment_place place;
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(encoder.encode(rows, place).data());
  count_work(state, rows, place.size);
}

void decode(benchmark::State& state, const char* name) {
  const firn::batch rows = sample_column(name);
  firn::detail::segment_encoder encoder;
  std::size_t size = 0;
  const auto segment = store_round_trip::encoded(encoder, rows, &size);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(segment->read_all().data());
  count_work(state, rows, size);
}

using history = void (*)(const firn::database&, int count);

void add_file(transaction& change, firn::detail::commit_request& request, int number) {
  static const auto data = store_sample::every_type(3);
  const std::string name = fmt::format("/incoming/{}.csv", number);
  if (change.base() && firn::detail::last_load(*change.base(), name) != nullptr) return;
  if (!change.base() && !request.columns) request.columns = data.columns;
  request.rows.push_back({change.stage(data.rows), {}, request.loads.size()});
  request.loads.push_back({.file = name, .identity = name});
}

void commits(const firn::database& db, int count) {
  for (int i = 0; i < count; ++i) {
    transaction change(db, "t");
    firn::detail::commit_request request;
    add_file(change, request, i);
    change.commit(std::move(request));
  }
}

void files(const firn::database& db, int count) {
  transaction change(db, "t");
  firn::detail::commit_request request;
  for (int i = 0; i < count; ++i) add_file(change, request, i);
  change.commit(std::move(request));
}

/// To make a store, open it again and read all its rows.
double seconds_for(history make, int count) {
  const auto folder = std::filesystem::temp_directory_path() / fmt::format("firn-benchmark-{}", ::getpid());
  const auto start = std::chrono::steady_clock::now();
  make(firn::database::open(folder), count);
  for (const firn::batch& rows : firn::database::open(folder).table("t").snapshot().batches()) {
    benchmark::DoNotOptimize(rows.columns.data());
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::filesystem::remove_all(folder);
  return taken.count();
}

/// `ratio` is the time for 10,000 over the time for 1,000. It should be at most 12.
void ten_times(benchmark::State& state, history make) {
  double few = 0;
  double many = 0;
  for ([[maybe_unused]] auto _ : state) {
    for (int i = 0; i < 4; ++i) few += seconds_for(make, 1'000) / 4;
    const double taken = seconds_for(make, 10'000);
    many += taken;
    state.SetIterationTime(taken);
  }
  state.counters["ratio"] = many / few;
}

const bool registered = [] {
  for (const char* name : {"id", "price", "at", "ratio", "short", "mode", "remark", "extra"}) {
    for (const auto& [stage, run] : {std::pair("encode", &encode), std::pair("decode", &decode)}) {
      // NOLINTNEXTLINE(readability-redundant-string-cstr): Google Benchmark 1.7 takes no std::string.
      benchmark::RegisterBenchmark(fmt::format("store/{}/{}", stage, name).c_str(), run, name);
    }
  }
  benchmark::RegisterBenchmark("store/10000_commits", ten_times, commits)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
  benchmark::RegisterBenchmark("store/10000_files", ten_times, files)->UseManualTime()->Unit(benchmark::kMillisecond);
  return true;
}();

}  // namespace store_benchmark
