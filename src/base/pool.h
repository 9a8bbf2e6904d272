// A pool owns memory and other resources and releases them together, newest first. Functions that
// build something take the pool that is to own it, so an early return leaks nothing.
#pragma once

#include <stdarg.h>
#include <stddef.h>

#include "base/status.h"

typedef struct PoolEntry PoolEntry;
typedef struct {
    PoolEntry *newest;
} Pool; // starts as {0}; several threads may add to it at once

// Declares a pool that is released when its scope ends.
#define SCOPED_POOL(name) __attribute__((cleanup(pool_release))) Pool name = {0}

// Points `*address` at `count` zeroed elements, aligned to a cache line.
#define POOL_ALLOC(pool, address, count) pool_alloc(pool, address, count, sizeof **(address))

// Makes room for `needed` elements in an array that starts as NULL with capacity 0, and may move
// it. New elements are not zeroed.
#define POOL_GROW(pool, address, capacity, needed)                                                 \
    pool_grow(pool, address, capacity, needed, sizeof **(address))

Status pool_alloc(Pool *pool, void *address, size_t count, size_t element_bytes);
Status pool_grow(Pool *pool, void *address, size_t *capacity, size_t needed, size_t element_bytes);

// Has the pool call `release(resource)`. On failure it is called at once.
Status pool_adopt(Pool *pool, void *resource, void (*release)(void *));

Status pool_format(Pool *pool, const char **text, const char *format, ...) PRINTF_LIKE(3);
Status pool_format_list(Pool *pool, const char **text, const char *format, va_list arguments);

void pool_release(Pool *pool);
