// --symmetry: changes to a sample that leave it as likely as before. Training applies one at random
// to each real sample, and the same to any field that is its condition.
#pragma once

#include "base/status.h"
#include "kernel/random.h"
#include "nn/extent.h"

// The axes (z, y, x) that each kind of change is for.
typedef struct {
    bool flips[MAX_AXES], rotates[MAX_AXES], shifts[MAX_AXES];
    bool changes_anything;
} Symmetry;

// `text` may be NULL. Refuses what the samples' shape does not allow.
Status symmetry_parse(Symmetry *symmetry, const char *text, const SampleForm *form);

// Axis i of the result is axis `source[i]` of the sample, reversed and then shifted by a share of
// it.
typedef struct {
    int source[MAX_AXES];
    bool reverses[MAX_AXES];
    size_t shift[MAX_AXES], out_of[MAX_AXES];
} Motion;

// For sample `position` of the stream. A shift is by whole cells of the `coarsest` grid.
Motion symmetry_draw(const Symmetry *symmetry, Extent coarsest, uint64_t seed, uint64_t position);

void motion_apply(float *out, const float *in, Extent extent, const Motion *motion);
