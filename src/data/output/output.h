// Writes samples to a file whose format follows its name. Everything here is collective, and the
// file appears under its name only once it is whole and has been read back.
#pragma once

#include "data/encoding/codec.h"

typedef struct Output Output;

typedef struct {
    const char *path;
    const char *name; // of the dataset in an HDF5 file
    const Codec *codec;
    size_t count;
    size_t portion; // the samples that this rank would like to bring to a round
} OutputPlan;

Status output_open(Pool *pool, Output **output, OutputPlan plan);

// Samples are written in rounds of this many, and fewer in the last.
size_t output_round(const Output *output);

// This rank's samples of the round that starts at `first`.
Range output_rows(const Output *output, size_t first);

// Writes the next round, given the values and conditions of those.
Status output_write(Output *output, const double *values, const double *conditions);

Status output_commit(Output *output);

// Where the conditions went if that is a file of their own, or NULL.
const char *output_labels_path(const Output *output);
