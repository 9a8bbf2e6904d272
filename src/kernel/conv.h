// A convolution links a large grid [samples][z][y][x][large_channels] to a small one, through
// weights [kz][ky][kx][large_channels][small_channels]. Going down is the convolution; going up is
// its adjoint, which is both its data gradient and the transposed convolution. A dense layer is the
// case of one point in each grid.
#pragma once

#include "config/sample_form.h"
#include "kernel/activation.h"
#include "kernel/gemm.h"

typedef struct {
    size_t large, small, kernel, stride, pad;
    bool wraps; // the padding comes from the other end, and is not zeros; `pad` is at most `large`
} ConvAxis;

typedef struct {
    ConvAxis axes[MAX_AXES]; // z, y, x; those not in use are UNIT_AXIS
    size_t large_channels, small_channels;
} ConvShape;

#define UNIT_AXIS ((ConvAxis){.large = 1, .small = 1, .kernel = 1, .stride = 1})

static inline bool axis_is_halving(ConvAxis axis) {
    return axis.kernel == 4 && axis.stride == 2 && axis.pad == 1 && !axis.wraps;
}

static inline ConvShape dense_shape(size_t large_channels, size_t small_channels) {
    return (ConvShape){{UNIT_AXIS, UNIT_AXIS, UNIT_AXIS}, large_channels, small_channels};
}

static inline size_t large_points(const ConvShape *shape) {
    return shape->axes[0].large * shape->axes[1].large * shape->axes[2].large;
}

static inline size_t small_points(const ConvShape *shape) {
    return shape->axes[0].small * shape->axes[1].small * shape->axes[2].small;
}

static inline size_t kernel_points(const ConvShape *shape) {
    return shape->axes[0].kernel * shape->axes[1].kernel * shape->axes[2].kernel;
}

static inline size_t weight_rows(const ConvShape *shape) {
    return kernel_points(shape) * shape->large_channels;
}

static inline size_t weight_count(const ConvShape *shape) {
    return weight_rows(shape) * shape->small_channels;
}

// Long rows of weights may end with padding, which stays zero.
static inline size_t weight_stride(const ConvShape *shape) {
    enum { PADDED_FROM = 256 };
    const size_t columns = shape->small_channels;
    return columns < PADDED_FROM ? columns : gemm_stride(columns);
}

typedef struct Conv Conv;

// Each overwrites its output, and shares its work among the threads.
typedef void ConvMap(float *out, const float *in, const float *weights, size_t samples,
                     const Epilogue *epilogue, const Conv *conv);
typedef struct {
    // Fills in the size of the workspace, for calls of up to `samples`.
    void (*plan)(Conv *conv, size_t samples);
    ConvMap *down, *up;
    void (*weight_gradient)(float *gradient, const float *large, const float *small, size_t samples,
                            const Conv *conv);
} ConvMethod;

extern const ConvMethod conv_dense, conv_im2col, conv_winograd;

struct Conv {
    ConvShape shape;
    const ConvMethod *method;
    size_t workspace_floats, thread_floats; // in all, and for each thread
    float *workspace; // for the caller to provide; holds nothing between calls
};

// Picks the fastest method for calls of `typical` samples, and plans it for up to `most`.
void conv_plan(Conv *conv, ConvShape shape, size_t typical, size_t most);
