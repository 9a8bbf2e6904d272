// What a layer can compute. Each operation is a file in ops/ and a row in OPERATIONS below.
#pragma once

#include "nn/pass.h"

// The settings that a layer's line may have, as bits.
typedef enum {
    SET_CHANNELS = 1 << 0,
    SET_GRID = 1 << 1,
    SET_KERNEL = 1 << 2,  // with stride and pad
    SET_WEIGHTS = 1 << 3, // bias and std
    SET_FACTOR = 1 << 4,
    SET_FREQUENCIES = 1 << 5,
    SET_WRAP = 1 << 6,
    SET_FROM = 1 << 7,
    SET_TREND = 1 << 8,
    SET_GAIN = 1 << 9,
} Setting;

// The arrays that an operation works on. Each holds `rows` samples.
typedef struct {
    const Layer *layer;
    const Pass *pass;
    Stage *stage;
    Range slots;
    size_t rows;
    const float *in[MAX_INPUTS];
    const float *tangent[MAX_INPUTS]; // of the inputs; only for `tangent` and `curvature`
    const float *delta;               // the gradient at the operation's result
    int input;                        // which input `adjoint` and `curvature` are for
    Epilogue epilogue;                // only for an operation that takes batches
} Call;

// Overwrites `out`.
typedef Status Map(float *out, const Call *call);

struct Operation {
    const char *name;
    int inputs;
    unsigned settings; // the Setting bits that it takes

    // Sets the layer's `out` and any parameters from its `in` and `given`, or says what is wrong.
    Status (*shape)(Layer *layer, Network *network);

    // An operation without inputs has only this. It writes feed->rows.count samples.
    void (*fill)(float *out, const Layer *layer, const Network *network, const Feed *feed);

    // The maps are called for one sample at a time, on any thread.
    Map *forward;
    Map *adjoint; // the gradient at one input, from `delta`

    // Both are NULL if the result is linear in the inputs. If it is not and there are two inputs,
    // it must be linear in each.
    Map *tangent;       // the change of the result along `tangent`
    Map *curvature;     // the change of the adjoint along `tangent`, at a fixed `delta`
    bool lacks_tangent; // it is not linear and has neither, so it cannot come after the penalty

    // Stores the gradient of the layer's own parameters, summed over all the rows.
    void (*parameter_gradient)(float *gradients, const Call *call);

    // For speed, the maps may take all the rows at once. They then share them among the threads and
    // apply the epilogue themselves.
    bool takes_batches;
    bool works_in_place; // `out` may be in[0] going forward, and `delta` going back
    size_t (*workspace)(const Layer *layer, const Pass *pass); // floats
    Status (*prepare)(Pool *pool, Stage *stage, const Layer *layer, const Pass *pass);
};

// clang-format off
#define OPERATIONS(ROW) \
    ROW(latent_op) \
    ROW(noise_op) \
    ROW(sample_op) \
    ROW(condition_op) \
    ROW(classes_op) \
    ROW(numbers_op) \
    ROW(field_op) \
    ROW(trend_op) \
    ROW(detrend_op) \
    ROW(level_op) \
    ROW(dense_op) \
    ROW(conv_op) \
    ROW(deconv_op) \
    ROW(batch_norm_op) \
    ROW(add_op) \
    ROW(concat_op) \
    ROW(reshape_op) \
    ROW(crop_op) \
    ROW(colour_op) \
    ROW(whiten_op) \
    ROW(retouch_op) \
    ROW(regrade_op) \
    ROW(snap_op) \
    ROW(conserve_op) \
    ROW(sums_op) \
    ROW(root_op) \
    ROW(quantile_op) \
    ROW(upsample_op) \
    ROW(downsample_op) \
    ROW(mean_op) \
    ROW(inject_op) \
    ROW(modulate_op) \
    ROW(project_op) \
    ROW(lead_op) \
    ROW(settle_op) \
    ROW(balance_op) \
    ROW(logits_op) \
    ROW(fourier_op)
// clang-format on

#define DECLARE_OPERATION(name) extern const Operation name;
OPERATIONS(DECLARE_OPERATION)

extern const Operation *const operations[]; // ends with NULL

// For `shape`: one number for each of the last `axes` axes, and `usual` where none was given.
Status sizes_by_axis(size_t by_axis[MAX_AXES], Sizes sizes, int axes, size_t usual,
                     const char *key);

// For `shape`: the second input must have the grid of the first, or one point that serves for all.
Status check_spreads(const Layer *layer);

// The floats from one point of such a second input to the next.
static inline size_t spread_stride(const Layer *layer) {
    return extent_points(layer->in[1]) == 1 ? 0 : layer->in[1].channels;
}

// For `workspace` and for a map, when each thread needs `floats` of its own.
size_t workspace_for_threads(size_t floats);
float *thread_workspace(const Call *call, size_t floats);

static inline const float *call_weights(const Call *call) {
    return call->pass->parameters + call->layer->weight.place.first;
}
