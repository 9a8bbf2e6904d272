#include "kernel/winograd_transforms.h"

#include <stdbool.h>

#include "base/numbers.h"
#include "kernel/simd.h"

#ifdef __clang__
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 5")
#endif

// [point][place]: what each place along one axis contributes to each point.
typedef struct {
    int places;
    float weight[TILE_INPUT][TILE_INPUT];
} Basis;

static const Basis INPUT = {TILE_INPUT,
                            {{1, -0.5f, -1, 0.5f, 0},
                             {0, -2, -1, 1, 0},
                             {0, 2, -3, 1, 0},
                             {0, -1, 0, 1, 0},
                             {0, 2, -1, -2, 1}}};
static const Basis OUTPUT = {
    TILE_OUTPUT, {{1, 0, 0, 0}, {1, 1, 1, 1}, {1, -1, 1, -1}, {1, 2, 4, 8}, {0, 0, 0, 1}}};
static const Basis KERNEL = {
    TILE_KERNEL, {{1, 0}, {-0.5f, -0.5f}, {-1 / 6.0f, 1 / 6.0f}, {1 / 6.0f, 1 / 3.0f}, {0, 1}}};

// The transform along one axis, of `runs` runs of `count` floats.
typedef struct {
    float *places[TILE_INPUT], *points;
    size_t step; // from one point to the next
    size_t count, runs, place_stride, point_stride;
} Lines;

// The compiler unrolls this around the constant basis, and drops its zeros and ones.
ALWAYS_INLINE void transform_values(float *const *to, float *const *from, size_t at,
                                    const Basis *basis, bool adjoint) {
    const int inputs = adjoint ? TILE_INPUT : basis->places;
    const int outputs = adjoint ? basis->places : TILE_INPUT;
    float in[TILE_INPUT];
    UNROLLED for (int j = 0; j < inputs; j++) {
        in[j] = from[j][at];
    }
    UNROLLED for (int i = 0; i < outputs; i++) {
        const bool overlaps = adjoint && basis == &INPUT && i == 0;
        float sum = overlaps ? to[i][at] : -0.0f; // adding to -0 is exact, so it vanishes
        UNROLLED for (int j = 0; j < inputs; j++) {
            const float weight = adjoint ? basis->weight[j][i] : basis->weight[i][j];
            if (weight != 0) sum += weight * in[j];
        }
        to[i][at] = sum;
    }
}

ALWAYS_INLINE void transform_lines(Lines lines, const Basis *basis, bool adjoint) {
    for (size_t run = 0; run < lines.runs; run++) {
        float *places[TILE_INPUT], *points[TILE_INPUT];
        UNROLLED for (int i = 0; i < TILE_INPUT; i++) {
            places[i] = i < basis->places ? lines.places[i] + run * lines.place_stride : NULL;
            points[i] = lines.points + i * lines.step + run * lines.point_stride;
        }
#pragma omp simd
        for (size_t at = 0; at < lines.count; at++)
            transform_values(adjoint ? places : points, adjoint ? points : places, at, basis,
                             adjoint);
    }
}

size_t band_scratch_floats(size_t tiles, size_t channels) {
    return TILE_INPUT * (2 * (TILE_OUTPUT * tiles + 1) * channels + 2 * SIMD_FLOATS);
}

// One axis after the other, through five rows of scratch. Both at once would not fit in registers,
// and would read the image in short pieces.
ALWAYS_INLINE void transform_band(const Band *band, Points points, float *scratch,
                                  const Basis *basis, bool adjoint) {
    const bool is_input = basis == &INPUT, is_whole = band->channels == band->pixel_stride;
    // In floats. An input's places are pairs of pixels, and the first starts in the padding.
    const size_t place = is_input ? 2 * band->channels : band->channels;
    const size_t padding = is_input ? band->channels : 0;
    const size_t length = ((band->tiles - 1) * TILE_OUTPUT + basis->places) * place;
    const Range filled = {padding, band->pixels * band->channels};
    Lines down = {.points = scratch + filled.first,
                  .step = round_up(length, SIMD_FLOATS) + SIMD_FLOATS,
                  .count = is_whole ? filled.count : band->channels,
                  .runs = is_whole ? 1 : band->pixels,
                  .place_stride = band->pixel_stride,
                  .point_stride = band->channels};
    memcpy(down.places, band->rows, sizeof down.places);

    if (!adjoint) transform_lines(down, basis, false);
    for (size_t i = 0; i < TILE_INPUT; i++) {
        float *row = scratch + i * down.step;
        if (is_input) memset(row, 0, (adjoint ? place : filled.first) * sizeof *row);
        if (!adjoint && range_end(filled) < length)
            memset(row + range_end(filled), 0, (length - range_end(filled)) * sizeof *row);
        const Lines across = {{row, row + place, row + 2 * place, row + 3 * place, row + 4 * place},
                              points.values + i * TILE_INPUT * points.step,
                              points.step,
                              .count = place,
                              .runs = band->tiles,
                              .place_stride = TILE_OUTPUT * place,
                              .point_stride = points.stride};
        transform_lines(across, basis, adjoint);
    }
    if (adjoint) transform_lines(down, basis, true);
}

ALWAYS_INLINE void transform_part(const Band *band, Points points, float *scratch, bool adjoint) {
    if (band->part == INPUT_PART) transform_band(band, points, scratch, &INPUT, adjoint);
    if (band->part == OUTPUT_PART) transform_band(band, points, scratch, &OUTPUT, adjoint);
    if (band->part == KERNEL_PART && adjoint) transform_band(band, points, scratch, &KERNEL, true);
}

// Each case gets its own copy of the loops.
VECTORISED static void transform_any(const Band *band, Direction direction, Points points,
                                     float *scratch) {
    if (direction == TO_POINTS)
        transform_part(band, points, scratch, false);
    else
        transform_part(band, points, scratch, true);
}

void band_transform(const Band *band, Direction direction, Points points, float *scratch) {
    transform_any(band, direction, points, scratch);
}

VECTORISED static void blend(float *restrict out, const float *first, const float *second,
                             const float *weights, size_t count) {
    for (size_t i = 0; i < count; i++)
        out[i] = weights[0] * first[i] + weights[1] * second[i];
}

// One point along an axis, which is made in `room`. Those at the ends are the taps themselves.
static float *place_of_point(float *room, float *first, float *second, size_t point) {
    if (point == 0) return first;
    return point == TILE_INPUT - 1 ? second : room;
}

static float *make_point(float *room, float *first, float *second, size_t point, size_t count) {
    float *place = place_of_point(room, first, second, point);
    if (place == room) blend(room, first, second, KERNEL.weight[point], count);
    return place;
}

// Down each column of taps, which serves a whole row of points, and then across.
const float *kernel_point(Points taps, size_t point) {
    const size_t row = point / TILE_INPUT, column = point % TILE_INPUT;
    float *ends[TILE_KERNEL], *rooms = taps.values + TILE_KERNEL * TILE_KERNEL * taps.step;
    for (size_t x = 0; x < TILE_KERNEL; x++) {
        float *top = taps.values + x * taps.step, *bottom = top + TILE_KERNEL * taps.step;
        float *room = rooms + x * taps.step;
        ends[x] = column == 0 ? make_point(room, top, bottom, row, taps.step)
                              : place_of_point(room, top, bottom, row);
    }
    return make_point(rooms + TILE_KERNEL * taps.step, ends[0], ends[1], column, taps.step);
}
