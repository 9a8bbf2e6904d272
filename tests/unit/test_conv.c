// Each method of convolution against the definition, computed in double.
#include <math.h>
#include <omp.h>

#include "check.h"
#include "kernel/conv_matrix.h"
#include "kernel/random.h"

typedef struct {
    ConvShape shape;
    size_t samples;
    float *large, *small, *weights;
    double *down, *up, *gradient; // the right answers
} Problem;

static ConvAxis halving(size_t size) {
    return (ConvAxis){size, size / 2, .kernel = 4, .stride = 2, .pad = 1};
}

static ConvAxis keeping(size_t size) {
    return (ConvAxis){size, size, .kernel = 3, .stride = 1, .pad = 1};
}

static ConvAxis covering(size_t size) {
    return (ConvAxis){size, 1, .kernel = size, .stride = 1};
}

// The point of the large grid under a kernel tap, or -1 in the padding.
static long large_point(const ConvShape *shape, size_t small_point, size_t tap) {
    long point = 0, stride = 1;
    for (int i = MAX_AXES - 1; i >= 0; i--) {
        const ConvAxis axis = shape->axes[i];
        long at =
            (long)(small_point % axis.small * axis.stride + tap % axis.kernel) - (long)axis.pad;
        if (axis.wraps) at = (at + (long)axis.large) % (long)axis.large;
        if (at < 0 || at >= (long)axis.large) return -1;
        point += at * stride;
        stride *= (long)axis.large;
        small_point /= axis.small;
        tap /= axis.kernel;
    }
    return point;
}

static void solve(Problem *p) {
    const size_t C = p->shape.large_channels, K = p->shape.small_channels;
    const size_t stride = weight_stride(&p->shape);
    const size_t points = small_points(&p->shape);
    for (size_t row = 0; row < p->samples * points; row++)
        for (size_t tap = 0; tap < kernel_points(&p->shape); tap++) {
            const long point = large_point(&p->shape, row % points, tap);
            for (size_t c = 0; point >= 0 && c < C; c++)
                for (size_t k = 0; k < K; k++) {
                    const size_t x = (row / points * large_points(&p->shape) + point) * C + c;
                    const size_t y = row * K + k, w = (tap * C + c) * stride + k;
                    p->down[y] += (double)p->large[x] * p->weights[w];
                    p->up[x] += (double)p->small[y] * p->weights[w];
                    p->gradient[w] += (double)p->large[x] * p->small[y];
                }
        }
}

static float *random_array(Pool *pool, size_t count, uint64_t round) {
    float *values;
    ASSERT_OK(POOL_ALLOC(pool, &values, count));
    random_normal(values, (RandomStream){1, RANDOM_WEIGHTS, round}, 0, count);
    return values;
}

static void assert_close(const float *got, const double *expected, size_t count) {
    double error = 0, size = 0;
    for (size_t i = 0; i < count; i++) {
        error += pow(got[i] - expected[i], 2);
        size += pow(expected[i], 2);
    }
    cr_assert_leq(sqrt(error), 5e-6 * sqrt(size));
}

// Every kind of epilogue, for a result of `count` floats.
static void check_map(ConvMap *map, const float *in, const double *product, size_t count,
                      size_t channels, const Problem *p, const Conv *conv) {
    SCOPED_POOL(pool);
    const float *scale = random_array(&pool, channels, 5),
                *shift = random_array(&pool, channels, 6);
    const float *add = random_array(&pool, count, 7), *outputs = random_array(&pool, count, 8);
    const Epilogue epilogues[] = {{.activation = RELU},
                                  {LEAKY_RELU, .shift = shift, .add = add},
                                  {NO_ACTIVATION, .scale = scale, .shift = shift, .add = add},
                                  {LEAKY_RELU, .add = add, .outputs = outputs}};
    float *out = random_array(&pool, count, 4);
    double *expected;
    ASSERT_OK(POOL_ALLOC(&pool, &expected, count));
    for (const Epilogue *e = epilogues; e < epilogues + COUNT_OF(epilogues); e++) {
        const double leak = e->activation == RELU ? 0 : e->activation == LEAKY_RELU ? 0.2 : 1;
        for (size_t i = 0; i < count; i++) {
            const double x = product[i] * (e->scale ? scale[i % channels] : 1) +
                             (e->shift ? shift[i % channels] : 0) + (e->add ? add[i] : 0);
            expected[i] = (e->outputs ? outputs[i] : x) > 0 ? x : leak * x;
        }
        map(out, in, p->weights, p->samples, e, conv);
        assert_close(out, expected, count);
    }
}

static void check(const ConvMethod *method, ConvShape shape, size_t samples) {
    SCOPED_POOL(pool);
    const size_t large = samples * large_points(&shape) * shape.large_channels;
    const size_t small = samples * small_points(&shape) * shape.small_channels;
    const size_t weights = weight_rows(&shape) * weight_stride(&shape);
    Problem p = {shape, samples, .large = random_array(&pool, large, 0),
                 .small = random_array(&pool, small, 1),
                 .weights = random_array(&pool, weights, 2)};
    ASSERT_OK(POOL_ALLOC(&pool, &p.down, small));
    ASSERT_OK(POOL_ALLOC(&pool, &p.up, large));
    ASSERT_OK(POOL_ALLOC(&pool, &p.gradient, weights));
    solve(&p);
    gemm_hold_openblas(true);

    for (int threads = 1; threads <= 3; threads += 2) {
        omp_set_num_threads(threads);
        Conv conv = {shape, .method = method};
        method->plan(&conv, max_size(samples, 1));
        conv.workspace = random_array(&pool, conv.workspace_floats, 3);
        check_map(method->down, p.large, p.down, small, shape.small_channels, &p, &conv);
        check_map(method->up, p.small, p.up, large, shape.large_channels, &p, &conv);
        float *out = random_array(&pool, weights, 4);
        for (size_t i = 0; i < weights; i++)
            if (i % weight_stride(&shape) >= shape.small_channels) out[i] = 0; // and must stay so
        method->weight_gradient(out, p.large, p.small, samples, &conv);
        assert_close(out, p.gradient, weights);
    }
}

Test(conv, winograd_with_whole_tiles) {
    check(&conv_winograd, (ConvShape){{UNIT_AXIS, halving(16), halving(8)}, 16, 32}, 3);
}

Test(conv, winograd_with_odd_sizes_and_several_blocks_of_samples) {
    check(&conv_winograd, (ConvShape){{UNIT_AXIS, halving(7), halving(29)}, 5, 19}, 150);
}

Test(conv, winograd_with_several_blocks_of_channels) {
    check(&conv_winograd, (ConvShape){{UNIT_AXIS, halving(10), halving(6)}, 277, 3}, 270);
}

Test(conv, winograd_with_several_blocks_of_padded_weights) {
    check(&conv_winograd, (ConvShape){{UNIT_AXIS, halving(8), halving(9)}, 64, 384}, 5);
}

Test(conv, winograd_on_volumes) {
    check(&conv_winograd, (ConvShape){{halving(8), halving(8), halving(16)}, 16, 32}, 2);
    check(&conv_winograd, (ConvShape){{halving(7), halving(11), halving(9)}, 29, 5}, 13);
    check(&conv_winograd, (ConvShape){{halving(6), halving(6), halving(7)}, 70, 260}, 1);
}

Test(conv, im2col_on_signals_images_and_volumes) {
    check(&conv_im2col, (ConvShape){{UNIT_AXIS, UNIT_AXIS, halving(33)}, 2, 7}, 4);
    check(&conv_im2col, (ConvShape){{UNIT_AXIS, halving(28), halving(28)}, 3, 32}, 41);
    check(&conv_im2col, (ConvShape){{UNIT_AXIS, keeping(5), keeping(9)}, 17, 17}, 2);
    check(&conv_im2col, (ConvShape){{UNIT_AXIS, halving(8), halving(8)}, 16, 256}, 3);
    check(&conv_im2col, (ConvShape){{halving(7), keeping(3), halving(8)}, 1, 5}, 3);
}

// Any size, kernel, stride and padding that a layer may ask for.
static ConvAxis random_axis(uint64_t round) {
    const RandomStream stream = {2, RANDOM_WEIGHTS, round};
    ConvAxis axis = {.kernel = 1 + random_bits(stream, 0) % 6,
                     .stride = 1 + random_bits(stream, 1) % 3,
                     .wraps = random_bits(stream, 2) % 2};
    axis.pad = random_bits(stream, 3) % axis.kernel;
    const size_t least = max_size(axis.kernel - min_size(axis.kernel - 1, 2 * axis.pad), axis.pad);
    axis.large = least + random_bits(stream, 4) % 5;
    axis.small = (axis.large + 2 * axis.pad - axis.kernel) / axis.stride + 1;
    return axis;
}

Test(conv, im2col_with_any_kernel_and_padding) {
    for (uint64_t trial = 0; trial < 90; trial++) {
        ConvShape shape = dense_shape(1 + trial % 4, 3);
        for (size_t axis = trial % MAX_AXES; axis < MAX_AXES; axis++)
            shape.axes[axis] = random_axis(MAX_AXES * trial + axis);
        check(&conv_im2col, shape, 2);
    }
}

Test(conv, winograd_on_the_smallest_grids) {
    check(&conv_winograd, (ConvShape){{UNIT_AXIS, halving(2), halving(3)}, 4, 5}, 100);
    check(&conv_winograd, (ConvShape){{halving(3), halving(5), halving(2)}, 4, 5}, 100);
}

Test(conv, dense_on_vectors_and_whole_grids) {
    check(&conv_dense, (ConvShape){{UNIT_AXIS, UNIT_AXIS, UNIT_AXIS}, 130, 77}, 65);
    check(&conv_dense, (ConvShape){{UNIT_AXIS, UNIT_AXIS, UNIT_AXIS}, 256, 512}, 300);
    check(&conv_dense, (ConvShape){{UNIT_AXIS, covering(3), covering(4)}, 40, 1}, 50);
}

Test(conv, an_empty_shard_has_a_zero_gradient) {
    const ConvShape shape = {{UNIT_AXIS, halving(8), halving(8)}, 16, 16};
    check(&conv_winograd, shape, 0);
    check(&conv_im2col, shape, 0);
    check(&conv_dense, (ConvShape){{UNIT_AXIS, UNIT_AXIS, UNIT_AXIS}, 3, 4}, 0);
}

Test(conv, a_plan_for_one_thread_serves_any_thread_of_a_team) {
    omp_set_num_threads(1);
    int faults = 0;
#pragma omp parallel num_threads(2) reduction(+ : faults)
    {
        float room;
        Conv conv = {.workspace = &room};
        conv_plan(&conv, dense_shape(256, 8), 64, 64);
        if (my_workspace(&conv) != &room) faults++;
    }
    cr_assert_eq(faults, 0);
}
