// Fourier features, which let a critic see fine structure in a value. Each point keeps its channels
// x, and gains sin(f x) / sqrt(f) and then cos(f x) / sqrt(f) of them for f = 2, 4, 8 and so on.
#include "nn/ops/fourier.h"

#include <math.h>

#include "kernel/simd.h"
#include "nn/operation.h"

enum { USUAL_FREQUENCIES = 4, MOST_FREQUENCIES = 8 };

size_t fourier_waved_channels(size_t *channels, const Layer *layer, const Network *network) {
    const SampleForm *form = &network->form;
    const size_t runs = layer->inputs[0] == network->sample ? form->one_hot_count : 0;
    size_t count = 0;
    for (size_t c = 0, run = 0; c < layer->in[0].channels;) {
        if (run < runs && c == form->one_hots[run].first) {
            c += form->one_hots[run++].count;
            continue;
        }
        if (channels) channels[count] = c;
        count++;
        c++;
    }
    return count;
}

static Status shape(Layer *layer, Network *network) {
    size_t *frequencies = &layer->given.frequencies;
    if (!*frequencies) *frequencies = USUAL_FREQUENCIES;
    if (*frequencies > MOST_FREQUENCIES)
        return FAIL_USAGE("it may have at most %d frequencies", MOST_FREQUENCIES);
    layer->out = layer->in[0];
    layer->out.channels += 2 * *frequencies * fourier_waved_channels(NULL, layer, network);
    return OK;
}

static Status prepare(Pool *pool, Stage *stage, const Layer *layer, const Pass *pass) {
    size_t *channels;
    TRY(POOL_ALLOC(pool, &channels, layer->in[0].channels));
    fourier_waved_channels(channels, layer, pass->network);
    stage->state = channels;
    return OK;
}

// The waves of a few channels of one point, at one frequency after another.
typedef struct {
    size_t channel[SIMD_FLOATS], count;
    float sine[SIMD_FLOATS], cosine[SIMD_FLOATS];
    float frequency, amplitude;
    size_t sines, cosines; // where they are among the point's outputs
} Waves;

// Starts at frequency 1. Half a turn changes both signs, which the first doubling undoes.
VECTORISED static void start_waves(Waves *waves, const float *x) {
    // Pi in two parts, of which the first has so few bits that its multiples are exact.
    const float pi_high = 3.140625f, pi_low = 9.67653589793e-4f, rounder = 0x1.8p23f;
    for (size_t i = 0; i < SIMD_FLOATS; i++) {
        const float half_turns = (x[i] * 0.318309886f + rounder) - rounder;
        simd_sincos(&waves->sine[i], &waves->cosine[i],
                    x[i] - half_turns * pi_high - half_turns * pi_low);
    }
}

ALWAYS_INLINE void double_frequency(Waves *waves) {
    for (size_t i = 0; i < SIMD_FLOATS; i++) {
        const float sine = waves->sine[i], cosine = waves->cosine[i];
        waves->sine[i] = 2 * sine * cosine;
        waves->cosine[i] = (cosine - sine) * (cosine + sine);
    }
    waves->frequency *= 2;
    waves->amplitude = 1 / sqrtf(waves->frequency);
}

// Where one point's inputs and outputs are in the call's arrays.
typedef struct {
    const Call *call;
    size_t in, out;
} Point;

typedef void Visit(float *out, const Waves *waves, Point point);

// `out` has `out_channels` for each point.
ALWAYS_INLINE void visit_waves(float *out, size_t out_channels, const Call *call, Visit *visit) {
    const Layer *layer = call->layer;
    const size_t *waved = call->stage->state, channels = layer->in[0].channels;
    const size_t frequencies = layer->given.frequencies;
    const size_t count = (layer->out.channels - channels) / (2 * frequencies);
    for (size_t p = 0; p < extent_points(layer->out); p++) {
        const Point point = {call, p * channels, p * layer->out.channels};
        for (size_t first = 0; first < count; first += SIMD_FLOATS) {
            Waves waves = {.count = min_size(SIMD_FLOATS, count - first), .frequency = 1};
            float x[SIMD_FLOATS] = {0};
            for (size_t i = 0; i < waves.count; i++) {
                waves.channel[i] = waved[first + i];
                x[i] = call->in[0][point.in + waves.channel[i]];
            }
            start_waves(&waves, x);
            for (size_t f = 0; f < frequencies; f++) {
                double_frequency(&waves);
                waves.sines = channels + 2 * f * count + first;
                waves.cosines = waves.sines + count;
                visit(out + p * out_channels, &waves, point);
            }
        }
    }
}

// Copies the channels that each point keeps.
static void copy_kept(float *out, size_t out_channels, const float *in, size_t in_channels,
                      const Layer *layer) {
    for (size_t p = 0; p < extent_points(layer->out); p++)
        memcpy(out + p * out_channels, in + p * in_channels, layer->in[0].channels * sizeof *out);
}

static void store_values(float *out, const Waves *w, Point point) {
    (void)point;
    for (size_t i = 0; i < w->count; i++) {
        out[w->sines + i] = w->amplitude * w->sine[i];
        out[w->cosines + i] = w->amplitude * w->cosine[i];
    }
}

static void store_tangents(float *out, const Waves *w, Point point) {
    const float *tangent = point.call->tangent[0] + point.in;
    for (size_t i = 0; i < w->count; i++) {
        const float change = w->amplitude * w->frequency * tangent[w->channel[i]];
        out[w->sines + i] = change * w->cosine[i];
        out[w->cosines + i] = -change * w->sine[i];
    }
}

static void add_slopes(float *out, const Waves *w, Point point) {
    const float *delta = point.call->delta + point.out;
    for (size_t i = 0; i < w->count; i++)
        out[w->channel[i]] +=
            w->amplitude * w->frequency *
            (delta[w->sines + i] * w->cosine[i] - delta[w->cosines + i] * w->sine[i]);
}

static void add_curvatures(float *out, const Waves *w, Point point) {
    const float *tangent = point.call->tangent[0] + point.in,
                *delta = point.call->delta + point.out;
    for (size_t i = 0; i < w->count; i++)
        out[w->channel[i]] -=
            w->amplitude * w->frequency * w->frequency * tangent[w->channel[i]] *
            (delta[w->sines + i] * w->sine[i] + delta[w->cosines + i] * w->cosine[i]);
}

static Status forward(float *out, const Call *call) {
    const Layer *layer = call->layer;
    copy_kept(out, layer->out.channels, call->in[0], layer->in[0].channels, layer);
    visit_waves(out, layer->out.channels, call, store_values);
    return OK;
}

static Status tangent(float *out, const Call *call) {
    const Layer *layer = call->layer;
    copy_kept(out, layer->out.channels, call->tangent[0], layer->in[0].channels, layer);
    visit_waves(out, layer->out.channels, call, store_tangents);
    return OK;
}

static Status adjoint(float *out, const Call *call) {
    const Layer *layer = call->layer;
    copy_kept(out, layer->in[0].channels, call->delta, layer->out.channels, layer);
    visit_waves(out, layer->in[0].channels, call, add_slopes);
    return OK;
}

static Status curvature(float *out, const Call *call) {
    memset(out, 0, extent_floats(call->layer->in[0]) * sizeof *out);
    visit_waves(out, call->layer->in[0].channels, call, add_curvatures);
    return OK;
}

const Operation fourier_op = {"fourier",          1,
                              SET_FREQUENCIES,    shape,
                              .forward = forward, .adjoint = adjoint,
                              .tangent = tangent, .curvature = curvature,
                              .prepare = prepare};
