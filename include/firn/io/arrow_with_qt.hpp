#pragma once

// One of Arrow's headers names a parameter `signals`, which Qt defines as a macro. So that one is read here, without
// the macro, before any other of Arrow's can include it.
#pragma push_macro("signals")
#undef signals
#include <arrow/util/cancel.h>
#pragma pop_macro("signals")
