// The samples of one or many arrays, in their stored type: rows, windows of rows, or whole files.
#pragma once

#include "data/formats/format.h"

typedef struct {
    size_t count, sample_bytes;
    Shape shape;
    ValueType type;
    ArrayNature nature;
    const Table *labels; // may be NULL
    size_t chunk;        // samples that the first file stores together, or 0
    size_t window;       // or 0
    bool file_is_a_sample;

    Request request;
    size_t rows_per_sample;
    size_t *starts; // the first sample of each file, and then `count`
    size_t file_count;
    // Only one file is open at a time, because there may be more than a process can hold.
    Pool file_pool;
    size_t open_file;
    Array array;
} Source;

Status source_open(Pool *pool, Source **source, const Request *request);

// `incomplete` may be NULL. It says of each sample whether it has fill values or unwritten parts.
Status source_read(Source *source, void *out, bool *incomplete, Range samples);

// The values [samples.count x values] that stored samples stand for, with NaN for missing ones.
void source_widen(const Source *source, double *values, const void *stored, Range samples);

// A hint that these samples will be read soon.
void source_expect(const Source *source, Range samples);

// The file that a sample is in, and its index there.
const char *source_locate(const Source *source, size_t *index_in_file, size_t sample);
