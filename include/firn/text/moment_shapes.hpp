#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include <firn/core/calendar.hpp>
#include <firn/core/small.hpp>
#include <firn/simd/bytes16.hpp>
#include <firn/simd/digits.hpp>
#include <firn/text/cell_run.hpp>
#include <firn/text/moment_forms.hpp>
#include <firn/text/moment_places.hpp>
#include <firn/text/rule_options.hpp>

// One kernel for every spelling of dates and times. With their digits set to 0, a column's values are a few texts, such
// as `00/00/0000 0:00 PM`: their shapes. The first value of a shape is read by the scalar code, which tells where its
// numbers stand. For all later ones, one comparison checks the shape and one shuffle gathers the digits.
namespace firn::detail {

/// What a kernel has read.
struct shaped_moment {
  std::int32_t days = 0;
  std::int32_t seconds = 0;  ///< Since midnight.
  std::int64_t nanos = 0;    ///< After those.
  int offset_minutes = 0;

  [[nodiscard]] constexpr std::int64_t local_micros() const {
    return (((days * seconds_per_day) + seconds) * micros_per_second) + (static_cast<std::uint32_t>(nanos) / 1000);
  }
};

/// By 32 times a month plus a day: the days since March 1, with January and February last; or -1 if no year has it.
inline constexpr std::array<std::int16_t, 13 * 32> days_from_march = [] {
  std::array<std::int16_t, 13 * 32> table{};
  table.fill(-1);
  for (int month = 1; month <= 12; ++month) {
    for (int day = 1; day <= days_in_month(4, month); ++day) {
      const int days = to_date({month <= 2 ? 4 : 3, month, day}).days - to_date({3, 3, 1}).days;
      table[static_cast<std::size_t>((32 * month) + day)] = static_cast<std::int16_t>(days);
    }
  }
  return table;
}();

/// The shapes that a column has shown, for values of up to 32 bytes. Threads share it.
class moment_shapes {
  struct shape;

 public:
  moment_shapes(const moment_forms& forms, const rule_options& opts) : forms_(forms), opts_(opts) {}
  moment_shapes(const moment_shapes&) = delete;
  moment_shapes& operator=(const moment_shapes&) = delete;
  ~moment_shapes() {
    for (std::atomic<const shape*>& slot : slots_) delete slot.load(std::memory_order_relaxed);
  }

  /// Reads the cells of one run.
  class reader {
   public:
    explicit reader(const moment_shapes& all) : all_(&all), last_(&all.none_) {}

    /// Returns false unless the text is a real day or time in one of the forms.
    FIRN_KERNEL_STEP bool read(padded_text text, shaped_moment& found) {
      const bytes16 low = load16(text.data());
      const bytes16 high = load16(text.data() + 16);
      // Most columns have one shape, and then it need not be looked up.
      if (changes_ > 2)
        last_ = all_->slots_[slot_of(outline_of(low, high, text.size()))].load(std::memory_order_acquire);
      if (last_ == nullptr || !last_->fits(low, high, text.size())) [[unlikely]] {
        ++changes_;
        last_ = all_->find_or_add(text);
        if (last_->size != text.size()) return false;
      }
      return last_->read(text.data(), low, high, found);
    }

   private:
    const moment_shapes* all_;
    const shape* last_;
    unsigned changes_ = 0;
  };

 private:
  static constexpr std::size_t slot_bits = 8;
  static constexpr std::size_t most_tries = 6;
  static constexpr std::array<std::uint8_t, 64> ones_then_zeros = [] {
    std::array<std::uint8_t, 64> mask{};
    for (std::size_t i = 0; i < 32; ++i) mask[i] = 0xFF;
    return mask;
  }();

  struct outline {
    bytes16 low;
    bytes16 high;
  };

  /// The lanes of two digits, after that of the century. The minute and the second follow.
  enum lane : std::uint8_t { year_lane = 1, month_lane, day_lane, hour_lane };

  struct shape {
    outline key{};
    outline above{};  ///< How far above the key each byte may be: 9 for a digit, and 255 after the end.
    outline picks{};  ///< For each digit of the lanes, its byte in the text's first or second half.
    shorts8 named{};  ///< What the lanes have besides digits, such as the month of `Mar`.
    shorts8 least{};
    shorts8 spans{};        ///< From the least to the most that a lane may be.
    std::size_t size = 0;   ///< 0 for a shape that is for the scalar code.
    bool has_more = false;  ///< Whether it has any of the parts below.
    moment_places::place fraction{};
    std::uint8_t zone_hours = 0;  ///< Where their digits begin, or 0.
    std::uint8_t zone_minutes = 0;
    std::int8_t zone_sign = 0;
    std::uint16_t first_year = 0;  ///< For years of two digits.
    std::uint8_t most_years_after = 0;
    std::int32_t end_of_clock = seconds_per_day;  ///< On a clock of twelve hours, 12:00 is its start.
    std::int32_t afternoon = 0;                   ///< The seconds that PM adds.

    [[nodiscard]] FIRN_KERNEL_STEP bool fits(bytes16 low, bytes16 high, std::size_t length) const {
      return length == size && is_zero(excess(low - key.low, above.low) | excess(high - key.high, above.high));
    }

    FIRN_KERNEL_STEP bool read(const char* text, bytes16 low, bytes16 high, shaped_moment& found) const {
      const shorts8 lanes = digit_pairs((pick(low, picks.low) | pick(high, picks.high)) & 15) + named;
      if (!is_zero(excess(bytes16(lanes - least), bytes16(spans)))) return false;
      const auto sums = words2(weighted_pairs(lanes, shorts8{100, 1, 32, 1, 3600, 60, 1, 0}));
      auto year = static_cast<std::uint32_t>(sums[0]);
      const std::int32_t in_year = days_from_march[sums[0] >> 32U];
      found = {.seconds = static_cast<std::int32_t>(sums[1] + (sums[1] >> 32U))};
      if (has_more && !read_more(text, year, found)) return false;
      constexpr std::int32_t january_1 = 306;
      constexpr std::uint32_t february_29 = 365;
      if (static_cast<std::uint32_t>(in_year) >= february_29 || year == 0) [[unlikely]] {
        if (in_year < 0 || year == 0 || !is_leap_year(static_cast<int>(year))) return false;
      }
      year -= in_year >= january_1 ? 1 : 0;
      const std::uint32_t centuries = year / 100;
      found.days = static_cast<std::int32_t>((year * 1461 / 4) - centuries + (centuries / 4)) + in_year -
                   days_from_march_of_year_0_to_1970;
      return true;
    }

    [[gnu::always_inline]] bool read_more(const char* text, std::uint32_t& year, shaped_moment& found) const {
      found.seconds += afternoon - (found.seconds >= end_of_clock ? end_of_clock : 0);
      if (fraction.size != 0) {
        found.nanos = static_cast<std::int64_t>(eight_digits(text + fraction.at + fraction.size, fraction.size) *
                                                small_powers_of_ten[9U - fraction.size]);
      }
      if (zone_sign != 0) {
        const auto two_digits = [&](unsigned at) { return ((text[at] & 15) * 10) + (text[at + 1] & 15); };
        const int hours = two_digits(zone_hours);
        const int minutes = zone_minutes != 0 ? two_digits(zone_minutes) : 0;
        if (hours > 23 || minutes > 59) return false;
        found.offset_minutes = ((hours * 60) + minutes) * zone_sign;
      }
      if (first_year == 0) return true;
      const std::uint32_t years_after = (year + 100U - (first_year % 100U)) % 100U;
      year = first_year + years_after;
      return years_after <= most_years_after;
    }
  };

  FIRN_KERNEL_STEP static outline outline_of(bytes16 low, bytes16 high, std::size_t size) {
    const std::uint8_t* inside = ones_then_zeros.data() + 32 - std::min<std::size_t>(size, 32);
    return {without_digits(low) & load16(inside), without_digits(high) & load16(inside + 16)};
  }

  FIRN_KERNEL_STEP static bytes16 without_digits(bytes16 text) {
    const bytes16 digits = text - '0';
    return text - (digits & bytes16(digits < 10));
  }

  FIRN_KERNEL_STEP static std::size_t slot_of(const outline& key) {
    const words2 both = words2(key.low) ^ (words2(key.high) << 1U);
    return ((both[0] * 0x9E3779B97F4A7C15U) + (both[1] * 0xC2B2AE3D27D4EB4FU)) >> (64U - slot_bits);
  }

  /// Never null.
  [[gnu::noinline]] FIRN_KERNEL const shape* find_or_add(std::string_view text) const {
    if (text.size() > 32) return &none_;
    const outline key = outline_of(load16(text.data()), load16(text.data() + 16), text.size());
    const std::size_t slot = slot_of(key);
    for (std::size_t i = 0; i < most_tries; ++i) {
      std::atomic<const shape*>& place = slots_[(slot + i) % slots_.size()];
      const shape* own = place.load(std::memory_order_acquire);
      if (own == nullptr) {
        auto made = std::make_unique<shape>(shape{key});
        if (!compile(text, *made)) break;
        if (place.compare_exchange_strong(own, made.get(), std::memory_order_acq_rel)) return made.release();
      }
      if (is_zero((own->key.low ^ key.low) | (own->key.high ^ key.high))) return own;
    }
    return &none_;
  }

  /// Returns false if this text tells nothing of its shape, as a day that does not exist.
  [[FIRN_SMALL]] bool compile(std::string_view text, shape& made) const {
    moment_places places;
    const auto moment = forms_.times_of_day ? read_clock(text, places) : read_day(text, places);
    if (!moment) return text.find_first_of("0123456789") == std::string_view::npos;
    const std::size_t most_decimals = forms_.times_of_day ? 8 : 6;
    if (!is_allowed(*moment) || places.has_weekday || places.of[moment_places::fraction].size > most_decimals)
      return true;
    if (const auto [at, size] = places.of[moment_places::fraction];
        size != 0 && !forms_.comma_fractions && text[at - 1] == ',') {
      return true;
    }
    const std::optional<date> read_as = forms_.order == spelling::month_first ? moment->month_first : moment->day_first;
    if (!read_as || moment->time == end_of_day) return false;

    made.size = text.size();
    std::array<std::uint8_t, 32> above{};
    for (std::size_t i = 0; i < above.size(); ++i) above[i] = i >= text.size() ? 255 : (is_digit(text[i]) ? 9 : 0);
    made.above = {load16(above.data()), load16(above.data() + 16)};
    set_lanes(places, to_civil(*read_as), made);
    if (forms_.either_order && is_open(moment->layout)) made.spans[day_lane] = 11;
    if (places.twelve_hours) {
      made.least[hour_lane] = 1;
      made.spans[hour_lane] = 11;
      made.end_of_clock = seconds_per_day / 2;
      made.afternoon = moment->time->nanos >= end_of_day.nanos / 2 ? made.end_of_clock : 0;
    }
    set_more(text, places, made);
    return true;
  }

  static constexpr bool is_open(date_layout layout) {
    return layout == date_layout::slashes || layout == date_layout::dashes;
  }

  [[nodiscard]] bool is_allowed(const written_moment& moment) const {
    if (forms_.times_of_day) return true;
    const bool kind_allowed =
        moment.offset_minutes ? forms_.zoned_times : (moment.time ? forms_.local_times : forms_.dates);
    return kind_allowed && forms_.has(moment.layout) && (!is_open(moment.layout) || forms_.order != spelling::none);
  }

  std::optional<written_moment> read_day(std::string_view text, moment_places& places) const {
    const auto moment = read_moment(text, opts_);
    if (!moment) return moment;
    places = places_in(text, numbers_of(moment->layout, forms_.order == spelling::month_first));
    for (const std::string_view format : {opts_.date_format, opts_.timestamp_format}) {
      if (const format_reader given(text, format); given.matches()) places = given.places();
    }
    return moment;
  }

  std::optional<written_moment> read_clock(std::string_view text, moment_places& places) const {
    const auto time = read_time(text, opts_);
    if (!time) return std::nullopt;
    const format_reader given(text, opts_.time_format);
    places = given.matches() ? given.places() : places_in(text, "");
    places.of[moment_places::year] = places.of[moment_places::month] = places.of[moment_places::day] = {};
    return written_moment{date_layout::iso, date{}, date{}, time};
  }

  static void set_lanes(const moment_places& places, civil_day example, shape& made) {
    std::array<std::uint8_t, 32> picks{};
    picks.fill(128);
    for (std::size_t part = moment_places::year; part <= moment_places::second; ++part) {
      const auto [at, size] = places.of[part];
      const std::size_t end = (2 * part) + 4;  // The year takes two lanes.
      for (std::size_t i = 0; i < size; ++i) {
        picks[((at + i) / 16 * 16) + end - size + i] = static_cast<std::uint8_t>((at + i) % 16);
      }
    }
    made.picks = {load16(picks.data()), load16(picks.data() + 16)};
    const auto unless_written = [&](moment_places::part which, int number) {
      return static_cast<std::uint16_t>(places.of[which].size == 0 ? number : 0);
    };
    made.named[year_lane] = unless_written(moment_places::year, 1);
    made.named[month_lane] = unless_written(moment_places::month, example.month);
    made.named[day_lane] = unless_written(moment_places::day, 1);
    made.least = shorts8{0, 0, 1, 1, 0, 0, 0, 0};
    made.spans = shorts8{99, 99, 11, 30, 23, 59, 59, 0};
  }

  void set_more(std::string_view text, const moment_places& places, shape& made) const {
    made.fraction = places.of[moment_places::fraction];
    if (const auto [at, size] = places.of[moment_places::zone]; size != 0 && (text[at] == '+' || text[at] == '-')) {
      made.zone_sign = text[at] == '-' ? -1 : 1;
      made.zone_hours = static_cast<std::uint8_t>(at + 1);
      made.zone_minutes = static_cast<std::uint8_t>(size > 3 ? at + size - 2 : 0);
    }
    if (places.of[moment_places::year].size == 2) {
      made.first_year =
          static_cast<std::uint16_t>(opts_.century_start != 0 ? opts_.century_start : default_century_start);
      made.most_years_after = opts_.century_start != 0 || forms_.doubtful_century ? 99 : first_doubtful_year - 1;
    }
    made.has_more = places.twelve_hours || made.fraction.size != 0 || made.zone_sign != 0 || made.first_year != 0;
  }

  moment_forms forms_;
  rule_options opts_;
  shape none_;
  mutable std::array<std::atomic<const shape*>, std::size_t{1} << slot_bits> slots_{};
};

}  // namespace firn::detail
