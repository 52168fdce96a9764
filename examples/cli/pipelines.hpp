#pragma once

#include <memory>
#include <string_view>

#include <firn/firn.hpp>
#include <firn/read/avro.hpp>

#ifdef FIRN_COMMAND_HAS_XLSX
#include <firn/read/xlsx.hpp>
#endif
#ifdef FIRN_COMMAND_HAS_XML
#include <firn/read/xml.hpp>
#endif

#include "arrow_module.hpp"

// The command's pipeline.
namespace cli {

#ifdef FIRN_COMMAND_HAS_XML
using xml_reader = firn::xml;
#else
struct xml_reader {
  static constexpr std::string_view name = "XML";

  static firn::claim claims(const firn::opened_file& file) {
    return file.name.ends_with(".xml") || file.head.starts_with("<?xml ") ? firn::claim::by_name : firn::claim::none;
  }
  [[noreturn]] static std::unique_ptr<firn::batch_reader> open(const firn::opened_file& /*file*/,
                                                               const firn::options& /*chosen*/,
                                                               const firn::context& /*host*/) {
    throw firn::error({.cause = "this firn was built without XML", .remedy = "install Expat and build it again"});
  }
};
#endif

#ifdef FIRN_COMMAND_HAS_XLSX
using xlsx_reader = firn::xlsx;
#else
struct xlsx_reader {
  static constexpr std::string_view name = "XLSX";

  static firn::claim claims(const firn::opened_file& file) {
    return file.name.ends_with(".xlsx") ? firn::claim::by_name : firn::claim::none;
  }
  [[noreturn]] static std::unique_ptr<firn::batch_reader> open(const firn::opened_file& /*file*/,
                                                               const firn::options& /*chosen*/,
                                                               const firn::context& /*host*/) {
    throw firn::error(
        {.cause = "this firn was built without workbooks", .remedy = "install libzip and Expat and build it again"});
  }
};
#endif

/// Every reader, and the lattice that a value of `--lattice` names.
inline auto pipeline_for(std::string_view lattice) {
  return firn::pipeline{firn::lattice::dynamic::named(lattice),
                        firn::readers{firn::csv{}, firn::json{}, firn::avro{}, xml_reader{}, xlsx_reader{},
                                      arrow_module::parquet{}, arrow_module::orc{}}};
}

using pipeline = decltype(pipeline_for(""));

}  // namespace cli
