#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <firn/column/builder.hpp>
#include <firn/column/variant.hpp>
#include <firn/column/variant/builder.hpp>
#include <firn/read/reader.hpp>

namespace firn::detail {

/// `RECORD_COLUMN` for typed formats: each row becomes one object, in one VARIANT column.
class whole_records final : public batch_reader {
 public:
  whole_records(std::unique_ptr<batch_reader> fields, const std::string& name)
      : fields_(std::move(fields)), schema_{{{.name = name, .type = type::variant()}}} {}

  [[nodiscard]] const firn::schema& schema() const override { return schema_; }
  [[nodiscard]] std::vector<diagnostic> notes() const override { return fields_->notes(); }
  [[nodiscard]] std::size_t parts() const override { return fields_->parts(); }

  void read(std::size_t part, const std::function<void(batch)>& deliver) override {
    fields_->read(part, [&](const batch& rows) {
      column_builder objects(type::variant());
      variant_builder object;
      for (std::size_t row = 0; row < rows.rows; ++row) {
        object.clear();
        object.begin_object();
        for (std::size_t i = 0; i < rows.columns.size(); ++i) {
          object.key(fields_->schema()[i].name);
          object.add(rows.columns[i].at(row));
        }
        if (!object.end_object()) throw error({.cause = "two columns have one name, so a row cannot be one object"});
        objects.append(object.finish());
      }
      deliver({rows.rows, {objects.finish()}});
    });
  }

 private:
  std::unique_ptr<batch_reader> fields_;
  firn::schema schema_;
};

}  // namespace firn::detail
