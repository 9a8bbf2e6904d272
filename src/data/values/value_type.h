// The number types that arrays are stored in.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    VALUE_BOOL,
    VALUE_UINT8,
    VALUE_INT8,
    VALUE_UINT16,
    VALUE_INT16,
    VALUE_UINT32,
    VALUE_INT32,
    VALUE_UINT64,
    VALUE_INT64,
    VALUE_FLOAT16,
    VALUE_FLOAT32,
    VALUE_FLOAT64,
    VALUE_TYPE_COUNT,
} ValueType;

typedef struct {
    const char *name; // as in NumPy
    char family;      // b, u, i or f, as in NumPy
    size_t bytes;
} ValueTypeInfo;

extern const ValueTypeInfo value_types[VALUE_TYPE_COUNT];

bool value_type_find(ValueType *type, char family, size_t bytes);

static inline bool value_type_is_whole(ValueType type) {
    return value_types[type].family != 'f';
}

// The narrowest type that holds the values of both, or float64 if none does.
ValueType value_type_common(ValueType a, ValueType b);

void values_widen(double *out, const void *stored, ValueType type, size_t count);

// The values must be within the type's range, and whole if it is. Floats may be NaN.
void values_narrow(void *stored, const double *values, ValueType type, size_t count);

void values_swap_bytes(void *stored, ValueType type, size_t count);

// Puts NaN wherever a flag is set.
void values_blank(double *values, const bool *flags, size_t count);

// How many are set. `flags` may be NULL.
size_t flags_count(const bool *flags, size_t count);

// Into rising order. None may be NaN.
void values_sort(double *values, size_t count);

// The index of the first of the rising values that is not below `value`, or `count`.
static inline size_t values_search(const double *rising, size_t count, double value) {
    size_t first = 0; // the search has no branch that depends on the values
    for (; count > 1; count -= count / 2)
        first += rising[first + count / 2 - 1] < value ? count / 2 : 0;
    return count && rising[first] < value ? first + 1 : first;
}
