// Spectral normalisation: each weight matrix W [patch x channels] is used as W / (left' W right),
// where power iteration keeps `left` and `right` near its leading singular vectors.
#pragma once

#include "nn/network.h"

typedef struct {
    const Parameter *matrix;
    float *left, *right;
    float singular_value;
} SpectralMatrix;

typedef struct {
    const Network *network;
    const float *parameters;
    float *normalised; // the parameters that the network runs on
    SpectralMatrix *matrices;
    size_t matrix_count;
} Spectral;

Status spectral_create(Pool *pool, Spectral *spectral, const Network *network,
                       const float *parameters);

// Finds the vectors from a random start, and normalises.
void spectral_start(Spectral *spectral, uint64_t seed);

// One round of power iteration, which ends by normalising.
void spectral_iterate(Spectral *spectral);

// Brings `right` and `normalised` up to date with the parameters and `left`.
void spectral_normalise(Spectral *spectral);

// From the gradient at the normalised parameters to that at the parameters, in place.
void spectral_backward(float *gradients, const Spectral *spectral);
