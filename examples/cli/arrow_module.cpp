// The loadable module: the only part of the command that is linked to Arrow.

#include "arrow_module.hpp"

#include <memory>
#include <utility>

#include <firn/io/s3.hpp>
#include <firn/read/orc.hpp>
#include <firn/version.hpp>
#include <firn/write/arrow.hpp>
#include <firn/write/parquet_format.hpp>

extern "C" [[gnu::visibility("default")]] const arrow_module::entry_points firn_arrow_module{
    .version = firn::version.data(),
    .parquet = firn::parquet_format,
    .open_orc = firn::orc::open,
    .s3 = [] { return firn::s3(); },
    .arrow_sink =
        [](std::unique_ptr<firn::byte_sink> target, const firn::options& opts, bool indexed) {
          using enum firn::arrow_writer::layout;
          return firn::make_sink<firn::arrow_writer>(std::move(target), opts, indexed ? file : stream);
        },
};
