// A 4x4 stride-2 convolution is a 2x2 stride-1 convolution over the four pixel phases, stacked as
// channels. On tiles of 4x4 outputs, Winograd's transforms turn that into 25 plain products of
// [tiles x 4 large_channels] by [4 large_channels x small_channels].
//
// Work goes in blocks of samples and large channels that stay in cache. Transformed weights are
// made afresh for each block: reading them back from memory would cost as much.
#include "kernel/conv_matrix.h"
#include "kernel/simd.h"
#include "kernel/threads.h"
#include "kernel/winograd_transforms.h"

enum { PHASES = 4 };
// The size of a block. Kernels that are transformed again for each block want more tiles to repay
// it.
enum {
    FEWEST_CHANNELS = 32,
    MOST_CHANNELS = 128,
    CHANNEL_PAIRS = 32768,
    TILES = 128,
    MORE_TILES = 256
};

// A matrix for each of the 25 points, `step` floats apart.
typedef struct {
    float *values;
    size_t step;
} Points;

// One block and its place in the problem.
typedef struct {
    const ConvShape *shape;
    size_t tiles_across, tiles; // in one sample
    Range samples, channels;
    Points inputs, kernels, outputs;
    float *zeros; // read in place of the padding
    float *spare; // written in place of the padding, by this thread alone
} Tiling;

// The steps are an odd number of cache lines, so that the 25 points do not fight for one cache set.
static size_t point_step(size_t floats) {
    return round_up(floats, 2 * SIMD_FLOATS) + SIMD_FLOATS;
}

static size_t padding_floats(const Conv *conv) {
    return round_up(max_size(conv->block_channels, conv->shape.small_channels), SIMD_FLOATS);
}

static Tiling measure(const Conv *conv) {
    const ConvShape *shape = &conv->shape;
    Tiling t = {shape, .tiles_across = divide_up(shape->axes[2].small, TILE_OUTPUT)};
    t.tiles = t.tiles_across * divide_up(shape->axes[1].small, TILE_OUTPUT);
    t.inputs.step = point_step(conv->block_samples * t.tiles * PHASES * conv->block_channels);
    t.kernels.step = point_step(PHASES * conv->block_channels * shape->small_channels);
    t.outputs.step = point_step(conv->block_samples * t.tiles * shape->small_channels);
    return t;
}

static void plan(Conv *conv, size_t samples) {
    const size_t channels = conv->shape.large_channels;
    const size_t most = min_size(MOST_CHANNELS, CHANNEL_PAIRS / conv->shape.small_channels);
    const size_t blocks = divide_up(channels, max_size(FEWEST_CHANNELS, most));
    conv->block_channels = min_size(channels, round_up(divide_up(channels, blocks), SIMD_FLOATS));
    const size_t tiles = blocks > 1 ? MORE_TILES : TILES;
    conv->block_samples = min_size(samples, divide_up(tiles, measure(conv).tiles));
    const Tiling t = measure(conv);
    conv->workspace_floats = TILE_POINTS * (t.inputs.step + t.kernels.step + t.outputs.step) +
                             omp_get_max_threads() * 2 * padding_floats(conv);
}

// Inside a parallel region, like all that follows. Lays the matrices out in the workspace.
static Tiling start(const Conv *conv) {
    Tiling t = measure(conv);
    t.inputs.values = conv->workspace;
    t.kernels.values = t.inputs.values + TILE_POINTS * t.inputs.step;
    t.outputs.values = t.kernels.values + TILE_POINTS * t.kernels.step;
    t.zeros = t.outputs.values + TILE_POINTS * t.outputs.step +
              omp_get_thread_num() * 2 * padding_floats(conv);
    t.spare = t.zeros + padding_floats(conv);
    memset(t.zeros, 0, 2 * padding_floats(conv) * sizeof *t.zeros);
    return t;
}

// Moves `block` on through 0..total in nearly equal steps of at most `most`. False at the end.
static bool next_block(Range *block, size_t total, size_t most) {
    const size_t first = range_end(*block), left = total - first;
    *block = left ? (Range){first, divide_up(left, divide_up(left, most))} : (Range){0};
    return left > 0;
}

static void transform_kernels(const Tiling *t, float *weights, Direction direction) {
    const size_t width = t->shape->small_channels, tap = t->shape->large_channels * width;
    const Range mine = thread_share(t->channels.count, 1);
    for (size_t phase = 0; phase < PHASES; phase++) {
        float *grid[TILE_KERNEL * TILE_KERNEL];
        for (size_t i = 0; i < COUNT_OF(grid); i++) {
            const size_t ky = i / 2 * 2 + phase / 2, kx = i % 2 * 2 + phase % 2;
            grid[i] = weights + (ky * 4 + kx) * tap + (t->channels.first + mine.first) * width;
        }
        float *points = t->kernels.values + (phase * t->channels.count + mine.first) * width;
        winograd_transform(KERNEL_PART, direction, points, t->kernels.step, grid,
                           mine.count * width);
    }
}

// The two phases of one tile of the block that lie on even or odd padded rows.
static void transform_input_tile(const Tiling *t, float *large, size_t tile, size_t row_phase,
                                 Direction direction) {
    const size_t height = t->shape->axes[1].large, width = t->shape->axes[2].large;
    const size_t channels = t->shape->large_channels;
    float *image = large + (t->samples.first + tile / t->tiles) * height * width * channels;
    float *padding = direction == TO_POINTS ? t->zeros : t->spare;
    const size_t top = tile % t->tiles / t->tiles_across * 2 * TILE_OUTPUT + row_phase;
    for (size_t column_phase = 0; column_phase < 2; column_phase++) {
        const size_t left = tile % t->tiles_across * 2 * TILE_OUTPUT + column_phase;
        float *grid[TILE_POINTS];
        for (size_t i = 0; i < TILE_INPUT; i++)
            for (size_t j = 0; j < TILE_INPUT; j++) {
                const size_t y = top + 2 * i - 1, x = left + 2 * j - 1; // -1 wraps round
                grid[i * TILE_INPUT + j] =
                    y < height && x < width ? image + (y * width + x) * channels + t->channels.first
                                            : padding;
            }
        const size_t run = tile * PHASES + row_phase * 2 + column_phase;
        winograd_transform(INPUT_PART, direction, t->inputs.values + run * t->channels.count,
                           t->inputs.step, grid, t->channels.count);
    }
}

static void gather_inputs(const Tiling *t, const float *large) {
    const Range mine = thread_share(2 * t->samples.count * t->tiles, 1);
    for (size_t half = mine.first; half < range_end(mine); half++)
        transform_input_tile(t, (float *)large, half / 2, half % 2, TO_POINTS);
}

// Tiles overlap, so a thread takes all the even or all the odd rows of a sample.
static void scatter_inputs(const Tiling *t, float *large, const Epilogue *epilogue) {
    const size_t height = t->shape->axes[1].large, width = t->shape->axes[2].large;
    const size_t channels = t->shape->large_channels;
    const Range mine = thread_share(2 * t->samples.count, 1);
    for (size_t half = mine.first; half < range_end(mine); half++) {
        const size_t sample = half / 2, row_phase = half % 2;
        const size_t first_row = (t->samples.first + sample) * height;
        for (size_t y = 1 - row_phase; y < height; y += 2)
            for (size_t x = 0; x < width; x++)
                memset(large + ((first_row + y) * width + x) * channels + t->channels.first, 0,
                       t->channels.count * sizeof *large);
        for (size_t tile = 0; tile < t->tiles; tile++)
            transform_input_tile(t, large, sample * t->tiles + tile, row_phase, FROM_POINTS);
        for (size_t y = 1 - row_phase; y < height; y += 2)
            epilogue_apply(large, large, epilogue,
                           (Block){{(first_row + y) * width, width}, t->channels, channels});
    }
}

// With an epilogue, from the points to the small grid; without, the other way.
static void transform_outputs(const Tiling *t, float *small, const Epilogue *epilogue) {
    const size_t height = t->shape->axes[1].small, width = t->shape->axes[2].small;
    const size_t channels = t->shape->small_channels;
    const Range mine = thread_share(t->samples.count * t->tiles, 1);
    for (size_t tile = mine.first; tile < range_end(mine); tile++) {
        const size_t top = tile % t->tiles / t->tiles_across * TILE_OUTPUT;
        const size_t left = tile % t->tiles_across * TILE_OUTPUT;
        const size_t rows = min_size(TILE_OUTPUT, height - top);
        const size_t columns = min_size(TILE_OUTPUT, width - left);
        const size_t corner = ((t->samples.first + tile / t->tiles) * height + top) * width + left;
        float *grid[TILE_OUTPUT * TILE_OUTPUT], *padding = epilogue ? t->spare : t->zeros;
        for (size_t i = 0; i < TILE_OUTPUT; i++)
            for (size_t j = 0; j < TILE_OUTPUT; j++)
                grid[i * TILE_OUTPUT + j] =
                    i < rows && j < columns ? small + (corner + i * width + j) * channels : padding;
        winograd_transform(OUTPUT_PART, epilogue ? FROM_POINTS : TO_POINTS,
                           t->outputs.values + tile * channels, t->outputs.step, grid, channels);
        for (size_t i = 0; epilogue && i < rows; i++)
            epilogue_apply(small, small, epilogue,
                           whole_rows((Range){corner + i * width, columns}, channels));
    }
}

typedef Product MakeProduct(float *out, const float *a, const float *b, ProductSizes sizes);

// The 25 products, between barriers. Threads take equal shares of all their rows together.
static void multiply(const Tiling *t, MakeProduct *make, Points out, Points a, Points b,
                     bool accumulate) {
    const ProductSizes n = {t->samples.count * t->tiles, PHASES * t->channels.count,
                            t->shape->small_channels};
    const size_t rows = make(NULL, NULL, NULL, n).rows;
    const Range mine = thread_share(TILE_POINTS * rows, 1);
#pragma omp barrier
    for (size_t p = 0; p < TILE_POINTS; p++) {
        const Range part = range_overlap(mine, (Range){p * rows, rows});
        if (!part.count) continue;
        Product product =
            make(out.values + p * out.step, a.values + p * a.step, b.values + p * b.step, n);
        product = product_part(product, part.first - p * rows, part.count, 0, product.columns);
        product.accumulate = accumulate;
        gemm(&product);
    }
#pragma omp barrier
}

// With a single block of channels, the transformed kernels serve every block of samples.
static bool kernels_stay(const Tiling *t) {
    return t->channels.count == t->shape->large_channels;
}

static void down(float *out, const float *in, const float *weights, size_t samples,
                 const Epilogue *epilogue, const Conv *conv) {
#pragma omp parallel
    for (Tiling t = start(conv); next_block(&t.samples, samples, conv->block_samples);) {
        while (next_block(&t.channels, t.shape->large_channels, conv->block_channels)) {
            if (t.samples.first == 0 || !kernels_stay(&t))
                transform_kernels(&t, (float *)weights, TO_POINTS);
            gather_inputs(&t, in);
            multiply(&t, down_product, t.outputs, t.inputs, t.kernels, t.channels.first > 0);
        }
        transform_outputs(&t, out, epilogue);
    }
}

static void up(float *out, const float *in, const float *weights, size_t samples,
               const Epilogue *epilogue, const Conv *conv) {
#pragma omp parallel
    for (Tiling t = start(conv); next_block(&t.samples, samples, conv->block_samples);) {
        transform_outputs(&t, (float *)in, NULL);
        while (next_block(&t.channels, t.shape->large_channels, conv->block_channels)) {
            if (t.samples.first == 0 || !kernels_stay(&t))
                transform_kernels(&t, (float *)weights, TO_POINTS);
            multiply(&t, up_product, t.inputs, t.outputs, t.kernels, false);
            scatter_inputs(&t, out, epilogue);
        }
    }
}

static void weight_gradient(float *gradient, const float *large, const float *small, size_t samples,
                            const Conv *conv) {
    const size_t count = 16 * conv->shape.large_channels * conv->shape.small_channels;
#pragma omp parallel
    {
        const Range mine = thread_share(count, SIMD_FLOATS);
        memset(gradient + mine.first, 0, mine.count * sizeof *gradient);
        for (Tiling t = start(conv); next_block(&t.samples, samples, conv->block_samples);) {
            transform_outputs(&t, (float *)small, NULL);
            while (next_block(&t.channels, t.shape->large_channels, conv->block_channels)) {
                gather_inputs(&t, large);
                multiply(&t, gradient_product, t.kernels, t.inputs, t.outputs,
                         kernels_stay(&t) && t.samples.first > 0);
                if (!kernels_stay(&t) || range_end(t.samples) == samples)
                    transform_kernels(&t, gradient, FROM_POINTS);
            }
        }
    }
}

const ConvMethod conv_winograd = {plan, down, up, weight_gradient};
