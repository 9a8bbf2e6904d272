#include "data/values/value_type.h"

#include <math.h>
#include <stdint.h>

#include "kernel/random.h"
#include "kernel/simd.h"

const ValueTypeInfo value_types[VALUE_TYPE_COUNT] = {
    {"bool", 'b', 1},  {"uint8", 'u', 1},   {"int8", 'i', 1},    {"uint16", 'u', 2},
    {"int16", 'i', 2}, {"uint32", 'u', 4},  {"int32", 'i', 4},   {"uint64", 'u', 8},
    {"int64", 'i', 8}, {"float16", 'f', 2}, {"float32", 'f', 4}, {"float64", 'f', 8},
};

bool value_type_find(ValueType *type, char family, size_t bytes) {
    for (*type = 0; *type < VALUE_TYPE_COUNT; ++*type)
        if (value_types[*type].family == family && value_types[*type].bytes == bytes) return true;
    return false;
}

static bool holds(ValueType wide, ValueType narrow) {
    const ValueTypeInfo *outer = &value_types[wide], *inner = &value_types[narrow];
    if (narrow == VALUE_BOOL) return true;
    if (outer->family == inner->family) return outer->bytes >= inner->bytes;
    const bool has_its_kind =
        outer->family == 'f' || (outer->family == 'i' && inner->family == 'u');
    return has_its_kind && outer->bytes > inner->bytes;
}

ValueType value_type_common(ValueType a, ValueType b) {
    for (ValueType type = 0; type < VALUE_TYPE_COUNT; type++)
        if (holds(type, a) && holds(type, b)) return type;
    return VALUE_FLOAT64;
}

// A float16 is a sign bit, 5 bits of exponent and 10 of fraction.
enum { HALF_FRACTION_BITS = 10, HALF_SIGN = 1 << 15, HALF_NAN = 0x7E00 };
enum { HALF_LEAST_EXPONENT = -14, HALF_SPECIAL_EXPONENT = 31, HALF_ONE = 1 << HALF_FRACTION_BITS };

static double widen_half(uint16_t bits) {
    const double least_step = 0x1p-24;
    const int exponent = (bits & ~HALF_SIGN) >> HALF_FRACTION_BITS, fraction = bits % HALF_ONE;
    double size = fraction * least_step;
    if (exponent > 0) size = (double)(HALF_ONE + fraction) * (1U << (exponent - 1)) * least_step;
    if (exponent == HALF_SPECIAL_EXPONENT) size = fraction ? NAN : INFINITY;
    return bits & HALF_SIGN ? -size : size;
}

static uint16_t narrow_half(double value) {
    if (isnan(value)) return HALF_NAN;
    const double size = fabs(value);
    const int exponent = size < ldexp(1, HALF_LEAST_EXPONENT) ? HALF_LEAST_EXPONENT : ilogb(size);
    // The leading one of the mantissa, and any carry from rounding, add to the exponent's field.
    const int mantissa = (int)nearbyint(ldexp(size, HALF_FRACTION_BITS - exponent));
    const int bits = (exponent - HALF_LEAST_EXPONENT) * HALF_ONE + mantissa;
    return value < 0 ? bits | HALF_SIGN : bits;
}

// The largest 64-bit integers round up to a double that is out of their range.
static double below(double limit, double value) {
    return value < limit ? value : nextafter(limit, 0);
}

#define WIDEN(Stored, convert)                                                                     \
    for (size_t i = 0; i < count; i++)                                                             \
        out[i] = convert(((const Stored *)stored)[i]);                                             \
    return

VECTORISED static void widen(double *restrict out, const void *restrict stored, ValueType type,
                             size_t count) {
    switch (type) {
    case VALUE_BOOL:
    case VALUE_UINT8:
        WIDEN(uint8_t, (double));
    case VALUE_INT8:
        WIDEN(int8_t, (double));
    case VALUE_UINT16:
        WIDEN(uint16_t, (double));
    case VALUE_INT16:
        WIDEN(int16_t, (double));
    case VALUE_UINT32:
        WIDEN(uint32_t, (double));
    case VALUE_INT32:
        WIDEN(int32_t, (double));
    case VALUE_UINT64:
        WIDEN(uint64_t, (double));
    case VALUE_INT64:
        WIDEN(int64_t, (double));
    case VALUE_FLOAT16:
        WIDEN(uint16_t, widen_half);
    case VALUE_FLOAT32:
        WIDEN(float, (double));
    default:
        WIDEN(double, (double));
    }
}

void values_widen(double *out, const void *stored, ValueType type, size_t count) {
    widen(out, stored, type, count);
}

#define NARROW(Stored, value)                                                                      \
    for (size_t i = 0; i < count; i++)                                                             \
        ((Stored *)stored)[i] = (Stored)(value);                                                   \
    return

VECTORISED static void narrow(void *restrict stored, const double *restrict values, ValueType type,
                              size_t count) {
    switch (type) {
    case VALUE_BOOL:
    case VALUE_UINT8:
        NARROW(uint8_t, values[i]);
    case VALUE_INT8:
        NARROW(int8_t, values[i]);
    case VALUE_UINT16:
        NARROW(uint16_t, values[i]);
    case VALUE_INT16:
        NARROW(int16_t, values[i]);
    case VALUE_UINT32:
        NARROW(uint32_t, values[i]);
    case VALUE_INT32:
        NARROW(int32_t, values[i]);
    case VALUE_UINT64:
        NARROW(uint64_t, below(0x1p64, values[i]));
    case VALUE_INT64:
        NARROW(int64_t, below(0x1p63, values[i]));
    case VALUE_FLOAT16:
        NARROW(uint16_t, narrow_half(values[i]));
    case VALUE_FLOAT32:
        NARROW(float, values[i]);
    default:
        NARROW(double, values[i]);
    }
}

void values_narrow(void *stored, const double *values, ValueType type, size_t count) {
    narrow(stored, values, type, count);
}

void values_swap_bytes(void *stored, ValueType type, size_t count) {
    const size_t bytes = value_types[type].bytes;
    for (size_t i = 0; bytes > 1 && i < count; i++) {
        if (bytes == 2) ((uint16_t *)stored)[i] = __builtin_bswap16(((uint16_t *)stored)[i]);
        if (bytes == 4) ((uint32_t *)stored)[i] = __builtin_bswap32(((uint32_t *)stored)[i]);
        if (bytes == 8) ((uint64_t *)stored)[i] = __builtin_bswap64(((uint64_t *)stored)[i]);
    }
}

VECTORISED static void blank(double *restrict values, const bool *restrict flags, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = flags[i] ? NAN : values[i];
}

void values_blank(double *values, const bool *flags, size_t count) {
    blank(values, flags, count);
}

size_t flags_count(const bool *flags, size_t count) {
    size_t set = 0;
    for (size_t i = 0; flags && i < count; i++)
        if (flags[i]) set++;
    return set;
}

// Moves the values below the pivot to the front, without a branch that depends on them.
ALWAYS_INLINE size_t partition(double *values, size_t count, double pivot, bool takes_equals) {
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        const double value = values[i];
        values[i] = values[front];
        values[front] = value;
        const bool goes_in_front = takes_equals ? !(value > pivot) : value < pivot;
        front += goes_in_front ? 1 : 0;
    }
    return front;
}

// Quicksort, with insertion sort for the last few. qsort() would be a sixth of the time that it
// takes to open a table of a million rows.
void values_sort(double *values, size_t count) {
    enum { FEW = 12 };
    while (count > FEW) {
        const double pivot = values[random_bits((RandomStream){0}, count) % count];
        size_t front = partition(values, count, pivot, false);
        if (front)
            values_sort(values, front);
        else // the pivot is the least, so its equals are in place
            front = partition(values, count, pivot, true);
        values += front;
        count -= front;
    }
    for (size_t i = 1; i < count; i++) {
        const double value = values[i];
        size_t place = i;
        for (; place && values[place - 1] > value; place--)
            values[place] = values[place - 1];
        values[place] = value;
    }
}
