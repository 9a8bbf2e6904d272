// The element-wise work that follows a matrix product, done while its result is still in cache.
#pragma once

#include "base/numbers.h"
#include "config/settings.h"

#define LEAK 0.2f // the slope of a leaky ReLU below 0

// Forward: x = f(x * scale + shift + add). Backward and for tangents, when `outputs` is set:
// x = (x + add) * f', where f gave `outputs`.
typedef struct {
    Activation activation;
    const float *scale, *shift; // [channels], or NULL; a scale comes with a shift
    const float *add, *outputs; // laid out like x, or NULL
} Epilogue;

#define NO_EPILOGUE ((Epilogue){.activation = NO_ACTIVATION})

// A block of a row-major array whose rows have `stride` channels.
typedef struct {
    Range rows, channels;
    size_t stride;
} Block;

static inline Block whole_rows(Range rows, size_t channels) {
    return (Block){rows, {0, channels}, channels};
}

// On the calling thread. `in` is `out`, or a separate array of the same layout.
void epilogue_apply(float *out, const float *in, const Epilogue *epilogue, Block block);

// The same on whole rows, shared among the threads.
void epilogue_apply_threaded(float *out, const float *in, const Epilogue *epilogue, size_t rows,
                             size_t channels);

static inline bool activation_is_curved(Activation activation) {
    return activation == TANH || activation == SIGMOID;
}

// out = f''/f' * a * b, where the curved f gave `outputs`.
void activation_curvature(float *out, const float *a, const float *b, const float *outputs,
                          Activation activation, size_t count);
