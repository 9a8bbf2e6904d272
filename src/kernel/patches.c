#include "kernel/patches.h"

#include "kernel/simd.h"

// With a constant `count`, these are a few vector instructions.
ALWAYS_INLINE void move_run(float *restrict in_patch, float *restrict in_line, size_t count,
                            bool fold) {
    if (!fold) memcpy(in_patch, in_line, count * sizeof *in_line);
    for (size_t i = 0; fold && i < count; i++)
        in_line[i] += in_patch[i];
}

// A patch that reaches into the padding.
ALWAYS_INLINE void move_edge(float *in_patch, float *line, ConvAxis x, size_t channels, size_t at,
                             bool fold) {
    for (size_t k = 0; k < x.kernel; k++, in_patch += channels) {
        const size_t pixel = at * x.stride + k - x.pad; // may wrap round
        if (pixel < x.large)
            move_run(in_patch, line + pixel * channels, channels, fold);
        else if (!fold)
            memset(in_patch, 0, channels * sizeof *in_patch);
    }
}

// Between one line of the large grid and one kernel row of a line of patches, `patch` floats apart.
// Folding adds the patches to the line; unfolding copies the other way. As the padding is at most
// one pixel, only the first and last patches reach into it.
ALWAYS_INLINE void move_pixels(float *patches, float *line, ConvAxis x, size_t channels,
                               size_t patch, bool fold) {
    const size_t last = x.small - 1;
    move_edge(patches, line, x, channels, 0, fold);
    // Neighbours overlap, and adding to what was only just stored is slow.
    for (size_t first = 1; first <= 2; first++)
        for (size_t at = first; at < last; at += 2)
            move_run(patches + at * patch, line + (at * x.stride - x.pad) * channels,
                     x.kernel * channels, fold);
    if (last) move_edge(patches + last * patch, line, x, channels, last, fold);
}

// The runs of a network's first layer are so short that they need loops made for their length.
ALWAYS_INLINE void move_line(float *patches, float *line, const ConvShape *shape, size_t patch,
                             bool fold) {
    const ConvAxis x = shape->axes[2], halving = {x.large, x.small, 4, 2, 1};
    switch (axis_is_halving(x) ? shape->large_channels : 0) {
    case 1:
        move_pixels(patches, line, halving, 1, patch, fold);
        break;
    case 2:
        move_pixels(patches, line, halving, 2, patch, fold);
        break;
    case 3:
        move_pixels(patches, line, halving, 3, patch, fold);
        break;
    default:
        move_pixels(patches, line, x, shape->large_channels, patch, fold);
    }
}

VECTORISED static void unfold(float *patches, const float *large, const ConvShape *shape,
                              Range lines) {
    const ConvAxis z = shape->axes[0], y = shape->axes[1], x = shape->axes[2];
    const size_t run = x.kernel * shape->large_channels, patch = z.kernel * y.kernel * run;
    for (size_t line = lines.first; line < range_end(lines); line++) {
        const size_t sample = line / y.small / z.small;
        const size_t top_z = line / y.small % z.small * z.stride, top_y = line % y.small * y.stride;
        float *to = patches + (line - lines.first) * x.small * patch;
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

void patches_unfold(float *patches, const float *large, const ConvShape *shape, Range lines) {
    unfold(patches, large, shape, lines);
}

void patches_fold(float *large, const float *patches, const ConvShape *shape, Range lines) {
    fold(large, (float *)patches, shape, lines);
}
