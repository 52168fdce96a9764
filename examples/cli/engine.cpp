#include "engine.hpp"

#ifdef FIRN_COMMAND_HAS_ZIP
#include <firn/io/zip.hpp>
#endif
#ifdef FIRN_COMMAND_HAS_CODECS
#include <firn/io/codecs.hpp>
#endif

#include "arrow_module.hpp"

namespace cli {

firn::context lent_by_command() {
  firn::context ctx{.file_systems = {arrow_module::s3()}, .formats = {arrow_module::parquet_format()}};
#ifdef FIRN_COMMAND_HAS_CODECS
  ctx.codecs = firn::codecs::all();
#endif
#ifdef FIRN_COMMAND_HAS_ZIP
  ctx.archives = {firn::zip()};
#endif
  return ctx;
}

}  // namespace cli
