#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include <firn/core/entry_point.hpp>
#include <firn/core/schema.hpp>
#include <firn/core/value.hpp>
#include <firn/io/bytes.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <algorithm>
#include <functional>
#include <vector>

#include <firn/column/builder.hpp>
#include <firn/column/cast.hpp>
#include <firn/io/source.hpp>
#include <firn/read/reader.hpp>
#include <firn/structs/to_value.hpp>
#endif

// From the values of a range of structs to batches.
namespace firn::detail {

/// Takes values member by member, and knows where it is if one throws.
class member_receiver : public interface {
 public:
  [[nodiscard]] bool wants(std::size_t member) {
    member_ = member;
    return has_use_for(member);
  }
  virtual void take(std::size_t member, const value& item) = 0;
  void end_row() {
    member_ = SIZE_MAX;
    ++rows_;
    after_row();
  }

  /// `SIZE_MAX` between rows.
  [[nodiscard]] std::size_t member() const { return member_; }
  [[nodiscard]] std::uint64_t rows() const { return rows_; }

 private:
  [[nodiscard]] virtual bool has_use_for(std::size_t /*member*/) const { return true; }
  virtual void after_row() {}

  std::size_t member_ = SIZE_MAX;
  std::uint64_t rows_ = 0;
};

/// A range of structs without its type.
class struct_rows : public interface {
 public:
  struct_rows(schema members, bool walks_again) : columns(std::move(members)), repeats(walks_again) {}

  virtual void walk(member_receiver& receiver) = 0;

  schema columns;
  bool repeats;
  bool walked = false;
};

FIRN_ENTRY_POINT input input_of(std::shared_ptr<struct_rows> rows, std::string name);

#ifdef FIRN_DEFINES_ENGINE

inline void walk_rows(struct_rows& rows, member_receiver& receiver) {
  if (std::exchange(rows.walked, true) && !rows.repeats) {
    throw_usage("this range can be read only once", "make a new one for each call");
  }
  try {
    rows.walk(receiver);
  } catch (const error& failure) {
    if (receiver.member() == SIZE_MAX) throw;
    diagnostic problem = failure.details();
    problem.column = rows.columns[receiver.member()].name;
    problem.row = receiver.rows() + 1;
    throw error(std::move(problem));
  }
}

/// Finds the digits that each `firn::decimal` member needs, so that a table does not widen to hold any.
class digit_counter final : public member_receiver {
 public:
  static void narrow(struct_rows& rows) {
    const auto is_open = [](const field& own) { return own.type == any_decimal; };
    if (!rows.repeats || std::none_of(rows.columns.begin(), rows.columns.end(), is_open)) return;
    digit_counter counter(rows.columns);
    walk_rows(rows, counter);
    for (std::size_t i = 0; i < rows.columns.size(); ++i) {
      const auto [whole, scale] = counter.digits_[i];
      if (!counter.has_use_for(i)) continue;
      rows.columns.fields[i].type = type::number(std::clamp(whole + scale, 1, int{type::max_precision}), scale);
    }
  }

  void take(std::size_t member, const value& item) override {
    const auto* number = std::get_if<decimal>(&item);
    if (number == nullptr) return;
    require_valid(item);
    auto& [whole, scale] = digits_[member];
    const int128 size = number->unscaled < 0 ? -number->unscaled : number->unscaled;
    while (whole + number->scale < type::max_precision && size >= power_of_ten(whole + number->scale)) ++whole;
    scale = std::max(scale, number->scale);
  }

 private:
  explicit digit_counter(const schema& columns) : columns_(&columns), digits_(columns.size()) {}
  [[nodiscard]] bool has_use_for(std::size_t member) const override { return (*columns_)[member].type == any_decimal; }

  const schema* columns_;
  std::vector<std::pair<int, int>> digits_;
};

class struct_batches final : public batch_reader {
 public:
  explicit struct_batches(std::shared_ptr<struct_rows> rows) : rows_(std::move(rows)) {}

  [[nodiscard]] const firn::schema& schema() const override { return rows_->columns; }

  void read(std::size_t /*part*/, const std::function<void(batch)>& deliver) override {
    filler receiver(rows_->columns, deliver);
    walk_rows(*rows_, receiver);
    receiver.flush();
  }

 private:
  class filler final : public member_receiver {
   public:
    filler(const firn::schema& columns, const std::function<void(batch)>& deliver) : deliver_(&deliver) {
      for (const field& own : columns) builders_.emplace_back(own.type);
    }

    void take(std::size_t member, const value& item) override {
      column_builder& builder = builders_[member];
      require_valid(item);
      const auto* text = std::get_if<std::string>(&item);
      const auto* bytes = std::get_if<binary>(&item);
      const auto* part = std::get_if<nested>(&item);
      bytes_ += 8 + (text != nullptr ? text->size() : 0) + (bytes != nullptr ? bytes->bytes.size() : 0) +
                (part != nullptr ? part->bytes.size() : 0);
      const type& to = builder.type();
      if (to.extension().empty() && to.kind != kind::number && to.kind != kind::variant) return builder.append(item);
      const auto fitted = cast_value(item, to);
      if (!fitted) throw error({.cause = "'" + shortened(to_string(item)) + "' does not fit " + to_string(to)});
      builder.append(*fitted);
    }

    void flush() {
      batch made{static_cast<std::size_t>(rows() - std::exchange(emitted_, rows()))};
      for (column_builder& builder : builders_) {
        made.columns.push_back(builder.finish());
        builder = column_builder(builder.type());
      }
      bytes_ = 0;
      if (made.rows != 0) (*deliver_)(std::move(made));
    }

   private:
    void after_row() override {
      if (bytes_ >= std::size_t{4} << 20U) flush();
    }

    const std::function<void(batch)>* deliver_;
    std::vector<column_builder> builders_;
    std::size_t bytes_ = 0;
    std::uint64_t emitted_ = 0;
  };

  std::shared_ptr<struct_rows> rows_;
};

input input_of(std::shared_ptr<struct_rows> rows, std::string name) {
  digit_counter::narrow(*rows);
  return typed_input(std::move(name), [held = std::move(rows)](const options& /*opts*/) {
    return std::make_unique<struct_batches>(held);
  });
}

#endif

}  // namespace firn::detail
