#include "kernel/patches.h"

#include "kernel/simd.h"

// Unfolding copies from the grid to the patches. Folding adds the patches to the grid.
typedef enum { UNFOLD, FOLD } Direction;

// The index along the large grid that tap `k` of patch `at` reads. In zero padding it is past the
// end of the grid.
ALWAYS_INLINE size_t large_index(ConvAxis axis, size_t at, size_t k) {
    const size_t padded = at * axis.stride + k;
    if (padded < axis.pad) return axis.wraps ? padded + axis.large - axis.pad : axis.large;
    const size_t index = padded - axis.pad;
    return axis.wraps && index >= axis.large ? index - axis.large : index;
}

// The patches that lie wholly inside the grid.
static Range inner_patches(ConvAxis axis) {
    if (axis.large + axis.pad < axis.kernel) return (Range){0, 0};
    const size_t end = (axis.large + axis.pad - axis.kernel) / axis.stride + 1;
    const size_t first = min_size(divide_up(axis.pad, axis.stride), end);
    return (Range){first, end - first};
}

// With a constant `count`, this is a few vector instructions.
ALWAYS_INLINE void move_run(float *restrict in_patch, float *restrict in_line, size_t count,
                            Direction direction) {
    if (direction == UNFOLD) {
        memcpy(in_patch, in_line, count * sizeof *in_line);
        return;
    }
    for (size_t i = 0; i < count; i++)
        in_line[i] += in_patch[i];
}

// A patch that reaches into the padding.
ALWAYS_INLINE void move_edge(float *in_patch, float *line, ConvAxis x, size_t channels, size_t at,
                             Direction direction) {
    for (size_t k = 0; k < x.kernel; k++, in_patch += channels) {
        const size_t pixel = large_index(x, at, k);
        if (pixel < x.large)
            move_run(in_patch, line + pixel * channels, channels, direction);
        else if (direction == UNFOLD)
            memset(in_patch, 0, channels * sizeof *in_patch);
    }
}

// What is the same for every line of a convolution.
typedef struct {
    ConvAxis x;
    Range inner;
    size_t channels;
    size_t run, patch; // floats in one kernel row of a patch, and in a whole patch
} Lines;

static Lines lines_of(const ConvShape *shape) {
    const ConvAxis x = shape->axes[2];
    return (Lines){x, inner_patches(x), shape->large_channels, x.kernel * shape->large_channels,
                   weight_rows(shape)};
}

ALWAYS_INLINE void move_pixels(float *patches, float *line, const Lines *lines, ConvAxis x,
                               size_t channels, Direction direction) {
    const size_t first = lines->inner.first, end = range_end(lines->inner), patch = lines->patch;
    for (size_t at = 0; at < first; at++)
        move_edge(patches + at * patch, line, x, channels, at, direction);
    // Neighbours overlap, and adding to what was only just stored is slow. So take every other one.
    for (size_t start = first; start < first + 2; start++)
        for (size_t at = start; at < end; at += 2)
            move_run(patches + at * patch, line + (at * x.stride - x.pad) * channels,
                     x.kernel * channels, direction);
    for (size_t at = end; at < x.small; at++)
        move_edge(patches + at * patch, line, x, channels, at, direction);
}

// Between one line of the large grid and one kernel row of a line of patches. The runs of a
// network's first layer are so short that they need loops made for their length.
ALWAYS_INLINE void move_line(float *patches, float *line, const Lines *lines, Direction direction) {
    const ConvAxis x = lines->x, halving = {x.large, x.small, .kernel = 4, .stride = 2, .pad = 1};
    switch (axis_is_halving(x) ? lines->channels : 0) {
    case 1:
        move_pixels(patches, line, lines, halving, 1, direction);
        break;
    case 2:
        move_pixels(patches, line, lines, halving, 2, direction);
        break;
    case 3:
        move_pixels(patches, line, lines, halving, 3, direction);
        break;
    default:
        move_pixels(patches, line, lines, x, lines->channels, direction);
    }
}

VECTORISED static void unfold(float *patches, const float *large, const ConvShape *shape,
                              Range small_lines) {
    const ConvAxis z = shape->axes[0], y = shape->axes[1], x = shape->axes[2];
    const Lines lines = lines_of(shape);
    for (size_t line = small_lines.first; line < range_end(small_lines); line++) {
        const size_t sample = line / y.small / z.small;
        const size_t small_z = line / y.small % z.small, small_y = line % y.small;
        float *to = patches + (line - small_lines.first) * x.small * lines.patch;
        for (size_t kz = 0; kz < z.kernel; kz++)
            for (size_t ky = 0; ky < y.kernel; ky++, to += lines.run) {
                const size_t at_z = large_index(z, small_z, kz), at_y = large_index(y, small_y, ky);
                const size_t source = (sample * z.large + at_z) * y.large + at_y;
                if (at_z < z.large && at_y < y.large)
                    move_line(to, (float *)large + source * x.large * lines.channels, &lines,
                              UNFOLD);
                else
                    for (size_t at = 0; at < x.small; at++)
                        memset(to + at * lines.patch, 0, lines.run * sizeof *to);
            }
    }
}

// Goes through the taps of all the patches that read one index of the large grid.
typedef struct {
    size_t padded; // where the index stands in the padded grid; with wrapping, in up to 3 places
    size_t at, k;  // the patch, and its tap
} Reader;

// Moves on to the first tap that exists, from the present one on. False if there is none.
ALWAYS_INLINE bool find_reader(Reader *reader, ConvAxis axis) {
    for (;;) {
        for (; reader->k < axis.kernel && reader->k <= reader->padded; reader->k += axis.stride) {
            reader->at = (reader->padded - reader->k) / axis.stride;
            if (reader->at < axis.small) return true;
        }
        reader->padded += axis.large;
        if (!axis.wraps || reader->padded >= axis.large + 2 * axis.pad) return false;
        reader->k = reader->padded % axis.stride;
    }
}

ALWAYS_INLINE Reader first_reader(ConvAxis axis, size_t index) {
    const size_t padded = axis.wraps ? (index + axis.pad) % axis.large : index + axis.pad;
    return (Reader){padded, .k = padded % axis.stride};
}

VECTORISED static void fold(float *large, float *patches, const ConvShape *shape,
                            Range large_lines) {
    const ConvAxis z = shape->axes[0], y = shape->axes[1], x = shape->axes[2];
    const Lines lines = lines_of(shape);
    for (size_t line = large_lines.first; line < range_end(large_lines); line++) {
        const size_t sample = line / y.large / z.large;
        float *to = large + line * x.large * lines.channels;
        memset(to, 0, x.large * lines.channels * sizeof *to);
        for (Reader rz = first_reader(z, line / y.large % z.large); find_reader(&rz, z);
             rz.k += z.stride)
            for (Reader ry = first_reader(y, line % y.large); find_reader(&ry, y);
                 ry.k += y.stride) {
                const size_t source = (sample * z.small + rz.at) * y.small + ry.at;
                const size_t kernel_row = rz.k * y.kernel + ry.k;
                move_line(patches + source * x.small * lines.patch + kernel_row * lines.run, to,
                          &lines, FOLD);
            }
    }
}

void patches_unfold(float *patches, const float *large, const ConvShape *shape, Range lines) {
    unfold(patches, large, shape, lines);
}

void patches_fold(float *large, const float *patches, const ConvShape *shape, Range lines) {
    fold(large, (float *)patches, shape, lines);
}
