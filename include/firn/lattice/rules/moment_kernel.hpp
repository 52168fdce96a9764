#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <tuple>

#include <firn/core/entry_point.hpp>
#include <firn/core/value.hpp>
#include <firn/text/cell_run.hpp>
#include <firn/text/moment_forms.hpp>
#include <firn/text/rule_options.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/text/moment_shapes.hpp>
#endif

namespace firn::detail {

class moment_shapes;

/// The kernel of all rules for dates and times, and of declared ones.
class moment_kernel {
 public:
  /// A timestamp's `std::int64_t` is its local time, whatever zone follows it.
  using stored = std::tuple<date, time_of_day, std::int64_t, zoned_timestamp>;

  FIRN_ENTRY_POINT moment_kernel(const moment_forms& forms, const rule_options& opts);

  FIRN_KERNEL FIRN_ENTRY_POINT std::size_t check_run(const cell_run& cells, std::size_t& nulls) const;
  [[nodiscard]] FIRN_KERNEL FIRN_ENTRY_POINT std::size_t read_run(const cell_run& cells, cell_output<date> out) const;
  [[nodiscard]] FIRN_KERNEL FIRN_ENTRY_POINT std::size_t read_run(const cell_run& cells,
                                                                  cell_output<time_of_day> out) const;
  [[nodiscard]] FIRN_KERNEL FIRN_ENTRY_POINT std::size_t read_run(const cell_run& cells,
                                                                  cell_output<std::int64_t> out) const;
  [[nodiscard]] FIRN_KERNEL FIRN_ENTRY_POINT std::size_t read_run(const cell_run& cells,
                                                                  cell_output<zoned_timestamp> out) const;

 private:
  std::shared_ptr<const moment_shapes> shapes_;
};

#ifdef FIRN_DEFINES_ENGINE

moment_kernel::moment_kernel(const moment_forms& forms, const rule_options& opts)
    : shapes_(std::make_shared<const moment_shapes>(forms, opts)) {}

FIRN_KERNEL std::size_t moment_kernel::check_run(const cell_run& cells, std::size_t& nulls) const {
  moment_shapes::reader shapes(*shapes_);
  return check_each(cells, nulls, [&](padded_text text) FIRN_KERNEL_STEP {
    shaped_moment unused;
    return shapes.read(text, unused);
  });
}

template <class Stored, class Make>
FIRN_KERNEL_STEP inline std::size_t read_moments(moment_shapes::reader shapes, const cell_run& cells,
                                                 cell_output<Stored> out, const Make& make) {
  return read_each(cells, out, [&](padded_text text, Stored& item) FIRN_KERNEL_STEP {
    shaped_moment found;
    if (!shapes.read(text, found)) return false;
    item = make(found);
    return true;
  });
}

FIRN_KERNEL std::size_t moment_kernel::read_run(const cell_run& cells, cell_output<date> out) const {
  return read_moments(moment_shapes::reader(*shapes_), cells, out,
                      [](const shaped_moment& found) { return date{found.days}; });
}

FIRN_KERNEL std::size_t moment_kernel::read_run(const cell_run& cells, cell_output<time_of_day> out) const {
  return read_moments(moment_shapes::reader(*shapes_), cells, out, [](const shaped_moment& found) {
    return time_of_day{(found.seconds * nanos_per_second) + found.nanos};
  });
}

FIRN_KERNEL std::size_t moment_kernel::read_run(const cell_run& cells, cell_output<std::int64_t> out) const {
  return read_moments(moment_shapes::reader(*shapes_), cells, out,
                      [](const shaped_moment& found) { return found.local_micros(); });
}

FIRN_KERNEL std::size_t moment_kernel::read_run(const cell_run& cells, cell_output<zoned_timestamp> out) const {
  return read_moments(moment_shapes::reader(*shapes_), cells, out, [](const shaped_moment& found) {
    return to_zoned({found.local_micros()}, found.offset_minutes);
  });
}

#endif

}  // namespace firn::detail
