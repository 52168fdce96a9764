#pragma once

#include <memory>
#include <string>

#include <firn/io/bytes.hpp>
#include <firn/read/reader.hpp>
#include <firn/read/signatures.hpp>
#include <firn/write/file_format.hpp>

// Loading Arrow's libraries takes longer than most commands do, so all that needs them is in a module that is loaded on
// first use. Whatever needs it throws a `firn::error` that names the package if it is missing.
namespace arrow_module {

/// What the module exports, as `firn_arrow_module`.
struct entry_points {
  using opener = std::unique_ptr<firn::batch_reader>(const firn::opened_file&, const firn::options&,
                                                     const firn::context&);
  const char* version;
  std::shared_ptr<const firn::file_format> (*parquet)();
  opener* open_orc;
  std::shared_ptr<const firn::file_system> (*s3)();
  std::unique_ptr<firn::any_sink> (*arrow_sink)(std::unique_ptr<firn::byte_sink>, const firn::options&, bool indexed);
};

struct parquet : firn::parquet_signature {
  static entry_points::opener open;
};

struct orc : firn::orc_signature {
  static entry_points::opener open;
};

std::shared_ptr<const firn::file_system> s3();
std::shared_ptr<const firn::file_format> parquet_format();

/// Sinks that write to a path, a URL, or standard output for `-`. `.arrow` and `.feather` get Arrow's file format.
std::unique_ptr<firn::any_sink> arrow_sink(const std::string& location, const firn::options& opts,
                                           const firn::context& ctx);
std::unique_ptr<firn::any_sink> parquet_sink(const std::string& location, const firn::options& opts,
                                             const firn::context& ctx);

}  // namespace arrow_module
