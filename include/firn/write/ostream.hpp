#pragma once

#include <iosfwd>

#include <firn/core/one_of.hpp>
#include <firn/core/value.hpp>

namespace firn {

class nested_view;
class profile;
struct diagnostic;
struct difference;
struct schema;
struct schema_change;
struct type;
struct witness;

/// Writes what `to_string` gives. It is a template so that a program without streams compiles none of their headers.
template <class Traits, class T>
  requires detail::is_one_of<T, value, decimal, date, time_of_day, timestamp, zoned_timestamp, binary, nested,
                             nested_view, type, schema, schema_change, difference, diagnostic, profile, witness>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const T& item) {
  return out << to_string(item);
}

}  // namespace firn
