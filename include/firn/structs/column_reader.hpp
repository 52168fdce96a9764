#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <firn/core/one_of.hpp>
#include <firn/structs/cell.hpp>

// Reading a batch as C++ types. How to convert is chosen once for the batch, and rare values are left to `cell`.
namespace firn::detail {

template <class T>
void require_holds(const field& column) {
  static_assert(is_readable<T>(),
                "firn: read a value as an integer, float, double, bool, std::string, std::string_view, a std::chrono "
                "type, firn::value or a type that it holds, an enum with firn_texts, a type with a rule, a std::vector "
                "or a struct");
  if (!suits<T>(column.type)) refuse_column(column);
}

/// `T` may be a `std::optional`, and must suit the column.
template <class T>
class column_reader {
  using held = typename without_optional<T>::type;

 public:
  [[gnu::always_inline]] void bind(const placed_column* source) {
    const column& values = source->values;
    const type& of = values.type();
    source_ = source;
    has_nulls_ = values.null_count() != 0;
    bytes_ = values.buffers().values.data();
    if constexpr (is_one_of<held, std::string, std::string_view>) {
      offsets_ = values.buffers().offsets.data();
    } else if constexpr (std::is_same_v<held, double> || whole_number<held>) {
      integers_ = (of.kind == kind::number || of.kind == kind::bigint) && value_width(of) == 8;
      divisor_ = static_cast<double>(static_cast<std::int64_t>(power_of_ten(integers_ ? of.scale : 0)));
    }
    own_kind_ = of.kind == column_type_of<held>().kind;
  }

  [[gnu::always_inline]] void read(std::size_t row, T& out) const {
    if constexpr (!is_readable<T>()) {
      return;  // The build has been stopped with a better message.
    } else if constexpr (is_nested(column_type_of<held>().kind)) {
      out = cell{{source_, row}}.as<T>();
    } else if (has_nulls_ && source_->values.is_null(row)) {
      if constexpr (takes_null<T>) {
        out.reset();
      } else {
        static_cast<void>(by_cell(source_, row));  // It throws.
      }
    } else if constexpr (std::is_same_v<held, std::string>) {
      assign(out, text_at(row));
    } else {
      out = value_at(row);
    }
  }

 private:
  template <class Stored>
  [[gnu::always_inline]] static Stored item(const char* bytes, std::size_t row) {
    Stored result;
    std::memcpy(&result, bytes + (row * sizeof result), sizeof result);
    return result;
  }

  [[nodiscard, gnu::always_inline]] std::string_view text_at(std::size_t row) const {
    const auto begin = item<std::int32_t>(offsets_, row);
    return {bytes_ + begin, static_cast<std::size_t>(item<std::int32_t>(offsets_, row + 1) - begin)};
  }

  /// Keeps the string's memory, which the next row can use again.
  [[gnu::always_inline]] static void assign(T& out, std::string_view text) {
    if constexpr (takes_null<T>) {
      out ? void(out->assign(text)) : void(out.emplace(text));
    } else {
      const std::size_t size = text.size();
      if (size != out.size() || size < 4 || size > 16) {
        out.assign(text);
      } else if (size < 8) {
        copy_ends<4>(text, out.data());
      } else {
        copy_ends<8>(text, out.data());
      }
    }
  }

  /// Codes have one length, and are too short to be worth a call.
  template <std::size_t Size>
  [[gnu::always_inline]] static void copy_ends(std::string_view text, char* out) {
    std::memcpy(out, text.data(), Size);
    std::memcpy(out + text.size() - Size, text.data() + text.size() - Size, Size);
  }

  [[nodiscard, gnu::always_inline]] held value_at(std::size_t row) const {
    if constexpr (std::is_same_v<held, std::string_view>) {
      return text_at(row);
    } else if constexpr (std::is_same_v<held, double>) {
      if (integers_) {
        // Up to 15 digits survive in a double, and one division of exact numbers gives the nearest.
        constexpr std::uint64_t most = 999'999'999'999'999;
        const auto digits = item<std::int64_t>(bytes_, row);
        if (static_cast<std::uint64_t>(digits) + most <= 2 * most) return static_cast<double>(digits) / divisor_;
      } else if (own_kind_) {
        return item<double>(bytes_, row);
      }
      return by_cell(source_, row);
    } else if constexpr (whole_number<held>) {
      if (integers_) {
        const auto whole = item<std::int64_t>(bytes_, row);
        if (static_cast<int128>(static_cast<held>(whole)) == whole) return static_cast<held>(whole);
      }
      return by_cell(source_, row);
    } else if constexpr (std::is_same_v<held, decimal>) {
      return own_kind_ ? without_spare_zeros(source_->values.get<decimal>(row)) : by_cell(source_, row);
    } else if constexpr (held_by_value<held>) {
      return own_kind_ ? source_->values.get<held>(row) : by_cell(source_, row);
    } else {
      return cell{{source_, row}}.as<held>();
    }
  }

  [[nodiscard, gnu::always_inline]] decimal without_spare_zeros(decimal number) const {
    for (int zeros = number.scale - source_->least_scale; zeros > 0; --zeros) {
      const int128 head = number.unscaled / power_of_ten(zeros);
      if (head * power_of_ten(zeros) == number.unscaled) return {head, number.scale - zeros};
    }
    return number;
  }

  [[gnu::cold, gnu::noinline]] static held by_cell(const placed_column* source, std::size_t row) {
    return cell{{source, row}}.as<held>();
  }

  const placed_column* source_ = nullptr;
  const char* bytes_ = nullptr;
  const char* offsets_ = nullptr;
  double divisor_ = 1;
  bool has_nulls_ = false;
  bool integers_ = false;
  bool own_kind_ = false;
};

template <class Member>
struct member_reader {
  column_reader<typename Member::type> reader;
};

template <class Struct, class Indexes = typename checked_struct<Struct>::indexes>
class struct_reader;

/// Reads a struct from one column for each member.
template <class Struct, std::size_t... Index>
class struct_reader<Struct, std::index_sequence<Index...>> : member_reader<member<Struct, Index>>... {
 public:
  [[gnu::always_inline]] void bind([[maybe_unused]] const placed_column* columns) {
    (member_reader<member<Struct, Index>>::reader.bind(columns + Index), ...);
  }
  [[gnu::always_inline]] void read([[maybe_unused]] std::size_t row, [[maybe_unused]] Struct& out) const {
    (member_reader<member<Struct, Index>>::reader.read(row, member<Struct, Index>::of(out)), ...);
  }
};

}  // namespace firn::detail
