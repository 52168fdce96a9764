#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <firn/core/change.hpp>
#include <firn/core/error.hpp>
#include <firn/core/schema.hpp>
#include <firn/core/value.hpp>

// The binary form of what firn saves. A struct gets one by a function `transfer(io, item)` in `firn::detail` that
// passes its parts to `io`, so that one list serves both directions. Stored data holds these forms: they never change.
namespace firn::detail {

static_assert(std::endian::native == std::endian::little, "firn: stored data is little-endian");

/// `T` when reading, `const T` when writing.
template <class Item, class T>
concept form_of = std::is_same_v<std::remove_const_t<Item>, T>;

/// How deep lists may nest, which bounds the reader's stack.
inline constexpr int max_binary_depth = 1100;

[[noreturn]] inline void throw_damaged(std::string_view file, std::string_view what) {
  throw error({.cause = "the file is damaged",
               .file = std::string(file),
               .reason = std::string(what),
               .remedy = "restore it from a copy"});
}

/// Whole numbers take 7 bits a byte, signed ones after zigzag; texts and lists follow their length.
class binary_writer {
 public:
  template <class... Items>
  void operator()(const Items&... items) {
    (put(items), ...);
  }
  /// The bytes of a number as they are in memory, for hashes.
  template <class T>
  void fixed(const T& item) {
    raw({reinterpret_cast<const char*>(&item), sizeof item});
  }
  template <class Enum>
  void choice(Enum item, Enum /*last*/) {
    put(static_cast<std::uint64_t>(item));
  }
  /// The reader's checks do not apply here.
  static void require(bool /*holds*/, std::string_view /*what*/) {}
  void raw(std::string_view bytes) { bytes_.append(bytes); }

  [[nodiscard]] std::string& bytes() { return bytes_; }

 private:
  template <class Unsigned>
  void put_varint(Unsigned number) {
    for (; number >= 0x80; number >>= 7U) bytes_.push_back(static_cast<char>(number | 0x80U));
    bytes_.push_back(static_cast<char>(number));
  }
  template <class T>
  void put(const T& item) {
    if constexpr (std::is_same_v<T, int128>) {
      put_varint((static_cast<uint128>(item) << 1U) ^ static_cast<uint128>(item >> 127U));
    } else if constexpr (std::is_same_v<T, double>) {
      fixed(item);
    } else if constexpr (std::is_unsigned_v<T>) {
      put_varint(static_cast<std::uint64_t>(item));
    } else if constexpr (std::is_integral_v<T>) {
      put_varint((static_cast<std::uint64_t>(item) << 1U) ^ (item < 0 ? ~std::uint64_t{0} : 0));
    } else if constexpr (std::is_convertible_v<const T&, std::string_view>) {
      put_varint(std::string_view(item).size());
      raw(item);
    } else {
      transfer(*this, item);
    }
  }
  template <class T>
  void put(const std::optional<T>& item) {
    put(item.has_value());
    if (item) put(*item);
  }
  template <class T>
  void put(const std::vector<T>& items) {
    put_varint(items.size());
    for (const T& item : items) put(item);
  }
  void put(const value& item) {
    put_varint(item.index());
    std::visit([this](const auto& held) { this->put(held); }, item);
  }

  std::string bytes_;
};

/// Reads what `binary_writer` wrote. Anything else throws an error that names `file`. It borrows both arguments.
class binary_reader {
 public:
  binary_reader(std::string_view bytes, std::string_view file) : rest_(bytes), file_(file) {}

  template <class... Items>
  void operator()(Items&... items) {
    (get(items), ...);
  }
  template <class T>
  [[nodiscard]] T read() {
    T item{};
    get(item);
    return item;
  }
  template <class T>
  void fixed(T& item) {
    std::memcpy(&item, raw(sizeof item).data(), sizeof item);
  }
  /// An enumerator from 0 to `last`.
  template <class Enum>
  void choice(Enum& item, Enum last) {
    item = static_cast<Enum>(at_most(static_cast<std::uint64_t>(last)));
  }
  [[nodiscard]] std::uint64_t at_most(std::uint64_t limit) {
    const auto number = varint<std::uint64_t>();
    require(number <= limit, "a number is out of range");
    return number;
  }
  /// The length of a list whose items take a byte or more each.
  [[nodiscard]] std::size_t count() { return at_most(rest_.size()); }
  std::string_view raw(std::size_t size) {
    require(size <= rest_.size(), "it ends too soon");
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }
  void require(bool holds, std::string_view what) const {
    if (!holds) throw_damaged(file_, what);
  }
  void require_end() const { require(rest_.empty(), "there are bytes left over"); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  template <class Unsigned>
  Unsigned varint() {
    Unsigned number = 0;
    for (unsigned shift = 0;; shift += 7) {
      const auto byte = static_cast<unsigned char>(raw(1).front());
      const Unsigned part = byte & 0x7FU;
      require(shift < 8 * sizeof(Unsigned) && (part << shift) >> shift == part, "a number is too long");
      number |= part << shift;
      if (byte < 0x80) return number;
    }
  }
  template <class T>
  void get(T& item) {
    if constexpr (std::is_same_v<T, int128>) {
      const auto folded = varint<uint128>();
      item = static_cast<int128>((folded >> 1U) ^ (0 - (folded & 1U)));
    } else if constexpr (std::is_same_v<T, double>) {
      fixed(item);
    } else if constexpr (std::is_unsigned_v<T>) {
      item = static_cast<T>(at_most(std::numeric_limits<T>::max()));
    } else if constexpr (std::is_integral_v<T>) {
      const std::uint64_t folded = at_most(std::numeric_limits<std::make_unsigned_t<T>>::max());
      item = static_cast<T>((folded >> 1U) ^ (0 - (folded & 1U)));
    } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>) {
      item = raw(count());
    } else {
      transfer(*this, item);
    }
  }
  template <class T>
  void get(std::optional<T>& item) {
    item = read<bool>() ? std::optional<T>(read<T>()) : std::nullopt;
  }
  template <class T>
  void get(std::vector<T>& items) {
    require(++depth_ <= max_binary_depth, "lists nest too deeply");
    items.clear();
    for (std::size_t left = count(); left > 0; --left) items.push_back(read<T>());
    --depth_;
  }
  void get(value& item) {
    const std::uint64_t held = at_most(std::variant_size_v<value> - 1);
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      ((Index == held ? get(item.emplace<Index>()) : void()), ...);
    }(std::make_index_sequence<std::variant_size_v<value>>());
  }

  std::string_view rest_;
  std::string_view file_;
  int depth_ = 0;
};

void transfer(auto& /*io*/, form_of<std::monostate> auto& /*nothing*/) {}
void transfer(auto& io, form_of<date> auto& d) { io(d.days); }
void transfer(auto& io, form_of<time_of_day> auto& t) { io(t.nanos); }
void transfer(auto& io, form_of<timestamp> auto& t) { io(t.micros, t.nanos); }
void transfer(auto& io, form_of<zoned_timestamp> auto& t) { io(t.utc, t.offset_minutes); }
void transfer(auto& io, form_of<binary> auto& b) { io(b.bytes); }
void transfer(auto& io, form_of<nested> auto& n) { io(n.bytes); }
void transfer(auto& io, form_of<decimal> auto& d) {
  io(d.unscaled, d.scale);
  io.require(d.scale >= 0 && d.scale <= type::max_precision, "a scale is out of range");
}

constexpr bool is_well_formed(const type& t) {
  if (t == type::markers()) return true;
  if (t.kind != kind::number) return t.kind <= kind::variant && t.precision == 0 && t.scale == 0;
  return t.precision >= 1 && t.precision <= type::max_precision && t.scale <= t.precision;
}

inline constexpr unsigned named_type_flag = 0x40;
inline constexpr unsigned markers_tag = 0x3F;

inline void transfer(binary_writer& out, const type& t) {
  if (t == type::markers()) return out(markers_tag);
  out(static_cast<unsigned>(t.kind) | (t.extension().empty() ? 0 : named_type_flag));
  if (t.kind == kind::number) out(t.precision, t.scale);
  if (!t.extension().empty()) out(t.extension());
}

inline void transfer(binary_reader& in, type& t) {
  const auto tag = in.read<std::uint8_t>();
  t = tag == markers_tag ? type::markers() : type{static_cast<kind>(tag & ~named_type_flag)};
  if (t.kind == kind::number) in(t.precision, t.scale);
  const auto name = (tag & named_type_flag) != 0 ? in.read<std::string_view>() : std::string_view();
  in.require(is_well_formed(t) && name.size() < t.extension_name.size() && name.find('\0') == std::string_view::npos,
             "a type is not known");
  if (!name.empty()) t = t.named(name);
}

void transfer(auto& io, form_of<field> auto& f) {
  io(f.name, f.type, f.nullable, f.declared);
  io.choice(f.spelling, spelling::assumed_comma);
  io(f.id, f.children);
}

void transfer(auto& io, form_of<schema> auto& s) { io(s.fields); }

void transfer(auto& io, form_of<diagnostic> auto& d) {
  io.choice(d.fault, fault::cancelled);
  io(d.cause, d.file, d.line, d.row, d.byte_offset, d.column, d.value, d.record, d.record_offset);
  io(d.reason, d.option, d.remedy);
}

void transfer(auto& io, form_of<schema_change> auto& c) {
  io.choice(c.kind, change_kind::retype);
  io(c.before, c.after, c.file, c.time);
}

}  // namespace firn::detail
