#pragma once

namespace firn::detail {

/// The plain numbers that a column has seen the like of, so that they need no closer look. A plain number has a digit
/// on each side of its mark, no leading zero, and an exponent of at most two digits.
struct number_limits {
  char mark = '.';
  unsigned whole = 0;         ///< Digits of a number with no mark.
  unsigned marked_whole = 0;  ///< Digits before a mark.
  unsigned least_fraction = 1;
  unsigned fraction = 0;
  bool marked_zero = true;   ///< Whether `0.5` is among them.
  unsigned significant = 0;  ///< Digits of a number with a mark. With an exponent, any limit above 15 is none.
  bool exponent = false;
  unsigned negative = 1;  ///< 1 if negative numbers are among them, else 0.
  /// Digits before the mark of a number with groups, such as `1,234.5`. At most 12 count.
  unsigned grouped_whole = 0;
  char group = '\0';  ///< Between groups; 0 for the other mark.
};

}  // namespace firn::detail
