#include "loader.hpp"

#include <fmt/format.h>

#include <string>

#include <firn/firn.hpp>

std::string load_prices(const std::string& folder) {
  firn::load(firn::database::open(folder), "prices", firn::bytes("item,price\ntea,9.50\npot,12\n", "first.csv"));
  firn::load(firn::database::open(folder), "prices", firn::bytes("item,price\nurn,120.125\n", "second.csv"));
  const firn::snapshot prices = firn::database::open(folder).table("prices").snapshot();
  return fmt::format("firn {}: {} rows, {}", firn::version, prices.size(), to_string(prices.schema()[1].type));
}
