#include "nn/operation.h"

#include <omp.h>

#include "kernel/simd.h"

#define LIST_OPERATION(name) &(name),
const Operation *const operations[] = {OPERATIONS(LIST_OPERATION) NULL};

Status sizes_by_axis(size_t by_axis[MAX_AXES], Sizes sizes, int axes, size_t usual,
                     const char *key) {
    if (sizes.count > 1 && sizes.count != axes)
        return FAIL_USAGE("%s has %d numbers, but the grid has %d axes", key, sizes.count, axes);
    for (int i = 0; i < axes; i++) {
        const size_t given = sizes.count == 1 ? sizes.along[0] : sizes.along[i];
        by_axis[MAX_AXES - axes + i] = sizes.count ? given : usual;
    }
    return OK;
}

Status check_spreads(const Layer *layer) {
    if (extent_points(layer->in[1]) == 1 || same_grid(layer->in[0], layer->in[1])) return OK;
    return FAIL_USAGE(
        "its inputs are %s and %s, but the second must have the grid of the first, or be a "
        "flat vector",
        extent_text(layer->in[0]).text, extent_text(layer->in[1]).text);
}

size_t workspace_for_threads(size_t floats) {
    return omp_get_max_threads() * round_up(floats, SIMD_FLOATS);
}

float *thread_workspace(const Call *call, size_t floats) {
    return call->pass->workspace + omp_get_thread_num() * round_up(floats, SIMD_FLOATS);
}
