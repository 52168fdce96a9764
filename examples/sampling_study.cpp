// How often does a sample give the types that a full scan gives, and what time does it save?
//
//   sampling_study [ROWS [FILES]]
//
// Prints CSV: a line for each kind of surprise, strategy and sample size. To study a policy of your own, write a
// struct like `both_ends` and add a line for it in `study`.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <iterator>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <firn/pipeline.hpp>

namespace {

/// A sampling policy of our own: half of the records from the start of a file, and half from its end.
struct both_ends {
  std::uint64_t records = 0;

  [[nodiscard]] firn::sample_plan plan(const firn::sample_frame& file) const {
    if (!file.bytes) return {.windows = {{0, records}}};
    const std::uint64_t half = records / 2;
    const auto tail = static_cast<std::uint64_t>(0.9 * file.bytes_per_record * static_cast<double>(half));
    return {.windows = {{0, records - half}, {*file.bytes - std::min(tail, *file.bytes), half}}};
  }
};
static_assert(firn::sampling_policy<both_ends>);

/// A column's usual value, and one that changes its type.
struct column_kind {
  std::string_view usual;
  std::string_view odd;
};
constexpr std::array<column_kind, 6> column_kinds{{{"417", "41.5"},
                                                   {"417", "4170000"},
                                                   {"90210", "02134"},
                                                   {"2024-03-31", "2024-03-31 08:05:00"},
                                                   {"true", "maybe"},
                                                   {"19.99", "free"}}};

/// Where a column's odd values are: in rows `from` to `to`, one in `every` on average.
struct odd_rows {
  std::uint64_t from = 0;
  std::uint64_t to = 0;
  std::uint64_t every = 1;
};

struct surprise {
  std::string_view name;
  odd_rows (*place)(std::uint64_t rows, std::mt19937_64& random);
};

constexpr std::array<surprise, 3> surprises{{
    // A source changed its habits: from somewhere in the last tenth on, 1% of the values are odd.
    {"late", [](std::uint64_t rows,
                std::mt19937_64& random) { return odd_rows{rows - 1 - (random() % (rows / 10)), rows, 100}; }},
    // About 1, 4, 16, 64 or 256 odd values, anywhere.
    {"rare",
     [](std::uint64_t rows, std::mt19937_64& random) {
       return odd_rows{0, rows, std::max<std::uint64_t>(1, rows >> (2 * (random() % 5)))};
     }},
    // The file is sorted by something that puts the odd values together, in one run of up to 5% of the rows.
    {"sorted",
     [](std::uint64_t rows, std::mt19937_64& random) {
       const std::uint64_t length = 1 + (random() % (rows / 20));
       const std::uint64_t from = random() % (rows - length);
       return odd_rows{from, from + length, 1};
     }},
}};

/// Every column has at least one odd value.
std::string make_file(const surprise& kind, std::uint64_t rows, std::mt19937_64& random) {
  std::vector<odd_rows> places;
  std::vector<std::uint64_t> surely_odd;
  std::string text;
  for (std::size_t i = 0; i < column_kinds.size(); ++i) {
    const odd_rows place = places.emplace_back(kind.place(rows, random));
    surely_odd.push_back(place.from + (random() % (place.to - place.from)));
    fmt::format_to(std::back_inserter(text), "column_{},", i);
  }
  text.back() = '\n';
  for (std::uint64_t row = 0; row < rows; ++row) {
    for (std::size_t i = 0; i < column_kinds.size(); ++i) {
      const bool by_chance = row >= places[i].from && row < places[i].to && random() % places[i].every == 0;
      text += by_chance || row == surely_odd[i] ? column_kinds[i].odd : column_kinds[i].usual;
      text += ',';
    }
    text.back() = '\n';
  }
  return text;
}

firn::schema infer(const firn::sampling::dynamic& policy, std::string_view file) {
  return firn::pipeline{policy, firn::readers{firn::csv{}}}.infer(firn::bytes(file), {.parse_header = true}).schema();
}

struct trial {
  std::string_view strategy;
  std::uint64_t records;
  firn::sampling::dynamic policy;
  std::size_t columns_right = 0;
  std::chrono::duration<double, std::milli> time{};

  void run(std::string_view file, const firn::schema& truth) {
    const auto start = std::chrono::steady_clock::now();
    const firn::schema found = infer(policy, file);
    time += std::chrono::steady_clock::now() - start;
    for (std::size_t i = 0; i < truth.size(); ++i) columns_right += found[i].type == truth[i].type ? 1 : 0;
  }
};

void study(const surprise& kind, std::uint64_t rows, std::size_t files) {
  using firn::sampling::dynamic;
  std::vector<trial> trials{{"all", rows, dynamic(firn::sampling::all{})}};
  for (std::uint64_t records = 100; records < rows; records *= 10) {
    trials.push_back({"head", records, dynamic(firn::sampling::head{records})});
    trials.push_back({"spread", records, dynamic(firn::sampling::spread{records})});
    trials.push_back({"reservoir", records, dynamic(firn::sampling::reservoir{records})});
    trials.push_back({"both_ends", records, dynamic(both_ends{records})});
  }
  std::mt19937_64 random(1);
  for (std::size_t i = 0; i < files; ++i) {
    const std::string file = make_file(kind, rows, random);
    const firn::schema truth = infer(dynamic(firn::sampling::all{}), file);
    for (trial& each : trials) each.run(file, truth);
  }
  for (const trial& each : trials) {
    const auto count = static_cast<double>(files);
    fmt::print("{},{},{},{:.3f},{:.3f}\n", kind.name, each.strategy, each.records,
               static_cast<double>(each.columns_right) / count / column_kinds.size(), each.time.count() / count);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const long long rows = argc > 1 ? std::strtoll(argv[1], nullptr, 10) : 1000;
  const long long files = argc > 2 ? std::strtoll(argv[2], nullptr, 10) : 1;
  if (rows < 100 || files < 1) {
    fmt::print(stderr, "usage: sampling_study [ROWS [FILES]], with at least 100 rows and 1 file\n");
    return 2;
  }
  fmt::print("surprise,strategy,records,share_right,milliseconds\n");
  for (const surprise& kind : surprises) study(kind, static_cast<std::uint64_t>(rows), static_cast<std::size_t>(files));
  return 0;
} catch (const std::exception& problem) {
  fmt::print(stderr, "{}\n", problem.what());
  return 1;
}
