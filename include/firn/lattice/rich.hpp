#pragma once

#include <firn/lattice/lossless.hpp>
#include <firn/lattice/rules/compact_date.hpp>
#include <firn/lattice/rules/ip.hpp>
#include <firn/lattice/rules/money.hpp>
#include <firn/lattice/rules/percent.hpp>
#include <firn/lattice/rules/uuid.hpp>
#include <firn/lattice/rules/yes_no.hpp>

namespace firn::lattice {

/// `lossless`, and what values are likely to mean: yes and no, percentages, money, UUIDs, IP addresses, and dates
/// such as `20240331`.
struct rich : extend<lossless, rule::yes_no, rule::percent, rule::money, rule::uuid, rule::ip, rule::compact_date> {};

}  // namespace firn::lattice
