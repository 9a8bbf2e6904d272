// A 4x4 stride-2 convolution is a 2x2 stride-1 convolution over the four pixel phases, stacked as
// channels. On tiles of 4x4 outputs, Winograd's transforms turn that into 25 plain products of
// inputs [tiles x 4 large_channels], kernels [4 large_channels x small_channels] and outputs.
// A volume goes plane by plane, with twice the phases.
//
// Each of the three jobs finds one of these from the other two. A thread takes a block of the
// result, and transforms what it needs piece by piece, so that all of it stays in that core's
// cache. Pieces are transformed again for each block: fetching them from memory or from another
// core would cost more.
#include <unistd.h>

#include "kernel/conv_matrix.h"
#include "kernel/winograd_tiles.h"

// The most rows or columns that a block's matrices have along each dimension.
static size_t longest[DIMENSIONS] = {[SLICES] = 96, [DEPTH] = 128, [WIDTH] = 256};

__attribute__((constructor)) static void suit_the_cache(void) {
    enum { LARGE_CACHE = 1 << 20 };
    if (sysconf(_SC_LEVEL2_CACHE_SIZE) >= LARGE_CACHE) longest[DEPTH] *= 2;
}

typedef struct {
    TilePart result, a, b;
    Dimension rows, columns, inner; // of the result, and summed over
} Job;

static const Job DOWN = {OUTPUT_PART, INPUT_PART, KERNEL_PART, SLICES, WIDTH, DEPTH};
static const Job UP = {INPUT_PART, OUTPUT_PART, KERNEL_PART, SLICES, DEPTH, WIDTH};
static const Job GRADIENT = {KERNEL_PART, INPUT_PART, OUTPUT_PART, DEPTH, WIDTH, SLICES};

// How each dimension is cut. The first part is the largest.
typedef struct {
    const ConvShape *shape;
    size_t total[DIMENSIONS], parts[DIMENSIONS];
} Cuts;

static Range cut(const Cuts *cuts, Dimension dimension, size_t part) {
    const size_t total = cuts->total[dimension], parts = cuts->parts[dimension];
    const size_t phases = phase_count(cuts->shape);
    if (dimension == WIDTH) return range_part_aligned(total, part, parts, SIMD_FLOATS);
    if (dimension == SLICES || parts <= phases) return range_part(total, part, parts);
    const size_t channels = total / phases, each = parts / phases; // all phases are cut alike
    const Range some = range_part_aligned(channels, part % each, each, SIMD_FLOATS);
    return (Range){part / each * channels + some.first, some.count};
}

static void cut_finer(Cuts *cuts, Dimension dimension) {
    size_t *parts = &cuts->parts[dimension];
    // The depth is cut between phases first, and after that within all of them at once.
    *parts += dimension == DEPTH ? min_size(*parts, phase_count(cuts->shape)) : 1;
}

// The rows or columns of the largest part, or 0 if it can be cut no finer.
static size_t divisible_length(const Cuts *cuts, Dimension dimension) {
    const size_t count = cut(cuts, dimension, 0).count;
    const size_t finest = dimension == SLICES ? 1 : SIMD_FLOATS;
    return count > finest ? matrix_length(cuts->shape, dimension, count) : 0;
}

static Cuts cut_for_cache(const ConvShape *shape, size_t slices) {
    Cuts cuts = {shape,
                 {slices, phase_count(shape) * shape->large_channels, shape->small_channels},
                 {1, 1, 1}};
    for (Dimension dimension = 0; dimension < DIMENSIONS; dimension++)
        while (divisible_length(&cuts, dimension) > longest[dimension])
            cut_finer(&cuts, dimension);
    return cuts;
}

// Cuts finer until the blocks go round the threads about evenly.
static void cut_for_threads(Cuts *cuts, const Job *job, size_t threads) {
    enum { BLOCKS_PER_IDLE_TURN = 8 };
    for (;;) {
        const size_t blocks = cuts->parts[job->rows] * cuts->parts[job->columns];
        const size_t rows = divisible_length(cuts, job->rows);
        const size_t columns = divisible_length(cuts, job->columns);
        const size_t idle_turns = round_up(blocks, threads) - blocks;
        if (idle_turns * BLOCKS_PER_IDLE_TURN <= blocks || (!rows && !columns)) return;
        cut_finer(cuts, rows > columns ? job->rows : job->columns);
    }
}

static Tiles largest_block(const Cuts *cuts, const Job *job) {
    return (Tiles){cuts->shape,
                   {cut(cuts, SLICES, 0), cut(cuts, DEPTH, 0), cut(cuts, WIDTH, 0)},
                   .goes_up = job == &UP};
}

static void plan(Conv *conv, size_t samples) {
    const size_t fitting = max_size(1, longest[SLICES] / matrix_length(&conv->shape, SLICES, 1));
    const size_t slices = samples * slices_per_sample(&conv->shape, true);
    const Cuts cuts = cut_for_cache(&conv->shape, min_size(slices, fitting));
    Tiles plain = largest_block(&cuts, &DOWN), transposed = largest_block(&cuts, &UP);
    give_each_thread(conv, max_size(tiles_lay_out(&plain, NULL), tiles_lay_out(&transposed, NULL)));
}

static void multiply(const Job *job, const Tiles *tiles, bool accumulate) {
    const Points *points = tiles->points;
    const Points result = points[job->result], a = points[job->a], b = points[job->b];
    for (size_t p = 0; p < TILE_POINTS; p++)
        gemm(&(Product){
            result.values + p * result.step,
            result.stride,
            {a.values + p * a.step, a.stride, .transposed = job->inner == SLICES},
            {job->b == KERNEL_PART ? kernel_point(b, p) : b.values + p * b.step, b.stride, false},
            block_length(tiles, job->rows),
            block_length(tiles, job->columns),
            block_length(tiles, job->inner),
            accumulate});
}

static void run(const Job *job, float *result, const float *a, const float *b, size_t samples,
                const Epilogue *epilogue, const Conv *conv) {
    // The plane taps are blocks of a kernel, and are summed over in the other results.
    const size_t taps = plane_taps(&conv->shape), result_taps = job == &GRADIENT ? taps : 1;
#pragma omp parallel
    {
        Cuts cuts =
            cut_for_cache(&conv->shape, samples * slices_per_sample(&conv->shape, job == &UP));
        cut_for_threads(&cuts, job, omp_get_num_threads());
        const size_t rows = cuts.parts[job->rows], across = cuts.parts[job->columns];
        const size_t inner = cuts.parts[job->inner], pieces = inner * taps / result_taps;
        Tiles tiles = largest_block(&cuts, job);
        tiles_lay_out(&tiles, my_workspace(conv));
        size_t held_a = SIZE_MAX, held_b = SIZE_MAX; // the pieces that are transformed already
#pragma omp for schedule(dynamic) nowait
        for (size_t block = 0; block < result_taps * rows * across; block++) {
            const size_t row = block / across, column = block % across;
            tiles.block[job->rows] = cut(&cuts, job->rows, row % rows);
            tiles.block[job->columns] = cut(&cuts, job->columns, column);
            for (size_t piece = 0; piece < pieces; piece++) {
                tiles.block[job->inner] = cut(&cuts, job->inner, piece % inner);
                tiles.plane_tap = row / rows + piece / inner; // one of the two is 0
                if (held_a != row * pieces + piece) tiles_load(&tiles, job->a, a);
                if (held_b != column * pieces + piece) tiles_load(&tiles, job->b, b);
                held_a = row * pieces + piece;
                held_b = column * pieces + piece;
                multiply(job, &tiles, piece > 0);
            }
            tiles_store(&tiles, job->result, result, epilogue);
        }
    }
}

static void down(float *out, const float *in, const float *weights, size_t samples,
                 const Epilogue *epilogue, const Conv *conv) {
    run(&DOWN, out, in, weights, samples, epilogue, conv);
}

static void up(float *out, const float *in, const float *weights, size_t samples,
               const Epilogue *epilogue, const Conv *conv) {
    run(&UP, out, in, weights, samples, epilogue, conv);
}

static void weight_gradient(float *gradient, const float *large, const float *small, size_t samples,
                            const Conv *conv) {
    run(&GRADIENT, gradient, large, small, samples, &NO_EPILOGUE, conv);
}

const ConvMethod conv_winograd = {plan, down, up, weight_gradient};
