// A network's parameters with their optimizer state, and the update that all ranks make together.
#pragma once

#include "comm/background_sum.h"
#include "comm/sockets.h"
#include "train/muon.h"

// Flat arrays of `count` floats. All but `gradients` are one copy for the whole node.
typedef struct {
    size_t count;
    float *parameters;
    float *first_moment; // NULL without momentum
    float *second_moment;
    float *average;        // NULL if not kept
    float *gradients;      // this rank's term of the sum over ranks
    float *node_gradients; // [node_size x count], which holds `gradients`
    Sockets sockets;

    // With Muon: the places of the matrices that it takes, in rising order.
    Muon *muon;
    Range *matrices;
    size_t matrix_count;

    // The parameters whose gradients are summed ahead of the rest, if any: see overlap.h.
    Range early, early_layers;
    BackgroundSum *early_sum;
} Weights;

typedef struct {
    int64_t number; // from 1
    double learning_rate;
    double clip; // 0: none
} Update;

// Collective.
Status weights_create(Pool *pool, Weights *weights, const Network *network,
                      const TrainingOptions *options, bool averaged);

// What weights_create() takes on one node.
double weights_bytes(const Network *network, const TrainingOptions *options, bool averaged);

// The parameters that Muon's directions span, which each update sums over the nodes a second time.
Range weights_muon_span(const Weights *weights);

// Collective. Needs only the early gradients.
Status weights_start_early_sum(Weights *weights);

// Collective. Sums the gradients over the ranks, then applies the optimizer, clipping and weight
// averaging. With RMSProp and Adam, that is one pass.
Status weights_update(Weights *weights, const TrainingOptions *options, Update update);
