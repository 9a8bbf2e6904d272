// What a reader is asked to read.
#pragma once

#include "config/data_options.h"
#include "data/encoding/codec.h"

typedef struct Format Format;

// What a DATA argument names.
typedef struct {
    const char *text;   // as it was typed
    const char **paths; // sorted; several if it was a pattern
    size_t path_count;
    const char *inner; // the dataset in an HDF5 file, or NULL
    const Format *format;
} Location;

// What is to be read, and how.
typedef struct {
    Location location;
    const DataOptions *options;
    const Codec *known;         // may be NULL
    bool is_labels;             // whose classes may each have a single row
    const bool *drops;          // NULL, or for each column of a text table whether to leave it out
    const Condition *labels_of; // the known condition, or NULL
} Request;
