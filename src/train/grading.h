// The part of a retouch that matches histograms, for one channel.
#pragma once

#include <stddef.h>

enum { GRADING_BINS = 4096 };

// Counts of values in equal bins from -reach to reach. Those beyond count in the outermost.
typedef struct {
    double counts[GRADING_BINS];
} ValueCounts;

// Encoded values lie near -1 to 1, and standard ones within some spreads of 0.
#define ENCODED_REACH 2.0f
#define STANDARD_REACH 8.0f

// Takes every `stride`th of `count` values.
void value_counts_add(ValueCounts *counts, float reach, const float *values, size_t count,
                      size_t stride);

// Moves each knot of a `regrade` layer by as much as the `fake` values are from the `real` ones, at
// the rank that the knot has among the layer's `inputs`. `spread` is a standard value's unit,
// encoded.
void grading_correct(float *moves, const ValueCounts *inputs, const ValueCounts *fake,
                     const ValueCounts *real, double spread);
