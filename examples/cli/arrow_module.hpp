#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <firn/column/sink.hpp>
#include <firn/io/bytes.hpp>
#include <firn/read/reader.hpp>
#include <firn/read/signatures.hpp>

// Loading Arrow's libraries takes longer than most commands do, so all that needs them is in a module that is loaded on
// first use. Whatever needs it throws a `firn::error` that names the package if it is missing.
namespace arrow_module {

enum class output : std::uint8_t { arrow_stream, arrow_file, parquet };

/// A `firn::sink`.
class sink {
 public:
  virtual ~sink() = default;
  virtual void begin(const firn::schema& columns) = 0;
  virtual void write(const firn::batch& rows) = 0;
  virtual void commit() = 0;
  virtual void abort() noexcept = 0;
  /// What the format could not hold. Ask after `commit`.
  [[nodiscard]] virtual std::vector<firn::diagnostic> notes() const = 0;
};

/// What the module exports, as `firn_arrow_module`.
struct entry_points {
  using opener = std::unique_ptr<firn::batch_reader>(const firn::opened_file&, const firn::options&,
                                                     const firn::context&);
  const char* version;
  opener* open_parquet;
  opener* open_orc;
  std::shared_ptr<const firn::file_system> (*s3)();
  std::unique_ptr<sink> (*make_sink)(output, std::unique_ptr<firn::byte_sink>, const firn::options&);
};

struct parquet : firn::parquet_signature {
  static entry_points::opener open;
};

struct orc : firn::orc_signature {
  static entry_points::opener open;
};

std::shared_ptr<const firn::file_system> s3();

/// Sinks that write to a path, a URL, or standard output for `-`. `.arrow` and `.feather` get Arrow's file format.
std::unique_ptr<sink> arrow_sink(const std::string& location, const firn::options& chosen, const firn::context& host);
std::unique_ptr<sink> parquet_sink(const std::string& location, const firn::options& chosen, const firn::context& host);

}  // namespace arrow_module
