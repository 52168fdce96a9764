#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include <firn/core/context.hpp>
#include <firn/core/entry_point.hpp>
#include <firn/core/one_of.hpp>
#include <firn/core/options.hpp>
#include <firn/io/source.hpp>
#include <firn/lattice/dynamic.hpp>
#include <firn/scan/policies.hpp>
#include <firn/stream/one_pass.hpp>
#include <firn/structs/column_reader.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/io/listing.hpp>
#include <firn/stream/file_streams.hpp>
#endif

namespace firn {
namespace detail {

FIRN_ENTRY_POINT std::unique_ptr<one_pass> stream_rows(const policies& given, const source& from, const options& opts,
                                                       const context& ctx, std::vector<wanted_column> members);

#ifdef FIRN_DEFINES_ENGINE
std::unique_ptr<one_pass> stream_rows(const policies& given, const source& from, const options& opts,
                                      const context& ctx, std::vector<wanted_column> members) {
  if (!opts.include_metadata.empty()) {
    refuse_option("INCLUDE_METADATA", "INCLUDE_METADATA does not apply to read_rows", "use read, and then rows");
  }
  return std::make_unique<file_streams>(given.under(opts), list_source(from, opts, ctx), opts, ctx, std::move(members));
}
#endif

/// Whether a `T` holds every value of a column that suits it.
template <class T>
inline constexpr bool holds_all = held_by_value<T> || is_one_of<T, std::string_view, value>;

template <class T>
void check_values(const placed_column& own, std::size_t& row) {
  const column& values = own.values;
  if constexpr (std::is_same_v<T, double> || std::is_same_v<T, std::int64_t>) {
    if (values.type() == column_type_of<T>()) return void(row = values.size());
  }
  column_reader<T> reader;
  reader.bind(&own);
  T unused{};
  std::size_t at = row;
  try {
    for (const std::size_t end = values.size(); at < end; ++at) {
      if (values.null_count() == 0 || !values.is_null(at)) reader.read(at, unused);
    }
  } catch (const error&) {
    row = at;
    throw;
  }
  row = at;
}

template <class Member>
wanted_column wanted_for() {
  using held = typename Member::held;
  wanted_column own{std::string(Member::name), std::is_same_v<held, value> ? type::unknown() : column_type_of<held>(),
                    takes_null<typename Member::type>, suits<held>};
  if constexpr (!holds_all<held> || std::is_same_v<held, double>) own.check = check_values<typename Member::type>;
  if constexpr (type_with_rule<held>) {
    own.use_own_rule = [](policies& rules) {
      rules.lattice = any_lattice::for_converting<lattice::of<typename held::rule>>();
    };
  }
  return own;
}

}  // namespace detail

/// The rows of files as structs: an input range, which `read_rows` gives. It holds one row, which the next overwrites,
/// and its work stops when it is destroyed.
template <class Struct>
class row_reader {
  struct cursor {
    std::unique_ptr<detail::one_pass> stream;
    detail::struct_reader<Struct> reader{};
    std::size_t row = 0;
    std::size_t rows = 0;
    std::size_t held_row = SIZE_MAX;
    Struct held{};

    /// Reads on only when a row is asked for, so that a loop that has had enough neither waits nor throws.
    [[gnu::always_inline]] bool has_row() { return row < rows || refill(); }

    [[gnu::noinline]] bool refill() {
      do {
        row -= std::exchange(rows, 0);
        const detail::streamed_rows* next = stream->next();
        if (next == nullptr) return false;
        rows = next->rows;
        reader.bind(next->columns.data());
      } while (row >= rows);
      held_row = SIZE_MAX;
      return true;
    }
  };

 public:
  struct sentinel {};

  class iterator {
   public:
    using value_type = Struct;
    using difference_type = std::ptrdiff_t;

    iterator() = default;
    explicit iterator(cursor* at) : at_(at) {}

    [[gnu::always_inline]] Struct& operator*() const {
      if (at_->has_row() && std::exchange(at_->held_row, at_->row) != at_->row) at_->reader.read(at_->row, at_->held);
      return at_->held;
    }
    Struct* operator->() const { return &**this; }
    iterator& operator++() {
      ++at_->row;
      return *this;
    }
    void operator++(int) { ++*this; }
    friend bool operator==(const iterator& at, sentinel /*end*/) { return !at.at_->has_row(); }

   private:
    cursor* at_ = nullptr;
  };

  row_reader(const detail::policies& rules, const source& from, const options& opts, const context& ctx) {
    std::vector<detail::wanted_column> members;
    detail::for_each_member<Struct>(
        [&]<class Member>(Member /*tag*/) { members.push_back(detail::wanted_for<Member>()); });
    cursor_ = std::make_unique<cursor>(cursor{detail::stream_rows(rules, from, opts, ctx, std::move(members))});
  }

  /// At the row where the last loop stopped.
  [[nodiscard]] iterator begin() { return iterator(cursor_.get()); }
  [[nodiscard]] sentinel end() const { return {}; }

  /// The rows and files that `ON_ERROR` has skipped so far: up to `MAX_ERRORS_KEPT` of the `errors_seen`.
  [[nodiscard]] std::vector<diagnostic> errors() const { return cursor_->stream->errors(); }
  [[nodiscard]] std::uint64_t errors_seen() const { return cursor_->stream->errors_seen(); }
  /// What was detected or assumed so far, and may be worth a look.
  [[nodiscard]] std::vector<diagnostic> notes() const { return cursor_->stream->notes(); }

 private:
  std::unique_ptr<cursor> cursor_;
};

}  // namespace firn
