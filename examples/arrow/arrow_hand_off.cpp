// Passes a firn table to Arrow C++ in the same process, and loads an Arrow table into firn.

#include <arrow/c/bridge.h>
#include <arrow/table.h>
#include <fmt/format.h>

#include <memory>

#include <firn/firn.hpp>
#include <firn/read/from_arrow.hpp>
#include <firn/store/to_arrow.hpp>

int main() {
  const auto orders = firn::read(firn::bytes("id,price,placed\n1,9.50,2024-03-31T08:05:00+02:00\n2,12.25,\n"));

  ArrowArrayStream stream{};
  for (const firn::diagnostic& note : firn::to_arrow(orders, &stream)) fmt::print("note: {}\n", note);
  const std::shared_ptr<arrow::Table> table =
      arrow::ImportRecordBatchReader(&stream).ValueOrDie()->ToTable().ValueOrDie();
  fmt::print("Arrow has {} rows:\n{}\n", table->num_rows(), table->schema()->ToString());

  if (!arrow::ExportRecordBatchReader(std::make_shared<arrow::TableBatchReader>(table), &stream).ok()) return 1;
  const auto back = firn::read(firn::from_arrow(&stream));
  fmt::print("firn has {} rows:\n{}", back.size(), back.schema());
  return 0;
}
