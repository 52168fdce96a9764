#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>

#include <firn/column/column.hpp>
#include <firn/core/one_of.hpp>
#include <firn/core/value.hpp>
#include <firn/lattice/column_state.hpp>
#include <firn/lattice/kernel.hpp>

// Kernels as conversion calls them: once for a run of cells. Only calls that convert instantiate them.
namespace firn::detail {

/// The column that a run of cells goes to. Each `put` stores values from row `at` on, but for rows whose flag is set,
/// and returns how many the column's type took unchanged.
class column_room {
 public:
  virtual std::size_t put(std::size_t at, std::span<const decimal> items) = 0;
  virtual std::size_t put(std::size_t at, std::span<const timestamp> items) = 0;
  virtual std::size_t put(std::size_t at, std::span<const zoned_timestamp> items) = 0;
  virtual std::size_t put(std::size_t at, std::span<const std::string_view> items) = 0;
  virtual std::size_t put(std::size_t at, std::span<const value> items) = 0;

  std::uint8_t* nulls = nullptr;
  void* values = nullptr;  ///< For kernels that write as the column stores. A BOOLEAN takes a `bool`.

 protected:
  ~column_room() = default;
};

class run_reader {
 public:
  run_reader() = default;
  run_reader(const run_reader&) = delete;
  run_reader& operator=(const run_reader&) = delete;
  virtual ~run_reader() = default;

  /// Stores cells from row `at` on, for as long as they are empty or leave their rule's state as it is. Returns how
  /// many.
  virtual std::size_t read(const cell_run& cells, column_room& out, std::size_t at) const = 0;
};
using reader_ptr = std::unique_ptr<const run_reader>;

/// Makes the reader for one of a state's candidates, or null if each cell must be converted alone. The options must
/// outlive it.
using reader_maker = reader_ptr (*)(const column_state&, const candidate&, const rule_options&);

/// The types that a kernel writes straight into a column.
template <class T>
concept stored_as_is = is_one_of<T, bool, std::int64_t, int128, double, date, time_of_day>;
template <class T>
concept stored_type = stored_as_is<T> || is_one_of<T, decimal, timestamp, zoned_timestamp, std::string_view>;

/// Whether values of a kernel's `Stored` make a column of this type.
template <class Stored>
constexpr bool stores(const type& t) {
  if (std::same_as<Stored, std::int64_t>) {
    return t.kind == kind::bigint || t.kind == kind::timestamp_ntz ||
           (t.kind == kind::number && t.precision <= max_narrow_precision);
  }
  if (std::same_as<Stored, int128>) return t.kind == kind::number && t.precision > max_narrow_precision;
  if (std::same_as<Stored, decimal>) return is_exact_number(t.kind);
  if (std::same_as<Stored, bool>) return t.kind == kind::boolean;
  if (std::same_as<Stored, double>) return t.kind == kind::real;
  if (std::same_as<Stored, date>) return t.kind == kind::date;
  if (std::same_as<Stored, time_of_day>) return t.kind == kind::time;
  if (std::same_as<Stored, timestamp>) return t.kind == kind::timestamp_ntz;
  if (std::same_as<Stored, zoned_timestamp>) return t.kind == kind::timestamp_tz;
  return std::same_as<Stored, value> || t.kind == kind::text;
}

template <class K, class Stored>
class kernel_reader final : public run_reader {
  static_assert(stored_type<Stored> || std::same_as<Stored, value>,
                "firn: a kernel stores bool, std::int64_t, firn::int128, firn::decimal, double, firn::date, "
                "firn::time_of_day, firn::timestamp, firn::zoned_timestamp or std::string_view");

 public:
  explicit kernel_reader(const K& kernel) : kernel_(kernel) {}

  std::size_t read(const cell_run& cells, column_room& out, std::size_t at) const override {
    if constexpr (stored_as_is<Stored>) {
      return read_with(kernel_, cells, cell_output<Stored>{static_cast<Stored*>(out.values) + at, out.nulls + at});
    } else {
      constexpr std::size_t most = 32;
      Stored items[most];
      for (std::size_t done = 0;; done += most) {
        const cell_run part = cells.part(done, std::min(done + most, cells.size));
        const std::size_t count = read_with(kernel_, part, cell_output<Stored>{items, out.nulls + at + done});
        const std::size_t taken = out.put(at + done, std::span<const Stored>(items, count));
        if (taken != most) return done + taken;
      }
    }
  }

 private:
  K kernel_;
};

/// The reader for the first of a kernel's stored types that makes this type, or null.
template <class K>
reader_ptr reader_with(const K& kernel, const type& as) {
  reader_ptr made;
  [&]<class... Stored>(std::tuple<Stored...>*) {
    static_cast<void>(((stores<Stored>(as) && (made = std::make_unique<kernel_reader<K, Stored>>(kernel))) || ...));
  }(static_cast<stored_types<K>*>(nullptr));
  return made;
}

/// The kernel of a rule that converts: its `observe` and `convert`, inlined. Any result but a stored type is cast.
template <class R>
struct generated_kernel : generated_check<R> {
  using result = decltype(R::convert(std::string_view()));
  static constexpr bool is_whole = std::integral<result> && !std::same_as<result, bool>;
  using stored =
      std::conditional_t<is_whole, decimal,
                         std::conditional_t<stored_type<result> && !std::same_as<result, int128>, result, value>>;

  bool read(padded_text cell, stored& item) const {
    const std::string_view text = this->value_of(cell);
    if (!this->knows(text)) return false;
    item = stored{R::convert(text)};
    return true;
  }
};

/// The same for a rule whose values stay as they are written.
template <class R>
struct generated_text_kernel : generated_check<R> {
  using stored = std::string_view;

  bool read(padded_text cell, stored& item) const { return this->knows(item = this->value_of(cell)); }
};

template <class R>
reader_ptr reader_of_rule(const typename R::state& seen, const candidate& as, bool is_first, const rule_options& opts,
                          bool trims) {
  if constexpr (has_kernel<R>) {
    const auto kernel = kernel_of<R>(seen, opts, as, is_first);
    if (reader_ptr made = kernel ? reader_with(*kernel, as.type) : nullptr) return made;
  }
  if constexpr (converts<R>) {
    return reader_with(generated_kernel<R>{{seen, &opts, trims}}, as.type);
  } else if constexpr (!has_kernel<R>) {
    return reader_with(generated_text_kernel<R>{{seen, &opts, trims}}, as.type);
  } else {
    return nullptr;
  }
}

/// The `reader_maker` for the states of a lattice.
template <lattice_policy Lattice>
reader_ptr run_reader_for(const column_state& state, const candidate& as, const rule_options& opts) {
  reader_ptr made;
  bool found = false;
  Lattice::for_each_rule(
      [&]<class R>(R, const auto& own) {
        if (!own || found) return;
        const candidate_list all = R::candidates(*own);
        const candidate* const it = std::find(all.begin(), all.end(), as);
        found = it != all.end();
        if (found) made = reader_of_rule<R>(*own, as, it == all.begin(), opts, Lattice::traits.forgiving && !opts.json);
      },
      static_cast<const state_under<Lattice>&>(state).seen());
  return made;
}

}  // namespace firn::detail
