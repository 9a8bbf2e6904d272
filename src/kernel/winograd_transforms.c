#include "kernel/winograd_transforms.h"

#include <stdbool.h>

#include "kernel/simd.h"

#ifdef __clang__
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 25")
#endif

// [point][place]: what each place along one axis contributes to each point.
typedef struct {
    int places;
    float weight[TILE_INPUT][TILE_INPUT];
} Basis;

static const Basis INPUT = {
    TILE_INPUT,
    {{2, -1, -2, 1, 0}, {0, -2, -1, 1, 0}, {0, 2, -3, 1, 0}, {0, -1, 0, 1, 0}, {0, 2, -1, -2, 1}}};
static const Basis OUTPUT = {
    TILE_OUTPUT, {{1, 0, 0, 0}, {1, 1, 1, 1}, {1, -1, 1, -1}, {1, 2, 4, 8}, {0, 0, 0, 1}}};
static const Basis KERNEL = {
    TILE_KERNEL, {{0.5f, 0}, {-0.5f, -0.5f}, {-1 / 6.0f, 1 / 6.0f}, {1 / 6.0f, 1 / 3.0f}, {0, 1}}};

// The compiler unrolls all of this around the constant basis, drops its zeros and ones, and
// vectorises over channels.

typedef float Square[TILE_INPUT][TILE_INPUT];

// Transforms along the first axis and transposes, so two calls do both axes.
ALWAYS_INLINE void transform_axis(Square out, Square in, const Basis *basis, bool adjoint,
                                  int lines) {
    const int from = adjoint ? TILE_INPUT : basis->places,
              to = adjoint ? basis->places : TILE_INPUT;
    UNROLLED for (int line = 0; line < lines; line++) {
        UNROLLED for (int i = 0; i < to; i++) {
            float sum = -0.0f; // adding to this is exact, so it vanishes
            UNROLLED for (int j = 0; j < from; j++) {
                const float weight = adjoint ? basis->weight[j][i] : basis->weight[i][j];
                if (weight != 0) sum += weight * in[j][line];
            }
            out[line][i] = sum;
        }
    }
}

ALWAYS_INLINE void channel_to_points(float *points, size_t step, float *const *grid, size_t c,
                                     const Basis *basis) {
    const int side = basis->places;
    Square square, half;
    UNROLLED for (int i = 0; i < side * side; i++) {
        square[i / side][i % side] = grid[i][c];
    }
    transform_axis(half, square, basis, false, side);
    transform_axis(square, half, basis, false, TILE_INPUT);
    UNROLLED for (int p = 0; p < TILE_POINTS; p++) {
        points[p * step + c] = square[p / TILE_INPUT][p % TILE_INPUT];
    }
}

ALWAYS_INLINE void channel_from_points(float *const *grid, const float *points, size_t step,
                                       size_t c, const Basis *basis, bool add) {
    const int side = basis->places;
    Square square, half;
    UNROLLED for (int p = 0; p < TILE_POINTS; p++) {
        square[p / TILE_INPUT][p % TILE_INPUT] = points[p * step + c];
    }
    transform_axis(half, square, basis, true, TILE_INPUT);
    transform_axis(square, half, basis, true, side);
    UNROLLED for (int i = 0; i < side * side; i++) {
        grid[i][c] = (add ? grid[i][c] : -0.0f) + square[i / side][i % side];
    }
}

#define EACH_CHANNEL _Pragma("omp simd") for (size_t c = 0; c < count; c++)

VECTORISED static void to_points(TilePart part, float *points, size_t step,
                                 float *const *restrict grid, size_t count) {
    if (part == INPUT_PART) { // NOLINT(bugprone-branch-clone): it cannot see into omp loops
        EACH_CHANNEL channel_to_points(points, step, grid, c, &INPUT);
    } else if (part == OUTPUT_PART) {
        EACH_CHANNEL channel_to_points(points, step, grid, c, &OUTPUT);
    } else {
        EACH_CHANNEL channel_to_points(points, step, grid, c, &KERNEL);
    }
}

VECTORISED static void from_points(TilePart part, const float *points, size_t step,
                                   float *const *restrict grid, size_t count) {
    if (part == INPUT_PART) { // NOLINT(bugprone-branch-clone): it cannot see into omp loops
        EACH_CHANNEL channel_from_points(grid, points, step, c, &INPUT, true);
    } else if (part == OUTPUT_PART) {
        EACH_CHANNEL channel_from_points(grid, points, step, c, &OUTPUT, false);
    } else {
        EACH_CHANNEL channel_from_points(grid, points, step, c, &KERNEL, true);
    }
}

void winograd_transform(TilePart part, Direction direction, float *points, size_t step,
                        float *const *grid, size_t count) {
    if (direction == TO_POINTS)
        to_points(part, points, step, grid, count);
    else
        from_points(part, points, step, grid, count);
}
