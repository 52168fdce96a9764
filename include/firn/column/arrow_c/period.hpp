#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <firn/column/typed_values.hpp>
#include <firn/core/calendar.hpp>
#include <firn/core/type.hpp>
#include <firn/text/format.hpp>

namespace firn::detail {

/// pandas stores a period as a count of its unit since 1970. A day is a DATE and a shorter one the timestamp of its
/// start. No type holds a longer one, so it is the text that pandas shows.
struct pandas_period {
  enum class unit : std::uint8_t { year, quarter, month, week, business_day, day, part_of_day };

  unit step = unit::day;
  int last_weekday = 0;      ///< Of a week; Sunday is 0.
  std::int64_t seconds = 1;  ///< With `per_second`, the length of a part of a day.
  std::int64_t per_second = 1;

  /// From a frequency such as `M`, `W-SUN` or `15min`, whose factor does not change what is counted.
  static std::optional<pandas_period> of(std::string_view frequency) {
    while (!frequency.empty() && frequency.front() >= '0' && frequency.front() <= '9') frequency.remove_prefix(1);
    const std::string name = fmt::format(" {} ", frequency.substr(0, frequency.find('-')));
    const auto is = [&](std::string_view names) { return names.find(name) != std::string_view::npos; };
    if (is(" Y A ")) return pandas_period{unit::year};
    if (is(" Q ")) return pandas_period{unit::quarter};
    if (is(" M ")) return pandas_period{unit::month};
    if (is(" B ")) return pandas_period{unit::business_day};
    if (is(" D ")) return pandas_period{unit::day};
    if (is(" h H ")) return pandas_period{unit::part_of_day, 0, 3600};
    if (is(" min T ")) return pandas_period{unit::part_of_day, 0, 60};
    if (is(" s S ")) return pandas_period{unit::part_of_day};
    if (is(" ms L ")) return pandas_period{unit::part_of_day, 0, 1, 1000};
    if (is(" us U ")) return pandas_period{unit::part_of_day, 0, 1, micros_per_second};
    if (is(" ns N ")) return pandas_period{unit::part_of_day, 0, 1, nanos_per_second};
    const std::size_t weekday = std::string_view("W-SUN W-MON W-TUE W-WED W-THU W-FRI W-SAT").find(frequency);
    if (is(" W ") && weekday != std::string_view::npos) return pandas_period{unit::week, static_cast<int>(weekday / 6)};
    return std::nullopt;
  }

  [[nodiscard]] firn::type type() const {
    if (step == unit::part_of_day) return type::timestamp_ntz();
    return step < unit::business_day ? type::text() : type::date();
  }

  template <class Output>
  void add(Output& out, std::int64_t count) const {
    constexpr std::int64_t most = 100'000'000;
    std::int64_t units = 0;
    if (__builtin_mul_overflow(count, seconds, &units) ||
        (step != unit::part_of_day && (count > most || count < -most)))
      throw_bad_value(fmt::format("the period {} is too far from 1970", count));
    if (step == unit::part_of_day) return out.add(timestamp_from(units, per_second));
    if (step == unit::day) return out.add(day_at(count));
    if (step != unit::business_day) return out.add(std::string_view(text_of(count)));
    out.add(day_at(count + (2 * floor_divide(count + 3, 5))));  // 1970 began on a Thursday.
  }

 private:
  static date day_at(std::int64_t days) { return {static_cast<std::int32_t>(days)}; }

  [[nodiscard]] std::string text_of(std::int64_t count) const {
    if (step == unit::week) {
      const std::int64_t last = (7 * count) + last_weekday - 4;
      return as_text(day_at(last - 6)) + '/' + as_text(day_at(last));
    }
    const std::int64_t per_year = step == unit::month ? 12 : (step == unit::quarter ? 4 : 1);
    const std::int64_t years = floor_divide(count, per_year);
    const std::int64_t part = count - (years * per_year) + 1;
    if (step == unit::month) return fmt::format("{:04}-{:02}", 1970 + years, part);
    return step == unit::quarter ? fmt::format("{:04}Q{}", 1970 + years, part) : fmt::format("{:04}", 1970 + years);
  }
};

}  // namespace firn::detail
