#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include <firn/core/ascii.hpp>
#include <firn/core/options.hpp>
#include <firn/text/moment.hpp>
#include <firn/text/moment_places.hpp>

// Dates and times in a given `DATE_FORMAT`, `TIME_FORMAT` or `TIMESTAMP_FORMAT`.
namespace firn::detail {

/// The last twenty of the default hundred years lie decades ahead, and may be meant for the century before.
inline constexpr int first_doubtful_year = 80;

/// Reads one text along one format.
class format_reader {
 public:
  /// `YY` is one of the hundred years from `century_start`, which is 0 for the default.
  /// A `lenient` one is SQL's: it takes fewer digits and more spaces, and needs no year or month in the format.
  constexpr format_reader(std::string_view text, std::string_view format, int century_start = 0, bool lenient = false)
      : in_(text), size_(text.size()), format_(format), century_start_(century_start), lenient_(lenient) {
    if (lenient) {
      year_ = 1970;
      month_ = 1;
    }
    while (matches_ && !format_.done()) {
      while (lenient && format_.peek() != ' ' && format_.peek() != '"' && in_.take(' ')) {
      }
      matches_ = take_date_token() || take_time_token() || take_literal();
    }
    matches_ = matches_ && in_.done() && !missing_;
  }

  /// Whether the text has the format's shape, be it a real day or not.
  [[nodiscard]] constexpr bool matches() const { return matches_; }

  /// The day, with its time and zone if the format has them.
  [[nodiscard]] constexpr std::optional<written_moment> moment() const {
    written_moment result = in_one_order(date_layout::given, year_, month_, day_);
    if (!matches_ || !result.day_first || (weekday_ >= 0 && weekday_ != weekday_of(*result.day_first))) {
      return std::nullopt;
    }
    result.doubtful_century = doubtful_century_;
    if (!has_time_) return result;
    const bool ends_day = hour_ == 24 && minute_ == 0 && second_ == 0 && nanos_ == 0 && !afternoon_;
    result.time = ends_day ? end_of_day : time();
    result.offset_minutes = offset_;
    return result.time ? std::optional(result) : std::nullopt;
  }

  [[nodiscard]] constexpr std::optional<time_of_day> time() const {
    return matches_ && has_time_ ? checked_time(hour_, minute_, second_, nanos_, afternoon_) : std::nullopt;
  }

  [[nodiscard]] constexpr const moment_places& places() const { return places_; }

 private:
  using part = moment_places::part;

  /// Takes a number, and notes where it stands.
  constexpr int number(part which, std::size_t least, std::size_t most) {
    return placed(which, [&] { return in_.number(least, most); });
  }
  template <class Take>
  constexpr auto placed(part which, const Take& take) -> decltype(take()) {
    const std::size_t at = size_ - in_.rest().size();
    const auto taken = take();
    places_.set(which, at, size_ - in_.rest().size() - at);
    return taken;
  }

  static constexpr int weekday_of(date day) { return (((day.days + 3) % 7) + 7) % 7; }

  constexpr bool set(int& member, int read) {
    member = read;
    missing_ = missing_ || read < 0;
    return true;
  }

  constexpr int weekday_name() {
    constexpr std::array<std::string_view, 7> names{"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                    "Friday", "Saturday", "Sunday"};
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (in_.take(names[i]) || in_.take(names[i].substr(0, 3))) return static_cast<int>(i);
    }
    return -1;
  }

  constexpr int in_century(int two_digits) {
    if (two_digits < 0) return two_digits;
    const int first = century_start_ != 0 ? century_start_ : default_century_start;
    const int years_after = (two_digits + 100 - (first % 100)) % 100;
    doubtful_century_ = century_start_ == 0 && years_after >= first_doubtful_year;
    return first + years_after;
  }

  constexpr bool take_date_token() {
    if (format_.take("YYYY") || format_.take("UUUU")) return set(year_, number(part::year, 4, 4));
    if (format_.take("YY")) return set(year_, in_century(number(part::year, lenient_ ? 1 : 2, 2)));
    if (format_.take("MMMM") || format_.take("MON")) return set(month_, in_.month_name());
    if (format_.take("MM")) return set(month_, number(part::month, 1, 2));
    if (format_.take("DD")) return set(day_, number(part::day, 1, 2));
    if (!format_.take("DY")) return false;
    places_.has_weekday = true;
    return set(weekday_, weekday_name());
  }

  constexpr bool take_time_token() {
    if (format_.take("HH24") || format_.take("HH12") || format_.take("HH")) {
      has_time_ = true;
      return set(hour_, number(part::hour, 1, 2));
    }
    if (format_.take("MI")) return set(minute_, number(part::minute, lenient_ ? 1 : 2, 2));
    if (format_.take("SS")) return set(second_, number(part::second, lenient_ ? 1 : 2, 2));
    if (format_.take("FF")) {
      format_.number(1, 1);
      return set(nanos_, placed(part::fraction, [&] { return in_.fraction(); }));
    }
    if (format_.take("AM") || format_.take("PM")) {
      places_.twelve_hours = true;
      afternoon_ = in_.take("PM");
      missing_ = missing_ || !(*afternoon_ || in_.take("AM"));
      return true;
    }
    if (!format_.take("TZH:TZM") && !format_.take("TZHTZM") && !format_.take("TZH")) return false;
    offset_ = placed(part::zone, [&] { return in_.zone(); });
    missing_ = missing_ || !offset_;
    return true;
  }

  constexpr bool take_literal() {
    const std::string_view rest = format_.rest();
    if (!format_.take('"')) return format_.take(rest.front()) && in_.take(rest.substr(0, 1));
    const std::string_view quoted = rest.substr(1, rest.find('"', 1) - 1);
    return format_.take(quoted) && format_.take('"') && in_.take(quoted);
  }

  text_cursor in_;
  std::size_t size_;
  text_cursor format_;
  moment_places places_;
  int century_start_;
  bool lenient_;
  bool doubtful_century_ = false;
  bool matches_ = true;
  bool missing_ = false;
  bool has_time_ = false;
  int year_ = -1;
  int month_ = -1;
  int day_ = 1;
  int weekday_ = -1;
  int hour_ = 0;
  int minute_ = 0;
  int second_ = 0;
  int nanos_ = 0;
  std::optional<bool> afternoon_;
  std::optional<int> offset_;
};

}  // namespace firn::detail
