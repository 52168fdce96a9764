#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>

#include <firn/column/builder.hpp>
#include <firn/column/variant.hpp>
#include <firn/column/variant/builder.hpp>

namespace nested_data {

using firn::decimal;
using firn::detail::variant_builder;

/// `write(builder, row)` gives the members of each object.
template <class Write>
firn::column objects(std::size_t rows, const Write& write) {
  firn::column_builder result(firn::type::object());
  variant_builder builder;
  for (std::size_t row = 0; row < rows; ++row) {
    builder.begin_object();
    write(builder, static_cast<std::int64_t>(row));
    builder.end_object();
    result.append(builder.finish());
  }
  return result.finish();
}

inline void member(variant_builder& builder, std::string_view key, const firn::value& item) {
  builder.key(key);
  builder.add(item);
}

/// Like `{"id":518982,"plan":"free","geo":{"country":"US","lat":81.37}}`, with no zeros at the end of a fraction.
inline firn::column users(std::size_t rows, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  return objects(rows, [&](variant_builder& builder, std::int64_t) {
    member(builder, "id", decimal{random() % 1'000'000});
    member(builder, "plan", std::string(std::array{"free", "pro", "team"}[random() % 3]));
    builder.key("geo");
    builder.begin_object();
    member(builder, "country", std::string(std::array{"US", "JP", "DE", "BR", "IN"}[random() % 5]));
    const auto lat = static_cast<std::int64_t>(random() % 18'000) - 9'000;
    member(builder, "lat", lat % 10 == 0 ? decimal{lat / 10, 1} : decimal{lat, 2});
    builder.end_object();
  });
}

/// Values that mostly keep to one layout, which the seed chooses, and stray from it in every way.
class random_values {
 public:
  explicit random_values(std::uint64_t seed) : seed_(seed), random_(seed), strays_(std::array{0U, 1U, 15U}[seed % 3]) {}

  firn::column take(std::size_t rows) {
    firn::column_builder result(firn::type::variant());
    for (std::size_t row = 0; row < rows; ++row) {
      strays() ? add_value(random_(), 0) : add_object(seed_, 0);
      const std::string_view bytes = builder_.finish();
      random_() % 20 == 0 ? result.append_null() : result.append(bytes);
    }
    return result.finish();
  }

 private:
  bool strays() { return random_() % 100 < strays_; }
  std::int64_t any_size() { return static_cast<std::int64_t>(random_()) >> (random_() % 64); }

  void add_object(std::uint64_t layout, int depth) {
    constexpr std::uint64_t keys = 5;
    builder_.begin_object();
    const std::uint64_t first = strays() ? random_() % keys : 0;
    for (std::uint64_t i = 0; i < keys; ++i) {
      const std::uint64_t key = (first + i) % keys;
      if (random_() % 12 == 0) continue;
      builder_.key(strays() ? std::to_string(random_()) : std::string(1, static_cast<char>('e' - key)));
      add_value(strays() ? random_() : ((layout + key + 1) * 0x9E3779B97F4A7C15U) >> 20U, depth + 1);
    }
    builder_.end_object();
  }

  void add_value(std::uint64_t layout, int depth) {
    if (random_() % 15 == 0) return builder_.add_null();
    if (depth > 2 || layout % 4 != 0) return add_scalar(layout / 4);
    if (layout % 12 != 0) return add_object(layout, depth);
    builder_.begin_array();
    for (std::uint64_t left = random_() % 3; left > 0; --left) add_value(random_(), depth + 1);
    builder_.end_array();
  }

  void add_scalar(std::uint64_t sort) {
    const std::int64_t number = any_size();
    const firn::timestamp moment{number / 64, static_cast<std::uint16_t>(random_() % 2 * 7)};
    switch (sort % 13) {
      case 0: return builder_.add(number % 2 == 0);
      case 1: return builder_.add(decimal{number / 1024});
      case 2: return builder_.add(decimal{number % 100'000, static_cast<int>(random_() % 4)});
      case 3: return builder_.add(decimal{firn::int128{number} * 1000, static_cast<int>(random_() % 12)});
      case 4: return builder_.add(number);
      case 5: return builder_.add(static_cast<double>(number) / 7);
      case 6:
        return builder_.add_json_number(
            std::array{"1.50", "-0.0", "3", "2.5e-3", "1e400"}[random_() % (4 + (strays_ / 15))]);
      case 7: return builder_.add(firn::date{static_cast<std::int32_t>(number % 50'000)});
      case 8: return builder_.add(moment);
      case 9: return builder_.add(firn::zoned_timestamp{moment, static_cast<std::int16_t>(number % 3 * 60)});
      case 10: return builder_.add(firn::time_of_day{static_cast<std::int64_t>(random_() % 1000) * 500});
      case 11: return builder_.add_binary(std::to_string(number));
      default: return builder_.add(std::string_view(std::string(random_() % 4 * 30, 'x').append(random_() % 3, 'y')));
    }
  }

  std::uint64_t seed_;
  std::mt19937_64 random_;
  unsigned strays_;  // In a hundred.
  variant_builder builder_;
};

}  // namespace nested_data
