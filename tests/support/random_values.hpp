#pragma once

#include <fmt/format.h>

#include <array>
#include <cstddef>
#include <random>
#include <string>
#include <string_view>

// Seeded texts of every type and spelling, and near misses of them.
namespace firn::testing {

class random_values {
 public:
  static constexpr unsigned families = 18;

  explicit random_values(unsigned seed) : random_(seed) {}

  unsigned below(unsigned limit) { return static_cast<unsigned>(random_() % limit); }
  bool one_in(unsigned odds) { return below(odds) == 0; }

  template <std::size_t Size>
  std::string one_of(const std::array<std::string_view, Size>& words) {
    return std::string(words[below(Size)]);
  }

  std::string of_family(unsigned family) {
    switch (family) {
      case 0: return sign() + whole(3);
      case 1: return sign() + whole(4) + '.' + digits(3);
      case 2: return sign() + whole(21);
      case 3: return sign() + whole(9) + '.' + digits(11);
      case 4: return sign() + whole(2) + '.' + digits(17) + (one_in(2) ? "" : fmt::format("e{}{}", sign(), below(120)));
      case 5: return fmt::format("{}.{:03}", below(300), below(1000));
      case 6: return sign() + whole(3) + ',' + digits(3);
      case 7: return fmt::format("{},{:03}.{}", 1 + below(99), below(1000), digits(2));
      case 8: return day();
      case 9: return day() + (one_in(2) ? 'T' : ' ') + clock();
      case 10: return day() + 'T' + clock() + one_of<5>({"Z", "+02", "-05:30", "+0100", " UTC"});
      case 11: return fmt::format("{}/{:02}/2024", 1 + below(13), 1 + below(12));
      case 12: return fmt::format("{}-{}-2023", 1 + below(28), one_of<3>({"Jan", "FEB", "march"}));
      case 13: return clock();
      case 14: return one_of<5>({"true", "false", "TRUE", "False", "tRue"});
      case 15: return one_of<8>({"NA", "n/a", "-", "?", " ", "\\N", "None", "0000-00-00"});
      case 16:
        return one_of<12>({"007", "+5", "5.", ".5", "-0", "NaN", "-inf", "1234E5", "1e5", "1e999", "0x1F", " 12 "});
      default:
        return one_of<7>({"a", "café", "x,y", "say \"hi\"", "two\nlines", "yes",
                          "a text of well over thirty-two bytes, \"quoted\""});
    }
  }

  /// Mostly of the family; one in `odds` is empty, of another family, or has one byte changed.
  std::string mostly(unsigned family, unsigned odds) {
    std::string text = of_family(family);
    if (one_in(12)) return {};
    if (!one_in(odds)) return text;
    if (one_in(2) || family >= families - 1) return of_family(below(families));
    constexpr std::string_view near_misses = "0123456789.,-+eE:/ TZx";
    text[below(static_cast<unsigned>(text.size()))] = near_misses[below(near_misses.size())];
    return text;
  }

 private:
  std::string sign() { return one_in(4) ? "-" : ""; }
  std::string digits(unsigned most) {
    std::string text(1 + below(most), '0');
    for (char& c : text) c = static_cast<char>('0' + below(10));
    return text;
  }
  std::string whole(unsigned most) {
    std::string text = digits(most);
    if (text.size() > 1 && text[0] == '0') text[0] = '7';
    return text;
  }
  std::string day() { return fmt::format("{:04}-{:02}-{:02}", 1 + below(9999), 1 + below(12), 1 + below(28)); }
  std::string clock() {
    return fmt::format("{:02}:{:02}:{:02}", below(24), below(60), below(60)) + (one_in(3) ? '.' + digits(9) : "");
  }

  std::mt19937 random_;
};

}  // namespace firn::testing
