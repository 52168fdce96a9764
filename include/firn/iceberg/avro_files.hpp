#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/iceberg/folder.hpp>
#include <firn/iceberg/json.hpp>
#include <firn/read/avro.hpp>
#include <firn/read/avro/container.hpp>
#include <firn/read/signatures.hpp>

// Avro container files, as far as manifests need them.
namespace firn::detail::iceberg {

/// Encodes records by hand, field after field.
class avro_output {
 public:
  /// `properties` has `avro.schema`.
  explicit avro_output(const std::vector<std::pair<std::string_view, std::string>>& properties) {
    number(static_cast<std::int64_t>(properties.size()));
    for (const auto& [key, content] : properties) text(key).text(content);
    number(0);
    marker_.fixed(random_number());
    marker_.fixed(random_number());
    file_ = std::string(avro_signature) + std::exchange(block_.bytes(), {}) + marker_.bytes();
  }

  /// An `int` or a `long`, a union's branch, or the length of an array's block.
  template <class Integer>
  avro_output& number(Integer whole) {
    block_(static_cast<std::int64_t>(whole));
    return *this;
  }
  avro_output& text(std::string_view bytes) {
    number(bytes.size());
    block_.raw(bytes);
    return *this;
  }

  void end_record() {
    ++records_;
    if (block_.bytes().size() >= block_size) end_block();
  }

  [[nodiscard]] std::string finish() && {
    if (records_ != 0) end_block();
    return std::move(file_);
  }

 private:
  static constexpr std::size_t block_size = std::size_t{64} << 10U;

  void end_block() {
    const std::string records = std::exchange(block_.bytes(), {});
    number(std::exchange(records_, 0)).text(records);
    file_ += std::exchange(block_.bytes(), {}) + marker_.bytes();
  }

  std::string file_;
  binary_writer marker_;
  binary_writer block_;
  std::size_t records_ = 0;
};

/// Passes a typed file's batches on. Errors get its name.
inline void read_batches(const std::string& url, std::shared_ptr<byte_source> bytes,
                         const std::function<std::unique_ptr<batch_reader>(const opened_file&)>& open,
                         const std::function<void(const schema&, const batch&)>& use) {
  try {
    const opened_file file{.name = url, .bytes = std::move(bytes)};
    const auto reader = open(file);
    for (std::size_t part = 0; part < reader->parts(); ++part) {
      reader->read(part, [&](const batch& rows) { use(reader->schema(), rows); });
    }
  } catch (const error& failure) {
    diagnostic problem = failure.details();
    problem.file = url;
    throw error(std::move(problem));
  }
}

inline void read_avro_records(const table_folder& folder, const std::string& url,
                              const std::function<void(const node&)>& use) {
  const options defaults;
  variant_builder record;
  read_batches(
      url, std::make_shared<memory_source>(folder.read(url)),
      [&](const opened_file& file) { return avro::open(file, defaults, folder.ctx()); },
      [&](const schema& columns, const batch& rows) {
        for (std::size_t row = 0; row < rows.rows; ++row) {
          record.begin_object();
          for (std::size_t i = 0; i < columns.size(); ++i) {
            record.key(columns[i].name);
            record.add(rows.columns[i].at(row));
          }
          record.end_object();
          use(node(nested_view(record.finish()), url));
        }
      });
}

}  // namespace firn::detail::iceberg
