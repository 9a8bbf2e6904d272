#include "kernel/conv.h"

// Below these, Winograd's transforms cost more than the multiplications that they save.
enum { WINOGRAD_FROM_CHANNELS = 4, WINOGRAD_FROM_POINTS = 96 };

static const ConvMethod *fastest_method(const ConvShape *shape, size_t samples) {
    bool covers_whole_grid = true;
    for (int axis = 0; axis < MAX_AXES; axis++)
        covers_whole_grid &=
            shape->axes[axis].kernel == shape->axes[axis].large && shape->axes[axis].pad == 0;
    if (covers_whole_grid) return &conv_dense;

    const ConvAxis z = shape->axes[0];
    const bool is_plane = z.large == 1 && z.kernel == 1 && z.stride == 1 && z.pad == 0;
    const bool suits_winograd =
        (is_plane || axis_is_halving(z)) && axis_is_halving(shape->axes[1]) &&
        axis_is_halving(shape->axes[2]) &&
        min_size(shape->large_channels, shape->small_channels) >= WINOGRAD_FROM_CHANNELS &&
        samples * small_points(shape) >= WINOGRAD_FROM_POINTS;
    return suits_winograd ? &conv_winograd : &conv_im2col;
}

void conv_plan(Conv *conv, ConvShape shape, size_t typical, size_t most) {
    conv->shape = shape;
    conv->method = fastest_method(&shape, typical);
    conv->method->plan(conv, max_size(most, 1));
}
