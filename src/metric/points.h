// A set of samples as the metrics see it.
#pragma once

#include <stddef.h>

typedef struct {
    const float *values; // [count x features]
    size_t count, features;
} Points;

static inline const float *point_at(Points points, size_t index) {
    return points.values + index * points.features;
}

static inline Points points_part(Points points, size_t first, size_t count) {
    return (Points){point_at(points, first), count, points.features};
}
