#pragma once

#include <firn/io/arrow_with_qt.hpp>

#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>
#include <parquet/schema.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <firn/read/arrow_reader.hpp>
#include <firn/read/parquet/memory.hpp>
#include <firn/read/parquet/range_index.hpp>
#include <firn/read/signatures.hpp>

namespace firn {
namespace detail {

class parquet_reader final : public arrow_reader {
 public:
  /// Unless `ids` is empty, columns with another id are left out.
  parquet_reader(const opened_file& file, const options& opts, const context& ctx,
                 std::span<const std::uint32_t> ids = {})
      : arrow_reader(file, "Parquet"),
        max_block_size_(max_block_size(opts)),
        pool_(std::make_shared<checked_pool>(max_block_size_, errors())) {
    const auto whole = open(settings(arrow::TimeUnit::MICRO), *pool_);
    metadata_ = whole->parquet_reader()->metadata();
    std::shared_ptr<arrow::Schema> declared;
    errors()->run([&] { return whole->GetSchema(&declared); });
    choose_columns(columns_of(*declared, opts), {ids.begin(), ids.end()}, opts);
    for (int group = 0; group < metadata_->num_row_groups(); ++group) {
      first_rows_.push_back(first_rows_.back() + static_cast<std::uint64_t>(group_at(group)->num_rows()));
    }
    if (ids.empty()) add_range_index();
    // Arrow's own pool has a thread for each core, so it is used only if the context allows as many.
    splits_columns_ = first_rows_.size() - 1 < thread_count(ctx) && thread_count(ctx) >= thread_count({});
  }

  [[nodiscard]] const firn::schema& schema() const override { return schema_; }
  [[nodiscard]] std::size_t parts() const override { return first_rows_.size() - 1; }

  bool keep_columns(std::span<const std::size_t> indexes) override {
    const bool keeps_index = index_ && indexes.back() == column_leaves_.size();
    if (keeps_index && indexes.size() == 1) return false;  // Some column has to count the rows.
    if (keeps_index) indexes = indexes.first(indexes.size() - 1);
    const auto all = std::exchange(column_leaves_, {});
    const firn::schema whole = std::exchange(schema_, {});
    for (const std::size_t index : indexes) {
      column_leaves_.push_back(all[index]);
      schema_.fields.push_back(whole[index]);
    }
    keeps_index ? schema_.fields.push_back(index_->field) : index_.reset();
    importer().keep_columns(indexes);
    list_leaves();
    return true;
  }

  /// Only reading shows how much a dictionary's texts repeat, so a batch that proves too large is tried with fewer
  /// rows.
  void read(std::size_t part, const std::function<void(batch)>& deliver) override {
    const auto about = group_at(static_cast<int>(part));
    const std::uint64_t stored =
        std::min<std::uint64_t>(static_cast<std::uint64_t>(about->total_byte_size()), max_block_size_);
    const std::uint64_t limit = std::min(std::max(batch_limit(), 2 * stored), max_block_size_);
    // Threads that share out the columns wait for each other after every batch, so they get longer ones.
    const std::int64_t usual = batch_rows(about->num_rows(), about->total_byte_size(), splits_columns_ ? 4 : 1);
    std::int64_t done = 0;
    for (std::int64_t rows = usual;; rows = (rows + 15) / 16) {
      const auto pool = rows > 1 ? std::make_shared<checked_pool>(limit, nullptr) : pool_;
      try {
        read_group(part, rows, pool, done, deliver);
        return check_row_count(done, about->num_rows());
      } catch (const error&) {
        if (!pool->has_refused()) throw;
      }
    }
  }

 private:
  struct group_reader {
    std::unique_ptr<::parquet::arrow::FileReader> file;
    std::unique_ptr<arrow::RecordBatchReader> batches{};
  };

  [[nodiscard]] std::uint64_t batch_limit() const { return max_block_size_ / 8; }

  /// Passes on the group's rows from `done` on, and counts them there.
  void read_group(std::size_t part, std::int64_t batch_size, const std::shared_ptr<checked_pool>& pool,
                  std::int64_t& done, const std::function<void(batch)>& deliver) {
    const auto group = static_cast<int>(part);
    const group_reader main = open_group(group, arrow::TimeUnit::MICRO, chosen_leaves_, batch_size, *pool);
    const group_reader twin = twin_leaves_.empty()
                                  ? group_reader{}
                                  : open_group(group, arrow::TimeUnit::NANO, twin_leaves_, batch_size, *pool);
    const auto pools =
        std::make_shared<std::pair<std::shared_ptr<checked_pool>, std::shared_ptr<checked_pool>>>(pool, pool_);
    for (std::int64_t before = 0; const auto next = next_from(*main.batches); before += next->num_rows()) {
      const auto next_twin = twin.batches ? next_from(*twin.batches) : nullptr;
      if (twin.batches) check_row_count(next_twin ? next_twin->num_rows() : 0, next->num_rows());
      for (std::int64_t first = 0; (first = done - before) < next->num_rows();) {
        const std::int64_t count = end_within(*next, first, batch_limit()) - first;
        const auto twin_rows = next_twin ? exported(*next_twin->Slice(first, count)) : arrow_handle<ArrowArray>();
        const std::uint64_t row = first_rows_[part] + static_cast<std::uint64_t>(done);
        batch made = importer().import(exported(count == next->num_rows() ? *next : *next->Slice(first, count)), row,
                                       pools, twins_in(*twin_rows));
        if (index_) made.columns.push_back(index_->rows(row, made.rows));
        done += count;
        deliver(std::move(made));
      }
    }
  }

  void add_range_index() {
    const auto& entries = metadata_->key_value_metadata();
    const int at = entries ? entries->FindKey("pandas") : -1;
    if (at >= 0) index_ = range_index::in(entries->value(at), first_rows_.back());
    // pandas names an index after the column that it was made from, which may have been kept.
    for (const field& own : schema_) {
      if (index_ && own.name == index_->field.name) index_.reset();
    }
    if (index_) schema_.fields.push_back(index_->field);
  }

  static ::parquet::ArrowReaderProperties settings(arrow::TimeUnit::type int96_unit) {
    ::parquet::ArrowReaderProperties result;
    result.set_coerce_int96_timestamp_unit(int96_unit);
    result.set_arrow_extensions_enabled(true);
    result.set_smallest_decimal_enabled(true);
    result.set_pre_buffer(false);
    return result;
  }

  [[nodiscard]] std::unique_ptr<::parquet::arrow::FileReader> open(const ::parquet::ArrowReaderProperties& how,
                                                                   checked_pool& batches,
                                                                   std::int64_t group_size = 0) const {
    ::parquet::ReaderProperties pages(pool_.get());
    pages.set_page_checksum_verification(true);
    constexpr std::int64_t max_read_at_once = std::int64_t{32} << 20U;
    if (group_size > max_read_at_once) {
      pages.enable_buffered_stream();
      const std::int64_t share = max_read_at_once / std::max(metadata_->num_columns(), 1);
      pages.set_buffer_size(std::clamp<std::int64_t>(share, 1 << 14, 1 << 20));
    }
    return errors()->run([&] {
      return ::parquet::arrow::FileReader::Make(&batches, ::parquet::ParquetFileReader::Open(input(), pages, metadata_),
                                                how);
    });
  }

  [[nodiscard]] std::unique_ptr<::parquet::RowGroupMetaData> group_at(int group) const {
    return errors()->run([&] { return arrow::Result(metadata_->RowGroup(group)); });
  }

  [[nodiscard]] group_reader open_group(int group, arrow::TimeUnit::type int96_unit, const std::vector<int>& leaves,
                                        std::int64_t batch_size, checked_pool& pool) const {
    const auto about = group_at(group);
    auto how = settings(int96_unit);
    how.set_batch_size(batch_size);
    how.set_use_threads(splits_columns_);
    group_reader result{.file = open(how, pool, about->total_byte_size())};
    result.batches = errors()->run([&] { return result.file->GetRecordBatchReader({group}, leaves); });
    return result;
  }

  [[nodiscard]] std::vector<const ArrowArray*> twins_in(const ArrowArray& rows) const {
    std::vector<const ArrowArray*> twins(twin_columns_.empty() ? 0 : schema().size());
    for (std::size_t i = 0; i < twin_columns_.size(); ++i) twins[twin_columns_[i]] = rows.children[i];
    return twins;
  }

  void choose_columns(std::vector<arrow_type> all, std::vector<std::uint32_t> wanted, const options& opts) {
    std::sort(wanted.begin(), wanted.end());
    const auto& top = *metadata_->schema()->group_node();
    if (static_cast<std::size_t>(top.field_count()) != all.size()) errors()->fail("its two schemas differ");
    std::vector<arrow_type> kept;
    std::vector<std::uint32_t> ids;
    for (std::size_t i = 0; i < all.size(); ++i) {
      const auto first = static_cast<std::ptrdiff_t>(leaves_.size());
      const bool has_int96 = refine(all[i], opts);
      const auto id = static_cast<std::uint32_t>(std::max(top.field(static_cast<int>(i))->field_id(), 0));
      if (id != 0 && !wanted.empty() && !std::binary_search(wanted.begin(), wanted.end(), id)) continue;
      column_leaves_.push_back({{leaves_.begin() + first, leaves_.end()}, has_int96});
      kept.push_back(std::move(all[i]));
      ids.push_back(id);
    }
    list_leaves();
    set_columns(std::move(kept), opts);
    schema_ = importer().schema();
    for (std::size_t i = 0; i < ids.size(); ++i) schema_.fields[i].id = ids[i];
  }

  void list_leaves() {
    chosen_leaves_ = twin_leaves_ = {};
    twin_columns_.clear();
    for (std::size_t i = 0; i < column_leaves_.size(); ++i) {
      const auto& [leaves, has_int96] = column_leaves_[i];
      chosen_leaves_.insert(chosen_leaves_.end(), leaves.begin(), leaves.end());
      if (!has_int96) continue;
      twin_columns_.push_back(i);
      twin_leaves_.insert(twin_leaves_.end(), leaves.begin(), leaves.end());
    }
  }

  [[nodiscard]] bool in_variant(int leaf) const {
    const auto& logical = metadata_->schema()->Column(leaf)->schema_node()->parent()->logical_type();
    return logical != nullptr && logical->is_variant();
  }

  /// Adds what Parquet declares and Arrow's types leave out. Returns whether one is an INT96.
  bool refine(arrow_type& part, const options& opts) {
    bool has_int96 = false;
    for (arrow_type& child : part.children) {
      has_int96 = refine(child, opts) || has_int96;
      if (part.kind == arrow_kind::record && child.kind == arrow_kind::binary && in_variant(leaves_.back())) {
        part.kind = arrow_kind::variant;
      }
    }
    if (!part.children.empty() || part.kind == arrow_kind::record) return has_int96;
    const auto index = static_cast<int>(leaves_.size());
    if (index >= metadata_->num_columns()) errors()->fail("its schema has more columns than its data");
    leaves_.push_back(index);
    const ::parquet::ColumnDescriptor& leaf = *metadata_->schema()->Column(index);
    const ::parquet::LogicalType& logical = *leaf.logical_type();
    if (logical.is_enum() && part.kind == arrow_kind::binary) part.kind = arrow_kind::text;
    if (logical.is_interval() && part.kind == arrow_kind::binary) part.kind = arrow_kind::calendar_duration;
    if (part.kind != arrow_kind::timestamp) return false;
    part.nanos_in_twin = leaf.physical_type() == ::parquet::Type::INT96;
    // The other units have converted types, which are older than logical ones.
    const bool needs_logical_type = !part.nanos_in_twin && part.per_second == nanos_per_second;
    const bool is_declared = std::any_of(opts.columns.begin(), opts.columns.end(), [&](const column_options& own) {
      return own.type && is_timestamp(own.type->kind) && equals_ignoring_case(own.name, leaf.path()->ToDotString());
    });
    if (needs_logical_type && !opts.use_logical_type && !is_declared) part.kind = arrow_kind::integer;
    return part.nanos_in_twin;
  }

  std::uint64_t max_block_size_;
  std::shared_ptr<checked_pool> pool_;
  std::shared_ptr<::parquet::FileMetaData> metadata_;
  std::vector<std::uint64_t> first_rows_{0};  ///< Of each row group, and the total.
  firn::schema schema_;
  std::optional<range_index> index_;
  std::vector<int> leaves_;
  std::vector<std::pair<std::vector<int>, bool>> column_leaves_;  ///< Each column's, and whether one is an INT96.
  std::vector<int> chosen_leaves_;
  std::vector<std::size_t> twin_columns_;  ///< Those with an INT96, which are read twice: see `arrow_view::twin`.
  std::vector<int> twin_leaves_;
  bool splits_columns_ = false;
};

}  // namespace detail

/// Reads Parquet files, a row group on each thread. Needs the target firn::arrow.
struct parquet : parquet_signature {
  [[nodiscard]] static std::unique_ptr<batch_reader> open(const opened_file& file, const options& opts,
                                                          const context& ctx) {
    return std::make_unique<detail::parquet_reader>(file, opts, ctx);
  }
};

}  // namespace firn
