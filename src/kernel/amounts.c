#include "kernel/amounts.h"

#include <math.h>

#include "kernel/simd.h"

static const float LARGEST_SQUARED = 1e18f, SMALLEST_NORMAL = 1e-37f;

ALWAYS_INLINE float at_least(float value, float bound) {
    return value < bound ? bound : value;
}

ALWAYS_INLINE float at_most(float value, float bound) {
    return value > bound ? bound : value;
}

ALWAYS_INLINE float unbend(float y, Curve curve) {
    if (curve == CURVE_LINEAR) return y;
    if (curve == CURVE_LOG) return simd_exp(y);
    return (simd_expm1(y) - simd_expm1(-y)) / 2;
}

ALWAYS_INLINE float bend(float x, Curve curve) {
    if (curve == CURVE_LINEAR) return x;
    if (curve == CURVE_LOG) return simd_log(at_least(x, SMALLEST_NORMAL));
    const float size = at_most(fabsf(x), LARGEST_SQUARED);
    return copysignf(simd_log(size + sqrtf(size * size + 1)), x);
}

ALWAYS_INLINE void decode_on(Curve curve, float *amounts, AmountScale scale, const float *encoded,
                             size_t count) {
    const float threshold = empty_below(&scale), ceiling = amounts_ceiling(&scale);
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const float within = at_most(at_least(encoded[i], scale.lowest), ceiling);
        const float amount = scale.size * unbend(scale.slope * within + scale.offset, curve);
        amounts[i] = encoded[i] < threshold ? 0 : at_least(amount - scale.base, scale.least);
    }
}

ALWAYS_INLINE void encode_on(Curve curve, float *encoded, AmountScale scale, const float *amounts,
                             size_t count) {
    const float at_zero = scale.has_empty_cells ? scale.empty : scale.lowest;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const float y = bend((amounts[i] + scale.base) / scale.size, curve);
        encoded[i] = amounts[i] == 0 ? at_zero : (y - scale.offset) / scale.slope;
    }
}

// Each curve gets its own copy of the loop.
VECTORISED static void decode(float *amounts, AmountScale scale, const float *encoded,
                              size_t count) {
    if (scale.curve == CURVE_LINEAR) decode_on(CURVE_LINEAR, amounts, scale, encoded, count);
    if (scale.curve == CURVE_LOG) decode_on(CURVE_LOG, amounts, scale, encoded, count);
    if (scale.curve == CURVE_ASINH) decode_on(CURVE_ASINH, amounts, scale, encoded, count);
}

VECTORISED static void encode(float *encoded, AmountScale scale, const float *amounts,
                              size_t count) {
    if (scale.curve == CURVE_LINEAR) encode_on(CURVE_LINEAR, encoded, scale, amounts, count);
    if (scale.curve == CURVE_LOG) encode_on(CURVE_LOG, encoded, scale, amounts, count);
    if (scale.curve == CURVE_ASINH) encode_on(CURVE_ASINH, encoded, scale, amounts, count);
}

// With u = size * curve^-1(y), du/dy is size on a line, u for exp, and hypot(size, u) for sinh.
VECTORISED static void find_slopes(float *slopes, AmountScale scale, const float *amounts,
                                   size_t count) {
    const float of_size = scale.curve == CURVE_LOG ? 0 : scale.size;
    const float of_value = scale.curve == CURVE_LINEAR ? 0 : 1;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const double u = of_value * (at_least(amounts[i], scale.least) + scale.base);
        slopes[i] = scale.slope * (float)sqrt((double)of_size * of_size + u * u);
    }
}

void amounts_decode(float *amounts, const AmountScale *scale, const float *encoded, size_t count) {
    decode(amounts, *scale, encoded, count);
}

void amounts_encode(float *encoded, const AmountScale *scale, const float *amounts, size_t count) {
    encode(encoded, *scale, amounts, count);
}

void amounts_slopes(float *slopes, const AmountScale *scale, const float *amounts, size_t count) {
    find_slopes(slopes, *scale, amounts, count);
}

static size_t count_from(float bound, const float *values, size_t count) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        if (values[i] >= bound) found++;
    return found;
}

void amounts_fit_filled(float *amounts, const AmountScale *scale, const float *encoded,
                        size_t count, float level) {
    const double mean = exp((double)level);
    const double most = fmax(floor(ROOM_TO_ROUND * mean * (double)count / scale->least), 1);
    const size_t filled = count_from(empty_below(scale), encoded, count);
    const bool lacks_one = filled == 0 && mean < scale->least; // otherwise all can be filled
    if (!lacks_one && (double)filled <= most) return;
    const size_t wanted = lacks_one ? 1 : (size_t)most;
    float parting = -PARTING_RANGE;
    for (int halving = 0; halving < PARTING_HALVINGS; halving++) {
        const float higher = parting + ldexpf(PARTING_RANGE, -halving);
        if (count_from(higher, encoded, count) >= wanted) parting = higher;
    }
    for (size_t i = 0; i < count; i++)
        amounts[i] = encoded[i] < parting ? 0 : at_least(amounts[i], scale->least);
}

Rescaling rescaling_to(float level, AmountSum sum, const AmountScale *scale) {
    const double mean = exp((double)level), total = mean * sum.cells;
    if (total < scale->least / 2) return (Rescaling){0};
    if (sum.filled_cells == 0) return (Rescaling){.fill = mean >= scale->least ? (float)mean : 0};
    const double excess = fmax(total - sum.filled_cells * scale->least, 0);
    return (Rescaling){(float)(excess / sum.excess), .floor = scale->least};
}
