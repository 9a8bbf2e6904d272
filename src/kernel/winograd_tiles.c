#include "kernel/winograd_tiles.h"

#include "kernel/simd.h"

static size_t tiles_across(const ConvShape *shape) {
    return divide_up(shape->axes[2].small, TILE_OUTPUT);
}

size_t matrix_length(const ConvShape *shape, Dimension dimension, size_t count) {
    if (dimension == SLICES)
        return count * divide_up(shape->axes[1].small, TILE_OUTPUT) * tiles_across(shape);
    return dimension == DEPTH ? 2 * count : count; // for the even and the odd pixels
}

size_t tiles_lay_out(Tiles *t, float *workspace) {
    const ConvShape *shape = t->shape;
    const size_t tiles = block_length(t, SLICES);
    const size_t depth = block_length(t, DEPTH), width = block_length(t, WIDTH);
    const size_t rows[] = {tiles, tiles, t->goes_up ? width : depth}; // by TilePart
    const size_t columns[] = {depth, width, t->goes_up ? depth : width};
    const size_t image_row = round_up(max_size(shape->axes[2].large * shape->large_channels,
                                               shape->axes[2].small * shape->small_channels),
                                      SIMD_FLOATS);
    size_t used = 2 * image_row;
    for (TilePart part = 0; part < TILE_PARTS; part++) {
        Points *points = &t->points[part];
        points->stride = gemm_stride(round_up(columns[part], SIMD_FLOATS));
        // An odd number of cache lines, so that the 25 points do not fight for one cache set.
        points->step = round_up(rows[part] * points->stride, 2 * SIMD_FLOATS) + SIMD_FLOATS;
        if (workspace) points->values = workspace + used;
        used += TILE_POINTS * points->step;
    }
    if (workspace) {
        t->zeros = memset(workspace, 0, image_row * sizeof *workspace);
        t->spare = workspace + image_row;
        t->scratch = workspace + used;
    }
    return used + round_up(band_scratch_floats(tiles_across(shape), max_size(depth / 2, width)),
                           SIMD_FLOATS);
}

static Points from_place(Points points, size_t row, size_t column) {
    points.values += row * points.stride + column;
    return points;
}

// The part of the block's depth that lies in one phase.
typedef struct {
    size_t plane_parity, row_parity;
    Range channels;
    size_t place; // in the block's matrices, where [even or odd pixels][channels] follow
} Phase;

static Phase phase_of(const Tiles *t, size_t index) {
    const size_t channels = t->shape->large_channels;
    const Range depth = range_overlap(t->block[DEPTH], (Range){index * channels, channels});
    return (Phase){index / 2, index % 2, (Range){depth.first - index * channels, depth.count},
                   2 * (depth.first - t->block[DEPTH].first)};
}

// The rows of a grid, counted through all samples, that a slice takes. Padding has none.
static Range plane_rows(const Tiles *t, TilePart part, size_t slice, size_t plane_parity) {
    const ConvAxis zs = t->shape->axes[0], ys = t->shape->axes[1];
    const size_t each = slices_per_sample(t->shape, t->goes_up);
    const size_t small_z = slice % each - (t->goes_up ? t->plane_tap : 0); // -1 wraps round
    const size_t large_z = 2 * (small_z + t->plane_tap) + plane_parity - zs.pad;
    const bool is_large = part == INPUT_PART;
    const size_t z = is_large ? large_z : small_z, planes = is_large ? zs.large : zs.small;
    const size_t rows = is_large ? ys.large : ys.small;
    return z < planes ? (Range){(slice / each * planes + z) * rows, rows} : (Range){0};
}

// The block's first weight in the phase, for one of the 2x2 taps and the even or odd pixels.
static float *first_weight(const Tiles *t, float *weights, Phase phase, size_t tap, size_t pixels) {
    const size_t kz = 2 * t->plane_tap + phase.plane_parity;
    const size_t ky = tap / 2 * 2 + phase.row_parity, kx = tap % 2 * 2 + pixels;
    const size_t row = ((kz * 4 + ky) * 4 + kx) * t->shape->large_channels + phase.channels.first;
    return weights + row * weight_stride(t->shape) + t->block[WIDTH].first;
}

static void load_taps(const Tiles *t, float *weights, Phase phase) {
    const Points taps = t->points[KERNEL_PART];
    const size_t channels = phase.channels.count, width = t->block[WIDTH].count;
    for (size_t pixels = 0; pixels < 2; pixels++)
        for (size_t tap = 0; tap < TILE_KERNEL * TILE_KERNEL; tap++) {
            const Matrix from = {first_weight(t, weights, phase, tap, pixels),
                                 weight_stride(t->shape), t->goes_up};
            const size_t place = phase.place + pixels * channels;
            float *to = taps.values + tap * taps.step;
            if (from.transposed)
                matrix_copy(to + place, taps.stride, from, width, channels);
            else
                matrix_copy(to + place * taps.stride, taps.stride, from, channels, width);
        }
}

static void store_kernels(const Tiles *t, float *weights, Phase phase) {
    const size_t stride = weight_stride(t->shape);
    for (size_t pixels = 0, row = phase.place; pixels < 2; pixels++) {
        float *top = first_weight(t, weights, phase, 0, pixels);
        float *bottom = first_weight(t, weights, phase, TILE_KERNEL, pixels);
        Band band = {KERNEL_PART, .pixels = TILE_KERNEL,
                     first_weight(t, weights, phase, 1, pixels) - top, t->block[WIDTH].count,
                     .tiles = 1};
        for (size_t channel = 0; channel < phase.channels.count; channel++, row++) {
            band.rows[0] = top + channel * stride;
            band.rows[1] = bottom + channel * stride;
            band_transform(&band, FROM_POINTS, from_place(t->points[KERNEL_PART], row, 0),
                           t->scratch);
        }
    }
}

// Which way a block moves. Coming from the points, it ends with the epilogue.
typedef struct {
    Direction direction;
    const Epilogue *epilogue;
} Move;

// What stands in for a row of padding.
static float *padding_row(const Tiles *t, Move move) {
    return move.direction == TO_POINTS ? t->zeros : t->spare;
}

// Between the large grid and the points, one band of tiles at a time.
static void transform_inputs(const Tiles *t, float *large, Phase phase, Move move) {
    const bool is_storing = move.direction == FROM_POINTS;
    const ConvAxis ys = t->shape->axes[1];
    const size_t width = t->shape->axes[2].large, channels = t->shape->large_channels;
    float *padding = padding_row(t, move);
    Band band = {INPUT_PART, .pixels = width, channels, phase.channels.count,
                 tiles_across(t->shape)};
    const Range slices = t->block[SLICES];
    for (size_t slice = slices.first, tile = 0; slice < range_end(slices); slice++) {
        const Range plane = plane_rows(t, INPUT_PART, slice, phase.plane_parity);
        for (size_t top = 0; top < ys.small; top += TILE_OUTPUT, tile += band.tiles) {
            const size_t first_y = 2 * top + phase.row_parity - 1; // -1 wraps round
            for (size_t i = 0, y = first_y; i < TILE_INPUT; i++, y += 2)
                band.rows[i] = y < plane.count ? large + (plane.first + y) * width * channels +
                                                     phase.channels.first
                                               : padding;
            if (is_storing && top == 0) // bands overlap, so each adds to its first row
                for (size_t x = 0; x < width; x++)
                    memset(band.rows[0] + x * channels, 0, band.channels * sizeof *large);
            band_transform(&band, move.direction,
                           from_place(t->points[INPUT_PART], tile, phase.place), t->scratch);
            if (!is_storing) continue;
            const size_t finished = top + TILE_OUTPUT < ys.small ? TILE_OUTPUT : TILE_INPUT;
            for (size_t i = 0, y = first_y; i < finished; i++, y += 2)
                if (y < plane.count)
                    epilogue_apply(
                        large, large, move.epilogue,
                        (Block){{(plane.first + y) * width, width}, phase.channels, channels});
        }
    }
}

// Between the small grid and the points. Its tiles do not overlap.
static void transform_outputs(const Tiles *t, float *small, Move move) {
    const size_t height = t->shape->axes[1].small, width = t->shape->axes[2].small;
    const size_t channels = t->shape->small_channels;
    const Range slices = t->block[SLICES], some = t->block[WIDTH];
    float *padding = padding_row(t, move);
    Band band = {OUTPUT_PART, .pixels = width, channels, some.count, tiles_across(t->shape)};
    for (size_t slice = slices.first, tile = 0; slice < range_end(slices); slice++) {
        const Range plane = plane_rows(t, OUTPUT_PART, slice, 0);
        for (size_t top = 0; top < height; top += TILE_OUTPUT, tile += band.tiles) {
            const Range rows = range_overlap(plane, (Range){plane.first + top, TILE_OUTPUT});
            const Block pixels = {{rows.first * width, rows.count * width}, some, channels};
            for (size_t i = 0; i < TILE_OUTPUT; i++)
                band.rows[i] = i < rows.count
                                   ? small + (rows.first + i) * width * channels + some.first
                                   : padding;
            band_transform(&band, move.direction, from_place(t->points[OUTPUT_PART], tile, 0),
                           t->scratch);
            if (move.direction == FROM_POINTS) epilogue_apply(small, small, move.epilogue, pixels);
        }
    }
}

static void transform(const Tiles *t, TilePart part, float *array, Move move) {
    if (part == OUTPUT_PART) {
        transform_outputs(t, array, move);
        return;
    }
    for (size_t index = 0; index < phase_count(t->shape); index++) {
        const Phase phase = phase_of(t, index);
        if (!phase.channels.count) continue;
        if (part == INPUT_PART)
            transform_inputs(t, array, phase, move);
        else if (move.direction == TO_POINTS)
            load_taps(t, array, phase);
        else
            store_kernels(t, array, phase);
    }
}

void tiles_load(const Tiles *tiles, TilePart part, const float *array) {
    transform(tiles, part, (float *)array, (Move){.direction = TO_POINTS});
}

void tiles_store(const Tiles *tiles, TilePart part, float *array, const Epilogue *epilogue) {
    transform(tiles, part, array, (Move){FROM_POINTS, epilogue});
}
