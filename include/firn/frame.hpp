#pragma once

// Lazy frames, their expressions, and functions of your own.
#include <firn/expr/function.hpp>
#include <firn/frame/frame.hpp>
