#include "data/values/conventions.h"

#include <math.h>

#include "kernel/simd.h"

bool conventions_add_fill(Conventions *conventions, double fill) {
    if (isnan(fill)) {
        conventions->nan_is_fill = true;
        return true;
    }
    for (size_t i = 0; i < conventions->fill_count; i++)
        if (conventions->fills[i] == fill) return true;
    if (conventions->fill_count == MOST_FILLS) return false;
    conventions->fills[conventions->fill_count++] = fill;
    return true;
}

VECTORISED static void blank_equal(double *values, size_t count, double fill) {
    for (size_t i = 0; i < count; i++)
        values[i] = values[i] == fill ? NAN : values[i];
}

VECTORISED static void blank_outside(double *values, size_t count, double low, double high) {
    for (size_t i = 0; i < count; i++) {
        const double value = values[i] < low ? NAN : values[i];
        values[i] = value > high ? NAN : value;
    }
}

VECTORISED static void unpack(double *values, size_t count, double scale, double offset) {
    for (size_t i = 0; i < count; i++)
        values[i] = values[i] * scale + offset;
}

VECTORISED static void round_to_float(double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = (float)values[i];
}

void conventions_apply(double *values, size_t count, const Conventions *conventions) {
    for (size_t i = 0; i < conventions->fill_count; i++)
        blank_equal(values, count, conventions->fills[i]);
    if (conventions->has_valid_range)
        blank_outside(values, count, conventions->valid_low, conventions->valid_high);
    if (!conventions->is_packed) return;
    unpack(values, count, conventions->scale, conventions->offset);
    if (conventions->unpacked_type == VALUE_FLOAT32) round_to_float(values, count);
}
