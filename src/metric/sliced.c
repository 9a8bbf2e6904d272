#include "metric/sliced.h"

#include <math.h>
#include <omp.h>

#include "base/numbers.h"
#include "base/pool.h"
#include "kernel/gemm.h"
#include "kernel/random.h"
#include "kernel/sums.h"
#include "metric/line.h"

enum { BLOCK = 16 }; // directions in one matrix product

static void draw_direction(float *direction, size_t features, uint64_t seed, size_t index) {
    random_normal(direction, (RandomStream){seed, RANDOM_DIRECTIONS, index}, 0, features);
    const double length = sqrt(dot_product(direction, direction, features));
    if (length == 0) {
        direction[0] = 1;
        return;
    }
    for (size_t i = 0; i < features; i++)
        direction[i] /= length;
}

// out [directions x count]
static void project(float *out, const float *axes, size_t directions, const float *samples,
                    size_t count, size_t features) {
    gemm(&(Product){.out = out,
                    .out_stride = count,
                    .a = {axes, features, false},
                    .b = {samples, features, true},
                    .rows = directions,
                    .columns = count,
                    .inner = features});
}

Status sliced_w1(double *distance, const float *a, size_t a_count, const float *b, size_t b_count,
                 size_t features, size_t directions, uint64_t seed) {
    if (!a_count || !b_count || !features || !directions)
        return FAIL("a sliced distance needs samples on both sides, and directions");
    if (features == 1) directions = 1;
    SCOPED_POOL(pool);
    const size_t room = BLOCK * (features + a_count + b_count) + max_size(a_count, b_count);
    float *work;
    double *slices;
    TRY(POOL_ALLOC(&pool, &work, room * omp_get_max_threads()));
    TRY(POOL_ALLOC(&pool, &slices, directions));

#pragma omp parallel for schedule(dynamic)
    for (size_t first = 0; first < directions; first += BLOCK) {
        const size_t count = min_size(BLOCK, directions - first);
        float *axes = work + room * omp_get_thread_num();
        float *a_lines = axes + BLOCK * features, *b_lines = a_lines + BLOCK * a_count;
        float *scratch = b_lines + BLOCK * b_count;
        for (size_t i = 0; i < count; i++)
            draw_direction(axes + i * features, features, seed, first + i);
        project(a_lines, axes, count, a, a_count, features);
        project(b_lines, axes, count, b, b_count, features);
        for (size_t i = 0; i < count; i++) {
            float *a_line = a_lines + i * a_count, *b_line = b_lines + i * b_count;
            line_sort(a_line, scratch, a_count);
            line_sort(b_line, scratch, b_count);
            slices[first + i] = line_w1(a_line, a_count, b_line, b_count);
        }
    }
    *distance = 0;
    for (size_t i = 0; i < directions; i++)
        *distance += slices[i] / directions;
    return OK;
}
