// An invertible map from one channel of measured values to numbers near unit scale.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/pool.h"
#include "config/field_traits.h"

extern const char *const curve_names[]; // ends with NULL

// encoded = (curve((x - origin) / unit) - centre) * gain
typedef struct {
    Curve curve;
    double origin, unit, centre, gain;
    double low, high; // decoded values stay within these
    // With a gap, zero has a place of its own, this far along the curve from +-least.
    double gap, least;
} Transform;

// Of every value of a channel.
typedef struct {
    double low, high;
    double least; // the smallest magnitude that is not zero
} Extremes;

#define NO_EXTREMES ((Extremes){INFINITY, -INFINITY, INFINITY})

// Takes in `count` values that cycle through the channels. False if one of them is not finite.
// NaN leaves the extremes as they are.
bool extremes_include(Extremes *extremes, const double *values, size_t count, size_t channels);

void extremes_unite(Extremes *extremes, Extremes other);

typedef struct {
    int curve;        // a Curve, or -1 to choose from the data
    bool bounded;     // to [-1, 1], and not to mean 0 and variance 1
    bool keeps_zeros; // may open a gap
    bool is_snapped;  // the generator empties the cells below the threshold; see nn/ops/conserve.c
} TransformGoal;

// Maps low..high to -1..1.
Transform transform_of_range(double low, double high);

// `values` is a subsample of the channel, and gets sorted.
Status transform_fit(Transform *transform, double *values, size_t count, const Extremes *extremes,
                     TransformGoal goal);

// Both take every `stride`th of `count` values, and leave the others alone.
void transform_encode(float *out, const Transform *transform, const double *values, size_t count,
                      size_t stride);
void transform_decode(double *out, const Transform *transform, const float *encoded, size_t count,
                      size_t stride);

// Whether the values have amounts. Signed ones with exact zeros do not.
static inline bool transform_has_amounts(const Transform *transform) {
    return transform->gap == 0 || transform->low == 0;
}

AmountScale transform_amount_scale(const Transform *transform);
