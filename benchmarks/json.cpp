// The JSON reader on one thread, before its cells are typed, and the Variant codec.

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <firn/column/variant.hpp>
#include <firn/column/variant/builder.hpp>
#include <firn/column/variant/json_text.hpp>
#include <firn/read/block_state.hpp>
#include <firn/read/json.hpp>

namespace json_benchmark {

enum class form : std::uint8_t { lines, shuffled_keys, outer_array };

std::string object(std::vector<std::string> members, form kind, std::mt19937& random) {
  if (kind == form::shuffled_keys) std::shuffle(members.begin(), members.end(), random);
  return "{" + firn::detail::joined(members, ",") + "}";
}

std::string event(int id, form kind, std::mt19937& random) {
  const auto below = [&](unsigned bound) { return random() % bound; };
  const std::string place{
      object({R"("country":"US")", fmt::format(R"("lat":{}.{})", below(90), below(100))}, kind, random)};
  const std::string user{
      object({fmt::format(R"("id":{})", below(1'000'000)), R"("plan":"free")", R"("geo":)" + place}, kind, random)};
  return object({fmt::format(R"("id":{})", id), fmt::format(R"("at":"2024-03-{:02} 08:05:00")", 1 + below(28)),
                 R"("user":)" + user, fmt::format(R"("amount":{}.{:02})", below(500), below(100)),
                 fmt::format(R"("mobile":{})", below(2) == 0),
                 fmt::format(R"("tags":{})", below(2) == 0 ? R"(["new"])" : R"(["new","sale"])"),
                 fmt::format(R"("message":"{}")", std::string(20 + below(60), 'm'))},
                kind, random);
}

std::string events(form kind) {
  std::mt19937 random(1);
  std::vector<std::string> records;
  for (int id = 0; id < 50'000; ++id) records.push_back(event(id, kind, random));
  return kind == form::outer_array ? "[" + firn::detail::joined(records, ",") + "]"
                                   : firn::detail::joined(records, "\n");
}

void json_split(benchmark::State& state, form kind, bool values) {
  constexpr std::size_t block_size = std::size_t{256} << 10U;
  const std::string text = events(kind);
  const firn::options opts;
  const auto parser = firn::json::open({.head = text.substr(0, 65'536)}, opts, {});
  firn::detail::block_state block;
  block.want_values(values);
  for ([[maybe_unused]] auto _ : state) {
    for (std::size_t at = parser->layout().first_byte; at < text.size();) {
      block.reset(std::string_view(text).substr(at, block_size), 0);
      at += parser->parse(block, at + block_size >= text.size());
      block.seal();
      if (!block.bad_records().empty()) state.SkipWithError("a record was rejected");
    }
  }
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(text.size()));
}

void nested_to_json(benchmark::State& state) {
  const firn::nested all = firn::parse_json(events(form::outer_array));
  std::string text;
  for ([[maybe_unused]] auto _ : state) {
    text.clear();
    firn::detail::append_json(text, all);
    benchmark::DoNotOptimize(text.data());
  }
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(text.size()));
}

BENCHMARK_CAPTURE(json_split, lines_for_types, form::lines, false);
BENCHMARK_CAPTURE(json_split, lines_for_values, form::lines, true);
BENCHMARK_CAPTURE(json_split, shuffled_keys_for_types, form::shuffled_keys, false);
BENCHMARK_CAPTURE(json_split, shuffled_keys_for_values, form::shuffled_keys, true);
BENCHMARK_CAPTURE(json_split, outer_array_for_types, form::outer_array, false);
BENCHMARK_CAPTURE(json_split, outer_array_for_values, form::outer_array, true);
BENCHMARK(nested_to_json);

}  // namespace json_benchmark
