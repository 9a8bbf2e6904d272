// What the operations on amounts share. config/field_traits.h explains amounts and levels.
#pragma once

#include "kernel/amounts.h"
#include "nn/operation.h"

// For `shape`: the data must have amounts, and the first input the channels of a sample.
Status check_has_amounts(const Layer *layer, const Network *network);

// One sample's values as [cells][channels]. A flat sample is one channel of many cells.
typedef struct {
    size_t cells, channels;
    const FieldTraits *traits;
} Cells;

Cells cells_of(Extent extent, const SampleForm *form);

// Copy one channel out of [cells][channels], and back.
void channel_take(float *channel_values, const float *values, Cells cells, size_t channel);
void channel_put(float *values, const float *channel_values, Cells cells, size_t channel);

// What sums.c gives for one sample, which the data set needs in order to fit their trend.
// `workspace` has room for the sample. The first of each channel's sums is its level.
size_t sums_count(const SampleForm *form);
void sums_measure(float *sums, float *workspace, const SampleForm *form, const float *sample);
