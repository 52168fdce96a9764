#pragma once

#include <boost/hana/accessors.hpp>
#include <boost/hana/adapt_struct.hpp>
#include <boost/hana/define_struct.hpp>
#include <boost/version.hpp>
#if BOOST_VERSION >= 108400
#include <boost/pfr/core.hpp>
#include <boost/pfr/core_name.hpp>
#endif

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

#include <firn/structs/cpp_types.hpp>

// A struct's members by name, from Boost.Hana or else from Boost.PFR.
namespace firn::detail {

template <class Struct>
struct reflection {
  static constexpr std::size_t size = 0;
};

template <hana_struct Struct>
struct reflection<Struct> {
  static constexpr auto accessors = boost::hana::accessors<Struct>();
  static constexpr std::size_t size = decltype(boost::hana::length(accessors))::value;
  template <std::size_t Index>
  static constexpr std::string_view name = boost::hana::first(boost::hana::at_c<Index>(accessors)).c_str();

  template <std::size_t Index, class Row>
  [[gnu::always_inline]] static constexpr auto& of(Row& row) {
    return boost::hana::second(boost::hana::at_c<Index>(accessors))(row);
  }
};

#if BOOST_VERSION >= 108400
template <plain_struct Struct>
  requires(!hana_struct<Struct>)
struct reflection<Struct> {
  static constexpr std::size_t size = boost::pfr::tuple_size_v<Struct>;
  template <std::size_t Index>
  static constexpr std::string_view name = boost::pfr::get_name<Index, Struct>();

  template <std::size_t Index, class Row>
  [[gnu::always_inline]] static constexpr auto& of(Row& row) {
    return boost::pfr::get<Index>(row);
  }
};
#endif

template <class Struct, std::size_t Index>
struct member {
  static constexpr std::size_t index = Index;
  static constexpr std::string_view name = reflection<Struct>::template name<Index>;
  using type = std::remove_reference_t<decltype(reflection<Struct>::template of<Index>(std::declval<Struct&>()))>;
  using held = typename without_optional<type>::type;

  template <class Row>
  [[gnu::always_inline]] static constexpr auto& of(Row& row) {
    return reflection<Struct>::template of<Index>(row);
  }
};

/// A name as a template argument, which is the one way to get it into a compiler's message.
template <std::size_t Size>
struct named {
  char name[Size + 1]{};  // NOLINT(*-avoid-c-arrays): compilers print only these as text.

  constexpr explicit named(std::string_view text) {
    for (std::size_t i = 0; i < Size; ++i) name[i] = text[i];
  }
};

template <named Member, class Type>
inline constexpr bool firn_can_read_member = is_readable<Type>();

template <named Member, class Type>
constexpr void check_member() {
  static_assert(firn_can_read_member<Member, Type>,
                "firn: this member cannot be read; make it an integer, float, double, bool, std::string, "
                "std::string_view, a std::chrono type, firn::value or a type that it holds, an enum with firn_texts, a "
                "type with a rule, or a std::optional, std::vector or struct of these, and not const");
}

template <class Member, class Visit>
[[gnu::always_inline]] constexpr void visit_member(const Visit& visit) {
  if constexpr (is_readable<typename Member::type>()) {
    visit(Member{});
  } else {
    check_member<named<Member::name.size()>(Member::name), typename Member::type>();
  }
}

template <class Struct, class Visit, std::size_t... Index>
[[gnu::always_inline]] constexpr void visit_members([[maybe_unused]] const Visit& visit,
                                                    std::index_sequence<Index...> /*all*/) {
  (visit_member<member<Struct, Index>>(visit), ...);
}

template <class Struct>
struct checked_struct {
  static_assert(row_struct<Struct>,
                "firn: a row must be a plain aggregate (with Boost 1.84 or later), or name its members with "
                "BOOST_HANA_DEFINE_STRUCT or BOOST_HANA_ADAPT_STRUCT");
  using indexes = std::make_index_sequence<reflection<Struct>::size>;
};

/// Calls `visit` with a `member` for each. One that cannot be read stops the build instead, once.
template <class Struct, class Visit>
[[gnu::always_inline]] constexpr void for_each_member(const Visit& visit) {
  visit_members<Struct>(visit, typename checked_struct<Struct>::indexes{});
}

}  // namespace firn::detail
