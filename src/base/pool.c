#include "base/pool.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/numbers.h"

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20, MAPPED_FROM = 256 << 10 };

struct PoolEntry {
    PoolEntry *older;
    void *resource;
    void (*release)(void *);
    size_t mapped_bytes; // above 0 for a mapping, which needs no `release`
};

static void release_entry(const PoolEntry *entry) {
    if (entry->mapped_bytes > 0)
        munmap(entry->resource, entry->mapped_bytes);
    else
        entry->release(entry->resource);
}

static Status add_entry(Pool *pool, PoolEntry contents) {
    PoolEntry *entry = malloc(sizeof *entry);
    if (!entry) {
        release_entry(&contents);
        return FAIL("out of memory");
    }
    *entry = contents;
    entry->older = __atomic_exchange_n(&pool->newest, entry, __ATOMIC_RELAXED);
    return OK;
}

static Status out_of_memory(size_t count, size_t element_bytes) {
    return FAIL("out of memory: could not get %.0f MB", (double)count * element_bytes / 1e6);
}

Status pool_adopt(Pool *pool, void *resource, void (*release)(void *)) {
    return add_entry(pool, (PoolEntry){.resource = resource, .release = release});
}

Status pool_alloc(Pool *pool, void *address, size_t count, size_t element_bytes) {
    // Half of the range leaves room to round up.
    if (element_bytes && count > SIZE_MAX / 2 / element_bytes)
        return out_of_memory(count, element_bytes);
    const size_t bytes = round_up(max_size(count * element_bytes, 1), CACHE_LINE);
    void *memory;
    if (bytes < MAPPED_FROM) {
        memory = aligned_alloc(CACHE_LINE, bytes);
        if (!memory) return out_of_memory(count, element_bytes);
        memset(memory, 0, bytes);
        TRY(pool_adopt(pool, memory, free));
    } else { // a mapping is zero already, and costs nothing until it is touched
        memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED) return out_of_memory(count, element_bytes);
        if (bytes >= HUGE_PAGE) (void)madvise(memory, bytes, MADV_HUGEPAGE); // only a hint
        TRY(add_entry(pool, (PoolEntry){.resource = memory, .mapped_bytes = bytes}));
    }
    memcpy(address, &memory, sizeof memory);
    return OK;
}

Status pool_grow(Pool *pool, void *address, size_t *capacity, size_t needed, size_t element_bytes) {
    if (needed <= *capacity) return OK;
    void *array;
    memcpy(&array, address, sizeof array);
    if (!array) TRY(pool_adopt(pool, NULL, free));
    PoolEntry *entry = pool->newest;
    while (entry->resource != array)
        entry = entry->older;

    const size_t count = max_size(needed, 2 * *capacity);
    array = reallocarray(array, count, element_bytes);
    if (!array) return out_of_memory(count, element_bytes);
    entry->resource = array;
    *capacity = count;
    memcpy(address, &array, sizeof array);
    return OK;
}

Status pool_format(Pool *pool, const char **text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const Status status = pool_format_list(pool, text, format, arguments);
    va_end(arguments);
    return status;
}

Status pool_format_list(Pool *pool, const char **text, const char *format, va_list arguments) {
    char *formatted;
    const int length = vasprintf(&formatted, format, arguments);
    if (length < 0) return FAIL("out of memory");
    TRY(pool_adopt(pool, formatted, free));
    *text = formatted;
    return OK;
}

void pool_release(Pool *pool) {
    while (pool->newest) {
        PoolEntry *entry = pool->newest;
        pool->newest = entry->older;
        release_entry(entry);
        free(entry);
    }
}
