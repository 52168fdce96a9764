#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/column.hpp>
#include <firn/core/context.hpp>
#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/core/schema.hpp>
#include <firn/io/bytes.hpp>
#include <firn/read/field_block.hpp>

namespace firn {

/// A file as a reader sees it: decompressed, and in UTF-8 if `ENCODING` was given.
struct opened_file {
  std::string name{};  ///< Without the ending of its compression.
  std::string head{};  ///< Its first 64 KB.
  /// A text reader must not call `release` on it, and should look only near the start.
  std::shared_ptr<byte_source> bytes{};
  /// Another source of the same bytes, for looking anywhere.
  std::function<std::shared_ptr<byte_source>()> reopen{};
};

/// How sure a reader is that a file is in its format. The surest reads it.
enum class claim : std::uint8_t { none, fallback, by_look, by_name, by_signature };

/// What a text reader found at the top of a file.
struct record_layout {
  /// The columns, unless the records name their fields. firn numbers empty and repeated names.
  std::vector<std::string> names{};
  /// Whether each record names its fields (`field_block::column_named`) and tells strings from numbers.
  bool self_describing = false;
  std::uint64_t first_byte = 0;  ///< Of the first record.
  std::uint64_t first_line = 1;
  std::optional<std::uint64_t> end_byte{};  ///< Where the records end, if a footer follows.
  char line_end = '\n';                     ///< What line numbers count.
  bool semicolons = false;                  ///< Whether fields are separated by them, which hints at decimal commas.
  /// What was detected, as options that can be passed back. No value is `NONE`.
  std::vector<std::pair<std::string, value>> detected{};
  std::vector<diagnostic> notes{};
  /// If set, it is parsed in place of the file's bytes: the text that a reader takes out of a wrapper.
  std::shared_ptr<byte_source> text{};
};

/// Splits the text of one file into fields, which firn then types and converts. Threads share it, so it is const.
class record_parser : public detail::interface {
 public:
  explicit record_parser(record_layout layout) : layout_(std::move(layout)) {}

  [[nodiscard]] const record_layout& layout() const { return layout_; }

  /// Adds the block's whole records to it and returns the bytes that they take, line ends included. The text may stop
  /// within a record, which is then left; if `at_end` it stops with the file, and all of it must be consumed.
  /// The result must not depend on where blocks begin and end. A block that began at a wrong guess is thrown away,
  /// with anything that parsing it threw. firn checks UTF-8 and `MAX_RECORD_SIZE`.
  virtual std::size_t parse(field_block& block, bool at_end) const = 0;

  /// Guesses where the first record begins in bytes from the middle of the file, or gives `npos`. firn verifies the
  /// guess, so a wrong one costs only time.
  [[nodiscard]] virtual std::size_t guess_record_start(std::string_view bytes) const {
    const std::size_t line_end = bytes.find(layout_.line_end);
    return line_end == std::string_view::npos ? line_end : line_end + 1;
  }

  /// Called with the file's first record that `parse` rejected. If that shows that what was detected at the top was
  /// wrong, returns a parser with which firn reads the file again.
  [[nodiscard]] virtual std::unique_ptr<record_parser> revised(const diagnostic& /*first_bad_record*/) const {
    return nullptr;
  }

 private:
  record_layout layout_;
};

/// Reads one file whose format declares its types.
class batch_reader : public detail::interface {
 public:
  /// From the file's metadata alone.
  [[nodiscard]] virtual const firn::schema& schema() const = 0;
  [[nodiscard]] virtual std::vector<diagnostic> notes() const { return {}; }
  /// Asks, before any part is read, for only these columns, in ascending order. A reader that can leave the others
  /// unread drops them from its schema and returns true.
  virtual bool keep_columns(std::span<const std::size_t> /*indexes*/) { return false; }
  /// The parts that can be read at the same time, such as row groups. Each should fit in memory.
  [[nodiscard]] virtual std::size_t parts() const { return 1; }
  /// Passes a part's rows to `deliver` in order, in batches of some megabytes in exactly the schema's types.
  /// Any thread may call it, once for each part. A damaged file throws `firn::error`.
  virtual void read(std::size_t part, const std::function<void(batch)>& deliver) = 0;
  /// Called after the last part, for a reader that skips bad rows under `ON_ERROR`. Returns their count and adds them
  /// to `errors`, whose rows so far count only the rows that were emitted.
  virtual std::uint64_t report_skipped(std::vector<diagnostic>& /*errors*/) { return 0; }
};

/// A file format. `name` is its value of the option `TYPE`. `open` returns a `std::unique_ptr` to a `record_parser`
/// or a `batch_reader`; the three arguments outlive it. Errors that it throws get the file's name from firn.
/// A batch reader with `static constexpr bool is_text = true` gets decoded text, which may have no known size.
/// A parser with `is_text = false` gets the bytes as they are, with their size.
template <class R>
concept reader = requires(const R& r, const opened_file& file, const options& opts, const context& ctx) {
  { r.name } -> std::convertible_to<std::string_view>;
  { r.claims(file) } -> std::same_as<claim>;
  requires std::convertible_to<decltype(r.open(file, opts, ctx)), std::unique_ptr<record_parser>> ||
               std::convertible_to<decltype(r.open(file, opts, ctx)), std::unique_ptr<batch_reader>>;
};

}  // namespace firn
