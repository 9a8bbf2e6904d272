// The samples of one or many arrays, in one type of number: rows, windows of rows, or whole files.
#pragma once

#include "data/formats/cutting.h"

// What is kept of a file while it is closed.
typedef struct {
    Range samples;
    size_t rows, cells;      // of its array, and of one row
    Conventions conventions; // that remain to be applied to samples which have been read
    bool *unwritten_rows;    // NULL, or for each row whether a part of it was never written
    bool *unwritten_cells;   // NULL, or for each value of a row whether it was written in no row
    bool has_blank_samples;  // which hold only `blank`, because writing stopped inside a chunk
    double blank;
} SourceFile;

typedef struct {
    size_t count, sample_bytes;
    Shape shape;
    ValueType type; // holds the values of every file, unpacked
    ArrayNature nature;
    size_t chunk;      // samples that the first file stores together, or 0
    size_t least_read; // samples that it takes to get at one of them, or 0
    size_t band_bytes; // the most of any file; see array_band_bytes()
    size_t window;     // or 0
    bool file_is_a_sample, samples_come_last;
    Cutting cutting;
    uint64_t stamp; // on rank 0; see file_stamp.h

    size_t rows_per_sample;

    // What is above is sent between ranks as it is, so it may hold no pointer.
    Request request;
    const Table *labels; // may be NULL
    SourceFile *files;
    size_t file_count;
    // Only one file is open at a time, because there may be more than a process can hold.
    Pool file_pool;
    size_t open_file;
    Array array;
} Source;

enum { SOURCE_SURVEY_BYTES = offsetof(Source, request) };

// The first looks at no file, and so leaves the samples unknown. The second reads every header.
Status source_create(Pool *pool, Source **source, const Request *request);
Status source_open(Pool *pool, Source **source, const Request *request);

Status source_fetch(Source *source, void *out, Range samples);

// The values [samples.count x values] that stored samples stand for, with NaN for missing ones.
// Any thread may call this.
void source_widen(const Source *source, double *values, const void *stored, Range samples);

// A hint that these samples will be read soon.
void source_expect(const Source *source, Range samples);

// The file that a sample is in, and its index there.
const SourceFile *source_file_of(const Source *source, size_t sample);
const char *source_locate(const Source *source, size_t *index_in_file, size_t sample);

// For reading a file tile by tile (see storage.h). The first makes `source->array` that file's.
Status source_switch_file(Source *source, size_t file);
Status source_read_tile(Source *source, void *out, const Box *tile);
