// Work that goes on at intervals, whatever the main thread is doing.
#pragma once

#include "base/pool.h"

// Calls `tick(context)` on a thread of its own every `seconds`, until the pool is released. Ticks
// that are missed while the process is suspended are not made up.
Status ticker_start(Pool *pool, double seconds, void (*tick)(void *context), void *context);
