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
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <firn/core/small.hpp>
#include <firn/infer/calls.hpp>
#include <firn/lattice/lossless.hpp>
#include <firn/read/csv.hpp>
#include <firn/read/readers.hpp>
#include <firn/write/fill_sink.hpp>

// This header is enough to infer and convert CSV, with `readers{csv{}}`. JSON and tables take longer to compile, so
// they come with <firn/firn.hpp>: the calls that need them are found when they are instantiated.
namespace firn {

struct json;
class channel;
class dataset;
struct load_report;
class table;
class database;
class snapshot;
template <class Struct>
class row_reader;

namespace detail {

enum class family : std::uint8_t { lattice, sampling, matching, evolution, readers, stranger };

template <class Policy>
concept reader_list = requires(const Policy& given) { []<class... R>(const readers<R...>&) {}(given); };

template <class Policy>
constexpr family family_of() {
  if (lattice_policy<Policy> || std::is_same_v<Policy, lattice::dynamic>) return family::lattice;
  if (sampling_policy<Policy>) return family::sampling;
  if (matching_policy<Policy>) return family::matching;
  if (evolution_policy<Policy>) return family::evolution;
  return reader_list<Policy> ? family::readers : family::stranger;
}

/// Says what a policy of no family lacks, as far as its members show what it was meant to be.
template <class P>
struct checked_policy {
  static constexpr bool fits = family_of<P>() != family::stranger;
  static constexpr bool samples = requires { &P::plan; };
  static constexpr bool matches = requires { &P::key; };
  static constexpr bool evolves = requires { &P::allows; };
  static constexpr bool reads = requires { &P::claims; };

  static_assert(int{samples} + int{matches} + int{evolves} <= 1,
                "firn: a policy is of one family: put `plan`, `key` and `allows` in structs of their own");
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

template <class Dynamic, class Policy>
constexpr policy_choice<decltype(Dynamic::named)> choice_for(const Policy& /*given*/, std::string_view name) {
  if constexpr (std::is_same_v<Policy, Dynamic>) return {Dynamic::named};
  return {nullptr, name};
}

/// Whether a reader gives no nested values, which it says with `static constexpr bool is_flat = true`.
template <class Reader>
concept flat_reader = requires { requires Reader::is_flat; };

template <class Reader>
concept typed_reader = requires(const Reader& model, const opened_file& file, const options& opts, const context& ctx) {
  { model.open(file, opts, ctx) } -> std::convertible_to<std::unique_ptr<batch_reader>>;
};

template <class Reader>
void add_reader(policies& rules, const Reader& model) {
  // Otherwise `readers` has stopped the build, and its one error is enough.
  if constexpr (reader<Reader>) rules.readers.push_back(any_reader::of(model));
  if constexpr (!flat_reader<Reader>) rules.nested = nested_values();
  if constexpr (typed_reader<Reader>) rules.survey = survey_typed_values;
  if constexpr (requires { rules.parse_json = Reader::nested_or_null; }) rules.parse_json = Reader::nested_or_null;
}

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
/// `matching::ignore_case`, `evolution::widening` and `readers{csv{}, json{}}`. Options may choose another policy of a
/// family that is left out or `dynamic`, but not of one that is named. Every call may throw `firn::error`.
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
    return detail::infer_files(erased<false>(), from, opts, ctx);
  }

  /// The format of the first file, as options that can be passed back.
  [[nodiscard]] std::vector<std::pair<std::string, value>> sniff(const source& from, const options& opts = {},
                                                                 const context& ctx = {}) const {
    return detail::sniff_file(erased<false>(), from, opts, ctx);
  }

  /// Infers and loads in one pass, into memory.
  [[nodiscard]] when_complete<dataset> read(const source& from, const options& opts = {},
                                            const context& ctx = {}) const {
    return read_files(policies_of(*this), from, opts, ctx);
  }

  /// The rows as structs, in one pass. It converts only the columns that the struct has.
  template <class Struct>
  [[nodiscard]] row_reader<Struct> read_rows(const source& from, const options& opts = {},
                                             const context& ctx = {}) const {
    return {policies_of(*this), from, opts, ctx};
  }

  /// Writes all rows to a sink in order, in little memory. It checks every record first, unless all types are declared.
  /// It stops early if the sink has `bool full()` and that is true.
  /// In place of a sink it takes a function of a `batch`, or of the `schema` and a `batch`, which may return false.
  template <class Target>
  profile convert(const source& from, Target&& target, const options& opts = {}, const context& ctx = {}) const {
    return detail::convert_to(policies_of(*this), from, target, opts, ctx);
  }

  /// As `snapshot::write_to`, but CSV and other text get users' types as this pipeline's rules print them.
  template <class Sink>
    requires sink<std::remove_reference_t<Sink>>
  void write(const when_complete<snapshot>& rows, Sink&& target, const context& ctx = {}) const {
    detail::fill_sink_under(policies_of(*this).lattice, target, rows.schema(), [&](const auto& take) {
      for (const batch& part : rows.batches()) {
        detail::throw_if_stopped(ctx);
        if (!take(part)) return;
      }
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

  /// Reads all files of the table's load history again, each with the options of its load, and then the new ones of
  /// `more`. One commit puts the result in the place of the table's rows, with the types that all files need.
  when_complete<load_report> reload(const when_complete<table>& target, const source& more = {},
                                    const options& opts = {}, const context& ctx = {}) const {
    return reload_files(policies_of(*this), store_of(target), target.name(), more, opts, ctx);
  }

  /// Takes out the rows and the load history of files, which need not be there any more, in one commit.
  when_complete<load_report> unload(const when_complete<table>& target, const source& files, const options& opts = {},
                                    const context& ctx = {}) const {
    return unload_files(policies_of(*this), store_of(target), target.name(), files, opts, ctx);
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

  /// Only the code that this refers to is compiled: no conversion unless it `Converts`, and none for the policies that
  /// options could have chosen in a family that is named.
  template <bool Converts>
  [[nodiscard, FIRN_SMALL]] detail::policies erased() const {
    static_assert(detail::count_of<family::readers, Policies...> != 0 || detail::complete<when_complete<json>>,
                  "firn: include <firn/firn.hpp> for the default readers, or give the pipeline readers{csv{}}");
    const auto types = policy<family::lattice, lattice::lossless>();
    const auto sampler = policy<family::sampling, sampling::dynamic>();
    const auto matcher = policy<family::matching, matching::dynamic>();
    const auto evolver = policy<family::evolution, evolution::dynamic>();
    detail::policies rules{.sampling = sampling::dynamic(sampler),
                           .matching = matching::dynamic(matcher),
                           .evolution = evolution::dynamic(evolver)};

    using lattice_type = std::remove_const_t<decltype(types)>;
    if constexpr (std::is_same_v<lattice_type, lattice::dynamic>) {
      rules.lattice = lattice_in(types);
    } else if constexpr (Converts) {
      rules.lattice = detail::any_lattice::for_converting<lattice_type>();
    } else {
      rules.lattice = detail::any_lattice::for_checking<lattice_type>();
    }

    rules.sampling_choice = detail::choice_for<sampling::dynamic>(sampler, detail::sampling_name(&sampler));
    rules.matching_choice = detail::choice_for<matching::dynamic>(matcher, detail::matching_name(&matcher));
    rules.evolution_choice = detail::choice_for<evolution::dynamic>(evolver, detail::evolution_name(&evolver));
    if constexpr (!std::is_same_v<decltype(sampler), const sampling::all>) rules.sampler = detail::any_sampler();
    std::apply([&](const auto&... each) { (detail::add_reader(rules, each), ...); },
               policy<family::readers, readers<csv, when_complete<json>>>().models);
    return rules;
  }

  friend detail::policies policies_of(const pipeline& own) { return own.template erased<true>(); }
  friend detail::policies checking_policies_of(const pipeline& own) { return own.template erased<false>(); }

  boost::hana::tuple<Policies...> given_;
};

template <class... Policies>
pipeline(Policies...) -> pipeline<Policies...>;

}  // namespace firn
