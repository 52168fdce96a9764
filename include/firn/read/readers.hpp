#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include <firn/core/entry_point.hpp>
#include <firn/read/reader.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/read/cleaned_values.hpp>
#include <firn/read/whole_records.hpp>
#endif

namespace firn {
namespace detail {

template <class R>
concept has_name = requires(const R& r) { std::string_view(r.name); };
template <class R>
concept has_claims = requires(const R& r, const opened_file& file) {
  { r.claims(file) } -> std::same_as<claim>;
};

/// Stops the build at the first thing that a reader lacks.
template <class R>
struct checked_reader {
  static_assert(has_name<R>, "firn: a reader needs `static constexpr std::string_view name`");
  static_assert(!has_name<R> || has_claims<R>,
                "firn: a reader needs `firn::claim claims(const firn::opened_file&) const`");
  static_assert(!has_name<R> || !has_claims<R> || reader<R>,
                "firn: a reader needs `open(const firn::opened_file&, const firn::options&, const firn::context&) "
                "const`, which returns a std::unique_ptr to a firn::record_parser or a firn::batch_reader");
  static constexpr bool done = true;
};

}  // namespace detail

/// The formats that a pipeline reads: `readers{csv{}, avro{}}`. Of two equal claims to a file, the first wins.
template <class... Readers>
struct readers {
  static_assert((detail::checked_reader<Readers>::done && ...));

  constexpr readers() = default;
  constexpr explicit readers(Readers... each)
    requires(sizeof...(Readers) != 0)
      : models(std::move(each)...) {}

  std::tuple<Readers...> models;
};

template <class... Readers>
readers(Readers...) -> readers<Readers...>;

namespace detail {

FIRN_ENTRY_POINT std::unique_ptr<batch_reader> as_whole_records(std::unique_ptr<batch_reader> fields,
                                                                const std::string& name);
FIRN_ENTRY_POINT std::unique_ptr<batch_reader> with_cleaned_values(std::unique_ptr<batch_reader> raw,
                                                                   const options& opts);

#ifdef FIRN_DEFINES_ENGINE
std::unique_ptr<batch_reader> as_whole_records(std::unique_ptr<batch_reader> fields, const std::string& name) {
  return std::make_unique<whole_records>(std::move(fields), name);
}

std::unique_ptr<batch_reader> with_cleaned_values(std::unique_ptr<batch_reader> raw, const options& opts) {
  return cleaning_batches::over(std::move(raw), opts);
}
#endif

/// Any model of the reader concept. It has one of the two ways to open a file.
struct any_reader {
  template <class Result>
  using opener = std::function<std::unique_ptr<Result>(const opened_file&, const options&, const context&)>;

  template <reader Reader>
  static any_reader of(const Reader& model) {
    any_reader result{std::string(model.name), [model](const opened_file& file) { return model.claims(file); }};
    const auto open = [model](const opened_file& file, const options& opts, const context& ctx) {
      return model.open(file, opts, ctx);
    };
    if constexpr (std::convertible_to<decltype(open), opener<record_parser>>) {
      result.open_text = open;
      result.is_text = !requires { requires !Reader::is_text; };
    } else {
      result.open_typed = open;
      result.cleaned = with_cleaned_values;
      result.is_text = requires { requires Reader::is_text; };
    }
    if constexpr (!requires { requires Reader::is_flat; }) result.as_records = as_whole_records;
    return result;
  }

  std::string name;
  std::function<claim(const opened_file&)> claims;
  opener<record_parser> open_text{};
  opener<batch_reader> open_typed{};
  /// `RECORD_COLUMN` for typed rows. Null for a reader that is flat, so that its program has no code for nested values.
  std::unique_ptr<batch_reader> (*as_records)(std::unique_ptr<batch_reader>, const std::string&) = nullptr;
  /// `TRIM_SPACE` and `NULL_IF` for typed rows. Null for a reader of text, so that its program has no code for them.
  std::unique_ptr<batch_reader> (*cleaned)(std::unique_ptr<batch_reader>, const options&) = nullptr;
  bool is_text = false;  ///< Then `ENCODING` applies, and the reader needs no size.
};

}  // namespace detail
}  // namespace firn
