// Any bytes are either refused with a firn::error or give batches that keep the schema's promises.

#include <cstddef>
#include <cstdlib>
#include <string>
#include <string_view>

#include <firn/column/typed_values.hpp>
#include <firn/column/variant.hpp>
#include <firn/io/codecs.hpp>
#include <firn/io/source.hpp>
#include <firn/read/avro.hpp>

namespace avro_fuzz {

void require(bool holds) {
  if (!holds) std::abort();
}

/// A nested value that firn made must print, so an exception ends the program.
void check(const firn::field& declared, const firn::column& values, std::size_t rows) noexcept {
  require(values.type() == declared.type && values.size() == rows);
  require(declared.nullable || values.null_count() == 0);
  for (std::size_t row = 0; row < rows && row < 100; ++row) {
    const firn::value item = values.at(row);
    require(firn::detail::is_utf8(firn::to_string(item)));
    if (const auto* number = std::get_if<firn::decimal>(&item)) {
      require(firn::detail::declared_decimal{declared.type.precision}.holds(number->unscaled));
    }
  }
}

void run(std::string_view bytes) {
  const firn::options opts{.infer_nested_types = true,
                           .max_columns = 1000,
                           .max_record_size = 1U << 16U,
                           .memory_limit = 1U << 16U,
                           .replace_invalid_characters = bytes.size() % 2 == 0};
  const firn::context ctx{.codecs = firn::codecs::all()};
  const firn::opened_file file{.bytes = firn::bytes(bytes).open()};
  try {
    const auto reader = firn::avro::open(file, opts, ctx);
    for (std::size_t part = 0; part < reader->parts(); ++part) {
      reader->read(part, [&](const firn::batch& rows) {
        require(rows.columns.size() == reader->schema().size());
        for (std::size_t i = 0; i < rows.columns.size(); ++i) check(reader->schema()[i], rows.columns[i], rows.rows);
      });
    }
  } catch (const firn::error& refusal) {
    require(!refusal.details().cause.empty() && !refusal.details().remedy.empty());
  }
}

}  // namespace avro_fuzz
