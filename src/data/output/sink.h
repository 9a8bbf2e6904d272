// What the output formats share. Private to output.c and this folder.
#pragma once

#include <stdio.h>

#include "data/output/output.h"

// One array or table: the samples, or their conditions.
typedef struct {
    const char *path, *name;
    const Codec *codec;
    void *state; // the sink's
} Part;

typedef struct {
    Status (*open)(Pool *pool, Output *output);
    // `values` has an array for each part. `rows` are this rank's, and may be none.
    Status (*write)(Output *output, const double *const *values, Range rows);
    Status (*commit)(Output *output);
} Sink;

struct Output {
    const Sink *sink;
    void *state; // the sink's
    Part parts[2];
    size_t part_count;
    size_t count, round, written;
    double *class_numbers; // NULL unless the conditions are written as plain numbers
    double *labels;        // room for this rank's share of a round
};

// Collective. Parallel HDF5 can hang on a full disk, so look first.
Status output_check_room(const OutputPlan *plan);

extern const Sink stream_sink, hdf5_sink, image_folder_sink;

// A format that is a header and then one sample after another. Single writes need no check.
typedef struct {
    void (*print_header)(FILE *out, const Part *part, size_t count);
    // `stored` has room for a sample of doubles.
    void (*print_sample)(FILE *out, const Part *part, const double *values, void *stored);
} StreamFormat;

extern const StreamFormat npy_stream, csv_stream;

// Whether npy_stream wrote this file, and then how many samples it has.
bool npy_is_our_output(size_t *count, const char *path);
