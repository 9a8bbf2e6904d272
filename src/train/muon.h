// Muon's part of an update (Jordan et al. 2024): each weight matrix moves along its momentum, with
// all the singular values brought near 1 by Newton-Schulz steps.
//
// Each matrix belongs to one rank of the job, whose threads share it or take one each. Besides
// saving the work, that gives nodes with different CPUs the same bits.
#pragma once

#include "nn/network.h"

typedef struct Muon Muon;

Status muon_create(Pool *pool, Muon **muon, const Network *network);

// Not vectors, and not a critic's last matrix, which only weighs features.
bool muon_takes(const Network *network, const Parameter *parameter);

// For this rank's matrices. Both arrays are laid out as the parameters. A direction has entries of
// about 0.2, as Adam's have, so that the two take similar rates.
Status muon_find_directions(float *directions, const float *momentum, Muon *muon);
