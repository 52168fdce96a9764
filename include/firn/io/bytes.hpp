#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <firn/core/error.hpp>
#include <firn/core/value.hpp>

// The interfaces through which bytes come and go. Each throws `firn::error` when it fails.
namespace firn {
namespace detail {

/// The base of firn's interfaces: they are held by pointer and never copied.
class interface {
 public:
  interface() = default;
  interface(const interface&) = delete;
  interface(interface&&) = delete;
  interface& operator=(const interface&) = delete;
  interface& operator=(interface&&) = delete;
  virtual ~interface() = default;
};

}  // namespace detail

/// Bytes that are read once, in order.
class byte_stream : public detail::interface {
 public:
  /// Returns how many bytes it put in `out`, which is not empty. 0 is the end.
  virtual std::size_t read(std::span<char> out) = 0;
  /// Waits at most so long, and tells whether `read` would now return at once; nothing if it cannot tell. With it,
  /// `read_rows` gives the first rows of a slow stream without waiting for more.
  virtual std::optional<bool> ready_within(int /*millis*/) { return std::nullopt; }
};

/// Bytes that any thread can read at any offset.
class byte_source : public detail::interface {
 public:
  /// Fills `out`, or as much of it as there is before the end, and returns the count.
  virtual std::size_t read_at(std::uint64_t offset, std::span<char> out) = 0;
  /// Nothing if only reading to the end would tell.
  [[nodiscard]] virtual std::optional<std::uint64_t> size() const = 0;
  /// A promise to read nothing before `offset` again, so that a source over a stream can free it.
  virtual void release(std::uint64_t /*offset*/) {}
};

/// Where written bytes go. Destroying one before `finish` abandons the output.
class byte_sink : public detail::interface {
 public:
  virtual void write(std::string_view bytes) = 0;
  virtual void finish() = 0;
};

/// Appends to a string, which must outlive it.
class string_sink final : public byte_sink {
 public:
  explicit string_sink(std::string& text) : text_(&text) {}
  void write(std::string_view bytes) override { text_->append(bytes); }
  void finish() override {}

 private:
  std::string* text_;
};

/// A compression format. Lend it through `context::codecs`.
class codec : public detail::interface {
 public:
  /// As the option `COMPRESSION` spells it: `GZIP`.
  [[nodiscard]] virtual std::string_view name() const = 0;
  /// The endings of its files' names: `.gz`.
  [[nodiscard]] virtual std::vector<std::string_view> endings() const = 0;
  /// Whether a file that begins with these bytes is certainly in this format.
  [[nodiscard]] virtual bool recognises(std::string_view head) const = 0;
  /// The stream throws if the data is damaged or cut off.
  [[nodiscard]] virtual std::unique_ptr<byte_stream> decoder(std::unique_ptr<byte_stream> packed) const = 0;
  [[nodiscard]] virtual std::unique_ptr<byte_sink> encoder(std::unique_ptr<byte_sink> packed) const = 0;
};

class batch_reader;
struct options;

/// One file to read, wherever it lies.
struct input {
  std::string name{};  ///< As messages and results show it.
  /// What load history knows it by: an absolute path or a URL. Empty for buffers and streams.
  std::string identity{};
  std::optional<std::uint64_t> size{};
  timestamp modified{};  ///< In UTC.
  /// May be called again, and gives the same bytes.
  std::function<std::shared_ptr<byte_source>()> open{};
  /// For `PURGE`. Empty if there is nothing to remove.
  std::function<void()> remove{};
  /// For rows that are typed already and have no bytes: firn calls it instead of choosing a reader.
  std::function<std::unique_ptr<batch_reader>(const options&)> open_batches{};
  bool in_archive = false;  ///< Then it is not taken for an archive itself.
  std::string path{};       ///< Of the file on this machine, or of its archive.
  std::string found_in{};   ///< The folder on this machine that was listed. `PURGE` removes nothing outside it.
};

/// A kind of file that holds other files. Lend it through `context::archives`.
class archive_format : public detail::interface {
 public:
  /// Whether a file's name has this format's ending.
  [[nodiscard]] virtual bool is_named(std::string_view name) const = 0;
  /// Whether a stream or a buffer is such an archive, by its first bytes.
  [[nodiscard]] virtual bool recognises(byte_source& bytes) const = 0;
  /// Its data files, named as if it were a folder.
  [[nodiscard]] virtual std::vector<input> members(const input& archive, const options& opts) const = 0;
};

/// Files behind a URL scheme. Lend it through `context::file_systems`.
class file_system : public detail::interface {
 public:
  /// `s3`, for `s3://…`.
  [[nodiscard]] virtual std::string_view scheme() const = 0;
  /// The file at `url`, or every file under that prefix, in any order.
  [[nodiscard]] virtual std::vector<input> list(std::string_view url) const = 0;
  /// A new file, which appears whole on `finish`.
  [[nodiscard]] virtual std::unique_ptr<byte_sink> create(std::string_view url) const = 0;
  /// Every file whose URL begins so, even within a name, and no error if there is none. SQL's stages list with it.
  [[nodiscard]] virtual std::vector<input> list_prefix(std::string_view prefix) const { return list(prefix); }
  /// The same files on another server, for a stage's `ENDPOINT`. Null if there is no such thing.
  [[nodiscard]] virtual std::shared_ptr<const file_system> at_endpoint(std::string_view /*endpoint*/) const {
    return nullptr;
  }
  /// The file at exactly `url`, if there is one.
  [[nodiscard]] virtual std::optional<input> find(std::string_view url) const { refuse_tables(url); }
  /// Writes a whole file, or returns false if there is one. Of calls at the same time, in any process, one at most
  /// succeeds. Only Iceberg tables need this and `find`.
  [[nodiscard]] virtual bool create_if_absent(std::string_view url, std::string_view /*bytes*/) const {
    refuse_tables(url);
  }

 private:
  [[noreturn]] static void refuse_tables(std::string_view url) {
    throw error({.fault = fault::usage,
                 .cause = "this file system cannot hold a table",
                 .file = std::string(url),
                 .remedy = "give it `find` and `create_if_absent`"});
  }
};

namespace detail {

/// Up to `size` bytes from `offset`.
inline std::string read_range(byte_source& source, std::uint64_t offset, std::size_t size) {
  if (const auto total = source.size()) size = offset < *total ? std::min<std::uint64_t>(size, *total - offset) : 0;
  std::string bytes(size, '\0');
  bytes.resize(source.read_at(offset, bytes));
  return bytes;
}

inline std::string read_to_end(byte_stream& stream) {
  std::string bytes;
  std::string part(std::size_t{1} << 16U, '\0');
  while (const std::size_t count = stream.read(part)) bytes.append(part, 0, count);
  return bytes;
}

/// Reads a source from its start to its end.
class source_stream final : public byte_stream {
 public:
  explicit source_stream(std::shared_ptr<byte_source> source) : source_(std::move(source)) {}

  std::size_t read(std::span<char> out) override {
    const std::size_t count = source_->read_at(offset_, out);
    offset_ += count;
    source_->release(offset_);
    return count;
  }

 private:
  std::shared_ptr<byte_source> source_;
  std::uint64_t offset_ = 0;
};

}  // namespace detail
}  // namespace firn
