#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <firn/convert/column_converter.hpp>
#include <firn/lattice/shipped.hpp>
#include <firn/read/block_state.hpp>
#include <firn/simd/count.hpp>
#include <firn/simd/separators.hpp>

#include "support/random_values.hpp"

// The kernels against the scalar rules. These tests also run on NEON.
namespace kernels_test {

using namespace firn;
using namespace firn::detail;

/// One column whose cells touch each other, so that a kernel which reads past a cell's end sees digits.
class one_column {
 public:
  explicit one_column(const std::vector<std::string>& values) {
    block_.reset(joined(values, ""), 1);
    std::size_t at = 0;
    for (const std::string& text : values) {
      const std::string_view cell = block_.text().substr(at, text.size());
      block_.add(0, cell);
      block_.end_record(cell);
      at += text.size();
    }
  }
  [[nodiscard]] cells view() const { return block_.column(0); }

 private:
  block_state block_;
};

/// Values of the rich lattice, and of the kinds that leave a number in doubt.
inline std::string other_value(testing::random_values& random, unsigned family) {
  const auto digits = [&](unsigned below) { return std::to_string(random.below(below)); };
  const auto amount = [&] {
    return digits(1200) + random.one_of<8>({"", "", ".5", ".25", ",5", ",250", ".250", ",250.75"});
  };
  switch (family % 8) {
    case 0: return random.one_of<8>({"yes", "No", "YES", "no", "y", "off", "t", "true"});
    case 1: return random.one_of<3>({"", "", "-"}) + amount() + random.one_of<3>({"%", "%", " %"});
    case 2: return random.one_in(2) ? random.one_of<4>({"$", "$", "-$", "$-"}) + amount() : "($" + amount() + ")";
    case 3: return digits(260) + '.' + digits(260) + ".100." + digits(260);
    case 4: return std::to_string(20240101 + random.below(29) + (100 * random.below(13)));
    case 5: return random.one_of<4>({"", "", "+", "-"}) + digits(20) + random.one_of<5>({"", ",1", ",25", ",05", "E1"});
    case 6: return digits(1000) + random.one_of<4>({" 123 456", ".123.456", ".123", ",123"});
    default:
      return random.one_of<3>({"0b8f6c1e-52a4-4c53-9d1b-7e3a90c4f2d6", "0B8F6C1E-52A4-4C53-9D1B-7E3A90C4F2DG", "::1"});
  }
}

/// Dates and times in the spelling that a seed picks. Some do not exist.
inline std::string local_moment(testing::random_values& random, unsigned seed) {
  const unsigned most_day = seed % 3 == 0 ? 12 : 31;
  const unsigned day = 1 + random.below(most_day);
  const unsigned month = 1 + random.below(12);
  const unsigned year = random.one_in(2) ? 2024 : random.below(3000);
  const std::string name = random.one_of<4>({"Feb", "SEPT", "march", "Jun"});
  const std::array<std::string, 10> days{fmt::format("{}/{}/{:04}", month, day, year),
                                         fmt::format("{:02}-{:02}-{:04}", day, month, year),
                                         fmt::format("{:02}.{:02}.{:04}", day, month, year),
                                         fmt::format("{} {}, {:04}", name, day, year),
                                         fmt::format("{} {} {:04}", day, name, year),
                                         fmt::format("{:04}/{}/{}", year, month, day),
                                         fmt::format("{:02}.{:02}.{:02}", day, month, year % 100),
                                         fmt::format("{:04}{:02}{:02}", year, month, day),
                                         fmt::format("{:04}-{:02}-{:02}", year, month, day),
                                         ""};
  const std::array<std::string, 6> times{
      "",
      fmt::format("{}:{:02}", random.below(25), random.below(3) * random.below(31)),
      fmt::format("{:02}:{:02}:{:02} {}", random.below(14), random.below(60), random.below(61),
                  random.one_of<3>({"AM", "PM", "pm"})),
      fmt::format("{:02}:00:09,{}", random.below(24), random.below(1U << random.below(30))),
      fmt::format("{:02}:30:00{}", random.below(24),
                  random.one_of<6>({"Z", "+02", "-0330", " +23:59", "+24", "-01:60"})),
      fmt::format("{:02}h{:02}", random.below(25), random.below(60))};
  const std::string& date = days[seed / 3 % days.size()];
  const std::string& time = times[seed / 30 % times.size()];
  return date + (date.empty() || time.empty() ? "" : " ") + time;
}

/// Numbers with groups, some of which are out of place.
inline std::string grouped_number(testing::random_values& random, unsigned seed) {
  const char group = ",. '"[seed % 4];
  std::string text =
      random.one_of<4>({"", "", "", "-"}) + std::to_string(random.below(random.one_in(30) ? 2000 : 1000));
  for (unsigned left = random.below(1 + (seed / 4 % 6)); left > 0; --left) {
    text += fmt::format("{}{:0{}}", group, random.below(1000), random.one_in(60) ? 1 : 3);
  }
  return seed / 24 % 2 == 0 || random.one_in(4)
             ? text
             : text + (group == ',' ? '.' : ',') + std::to_string(random.below(1000));
}

inline options random_options(testing::random_values& random) {
  if (!random.one_in(3)) return {};
  return {.date_format = random.one_of<4>({"DD.MM.YY", "YYYYMMDD", "MM/DD/YYYY", "YYYY-DD-MM"}),
          .time_format = random.one_of<2>({"", "HH24\"h\"MI"}),
          .timestamp_format = random.one_of<3>({"", "DD.MM.YY HH12:MI:SS AM", "YYYYMMDD HH24:MI:SSTZH:TZM"}),
          .two_digit_century_start = random.one_in(2) ? std::optional<std::uint64_t>(1930) : std::nullopt};
}

inline std::vector<std::string> values_of(testing::random_values& random, unsigned family, unsigned odds) {
  const unsigned source = random.below(6);
  const unsigned seed = random.below(100'000);
  const bool other = source < 3;
  std::vector<std::string> values(1 + random.below(source == 2 || (other && odds > 10) ? 12 : 60));
  for (std::string& text : values) {
    if (source < 2) {
      text = source == 0 ? local_moment(random, seed) : grouped_number(random, seed);
      if (random.one_in(8)) text = random.one_of<3>({"NA", "\\N", "-"});
      continue;
    }
    text = other ? other_value(random, family) : random.mostly(random.one_in(20) ? 0 : family, odds);
  }
  return values;
}

inline any_lattice random_lattice(testing::random_values& random) {
  const std::vector<type> declared{type::number(6, 3),   type::number(30, 11), type::bigint(),
                                   type::real(),         type::date(),         type::timestamp_ntz(),
                                   type::timestamp_tz(), type::boolean(),      type::time()};
  if (random.one_in(3)) return {std::make_shared<declared_state>(declared[random.below(9)])};
  return lattice_in(
      lattice::dynamic::named(random.one_of<5>({"lossless", "lossless", "machine", "rich", "snowflake"})));
}

TEST_CASE("a kernel passes only over values that would not change the state" * doctest::skip(!has_simd())) {
  testing::random_values random(11);
  std::size_t passed = 0;
  for (int round = 0; round < 6000; ++round) {
    const std::vector<std::string> values = values_of(random, random.below(15), 4);
    const one_column column(values);
    state_ptr state = random_lattice(random).start;
    const options given = random_options(random);
    rule_options opts = cell_rules(given, {}, false, *state, true).spelled;
    opts.delimiter = ",;\t"[random.below(3)];
    opts.trailing_zeros_count = !random.one_in(8);
    for (std::size_t i = 0; i < values.size(); ++i) {
      std::size_t nulls = 0;
      const cell_run rest = run_of(column.view(), {i, values.size()});
      const std::size_t stop = i + (state->candidates().empty() ? 0 : state->check(rest, opts, nulls));
      for (; i < stop; ++i, ++passed) {
        INFO(values[i], " among ", joined(values, " | "));
        REQUIRE((values[i].empty() ? nulls-- != 0 : !state->after(values[i], cell_kind::bare, opts)));
      }
      REQUIRE(nulls == 0);
      const state_ptr next =
          i < values.size() && !values[i].empty() ? state->after(values[i], cell_kind::bare, opts) : nullptr;
      if (next && !next->candidates().empty()) state = next;
    }
  }
  CHECK(passed > 10'000);
}

TEST_CASE("kernels convert as the scalar reference does") {
  testing::random_values random(12);
  arena memory;
  int with_kernel = 0;
  for (int round = 0; round < 4000; ++round) {
    const std::vector<std::string> values = values_of(random, random.below(random.families), 60);
    const one_column from(values);
    const any_lattice types = random_lattice(random);
    state_ptr state = types.start;
    const options opts = random_options(random);
    const cell_rules rules(opts, {}, false, *state, true);
    for (const std::string& text : values) {
      if (rules.content_of(text, cell_kind::bare) != cell_content::value) continue;
      if (const state_ptr next = state->after(text, cell_kind::bare, rules.spelled)) state = next;
    }
    std::vector<candidate> readings = state->candidates();
    if (!readings.empty() && readings[0].type.kind == kind::number && readings[0].type.precision < 30) {
      candidate& wider = readings.emplace_back(candidate(readings[0]));
      wider.type = type::number(wider.type.precision + 8, wider.type.scale + 2).named(wider.type.extension());
    }
    readings.push_back({type::text()});
    for (const candidate& as : readings) {
      column_converter converter(from.view(), {as, &rules, state.get(), types.make_reader}, memory);
      with_kernel += converter.has_kernel() ? 1 : 0;
      converter.convert({0, values.size() / 3});
      converter.convert({values.size() / 3, values.size()});
      const column made = converter.finish(values.size());
      REQUIRE(made.type() == as.type);
      for (std::size_t i = 0; i < values.size(); ++i) {
        INFO(values[i], " as ", to_string(as.type), " among ", joined(values, " | "));
        REQUIRE(to_string(made.at(i)) == to_string(convert_cell(values[i], cell_kind::bare, as, rules)));
      }
    }
  }
  CHECK((with_kernel > 500) == has_simd());
}

TEST_CASE("each everyday spelling has a kernel" * doctest::skip(!has_simd())) {
  const options opts{.timestamp_format = "YYYYMMDD\"at\"HH24"};
  for (const std::string text : {"2024-03-31", "2024-03-31T08:05:00.25+02:00", "3/31/2024 1:05:09 PM", "01/02/2024",
                                 "31.03.2024 08:05", "Mar 31, 2024", "20240331at08", "23:59:59", "1,234,567.89",
                                 "-1.234,5", "1 234,5", "1,234", "1.234", "12,5", "1.5e-7", "TRUE"}) {
    const one_column column(std::vector<std::string>(9, text));
    const state_ptr start = any_lattice::for_checking<lattice::lossless>().start;
    rule_options spelled = cell_rules(opts, {}, false, *start, true).spelled;
    spelled.delimiter = ';';
    const state_ptr inferred = start->after(text, cell_kind::bare, spelled);
    const state_ptr declared = declared_state(inferred->candidates().at(0).type).after(text, cell_kind::bare, spelled);
    for (const state_ptr& state : {inferred, declared}) {
      std::size_t nulls = 0;
      INFO(text, state == declared ? " declared" : "");
      if (state == inferred || text != "1 234,5")
        CHECK(state->check(run_of(column.view(), {0, 9}), spelled, nulls) == 9);
    }
  }
}

#if defined(__x86_64__)
TEST_CASE("AVX-512 finds the separators that AVX2 finds" * doctest::skip(!has_avx512())) {
  testing::random_values random(14);
  for (int round = 0; round < 400; ++round) {
    const unsigned field = 1 + random.below(random.one_in(2) ? 3 : 40);
    std::string text;
    for (unsigned left = random.below(5000); left > 0; --left) {
      text += random.one_in(field) ? random.one_of<8>({",", ",", ",", ",", "\n", "\r\n", ",\"a,\",", "é"}) : "x";
    }
    const std::size_t size = text.size();
    text.append(64, '\0');
    std::vector<std::uint32_t> narrow(size + 32);
    std::vector<std::uint32_t> wide(size + 32);
    const separator_scan found = scan_narrow({text.data(), size}, ',', '"', narrow.data());
    REQUIRE((found == scan_wide({text.data(), size}, ',', '"', wide.data())));
    narrow.resize(found.separators);
    wide.resize(found.separators);
    REQUIRE(narrow == wide);
  }
}
#endif

TEST_CASE("counting a byte") {
  testing::random_values random(13);
  std::string text;
  for (int size = 0; size < 300; ++size, text += random.one_in(3) ? '\n' : 'x') {
    REQUIRE(count_byte(text, '\n') == static_cast<std::uint64_t>(std::count(text.begin(), text.end(), '\n')));
  }
}

}  // namespace kernels_test
