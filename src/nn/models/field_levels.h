// The grids that the networks of field.c work on, from that of a sample down.
#pragma once

#include "nn/extent.h"

enum { MOST_FIELD_LEVELS = 32 };

typedef struct {
    size_t count;
    Sizes grid[MOST_FIELD_LEVELS];
    Sizes factor[MOST_FIELD_LEVELS]; // from each grid to the next, which is coarser
    bool wraps[MAX_AXES];            // z, y, x
} FieldLevels;

// The generator has no edges. Where a sample has them, it makes a larger field that wraps round,
// and the sample is cut out of that. With a field as the condition there is nothing to make the
// margin from, so it pads with zeros.
FieldLevels generator_levels(const SampleForm *form);

// For a critic that sees this grid. It goes as deep as the generator, where there is room.
FieldLevels critic_levels(const SampleForm *form, Sizes seen);
