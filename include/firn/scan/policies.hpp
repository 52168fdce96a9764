#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <firn/core/entry_point.hpp>
#include <firn/core/small.hpp>
#include <firn/evolution/models.hpp>
#include <firn/lattice/dynamic.hpp>
#include <firn/matching/models.hpp>
#include <firn/read/readers.hpp>
#include <firn/sampling/models.hpp>

namespace firn::detail {

struct job;
struct nested_support;
struct sampler;
struct scanned_file;
struct table_plan;

FIRN_ENTRY_POINT const nested_support* nested_values();
FIRN_ENTRY_POINT const sampler* any_sampler();
/// Reads the values of typed fields whose declared types do not join. Returns whether the plan is outdated.
FIRN_ENTRY_POINT bool survey_typed_values(job& call, std::vector<scanned_file>& files, const table_plan& plan);

/// Such a load adds no column, whatever the policy.
inline bool loads_by_position(const options& opts) {
  return !opts.column_list.empty() || opts.match_by_column_name == match_by_column_name::none;
}

/// Whether options may choose a family's policy.
template <class Chooser>
struct policy_choice {
  /// Null if the pipeline has named the policy. Only then is the code of the other policies left out of a program.
  Chooser* choose = nullptr;
  std::string_view named{};  ///< What the family's option calls the named policy, or "" for a user's.
};

[[noreturn, gnu::cold, gnu::noinline]] inline void refuse_policy(std::string_view wanted, std::string_view named,
                                                                 std::string_view option, std::string_view family) {
  refuse_option(option,
                fmt::format("{} asks for {}::{}, but the pipeline names {}", option, family, wanted,
                            named.empty() ? "a policy of its own" : named),
                fmt::format("leave {} out, or give the pipeline {}::dynamic", option, family));
}

/// A pipeline's policies without their types. From here on nothing is a template.
struct policies {
  any_lattice lattice{};
  sampling::dynamic sampling{};
  matching::dynamic matching;
  evolution::dynamic evolution;
  std::vector<any_reader> readers{};

  policy_choice<sampling::dynamic(std::string_view, std::uint64_t)> sampling_choice{};
  policy_choice<matching::dynamic(std::string_view)> matching_choice{};
  policy_choice<evolution::dynamic(std::string_view)> evolution_choice{};

  const detail::sampler* sampler = nullptr;         ///< Null if every record is always read.
  const nested_support* nested = nullptr;           ///< Null if no reader gives nested values.
  value (*parse_json)(std::string_view) = nullptr;  ///< Null if no reader is JSON's.
  decltype(survey_typed_values)* survey = nullptr;  ///< Null if no reader is of a typed format.

  /// Lets options choose every family, as if the pipeline had named none.
  void open_all() {
    sampling_choice = {sampling::dynamic::named};
    matching_choice = {matching::dynamic::named};
    evolution_choice = {evolution::dynamic::named};
    sampler = any_sampler();
  }

  /// With the policies that the options choose, or tune. Throws if they ask for another than the pipeline names.
  [[nodiscard, FIRN_SMALL]] policies under(const options& opts) const {
    policies result = *this;
    if (opts.max_records_per_file == 0 || opts.max_file_count == 0) {
      throw_usage("MAX_RECORDS_PER_FILE and MAX_FILE_COUNT are at least 1");
    }
    result.apply_sampling(opts);
    const auto [name, option] = matching_asked_by(opts);
    if (!name.empty() && matching_choice.choose != nullptr) {
      result.matching = matching_choice.choose(name);
    } else if (!name.empty()) {
      require(matching_choice.named, name, option, "matching");
    }
    if (!opts.evolution.empty() && evolution_choice.choose == nullptr) {
      require(evolution_choice.named, opts.evolution, "EVOLUTION", "evolution");
    }
    return result;
  }

 private:
  struct request {
    std::string_view name;
    std::string_view option;
  };

  static void require(std::string_view named, std::string_view wanted, std::string_view option,
                      std::string_view family) {
    if (wanted != named) refuse_policy(wanted, named, option, family);
  }

  void apply_sampling(const options& opts) {
    const std::optional<std::uint64_t>& records = opts.max_records_per_file;
    if (opts.sampling.empty() && !records) return;
    if (sampling_choice.choose != nullptr) {
      sampling = sampling_choice.choose(opts.sampling.empty() ? std::string_view("head") : opts.sampling,
                                        records.value_or(sampling::head{}.records));
      return;
    }
    if (!opts.sampling.empty()) require(sampling_choice.named, opts.sampling, "SAMPLING", "sampling");
    if (records && !sampling.set_records(*records)) {
      refuse_policy("head", sampling_choice.named, "MAX_RECORDS_PER_FILE", "sampling");
    }
  }

  static request matching_asked_by(const options& opts) {
    if (!opts.column_list.empty()) return {"by_position", "COLUMN_LIST"};
    if (opts.match_by_column_name == match_by_column_name::none) return {"by_position", "MATCH_BY_COLUMN_NAME"};
    if (opts.match_by_column_name == match_by_column_name::case_sensitive) return {"exact", "MATCH_BY_COLUMN_NAME"};
    if (!opts.matching.empty()) return {opts.matching, "MATCHING"};
    if (opts.match_by_column_name) return {"ignore_case", "MATCH_BY_COLUMN_NAME"};
    return {opts.ignore_case ? "ignore_case" : "", "IGNORE_CASE"};
  }
};

}  // namespace firn::detail
