#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/io/compression.hpp>
#include <firn/io/encoding.hpp>
#include <firn/io/spool.hpp>
#include <firn/io/stream_window.hpp>
#include <firn/read/cleaned_values.hpp>
#include <firn/read/readers.hpp>
#include <firn/read/selected_batches.hpp>
#include <firn/read/selected_columns.hpp>

// From an input to the reader of its format, through decompression and decoding.
namespace firn::detail {

/// A file with its reader: a parser, or a reader of batches.
struct file_reader {
  std::unique_ptr<opened_file> file;  // First, as the readers borrow it.
  std::string format{};
  std::string compression{};
  std::unique_ptr<record_parser> parser{};
  std::unique_ptr<batch_reader> batches{};
  bool is_text = false;
};

inline constexpr std::size_t file_head_size = std::size_t{1} << 16U;

inline const any_reader& reader_for(const opened_file& file, std::span<const any_reader> readers, const options& opts) {
  const any_reader* best = nullptr;
  claim best_claim = claim::none;
  std::vector<std::string> names;
  for (const any_reader& candidate : readers) {
    if (equals_ignoring_case(candidate.name, opts.type)) return candidate;
    names.push_back(candidate.name);
    if (const claim own = opts.type.empty() ? candidate.claims(file) : claim::none; own > best_claim) {
      best = &candidate;
      best_claim = own;
    }
  }
  if (best != nullptr) return *best;
  const std::string known = "this pipeline's readers are " + joined(names, ", ");
  if (!opts.type.empty()) throw_usage(fmt::format("there is no reader for TYPE={}", opts.type), known);
  throw error({.cause = "no reader knows this file's format",
               .reason = known,
               .option = "TYPE",
               .remedy = "name one with TYPE"});
}

using stream_filter = std::function<std::unique_ptr<byte_stream>(std::unique_ptr<byte_stream>)>;

/// Passes the file's bytes through a filter, from now on and whenever it is reopened.
inline void apply_filter(opened_file& file, const stream_filter& filter) {
  const auto filtered = [filter](std::shared_ptr<byte_source> bytes) -> std::shared_ptr<byte_source> {
    return std::make_shared<stream_window>(filter(std::make_unique<source_stream>(std::move(bytes))));
  };
  file.bytes = filtered(std::move(file.bytes));
  file.reopen = [filtered, inner = std::move(file.reopen)] { return filtered(inner()); };
  file.head = read_range(*file.bytes, 0, file_head_size);
}

/// A file of no bytes in a binary format, as a job leaves for a part that got no rows.
class empty_file final : public batch_reader {
 public:
  [[nodiscard]] const firn::schema& schema() const override { return none_; }
  [[nodiscard]] std::vector<diagnostic> notes() const override {
    return {{.cause = "the file has no bytes, so it is passed over"}};
  }
  void read(std::size_t /*part*/, const std::function<void(batch)>& /*deliver*/) override {}

 private:
  firn::schema none_;
};

inline std::unique_ptr<batch_reader> as_in_options(std::unique_ptr<batch_reader> batches,
                                                   std::span<const any_reader> readers, const options& opts) {
  batches = std::make_unique<selecting_batches>(std::move(batches), opts);
  const schema& own = batches->schema();
  if (opts.record_column.empty() ||
      (own.size() == 1 && own[0].name == opts.record_column && own[0].type == type::variant()))
    return batches;
  for (const any_reader& reader : readers) {
    if (reader.as_records != nullptr) return reader.as_records(std::move(batches), opts.record_column);
  }
  refuse_option("RECORD_COLUMN", "RECORD_COLUMN makes nested values, and this pipeline's readers are all flat",
                "add firn::json to its readers");
}

/// `raw` is the input, opened. The options and the context must outlive the result.
inline file_reader open_reader(const input& from, std::shared_ptr<byte_source> raw, std::span<const any_reader> readers,
                               const options& opts, const context& ctx) {
  file_reader result{.file = std::make_unique<opened_file>(
                         opened_file{from.name, read_range(*raw, 0, file_head_size), std::move(raw), from.open})};
  opened_file& file = *result.file;
  if (from.open_batches) {
    result.batches = as_in_options(from.open_batches(opts), readers, opts);
    return result;
  }
  if (const codec* packing = codec_for(file.name, file.head, opts, ctx)) {
    result.compression = packing->name();
    file.name.resize(file.name.size() - codec_ending(*packing, file.name));
    apply_filter(file, [packing](std::unique_ptr<byte_stream> packed) { return packing->decoder(std::move(packed)); });
  }
  const any_reader* format = &reader_for(file, readers, opts);
  if (format->is_text && needs_decoding(file.head, opts)) {
    apply_filter(file,
                 [&opts, encoding = std::string(encoding_of(file.head, opts))](std::unique_ptr<byte_stream> raw_text) {
                   return decoded(std::move(raw_text), encoding, opts.replace_invalid_characters);
                 });
    format = &reader_for(file, readers, opts);
  }
  result.format = format->name;
  result.is_text = format->is_text;
  if (!format->is_text && file.head.empty()) {
    result.batches = std::make_unique<empty_file>();
    return result;
  }
  if (!format->is_text && !file.bytes->size()) {  // Typed formats keep their metadata at the end.
    const auto whole = std::make_shared<spool>(std::make_unique<source_stream>(file.bytes));
    whole->pull_all();
    file.bytes = whole;
  }
  if (format->open_text) {
    result.parser = selecting_parser::over(trimming_parser::over(format->open_text(file, opts, ctx), opts), opts);
    if (result.parser && result.parser->layout().text) file.bytes = result.parser->layout().text;
    return result;
  }
  result.batches = format->cleaned(as_in_options(format->open_typed(file, opts, ctx), readers, opts), opts);
  return result;
}

}  // namespace firn::detail
