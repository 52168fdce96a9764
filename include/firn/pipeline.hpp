#pragma once

#include <boost/hana/at.hpp>
#include <boost/hana/index_if.hpp>
#include <boost/hana/integral_constant.hpp>
#include <boost/hana/optional.hpp>
#include <boost/hana/tuple.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <firn/infer/calls.hpp>
#include <firn/lattice/lossless.hpp>
#include <firn/read/csv.hpp>
#include <firn/read/readers.hpp>

// This header is enough to infer and convert CSV, with `readers{csv{}}`. JSON and tables take longer to compile, so
// they come with <firn/firn.hpp>: the calls that need them are found when they are instantiated.
namespace firn {

struct json;
class channel;
class dataset;
struct load_report;
class table;
class database;

namespace detail {

enum class family : std::uint8_t { lattice, sampling, matching, evolution, readers, stranger };

template <class Policy>
constexpr family family_of() {
  if (lattice_policy<Policy>) return family::lattice;
  if (sampling_policy<Policy>) return family::sampling;
  if (matching_policy<Policy>) return family::matching;
  if (evolution_policy<Policy>) return family::evolution;
  return requires(const Policy& given) { []<class... R>(const readers<R...>&) {}(given); } ? family::readers
                                                                                           : family::stranger;
}

/// Says what a policy of no family lacks, as far as its members show what it was meant to be.
template <class P>
struct checked_policy {
  static constexpr bool fits = family_of<P>() != family::stranger;
  static constexpr bool samples = requires { &P::plan; };
  static constexpr bool matches = requires { &P::key; };
  static constexpr bool evolves = requires { &P::allows; };
  static constexpr bool reads = requires { &P::claims; };

  static_assert(fits || !samples,
                "firn: a sampling policy needs `firn::sample_plan plan(const firn::sample_frame&) const`");
  static_assert(fits || !matches,
                "firn: a matching policy needs `std::string key(std::string_view name, std::size_t position) const`");
  static_assert(fits || !evolves, "firn: an evolution policy needs `bool allows(const firn::schema_change&) const`");
  static_assert(fits || !reads, "firn: give a reader to a pipeline as firn::readers{reader{}}");
  static_assert(fits || !type_rule<P>,
                "firn: give a type rule to a pipeline as firn::lattice::extend<firn::lattice::lossless, rule>{}");
  static_assert(fits || samples || matches || evolves || reads || type_rule<P>,
                "firn: this is no policy: a sampling policy has `plan`, a matching policy `key` and an evolution "
                "policy `allows`, and the others are a lattice and readers{...}");
  static constexpr bool done = true;
};

template <class T>
concept complete = requires { sizeof(T); };

template <family Family, class... Policies>
inline constexpr int count_of = (0 + ... + (family_of<Policies>() == Family ? 1 : 0));

/// The policy of a family among those given, or the default.
template <family Family, class Default, class Given>
constexpr auto policy_in(const Given& given) {
  const auto is_wanted = []<class Policy>(const Policy&) { return boost::hana::bool_c<family_of<Policy>() == Family>; };
  const auto found = boost::hana::index_if(given, is_wanted);
  if constexpr (decltype(boost::hana::is_just(found))::value) {
    return boost::hana::at(given, *found);
  } else {
    return Default{};
  }
}

}  // namespace detail

/// Policies in any order, one at most of each family. Those left out are `lattice::lossless`, `sampling::all`,
/// `matching::ignore_case`, `evolution::widening` and `readers{csv{}, json{}}`. Every call may throw `firn::error`.
template <class... Policies>
class pipeline {
  using family = detail::family;
  /// `T`, but dependent on the policies.
  template <class T>
  using when_complete = std::conditional_t<sizeof...(Policies) == 0, T, T>;

  static_assert((detail::checked_policy<Policies>::done && ...));
  static_assert(((detail::family_of<Policies>() == family::stranger ||
                  detail::count_of<detail::family_of<Policies>(), Policies...> == 1) &&
                 ...),
                "firn: a pipeline takes at most one policy of each family");

 public:
  constexpr explicit pipeline(Policies... policies) : given_(std::move(policies)...) {}

  /// The schema of the files, from every record unless the sampling policy says otherwise.
  [[nodiscard]] profile infer(const source& from, const options& opts = {}, const context& ctx = {}) const {
    return detail::infer_files(policies_of(*this), from, opts, ctx);
  }

  /// The format of the first file, as options that can be passed back.
  [[nodiscard]] std::vector<std::pair<std::string, value>> sniff(const source& from, const options& opts = {},
                                                                 const context& ctx = {}) const {
    return detail::sniff_file(policies_of(*this), from, opts, ctx);
  }

  /// Infers and loads in one pass, into memory.
  [[nodiscard]] when_complete<dataset> read(const source& from, const options& opts = {},
                                            const context& ctx = {}) const {
    return read_files(policies_of(*this), from, opts, ctx);
  }

  /// Checks every record, then writes all rows to a sink in order, in little memory. It stops early if the sink has
  /// `bool full()` and that is true.
  template <class Sink>
    requires sink<std::remove_reference_t<Sink>>
  profile convert(const source& from, Sink&& target, const options& opts = {}, const context& ctx = {}) const {
    return detail::convert_files(policies_of(*this), from, opts, ctx, [&](const schema& columns, const auto& produce) {
      detail::fill_sink(target, columns, [&](const auto& write) {
        produce([&](const batch& rows) {
          write(rows);
          if constexpr (requires { target.full(); }) return !target.full();
          return true;
        });
      });
    });
  }

  /// Loads the files that the table has not loaded yet, and evolves it, in one commit.
  when_complete<load_report> copy_into(const when_complete<table>& target, const source& from, const options& opts = {},
                                       const context& ctx = {}) const {
    return copy_files(policies_of(*this), store_of(target), target.name(), false, from, opts, ctx);
  }

  /// The same, but makes the table, in that commit, if it is new.
  when_complete<load_report> load(const when_complete<database>& target, const std::string& table, const source& from,
                                  const options& opts = {}, const context& ctx = {}) const {
    return copy_files(policies_of(*this), store_of(target), table, true, from, opts, ctx);
  }

  /// Loads the files of a folder or a prefix as they arrive, each once, and returns when `ctx.stop` is set.
  /// `on_load`, if set, hears of each commit. A bad file is recorded in the table's history and ends nothing.
  void watch(const when_complete<database>& target, const std::string& table, const std::string& location,
             const std::function<void(const load_report&)>& on_load, const options& opts = {},
             const context& ctx = {}) const {
    watch_files(policies_of(*this), store_of(target), table, location, on_load, opts, ctx);
  }

  /// Opens a channel into a table, which is made if it is new. Earlier holders of the name can commit no more.
  [[nodiscard]] when_complete<channel> open_channel(const when_complete<database>& target, const std::string& table,
                                                    const std::string& name, const options& opts = {},
                                                    const context& ctx = {}) const {
    return {policies_of(*this), store_of(target), table, name, opts, ctx};
  }

 private:
  template <family Family, class Default>
  [[nodiscard]] constexpr auto policy() const {
    return detail::policy_in<Family, Default>(given_);
  }

  friend detail::policies policies_of(const pipeline& own) {
    using lattice_type = decltype(own.policy<family::lattice, lattice::lossless>());
    static_assert(detail::count_of<family::readers, Policies...> != 0 || detail::complete<when_complete<json>>,
                  "firn: include <firn/firn.hpp> for the default readers, or give the pipeline readers{csv{}}");
    const auto erased = []<class... Readers>(const Readers&... each) -> std::vector<detail::any_reader> {
      // Otherwise `readers` has stopped the build, and its one error is enough.
      if constexpr ((reader<Readers> && ...)) return {detail::any_reader::of(each)...};
      return {};
    };
    return {std::make_shared<detail::state_under<lattice_type>>(),
            sampling::dynamic(own.policy<family::sampling, sampling::all>()),
            matching::dynamic(own.policy<family::matching, matching::ignore_case>()),
            evolution::dynamic(own.policy<family::evolution, evolution::widening>()),
            std::apply(erased, own.policy<family::readers, readers<csv, when_complete<json>>>().models)};
  }

  boost::hana::tuple<Policies...> given_;
};

template <class... Policies>
pipeline(Policies...) -> pipeline<Policies...>;

}  // namespace firn
