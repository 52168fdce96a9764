// The loadable module: the only part of the command that is linked to Arrow.

#include "arrow_module.hpp"

#include <memory>
#include <utility>
#include <vector>

#include <firn/io/s3.hpp>
#include <firn/read/orc.hpp>
#include <firn/read/parquet.hpp>
#include <firn/version.hpp>
#include <firn/write/arrow.hpp>
#include <firn/write/parquet.hpp>

namespace arrow_module {
namespace {

template <firn::sink Writer>
class sink_of final : public sink {
 public:
  template <class... Arguments>
  explicit sink_of(Arguments&&... arguments) : writer_(std::forward<Arguments>(arguments)...) {}

  void begin(const firn::schema& columns) override { writer_.begin(columns); }
  void write(const firn::batch& rows) override { writer_.write(rows); }
  void commit() override { writer_.commit(); }
  void abort() noexcept override { writer_.abort(); }
  [[nodiscard]] std::vector<firn::diagnostic> notes() const override { return writer_.notes(); }

 private:
  Writer writer_;
};

std::unique_ptr<sink> make_sink(output format, std::unique_ptr<firn::byte_sink> target, const firn::options& chosen) {
  if (format == output::parquet) return std::make_unique<sink_of<firn::parquet_writer>>(std::move(target), chosen);
  using enum firn::arrow_writer::layout;
  return std::make_unique<sink_of<firn::arrow_writer>>(std::move(target), chosen,
                                                       format == output::arrow_file ? file : stream);
}

}  // namespace
}  // namespace arrow_module

extern "C" [[gnu::visibility("default")]] const arrow_module::entry_points firn_arrow_module{
    .version = firn::version.data(),
    .open_parquet = firn::parquet::open,
    .open_orc = firn::orc::open,
    .s3 = [] { return firn::s3(); },
    .make_sink = arrow_module::make_sink,
};
