// The text sinks, in bytes written.

#include <benchmark/benchmark.h>

#include <cstdint>
#include <memory>
#include <random>
#include <string_view>

#include <firn/column/builder.hpp>
#include <firn/write/csv.hpp>
#include <firn/write/jsonl.hpp>
#include <firn/write/text_table.hpp>

namespace write_benchmark {

class counting_sink final : public firn::byte_sink {
 public:
  explicit counting_sink(std::int64_t& total) : total_(&total) {}
  void write(std::string_view bytes) override { *total_ += static_cast<std::int64_t>(bytes.size()); }
  void finish() override {}

 private:
  std::int64_t* total_;
};

firn::value random_value(const firn::type& of, std::uint64_t bits) {
  switch (of.kind) {
    case firn::kind::number: return firn::decimal{bits % 10'000'000, of.scale};
    case firn::kind::real: return static_cast<double>(bits % 1'000'000) / 7;
    case firn::kind::date: return firn::date{static_cast<std::int32_t>(bits % 20'000)};
    case firn::kind::timestamp_ntz: return firn::timestamp{static_cast<std::int64_t>(bits % 1'700'000'000) * 1'000'000};
    default: return std::string("some words of a remark, and more").substr(0, 4 + (bits % 24));
  }
}

template <class Writer>
void write_rows(benchmark::State& state) {
  using firn::type;
  const firn::schema columns{{{"id", type::number(7)},
                              {"price", type::number(7, 2)},
                              {"ratio", type::real()},
                              {"day", type::date()},
                              {"at", type::timestamp_ntz()},
                              {"remark", type::text()}}};
  std::mt19937_64 random(1);
  firn::batch rows{.rows = 20'000};
  for (const firn::field& f : columns) {
    firn::column_builder builder(f.type);
    for (std::size_t row = 0; row < rows.rows; ++row) builder.append(random_value(f.type, random()));
    rows.columns.push_back(builder.finish());
  }
  std::int64_t bytes = 0;
  Writer writer(std::make_unique<counting_sink>(bytes));
  writer.begin(columns);
  while (state.KeepRunning()) writer.write(rows);
  writer.commit();
  state.SetBytesProcessed(bytes);
}

BENCHMARK(write_rows<firn::csv_writer>)->Name("write/csv");
BENCHMARK(write_rows<firn::jsonl_writer>)->Name("write/jsonl");
BENCHMARK(write_rows<firn::text_table_writer>)->Name("write/text_table");

}  // namespace write_benchmark
