#pragma once

#include <string>
#include <vector>

#include <firn/evolution/models.hpp>
#include <firn/lattice/column_state.hpp>
#include <firn/matching/models.hpp>
#include <firn/read/readers.hpp>
#include <firn/sampling/models.hpp>

namespace firn::detail {

/// Such a load adds no column, whatever the policy.
inline bool loads_by_position(const options& opts) {
  return !opts.column_list.empty() || opts.match_by_column_name == match_by_column_name::none;
}

/// A pipeline's policies without their types. From here on nothing is a template.
struct policies {
  state_ptr lattice;  ///< Its state before any value.
  sampling::dynamic sampling;
  matching::dynamic matching;
  evolution::dynamic evolution;
  std::vector<any_reader> readers;

  /// Options that name a policy come before the pipeline's.
  [[nodiscard]] policies under(const options& opts) const {
    policies result = *this;
    if (opts.max_records_per_file == 0 || opts.max_file_count == 0) {
      throw_usage("MAX_RECORDS_PER_FILE and MAX_FILE_COUNT are at least 1");
    }
    if (!opts.sampling.empty() || opts.max_records_per_file) {
      result.sampling = sampling::dynamic::named(opts.sampling.empty() ? "head" : opts.sampling,
                                                 opts.max_records_per_file.value_or(sampling::head{}.records));
    }
    if (const std::string name = matching_name(opts); !name.empty()) result.matching = matching::dynamic::named(name);
    return result;
  }

 private:
  static std::string matching_name(const options& opts) {
    if (loads_by_position(opts)) return "by_position";
    if (opts.match_by_column_name == match_by_column_name::case_sensitive) return "exact";
    if (!opts.matching.empty()) return opts.matching;
    return opts.match_by_column_name || opts.ignore_case ? "ignore_case" : "";
  }
};

}  // namespace firn::detail
