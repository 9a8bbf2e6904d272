// Any convolution, by copying each kernel-sized patch of the large grid into a matrix row.
#include "kernel/conv_matrix.h"
#include "kernel/patches.h"

// What a thread works on at once should stay in its L2 cache, but have enough rows to repay reading
// the weights.
enum { CACHED_FLOATS = 32 << 10, FEWEST_ROWS = 192 };

static size_t rows_at_once(const ConvShape *shape) {
    return max_size(FEWEST_ROWS, CACHED_FLOATS / (weight_rows(shape) + shape->small_channels));
}

static size_t lines_at_once(const ConvShape *shape) {
    return divide_up(rows_at_once(shape), shape->axes[2].small);
}

static size_t samples_at_once(const ConvShape *shape) {
    return divide_up(rows_at_once(shape), small_points(shape));
}

// A small weight gradient is summed by each thread over its own rows, in this many floats. For a
// large one this is 0, and each thread takes some of the channels instead.
static size_t partial_gradient_floats(const ConvShape *shape) {
    const size_t floats = weight_rows(shape) * weight_stride(shape);
    return floats <= 2 * CACHED_FLOATS ? round_up(floats, SIMD_FLOATS) : 0;
}

static void plan(Conv *conv, size_t samples) {
    const ConvShape *shape = &conv->shape;
    const size_t rows = min_size(samples, samples_at_once(shape)) * small_points(shape);
    give_each_thread(conv, partial_gradient_floats(shape) + rows * weight_rows(shape));
}

static void down(float *out, const float *in, const float *weights, size_t samples,
                 const Epilogue *epilogue, const Conv *conv) {
    const ConvShape *shape = &conv->shape;
    const size_t line = shape->axes[2].small;
#pragma omp parallel
    {
        Block mine = squarest_block(samples * small_points(shape), shape->small_channels, line,
                                    omp_get_thread_num(), omp_get_num_threads());
        const Range all = {mine.rows.first / line,
                           mine.channels.count ? mine.rows.count / line : 0};
        for (Range lines = {0}; range_next_piece(&lines, all, lines_at_once(shape));) {
            patches_unfold(my_workspace(conv), in, shape, lines);
            mine.rows = (Range){lines.first * line, lines.count * line};
            const Product whole =
                down_product(out + mine.rows.first * mine.stride, my_workspace(conv), weights,
                             product_sizes(shape, mine.rows.count));
            const Product part = product_part(whole, (Range){0, whole.rows}, mine.channels);
            gemm(&part);
            epilogue_apply(out, out, epilogue, mine);
        }
    }
}

// Patches overlap, so threads take whole samples, or else work on the same ones between barriers.
static void up(float *out, const float *in, const float *weights, size_t samples,
               const Epilogue *epilogue, const Conv *conv) {
    const ConvShape *shape = &conv->shape;
    enum { FEWEST_PIECES_EACH = 4 }; // with fewer, whole samples would not share out evenly
    const size_t points = large_points(shape), line = shape->axes[2].large;
#pragma omp parallel
    {
        const size_t threads = omp_get_num_threads();
        const bool is_alone = samples >= FEWEST_PIECES_EACH * threads * samples_at_once(shape);
        const Range all = is_alone ? thread_share(samples, 1) : (Range){0, samples};
        float *patches = is_alone ? my_workspace(conv) : conv->workspace;
        for (Range some = {0};
             range_next_piece(&some, all, samples_at_once(shape) * (is_alone ? 1 : threads));) {
            const Product product =
                up_product(patches, in + some.first * small_points(shape) * shape->small_channels,
                           weights, product_sizes(shape, some.count * small_points(shape)));
            Range lines = {0, some.count * points / line};
            if (is_alone) {
                gemm(&product);
            } else {
#pragma omp barrier
                const Block mine =
                    squarest_block(product.rows, product.columns, 1, omp_get_thread_num(), threads);
                const Product part = product_part(product, mine.rows, mine.channels);
                gemm(&part);
#pragma omp barrier
                lines = thread_share(lines.count, 1);
            }
            patches_fold(out + some.first * points * shape->large_channels, patches, shape, lines);
            const Range rows = {some.first * points + lines.first * line, lines.count * line};
            epilogue_apply(out, out, epilogue, whole_rows(rows, shape->large_channels));
        }
    }
}

// Overwrites some channels of `gradient` with what some lines of the small grid give.
static void sum_lines(float *gradient, const float *large, const float *small, Range all,
                      Range channels, const Conv *conv) {
    const ConvShape *shape = &conv->shape;
    const size_t line = shape->axes[2].small;
    float *patches = my_workspace(conv) + partial_gradient_floats(shape);
    Range lines = {all.first, 0};
    do {
        range_next_piece(&lines, all, lines_at_once(shape));
        patches_unfold(patches, large, shape, lines);
        const Product whole =
            gradient_product(gradient, patches, small + lines.first * line * shape->small_channels,
                             product_sizes(shape, lines.count * line));
        Product part = product_part(whole, (Range){0, whole.rows}, channels);
        part.accumulate = lines.first > all.first;
        gemm(&part);
    } while (range_end(lines) < range_end(all));
}

static void add_partial_gradients(float *gradient, const Conv *conv) {
    const ConvShape *shape = &conv->shape;
    const Range rows = thread_share(weight_rows(shape), 1);
    for (size_t row = rows.first; row < range_end(rows); row++) {
        const size_t at = row * weight_stride(shape);
        memcpy(gradient + at, conv->workspace + at, shape->small_channels * sizeof *gradient);
        for (int thread = 1; thread < omp_get_num_threads(); thread++)
            for (size_t c = 0; c < shape->small_channels; c++)
                gradient[at + c] += conv->workspace[thread * conv->thread_floats + at + c];
    }
}

static void weight_gradient(float *gradient, const float *large, const float *small, size_t samples,
                            const Conv *conv) {
    const ConvShape *shape = &conv->shape;
    const size_t lines = samples * small_points(shape) / shape->axes[2].small;
#pragma omp parallel
    if (partial_gradient_floats(shape)) {
        sum_lines(my_workspace(conv), large, small, thread_share(lines, 1),
                  (Range){0, shape->small_channels}, conv);
#pragma omp barrier
        add_partial_gradients(gradient, conv);
    } else {
        sum_lines(gradient, large, small, (Range){0, lines},
                  thread_share(shape->small_channels, SIMD_FLOATS), conv);
    }
}

const ConvMethod conv_im2col = {plan, down, up, weight_gradient};
