// A file that may be gzipped, and an array that lies in one as plain numbers.
#pragma once

#include "data/formats/format.h"

typedef struct BinaryFile BinaryFile;

Status binary_open(Pool *pool, BinaryFile **file, const char *path);

// An array of a .npz file (see zip_member.h), which only binary_read_at() reads.
Status binary_open_in_zip(Pool *pool, BinaryFile **file, const char *path, const char *name);

// Gives the next bytes, and fewer than `wanted` only at the end.
Status binary_read_next(BinaryFile *file, void *out, size_t *length, size_t wanted);

// Fails unless all the bytes are there.
Status binary_read_at(BinaryFile *file, void *out, uint64_t offset, size_t bytes);

typedef struct {
    uint64_t offset;
    bool is_big_endian, is_fortran_order;
    Shape shape; // as its writer sees it
} BinaryLayout;

// Completes an array that has its type.
Status binary_attach_array(Pool *pool, Array *array, BinaryFile *file, BinaryLayout layout,
                           const Request *request);
