#pragma once

// Lazy frames, their expressions, functions of your own, and changes to a table's rows.
#include <firn/expr/function.hpp>
#include <firn/frame/frame.hpp>
#include <firn/frame/merge.hpp>
