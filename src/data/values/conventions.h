// What the numbers in one file stand for, by the conventions of NetCDF and CF.
#pragma once

#include "data/values/value_type.h"

enum { MOST_FILLS = 32 };

// All zeros means that every number stands for itself.
typedef struct {
    double fills[MOST_FILLS]; // stored numbers that mean "no value"
    size_t fill_count;
    bool nan_is_fill;
    bool has_valid_range; // and stored numbers outside it mean "no value" too
    double valid_low, valid_high;

    bool is_packed; // so that a value is its stored number times `scale`, plus `offset`
    double scale, offset;
    ValueType unpacked_type;
} Conventions;

// False if there is no room for another.
bool conventions_add_fill(Conventions *conventions, double fill);

static inline bool conventions_declare_gaps(const Conventions *conventions) {
    return conventions->fill_count || conventions->has_valid_range || conventions->nan_is_fill;
}

// Turns stored numbers into the values that they stand for, with NaN where there is none.
void conventions_apply(double *values, size_t count, const Conventions *conventions);
