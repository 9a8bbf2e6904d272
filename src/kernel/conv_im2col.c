// Any convolution, by copying each kernel-sized patch of the large grid into a matrix row.
#include "kernel/conv_matrix.h"
#include "kernel/simd.h"
#include "kernel/threads.h"

// A thread's part of a block should stay in its L2 cache, but have enough rows to repay packing
// the weights.
enum { CACHED_FLOATS = 64 << 10, FEWEST_ROWS = 256 };

static ProductSizes sizes(const ConvShape *shape, size_t samples) {
    return (ProductSizes){samples * small_points(shape),
                          kernel_points(shape) * shape->large_channels, shape->small_channels};
}

static void plan(Conv *conv, size_t samples) {
    const ProductSizes one = sizes(&conv->shape, 1);
    const size_t rows = max_size(FEWEST_ROWS, CACHED_FLOATS / (one.patch + one.channels));
    conv->block_samples = min_size(samples, divide_up(rows * omp_get_max_threads(), one.rows));
    conv->workspace_floats = conv->block_samples * one.rows * one.patch;
}

// Short runs go four floats at a time, since a call or a general loop would cost more than they do.
ALWAYS_INLINE void move_run(float *restrict to, const float *restrict from, size_t count,
                            bool add) {
    size_t i = 0;
    if (count < 2 * SIMD_FLOATS)
        for (; i + 4 <= count; i += 4)
#pragma GCC unroll 4
            for (size_t j = i; j < i + 4; j++)
                to[j] = add ? to[j] + from[j] : from[j];
    for (; i < count; i++)
        to[i] = add ? to[i] + from[i] : from[i];
}

// Between one line of the large grid and one kernel row of a line of patches, `patch` floats apart.
// Folding adds the patches to the line; unfolding copies the other way.
ALWAYS_INLINE void move_line(float *patches, float *line, const ConvShape *shape, size_t patch,
                             bool fold) {
    const ConvAxis x = shape->axes[2];
    const size_t channels = shape->large_channels;
    for (size_t at = 0; at < x.small; at++, patches += patch) {
        const Range inside =
            range_overlap((Range){at * x.stride, x.kernel}, (Range){x.pad, x.large}); // padded
        float *in_patch = patches + (inside.first - at * x.stride) * channels;
        float *in_line = line + (inside.first - x.pad) * channels;
        if (!fold && inside.count < x.kernel)
            memset(patches, 0, x.kernel * channels * sizeof *patches);
        move_run(fold ? in_line : in_patch, fold ? in_patch : in_line, inside.count * channels,
                 fold);
    }
}

// `lines` count [sample][z][y] of the small grid.
VECTORISED static void unfold(float *patches, const float *large, const ConvShape *shape,
                              Range lines) {
    const ConvAxis z = shape->axes[0], y = shape->axes[1], x = shape->axes[2];
    const size_t run = x.kernel * shape->large_channels, patch = z.kernel * y.kernel * run;
    for (size_t line = lines.first; line < range_end(lines); line++) {
        const size_t sample = line / y.small / z.small;
        const size_t top_z = line / y.small % z.small * z.stride, top_y = line % y.small * y.stride;
        float *to = patches + line * x.small * patch;
        for (size_t kz = 0; kz < z.kernel; kz++)
            for (size_t ky = 0; ky < y.kernel; ky++, to += run) {
                const size_t at_z = top_z + kz - z.pad, at_y = top_y + ky - y.pad; // may wrap round
                const size_t source = (sample * z.large + at_z) * y.large + at_y;
                if (at_z < z.large && at_y < y.large)
                    move_line(to, (float *)large + source * x.large * shape->large_channels, shape,
                              patch, false);
                else
                    for (size_t at = 0; at < x.small; at++)
                        memset(to + at * patch, 0, run * sizeof *to);
            }
    }
}

// The small index whose kernel offset `k` falls on `large`, or a value past the end.
ALWAYS_INLINE size_t small_index(ConvAxis axis, size_t large, size_t k) {
    const size_t padded = large + axis.pad;
    return padded >= k && (padded - k) % axis.stride == 0 ? (padded - k) / axis.stride : axis.small;
}

// The adjoint of unfold(). `lines` count [sample][z][y] of the large grid.
VECTORISED static void fold(float *large, float *patches, const ConvShape *shape, Range lines) {
    const ConvAxis z = shape->axes[0], y = shape->axes[1], x = shape->axes[2];
    const size_t run = x.kernel * shape->large_channels, patch = z.kernel * y.kernel * run;
    for (size_t line = lines.first; line < range_end(lines); line++) {
        const size_t sample = line / y.large / z.large;
        float *to = large + line * x.large * shape->large_channels;
        memset(to, 0, x.large * shape->large_channels * sizeof *to);
        for (size_t kz = 0; kz < z.kernel; kz++) {
            const size_t at_z = small_index(z, line / y.large % z.large, kz);
            for (size_t ky = 0; at_z < z.small && ky < y.kernel; ky++) {
                const size_t at_y = small_index(y, line % y.large, ky);
                const size_t source = (sample * z.small + at_z) * y.small + at_y;
                if (at_y < y.small)
                    move_line(patches + source * x.small * patch + (kz * y.kernel + ky) * run, to,
                              shape, patch, true);
            }
        }
    }
}

// Inside a parallel region: fills the workspace with the patches of the block that starts at
// `first`.
static ProductSizes unfold_block(const Conv *conv, const float *large, size_t first,
                                 size_t samples) {
    const ConvShape *shape = &conv->shape;
    const ProductSizes n = sizes(shape, min_size(conv->block_samples, samples - first));
#pragma omp barrier
    unfold(conv->workspace, large + first * large_points(shape) * shape->large_channels, shape,
           thread_share(n.rows / shape->axes[2].small, 1));
#pragma omp barrier
    return n;
}

static void down(float *out, const float *in, const float *weights, size_t samples,
                 const Epilogue *epilogue, const Conv *conv) {
#pragma omp parallel
    for (size_t first = 0; first < samples; first += conv->block_samples) {
        const ProductSizes n = unfold_block(conv, in, first, samples);
        const size_t first_row = first * small_points(&conv->shape);
        Block mine = multiply_my_share(
            down_product(out + first_row * n.channels, conv->workspace, weights, n));
        mine.rows.first += first_row;
        epilogue_apply(out, out, epilogue, mine);
    }
}

static void up(float *out, const float *in, const float *weights, size_t samples,
               const Epilogue *epilogue, const Conv *conv) {
    const ConvShape *shape = &conv->shape;
    const size_t points = large_points(shape), line = shape->axes[2].large;
#pragma omp parallel
    for (size_t first = 0; first < samples; first += conv->block_samples) {
        const size_t count = min_size(conv->block_samples, samples - first);
        const float *results = in + first * small_points(shape) * shape->small_channels;
        multiply_my_share(up_product(conv->workspace, results, weights, sizes(shape, count)));
#pragma omp barrier
        const Range lines = thread_share(count * points / line, 1);
        fold(out + first * points * shape->large_channels, conv->workspace, shape, lines);
        const Range rows = {first * points + lines.first * line, lines.count * line};
        epilogue_apply(out, out, epilogue, whole_rows(rows, shape->large_channels));
#pragma omp barrier
    }
}

static void weight_gradient(float *gradient, const float *large, const float *small, size_t samples,
                            const Conv *conv) {
#pragma omp parallel
    for (size_t first = 0; first < max_size(samples, 1); first += conv->block_samples) {
        const ProductSizes n = unfold_block(conv, large, first, samples);
        const float *results = small + first * small_points(&conv->shape) * n.channels;
        Product product = gradient_product(gradient, conv->workspace, results, n);
        product.accumulate = first > 0;
        multiply_my_share(product);
    }
}

const ConvMethod conv_im2col = {plan, down, up, weight_gradient};
