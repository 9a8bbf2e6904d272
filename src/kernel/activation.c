#include "kernel/activation.h"

#include "kernel/simd.h"
#include "kernel/threads.h"

// Written so that NaN passes through, and divergence shows in the loss.
ALWAYS_INLINE float value(Activation activation, float x) {
    switch (activation) {
    case RELU:
        return x < 0 ? 0 : x;
    case LEAKY_RELU:
        return LEAK * x > x ? LEAK * x : x;
    case TANH:
        return simd_tanh(x);
    case SIGMOID:
        return 1 / (2 + simd_expm1(x < -80.0f ? 80.0f : -x));
    default:
        return x;
    }
}

// x * f', from f's output y.
ALWAYS_INLINE float times_slope(Activation activation, float x, float y) {
    switch (activation) {
    case RELU:
        return y > 0 ? x : 0;
    case LEAKY_RELU:
        return x * (y > 0 ? 1 : LEAK);
    case TANH:
        return x * (1 - y * y);
    case SIGMOID:
        return x * y * (1 - y);
    default:
        return x;
    }
}

ALWAYS_INLINE void apply(float *out, const float *in, Epilogue e, Activation activation,
                         Block block) {
    const size_t first = block.channels.first, end = range_end(block.channels);
    for (size_t row = block.rows.first; row < range_end(block.rows); row++) {
        const size_t at = row * block.stride;
        if (e.outputs) { // NOLINT(bugprone-branch-clone): it cannot see into omp loops
#pragma omp simd
            for (size_t c = first; c < end; c++)
                out[at + c] = times_slope(activation, in[at + c], e.outputs[at + c]);
        } else if (e.scale) {
#pragma omp simd
            for (size_t c = first; c < end; c++)
                out[at + c] = value(activation, in[at + c] * e.scale[c] + e.shift[c]);
        } else if (e.shift) {
#pragma omp simd
            for (size_t c = first; c < end; c++)
                out[at + c] = value(activation, in[at + c] + e.shift[c]);
        } else {
#pragma omp simd
            for (size_t c = first; c < end; c++)
                out[at + c] = value(activation, in[at + c]);
        }
    }
}

// Each case gets its own copy of the loops, with no branch left inside them.
VECTORISED static void apply_any(float *out, const float *in, const Epilogue *e, Block block) {
    switch (e->activation) {
    case RELU:
        apply(out, in, *e, RELU, block);
        break;
    case LEAKY_RELU:
        apply(out, in, *e, LEAKY_RELU, block);
        break;
    case TANH:
        apply(out, in, *e, TANH, block);
        break;
    case SIGMOID:
        apply(out, in, *e, SIGMOID, block);
        break;
    default:
        apply(out, in, *e, NO_ACTIVATION, block);
    }
}

VECTORISED static void add_block(float *out, const float *in, const float *add, Block block) {
    for (size_t row = block.rows.first; row < range_end(block.rows); row++) {
        const size_t first = row * block.stride + block.channels.first;
#pragma omp simd
        for (size_t i = first; i < first + block.channels.count; i++)
            out[i] = in[i] + add[i];
    }
}

// Whole rows that are all treated alike go faster as one long row.
static Block joined_rows(Block block) {
    if (block.channels.count != block.stride) return block;
    return (Block){{0, 1}, {block.rows.first * block.stride, block.rows.count * block.stride}, 0};
}

void epilogue_apply(float *out, const float *in, const Epilogue *epilogue, Block block) {
    Epilogue rest = *epilogue;
    if (rest.add) {
        if (rest.scale) { // it must not scale what is added
            apply_any(out, in, &(Epilogue){NO_ACTIVATION, .scale = rest.scale, rest.shift}, block);
            in = out;
            rest.scale = rest.shift = NULL;
        }
        add_block(out, in, rest.add, joined_rows(block));
        in = out;
    }
    if (rest.activation == NO_ACTIVATION && !rest.shift && out == in) return;
    apply_any(out, in, &rest, rest.shift ? block : joined_rows(block));
}

void epilogue_apply_threaded(float *out, const float *in, const Epilogue *epilogue, size_t rows,
                             size_t channels) {
    const bool changes_nothing =
        epilogue->activation == NO_ACTIVATION && !epilogue->shift && !epilogue->add;
    if (changes_nothing && out == in) return;
#pragma omp parallel if (rows * channels >= PARALLEL_FROM)
    epilogue_apply(out, in, epilogue, whole_rows(thread_share(rows, 1), channels));
}

void activation_curvature(float *out, const float *a, const float *b, const float *outputs,
                          Activation activation, size_t count) {
    // In terms of the output y, f''/f' is -2y for tanh and 1 - 2y for the sigmoid.
    const float offset = activation == SIGMOID ? 1 : 0;
#pragma omp parallel for simd if (parallel : count >= PARALLEL_FROM)
    for (size_t i = 0; i < count; i++)
        out[i] = (offset - 2 * outputs[i]) * a[i] * b[i];
}
