#pragma once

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
#include <firn/simd/plain_number.hpp>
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
  civil_day day{};
  std::int64_t nanos = 0;  ///< Since midnight.
  int offset_minutes = 0;

  [[nodiscard]] constexpr std::int64_t local_micros() const {
    return (to_date(day).days * micros_per_day) + static_cast<std::int64_t>(static_cast<std::uint64_t>(nanos) / 1000);
  }
};

/// The shapes that a column has shown, for values of up to 32 bytes. Threads share it.
class moment_shapes {
 public:
  moment_shapes(const moment_forms& forms, const rule_options& opts) : forms_(forms), opts_(opts) {}
  moment_shapes(const moment_shapes&) = delete;
  moment_shapes& operator=(const moment_shapes&) = delete;
  ~moment_shapes() {
    for (std::atomic<const shape*>& slot : slots_) delete slot.load(std::memory_order_relaxed);
  }

  /// Returns false unless the text is a real day or time in one of the forms.
  FIRN_KERNEL_STEP bool read(padded_text text, shaped_moment& found) const {
    if (text.size() > 32) return false;
    const bytes16 low = load16(text.data());
    const bytes16 high = load16(text.data() + 16);
    const std::uint8_t* inside = ones_then_zeros.data() + 32 - text.size();
    const outline key{without_digits(low) & load16(inside), without_digits(high) & load16(inside + 16)};
    const std::size_t slot = slot_of(key);
    const shape* own = slots_[slot].load(std::memory_order_acquire);
    if (own == nullptr || !is_zero((own->key.low ^ key.low) | (own->key.high ^ key.high))) [[unlikely]] {
      own = find_or_add(text, key, slot);
    }
    return own->size == text.size() && own->read(text.data(), low, high, found);
  }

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

  /// The lanes of two digits: the century, the year, the month, the day, the hour, the minute and the second.
  enum lane : std::uint8_t { century, year, month, day, hour, minute, second };

  struct shape {
    outline key{};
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
    std::uint8_t hour_for_zero = 0xFF;  ///< 12 on a clock of twelve hours.
    std::uint8_t afternoon = 0;         ///< 12 for PM.

    FIRN_KERNEL_STEP bool read(const char* text, bytes16 low, bytes16 high, shaped_moment& found) const {
      const shorts8 lanes = digit_pairs((pick(low, picks.low) | pick(high, picks.high)) & 15) + named;
      if (!is_zero(bytes16(lanes - least > spans))) return false;
      const int hours = (lanes[hour] == hour_for_zero ? 0 : lanes[hour]) + afternoon;
      found = {{(lanes[century] * 100) + lanes[year], lanes[month], lanes[day]},
               ((((hours * 60) + lanes[minute]) * 60) + lanes[second]) * nanos_per_second};
      if (has_more && !read_more(text, found)) return false;
      // February 29 is rare, so the branch on it is predicted.
      return found.day.year != 0 && (found.day.day <= days_in_month(1, found.day.month) || is_valid(found.day));
    }

    [[gnu::always_inline]] bool read_more(const char* text, shaped_moment& found) const {
      const auto two_digits = [&](unsigned at) { return at == 0 ? 0 : ((text[at] & 15) * 10) + (text[at + 1] & 15); };
      found.nanos += static_cast<std::int64_t>(eight_digits(text + fraction.at + fraction.size, fraction.size) *
                                               small_powers_of_ten[9U - fraction.size]);
      const int hours = two_digits(zone_hours);
      const int minutes = two_digits(zone_minutes);
      found.offset_minutes = ((hours * 60) + minutes) * zone_sign;
      if (first_year == 0) return hours < 24 && minutes < 60;
      const int years_after = (found.day.year + 100 - (first_year % 100)) % 100;
      found.day.year = first_year + years_after;
      return hours < 24 && minutes < 60 && years_after <= most_years_after;
    }
  };

  FIRN_KERNEL_STEP static bytes16 without_digits(bytes16 text) {
    const bytes16 digits = text - '0';
    return text - (digits & bytes16(digits < 10));
  }

  FIRN_KERNEL_STEP static std::size_t slot_of(const outline& key) {
    const words2 both = words2(key.low) ^ (words2(key.high) << 1U);
    return ((both[0] * 0x9E3779B97F4A7C15U) + (both[1] * 0xC2B2AE3D27D4EB4FU)) >> (64U - slot_bits);
  }

  /// Never null.
  [[gnu::noinline]] FIRN_KERNEL const shape* find_or_add(std::string_view text, outline key, std::size_t slot) const {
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
    set_lanes(places, to_civil(*read_as), made);
    if (forms_.either_order && is_open(moment->layout)) made.spans[day] = 11;
    if (places.twelve_hours) {
      made.least[hour] = 1;
      made.spans[hour] = 11;
      made.hour_for_zero = 12;
      made.afternoon = moment->time->nanos >= end_of_day.nanos / 2 ? 12 : 0;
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
    made.named[year] = unless_written(moment_places::year, 1);
    made.named[month] = unless_written(moment_places::month, example.month);
    made.named[day] = unless_written(moment_places::day, 1);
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
    made.has_more = made.fraction.size != 0 || made.zone_sign != 0 || made.first_year != 0;
  }

  moment_forms forms_;
  rule_options opts_;
  shape none_;
  mutable std::array<std::atomic<const shape*>, std::size_t{1} << slot_bits> slots_{};
};

}  // namespace firn::detail
